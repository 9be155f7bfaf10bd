package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/testkit"
)

// rotation is an account at a carrier that takes any password.
type rotation struct {
	*world
	yaml string
}

func rotations(t *testing.T, connections int, test func(*testing.T, rotation)) {
	t.Parallel()
	for _, name := range everyDialect {
		t.Run(name, func(t *testing.T) {
			nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
				s := setup{out: name, account: fmt.Sprint("connections: ", connections)}
				w := &world{setup: s.withDefaults(), t: t, net: network}
				w.smsc = testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: dialect(name), Network: network, Address: carrierAddress(0)})
				w.Node = nodetest.Start(t, network, s.yaml())
				testkit.Advance(time.Second)
				test(t, rotation{w, s.yaml()})
			})
		})
	}
}

func (r rotation) changePassword() { r.Reload(strings.ReplaceAll(r.yaml, carrierPassword, "newer-pw")) }

// stall leaves a submit unanswered for 40 s on each of n connections.
func (r rotation) stall(n int) {
	stalled := map[int]bool{}
	r.smsc.OnSubmit(func(part testkit.Part) testkit.Outcome {
		if len(stalled) == n || stalled[part.Connection] {
			return noReceipt
		}
		stalled[part.Connection] = true
		return testkit.Outcome{Delay: 40 * time.Second, NoReceipt: true}
	})
	for range 4 * n {
		r.send("before")
		testkit.Advance(10 * time.Millisecond)
	}
	r.smsc.OnSubmit(always(noReceipt))
	require.Len(r.t, stalled, n)
}

// keepsSending sends a message a second, each of which must leave within a limit.
func (r rotation) keepsSending(seconds int, limit time.Duration) {
	for i := range seconds {
		before := len(r.smsc.Submits())
		r.send("after")
		testkit.Advance(limit)
		require.Len(r.t, r.smsc.Submits(), before+1, "message %d", i)
		testkit.Advance(max(time.Second-limit, 0))
	}
}

func TestConnectionsAreReplacedOneAtATime(t *testing.T) {
	rotations(t, 4, func(t *testing.T, r rotation) {
		r.smsc.OnLogin(func(testkit.Login) testkit.Response { return testkit.Response{Delay: 300 * time.Millisecond} })
		r.changePassword()
		for range 20 {
			testkit.Advance(100 * time.Millisecond)
			require.GreaterOrEqual(t, r.smsc.Counts().Connections, 3)
		}
		assert.Len(t, r.smsc.Logins(), 8)
		assert.Equal(t, 4, r.smsc.Counts().Connections)
		assert.Equal(t, 4, r.smsc.Counts().Peak)
	})
}

func TestAStalledConnectionHoldsUpNoOtherReplacement(t *testing.T) {
	rotations(t, 3, func(t *testing.T, r rotation) {
		r.stall(1)
		r.changePassword()
		r.keepsSending(3, 100*time.Millisecond)
		assert.Len(t, r.smsc.Logins(), 5)
	})
}

func TestAnAccountSendsWhileEveryConnectionWaitsToBeReplaced(t *testing.T) {
	for _, connections := range []int{1, 3} {
		t.Run(fmt.Sprint(connections), func(t *testing.T) {
			rotations(t, connections, func(t *testing.T, r rotation) {
				r.stall(connections)
				r.changePassword()
				r.keepsSending(40, 1100*time.Millisecond)
				assert.Len(t, r.smsc.Logins(), 2*connections)
				assert.Equal(t, connections, r.smsc.Counts().Peak)
				assert.Len(t, r.smsc.Submits(), 4*connections+40, "nothing is sent twice")
			})
		})
	}
}

func TestASecondChangeDoesNotStopAConnectionThatWaitsToBeReplaced(t *testing.T) {
	rotations(t, 1, func(t *testing.T, r rotation) {
		r.stall(1)
		r.changePassword()
		testkit.Advance(2 * time.Second)
		r.Reload(strings.ReplaceAll(r.yaml, carrierPassword, "newest"))
		r.keepsSending(40, 100*time.Millisecond)
		assert.Len(t, r.smsc.Logins(), 2)
	})
}
