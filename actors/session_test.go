package actors

import (
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestEveryDialectCarriesTextsReceiptsAndRepliesInBothRoles(t *testing.T) {
	long := strings.Repeat("你好，世界😀", 20)
	for _, name := range []string{"smpp", "cmpp2", "cmpp3", "sgip", "smgp"} {
		t.Run(name, func(t *testing.T) {
			run(t, setup{in: name, out: name}, func(w *world) {
				tenant := w.tenant()
				id := w.submit(tenant, "hello")
				require.Equal(w, id, tenant.ExpectReceipts(w.T, 1)[0].ID)
				w.submit(tenant, long)
				require.Equal(w, long, w.carrier.ExpectTexts(w.T, 2)[1].Body)
				w.expectDelivered(tenant, 4)

				require.NoError(w, w.carrier.SendReply(testkit.Reply{From: phone, To: shortCode, Text: long}))
				require.Equal(w, long, tenant.ExpectReplies(w.T, 1)[0].Body)
				w.carrier.ExpectSettled(w.T)
				require.NoError(w, w.drain(time.Minute))
				require.EqualValues(w, 1, w.carrier.Counts().Logouts)
				for _, private := range []string{"secret", "hello", phone} {
					require.NotContains(w, w.logged.String(), private)
				}
			})
		})
	}
}

// faultyDialect calls a hook before each Decode.
type faultyDialect struct {
	protocol.Dialect
	hook func()
}

type faultyCodec struct {
	protocol.Codec
	hook func()
}

func (d faultyDialect) NewCodec(role protocol.Role, o protocol.Options, ids *protocol.IDSource) protocol.Codec {
	return faultyCodec{d.Dialect.NewCodec(role, o, ids), d.hook}
}

func (c faultyCodec) Decode(frame []byte, p *protocol.PDU, now time.Time) error {
	c.hook()
	return c.Codec.Decode(frame, p, now)
}

func withDecodeHook(hook func()) setup {
	return setup{prepare: func(w *world, _ *Env) {
		w.rig.Config = rig.Parse(w, w.setup.yaml())
		carrier := &w.rig.Config.Channels[0]
		carrier.Dialect = faultyDialect{carrier.Dialect, hook}
	}}
}

func TestAPanicInASessionLosesNothing(t *testing.T) {
	var decoded atomic.Int32
	run(t, withDecodeHook(func() {
		if decoded.Add(1) == 50 {
			panic("a bug")
		}
	}), func(w *world) {
		tenant := w.tenant()
		w.stream(tenant, 200)
		w.expectDelivered(tenant, 200)
		w.requireEnded(crashed)
		require.LessOrEqual(w, w.carrier.Counts().Submits, int64(200+2*16))
		require.Contains(w, w.logged.String(), "faultyCodec", "the stack is logged")
	})
}

func TestAStuckActorStillShowsInTheTree(t *testing.T) {
	var gate atomic.Pointer[chan struct{}]
	run(t, withDecodeHook(func() {
		if stuck := gate.Load(); stuck != nil {
			<-*stuck
		}
	}), func(w *world) {
		gate.Store(new(make(chan struct{})))
		defer close(*gate.Load())
		since := time.Now()
		w.carrier.Probe()
		synctest.Wait()
		w.stream(w.tenant(), 3)
		testkit.Advance(time.Second)

		stuck := w.node("").Children[0].Children[0].Children[0]
		require.Equal(w, firstSession, stuck.Path)
		require.WithinDuration(w, since, stuck.BusySince, 0)
		require.Equal(w, 3, stuck.Mailbox.Transactional)
		require.Equal(w, &status.Window{Size: 16}, stuck.Window)
	})
}

func TestAPanicInAnAccountLeavesItsSessionsBound(t *testing.T) {
	run(t, setup{}, func(w *world) {
		a, err := w.findAccount("mobile", "main")
		require.NoError(w, err)
		a.post(configure{})
		require.Equal(w, 1, w.node("mobile/main").Restarts)
		require.NoError(w, w.RestartSession(firstSession))
		w.carrier.ExpectLogins(w.T, 2)
		require.EqualValues(w, 1, w.carrier.Counts().Logouts)
	})
}

func TestReceiversSplitTheConnectionsByDirection(t *testing.T) {
	run(t, setup{account: "connections: 3, receivers: 1"}, func(w *world) {
		tenant := w.tenant()
		w.stream(tenant, 100)
		w.expectDelivered(tenant, 100)
		modes := map[protocol.Mode]int{}
		for _, login := range w.carrier.Logins() {
			modes[login.Mode]++
		}
		require.Equal(w, map[protocol.Mode]int{protocol.Receiver: 1, protocol.Transmitter: 2}, modes)
		require.EqualValues(w, 100, w.carrier.Counts().Submits)
	})
}

func TestATraceMasksPasswordsAndKeepsTextApart(t *testing.T) {
	for _, name := range []string{"smpp", "cmpp3", "sgip", "smgp"} {
		run(t, setup{out: name}, func(w *world) {
			require.NoError(w, w.Trace("mobile", "main", time.Second))
			require.NoError(w, w.RestartSession(firstSession))
			tenant := w.tenant()
			w.submit(tenant, "hello")
			testkit.Advance(2 * time.Second)
			lines, err := w.TraceLines("mobile", "main", 0)
			require.NoError(w, err)
			whole, _ := json.Marshal(lines)
			require.Contains(w, string(whole), "[hidden]")
			require.Contains(w, string(whole), "13800138000")
			require.NotContains(w, string(whole), "secret")

			for i := range lines {
				lines[i].Private = nil
			}
			public, _ := json.Marshal(lines)
			require.NotContains(w, string(public), "13800138000")

			w.submit(tenant, "after the trace")
			synctest.Wait()
			lines, _ = w.TraceLines("mobile", "main", lines[len(lines)-1].Number)
			require.Empty(w, lines)
		})
	}
}
