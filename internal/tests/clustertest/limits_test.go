package clustertest

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func (x *crossing) accountRateAndPriority(t *testing.T) {
	const each = 2 * accountRate
	var backlog []string
	started := time.Now()
	for _, n := range x.nodes {
		phones := numbers(toPaced, each)
		require.Equal(t, http.StatusAccepted, n.post(t, shopKey, "marketing", phones).status)
		backlog = append(backlog, phones...)
	}
	var codes []string
	for _, n := range x.nodes {
		codes = append(codes, numbers(toPaced, 1)...)
		require.Equal(t, http.StatusAccepted, n.post(t, shopKey, "otp", codes[len(codes)-1:]).status)
	}
	accepted := time.Now()

	parts := arrivals(t, x.main, append(backlog, codes...))
	lasted := parts[len(parts)-1].Time.Sub(started)
	assert.LessOrEqual(t, float64(len(parts)), accountRate*(lasted.Seconds()+1), "sent in %v", lasted)
	_, peak := x.main.Connections("paced")
	assert.Equal(t, 2, peak)

	lastCode := arrivals(t, x.main, codes)[len(codes)-1]
	ahead := slices.DeleteFunc(parts, func(p testkit.Part) bool { return p.Time.Before(accepted) || p.Number >= lastCode.Number })
	assert.LessOrEqual(t, len(ahead), 2*repeatsPerConnection, "the codes waited behind the backlog")
}

func (x *crossing) tenantRate(t *testing.T) {
	accepted, refused, started := 0, 0, time.Now()
	for try := 0; accepted < 4*tenantRate; try++ {
		switch answer := x.nodes[try%len(x.nodes)].post(t, "the-key-of-the-tenant-rated", "otp", numbers(toNear, 1)); answer.status {
		case http.StatusAccepted:
			accepted++
		case http.StatusTooManyRequests:
			refused++
			time.Sleep(time.Millisecond)
		default:
			require.Fail(t, answer.body)
		}
		require.Less(t, time.Since(started), patience)
	}
	lasted := time.Since(started)
	t.Logf("%d accepted and %d refused in %v", accepted, refused, lasted)
	// A second's worth may come at once, and a quarter more for each further node.
	assert.LessOrEqual(t, float64(accepted), tenantRate*(lasted.Seconds()+1.5)+float64(len(x.nodes)))
}

// race makes a request of every node at once, several times.
func (x *crossing) race(t *testing.T, request func(t *testing.T, n *node) answer) (answers []answer) {
	const each = 8
	results := make(chan answer)
	for i := range each * len(x.nodes) {
		go func() {
			var result answer
			defer func() { results <- result }()
			result = request(t, x.nodes[i%len(x.nodes)])
		}()
	}
	for range each * len(x.nodes) {
		answers = append(answers, <-results)
	}
	return answers
}

func (x *crossing) quota(t *testing.T) {
	answers := x.race(t, func(t *testing.T, n *node) answer {
		return n.post(t, "the-key-of-the-tenant-capped", "otp", numbers(toNear, 1))
	})
	assert.Len(t, slices.DeleteFunc(answers, func(a answer) bool { return a.status != http.StatusAccepted }), quota)
}

func (x *crossing) idempotency(t *testing.T) {
	to := numbers(toNear, 1)
	answers := x.race(t, func(t *testing.T, n *node) answer { return n.post(t, shopKey, "otp", to, "Idempotency-Key", "once") })
	require.Equal(t, http.StatusAccepted, answers[0].status)
	assert.Len(t, slices.Compact(answers), 1, "every answer is the same")
	x.c.awaitStatus(t, x.c.send(t, numbers(toNear, 1)...)[0], "delivered")
	assert.Len(t, arrivals(t, x.main, to), 1)
}

const rest = 2500 * time.Millisecond

func (x *crossing) weightsAndBackup(t *testing.T) {
	const each = 100
	// A link that has rested is passed over sooner, and nodes have heard of each other's.
	time.Sleep(rest)
	for _, n := range x.nodes {
		phones := numbers(toShared, each)
		n.send(t, phones...)
		left := slices.DeleteFunc(arrivals(t, x.firstTier, phones), func(p testkit.Part) bool { return p.Login != "left" })
		assert.InDelta(t, 70, len(left), 5, "through node %s", n.Name)
	}
	x.firstTier.ExpectSettled(t)
	x.firstTier.Down()
	for _, n := range x.nodes {
		phones := numbers(toShared, each)
		n.send(t, phones...)
		assert.Equal(t, "backup", arrivals(t, x.main, phones)[0].Login)
	}
}

func (x *crossing) accountNodes(t *testing.T) {
	for n, want := range map[*node]int{x.a: 1, x.b: 1, x.c: 0} {
		account := decode[struct{ Children []struct{} }](t, n.admin(t, http.MethodGet, "/debug/actors?path=near/m"))
		assert.Len(t, account.Children, want, "on node %s", n.Name)
	}
}

func (x *crossing) tenantConnections(t *testing.T) {
	const narrow = "900004"
	admitted := func(n *node) func() bool {
		return func() bool {
			_, err := logIn(t, n.tenantConfig(narrow))
			return err == nil
		}
	}
	first := testkit.NewTenant(t, x.a.tenantConfig(narrow))
	require.True(t, admitted(x.b)())
	for _, n := range x.nodes {
		require.False(t, admitted(n)(), "a third connection, on node %s", n.Name)
	}
	require.NoError(t, first.Logout())
	eventually(t, "the closed connection's place", admitted(x.c))
	require.False(t, admitted(x.a)())
	x.b.Kill()
	eventually(t, "the dead node's place", admitted(x.a))
	require.False(t, admitted(x.c)())
}
