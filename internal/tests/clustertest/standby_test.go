package clustertest

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/localcluster"
	"github.com/shortwire-sms/shortwire/internal/lab/localservice"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

// The ways to end a commit's wait for the standby. Each leaves it committed on the primary
// alone, as a node's own timeout does after ten seconds.
const (
	endSession = "pg_terminate_backend"
	// cancelWait makes PostgreSQL report success, with a warning.
	cancelWait = "pg_cancel_backend"
)

// replicated is two nodes on a primary and its synchronous standby.
type replicated struct {
	site
	standby *localservice.Postgres
	carrier *testkit.Carrier
}

func TestNothingIsAcknowledgedThatTheStandbyLacks(t *testing.T) {
	t.Parallel()
	r := &replicated{site: site{postgres: testenv.Postgres(t)}, carrier: newCarrier(t)}
	r.standby = testenv.Standby(t, r.postgres)
	hosts := strings.Replace(r.postgres.URL(), r.postgres.Address(), r.postgres.Address()+","+r.standby.Address(), 1)
	common := localcluster.Site{Binary: testenv.Binary(t), Dir: t.TempDir(), Postgres: hosts}
	r.a, r.b = newNode(t, common, "a"), newNode(t, common, "b")
	r.nodes = []*node{r.a, r.b}
	r.start(t, shopYAML+oneChannelYAML(r.carrier, password))

	// Those that leave timers behind come last: a node whose timer fails refuses everything anyway.
	t.Run("a replay", r.replay)
	t.Run("a repeated cancel", r.repeatedCancel)
	t.Run("a repeated deletion", r.repeatedDeletion)
	t.Run("a commit whose wait is cancelled", r.cancelledWait)
	t.Run("a repeated part", r.repeatedPart)
	t.Run("a repeated receipt", r.repeatedReceipt)
	t.Run("a replay, and then a promotion", r.replayAndPromotion)
}

// withoutStandby runs during while the standby is down, starting from healthy nodes.
func (r *replicated) withoutStandby(t *testing.T, endWait string, during func()) {
	r.awaitWorking(t)
	conn, err := pgx.Connect(t.Context(), r.postgres.URL())
	require.NoError(t, err)
	defer conn.Close(t.Context())
	r.standby.Stop()
	defer func() { require.NoError(t, r.standby.Start()) }()

	ctx, cancel := context.WithCancel(t.Context())
	var ending sync.WaitGroup
	defer ending.Wait()
	defer cancel()
	ending.Go(func() {
		for pause.For(ctx, poll) == nil {
			_, _ = conn.Exec(ctx, "SELECT "+endWait+"(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'") // The primary may be stopped.
		}
	})
	during()
}

func (r *replicated) awaitWorking(t *testing.T) {
	for _, n := range r.nodes {
		eventually(t, "a node to work", func() bool { return n.Ready() && n.bound(t) > 0 })
	}
}

func (n *node) ask(t *testing.T, method, path, body string, headers ...string) answer {
	t.Helper()
	return call(t, method, "http://"+n.Env["API"]+path, body, append(headers, "Authorization", "Bearer "+shopKey)...)
}

// refusedByBoth makes one request of each node, one after the other.
func (r *replicated) refusedByBoth(t *testing.T, method, path, body string, headers ...string) {
	t.Helper()
	for _, n := range r.nodes {
		got := n.ask(t, method, path, body, headers...)
		assert.Equal(t, http.StatusServiceUnavailable, got.status, "node %s: %s", n.Name, got.body)
	}
}

// forTomorrow is a message that no node has to touch meanwhile.
func forTomorrow() string {
	return fmt.Sprintf(`{"to": %q, "text": "Hello", "send_at": %q}`, numbers("86138", 1)[0], time.Now().Add(24*time.Hour).Format(time.RFC3339))
}

func (r *replicated) replay(t *testing.T) {
	body, key := forTomorrow(), []string{"Idempotency-Key", "order-0"}
	r.withoutStandby(t, endSession, func() { r.refusedByBoth(t, http.MethodPost, "/v1/messages", body, key...) })
	r.awaitWorking(t)
	first := decode[view.Sent](t, r.b.ask(t, http.MethodPost, "/v1/messages", body, key...))
	assert.Equal(t, first, decode[view.Sent](t, r.a.ask(t, http.MethodPost, "/v1/messages", body, key...)))
}

func (r *replicated) repeatedCancel(t *testing.T) {
	r.awaitWorking(t)
	id := decode[view.Sent](t, r.a.ask(t, http.MethodPost, "/v1/messages", forTomorrow())).Messages[0].ID
	path := "/v1/messages/" + id.String() + "/cancel"
	r.withoutStandby(t, endSession, func() { r.refusedByBoth(t, http.MethodPost, path, "") })
	eventually(t, "the cancel to be confirmed", func() bool { return r.b.ask(t, http.MethodPost, path, "").status < 300 })
}

func (r *replicated) repeatedDeletion(t *testing.T) {
	r.awaitWorking(t)
	decode[struct{}](t, r.a.ask(t, http.MethodPost, "/v1/templates", `{"name": "rent", "text": "Rent is due", "class": "transactional"}`))
	r.withoutStandby(t, endSession, func() { r.refusedByBoth(t, http.MethodDelete, "/v1/templates/rent", "") })
	eventually(t, "the deletion to be confirmed", func() bool {
		return r.b.ask(t, http.MethodDelete, "/v1/templates/rent", "").status == http.StatusNotFound
	})
}

func (r *replicated) repeatedPart(t *testing.T) {
	binds := []*testkit.Tenant{testkit.NewTenant(t, r.a.tenantConfig(shopLogin)), testkit.NewTenant(t, r.b.tenantConfig(shopLogin))}
	parts, err := binds[0].Compose(sender, numbers("86138", 1)[0], text.Content{Body: strings.Repeat("两个节点", 25)})
	require.NoError(t, err)
	r.withoutStandby(t, endSession, func() {
		for _, bind := range binds {
			answer, err := bind.Submit(parts[0])
			require.NoError(t, err)
			assert.NotZero(t, answer.Status)
		}
	})
}

func (r *replicated) repeatedReceipt(t *testing.T) {
	r.awaitWorking(t)
	r.carrier.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{NoReceipt: true} })
	defer r.carrier.OnSubmit(nil)
	to := numbers("86138", 1)
	id := r.a.send(t, to...)[0]
	r.a.awaitStatus(t, id, "sent")
	part := arrivals(t, r.carrier, to)[0]
	r.withoutStandby(t, endSession, func() {
		for _, login := range r.carrier.Logins() {
			part.Connection = login.Connection
			require.NoError(t, r.carrier.SendReceipt(part, testkit.Receipt{}))
		}
		eventually(t, "both nodes to answer", func() bool { return r.carrier.Counts().Receipts > 0 || !r.a.Ready() && !r.b.Ready() })
		assert.Zero(t, r.carrier.Counts().Receipts)
	})
	r.carrier.ExpectSettled(t)
	r.b.awaitStatus(t, id, "delivered")
}

func (r *replicated) cancelledWait(t *testing.T) {
	r.withoutStandby(t, cancelWait, func() { r.refusedByBoth(t, http.MethodPost, "/v1/messages", forTomorrow()) })
}

func (r *replicated) replayAndPromotion(t *testing.T) {
	body, key := forTomorrow(), []string{"Idempotency-Key", "order-1"}
	r.withoutStandby(t, endSession, func() {
		r.refusedByBoth(t, http.MethodPost, "/v1/messages", body, key...)
		r.postgres.Stop()
	})
	require.NoError(t, r.standby.Promote())
	var accepted answer
	eventually(t, "the new primary to take the message", func() bool {
		accepted = r.b.ask(t, http.MethodPost, "/v1/messages", body, key...)
		return accepted.status == http.StatusAccepted
	})
	r.awaitWorking(t)
	r.a.awaitStatus(t, decode[view.Sent](t, accepted).Messages[0].ID, "queued")
}
