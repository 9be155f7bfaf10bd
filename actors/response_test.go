package actors

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestS4ANackAnswersTheSubmitThatItNumbers(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant := w.tenant()
		w.refuseFirst(1, testkit.Outcome{Nack: true, Status: 0x01})
		w.submit(tenant, "refused")
		require.Equal(w, protocol.Rejected, tenant.ExpectReceipts(w.T, 1)[0].State)

		w.refuseFirst(1, testkit.Outcome{Delay: time.Second})
		w.submit(tenant, "in flight")
		synctest.Wait()
		require.NoError(w, w.carrier.SendRaw(0, rawSMPP(0x80000000, 0x03, 0, "")))
		require.Equal(w, 1, w.node(firstSession).Window.Used)
		require.Contains(w, w.logged.String(), "a response matches no request")
		require.Equal(w, protocol.Delivered, tenant.ExpectReceipts(w.T, 2)[1].State)
	})
}

func TestS5AndS8ARefusalOfAnyShapeAffectsOneMessage(t *testing.T) {
	for _, body := range []string{"", "\x00", "00000000\x00"} {
		run(t, setup{}, func(w *world) {
			tenant := w.tenant()
			w.refuseFirst(1, testkit.Outcome{Silent: true})
			w.submit(tenant, "refused")
			synctest.Wait()
			require.NoError(w, w.carrier.SendRaw(0, rawSMPP(0x80000004, 0x22, 2, body)))
			require.Equal(w, protocol.Rejected, tenant.ExpectReceipts(w.T, 1)[0].State)
			require.Empty(w, w.node(firstSession).History)
		})
	}
}

func TestS8AVendorFieldInTheLoginResponseIsSkipped(t *testing.T) {
	run(t, setup{prepare: func(w *world, _ *Env) {
		w.carrier.OnLogin(func(testkit.Login) testkit.Response { return testkit.Response{Silent: true} })
	}}, func(w *world) {
		require.NoError(w, w.carrier.SendRaw(1, rawSMPP(0x80000009, 0, 1, "smsc\x00\x15\x01\x00\x02ab")))
		require.Equal(w, "bound", w.node(firstSession).State)
	})
}

// fewNumbers wraps its sequence numbers after 20.
type fewNumbers struct {
	protocol.Dialect
}

type fewNumbersCodec struct{ protocol.Codec }

func (d fewNumbers) NewCodec(role protocol.Role, o protocol.Options, ids *protocol.IDSource) protocol.Codec {
	return fewNumbersCodec{d.Dialect.NewCodec(role, o, ids)}
}

func (c fewNumbersCodec) Stamp(p *protocol.PDU, now time.Time) {
	c.Codec.Stamp(p, now)
	p.Seq = p.Seq%20 + 1
}

func TestS6NumbersStillOutstandingAreSkippedAfterAWrap(t *testing.T) {
	run(t, setup{prepare: func(w *world, _ *Env) {
		w.rig.Config = rig.Parse(w, w.setup.yaml())
		w.rig.Config.Channels[0].Dialect = fewNumbers{w.rig.Config.Channels[0].Dialect}
	}}, func(w *world) {
		tenant := w.tenant()
		w.refuseFirst(3, testkit.Outcome{Delay: 5 * time.Second})
		w.stream(tenant, 100)
		require.Equal(w, 3, w.node(firstSession).Window.Used)
		w.expectDelivered(tenant, 100)
		require.Len(w, w.carrier.Submits(), 100)
	})
}

func TestS9ImpossibleBytesEndOnlyTheirConnection(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant, other := w.tenant(), w.tenant()
		require.NoError(w, other.SendRaw([]byte("GET / HTTP/1.1\r\n\r\n")))
		other.ExpectClosed(w.T)
		require.NoError(w, w.carrier.SendRaw(0, []byte("HTTP/1.1 400 Bad Request\r\n")))
		w.requireEnded(protocolError)
		require.Contains(w, w.node(firstSession).LastError, "check the port")
		w.submit(tenant, "still here")
		w.expectDelivered(tenant, 1)
	})
}

func TestS10AnInvalidSessionReconnectsAtOnceAndRequeues(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant, start := w.tenant(), time.Now()
		w.carrier.OnSubmit(func(p testkit.Part) testkit.Outcome {
			return testkit.Outcome{Status: map[int]uint32{1: 0x04}[p.Connection]}
		})
		w.stream(tenant, 50)
		require.Less(w, w.carrier.ExpectLogins(w.T, 2)[1].Time.Sub(start), 200*time.Millisecond)
		w.expectDelivered(tenant, 50)
		w.requireEnded(sessionInvalid)
		require.EqualValues(w, 50, w.carrier.Counts().Accepted)
	})
}

func TestAResultCanBeOverridden(t *testing.T) {
	run(t, setup{account: "results: {0x45: retry}"}, func(w *world) {
		tenant := w.tenant()
		w.refuseFirst(1, testkit.Outcome{Status: 0x45})
		w.submit(tenant, "twice")
		w.expectDelivered(tenant, 1)
	})
}

func TestSystemErrorsOpenTheBreakerAndTrafficReturnsInSteps(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant := w.tenant()
		w.carrier.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{Status: 0x08} })
		w.stream(tenant, 500)
		require.Equal(w, statePaused, w.node("mobile/main").State)
		require.Zero(w, w.node(firstSession).Mailbox.Transactional, "deliveries are handed back")

		before := w.carrier.Counts()
		w.carrier.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{Delay: 100 * time.Millisecond} })
		w.carrier.Cut()
		testkit.Advance(4900 * time.Millisecond)
		require.Equal(w, before.Submits, w.carrier.Counts().Submits)
		require.Equal(w, before.Logins, w.carrier.Counts().Logins)

		testkit.Advance(550 * time.Millisecond)
		require.Equal(w, 1, w.node(firstSession).Window.Used)
		w.expectDelivered(tenant, 500)
		require.Equal(w, "closed", w.node("mobile/main").Breaker)
	})
}

func TestAnAccountFatalResultPausesTheAccountAndKeepsTheQueue(t *testing.T) {
	run(t, setup{account: "results: {0x401: account-fatal}"}, func(w *world) {
		tenant := w.tenant()
		w.refuseFirst(1, testkit.Outcome{Status: 0x401})
		w.submit(tenant, "no credit")
		require.Equal(w, statePaused, w.node("mobile/main").State)
		w.expectDelivered(tenant, 1)
	})
}
