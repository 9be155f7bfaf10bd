package e2e

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestQ1ASubmitInDoubtFollowsItsClassesPolicy(t *testing.T) {
	s := setup{top: "classes: {marketing: {in_doubt: unknown}, otp: {max_resends: 1}}"}
	stories(t, everyDialect, s, func(t *testing.T, w *world) {
		for _, loss := range []testkit.Outcome{{Close: true}, silence} {
			before := len(w.smsc.Submits())
			w.script(loss)
			assert.True(t, w.becomes(w.send("resent"), "delivered").PossibleDuplicate)
			w.script(loss)
			w.becomes(w.sendMany(1, "marketing")[0], "unknown")
			w.script(loss, loss)
			w.becomes(w.sendMany(1, "otp")[0], "unknown")
			assert.Len(t, w.smsc.Submits(), before+2+1+2)
		}
	})
}

func TestQ1ALateResponseCancelsTheResend(t *testing.T) {
	stories(t, probing, setup{}, func(t *testing.T, w *world) {
		w.script(testkit.Outcome{Delay: 60*time.Second + 200*time.Millisecond})
		w.allDelivered(w.send("late"))
		assert.Len(t, w.smsc.Submits(), 1)
	})
}

func TestQ2ARestartBetweenResponseAndReceipt(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(noReceipt))
		id, bound := w.send("over HTTP"), w.bind(shop)
		ids := w.submitText(bound, threeParts)
		submits := w.smsc.ExpectSubmits(t, 4)
		bound.Close()
		w.Restart()
		testkit.Advance(time.Second)
		w.CutPower()
		for _, submit := range submits {
			require.NoError(t, w.smsc.SendReceipt(submit, testkit.Receipt{}))
		}
		w.receipts(w.bind(shop), protocol.Delivered, ids...)
		w.allDelivered(id)
		assert.Len(t, w.smsc.Submits(), 4)
	})
}

func TestQ3ACarrierIsDownFor25Minutes(t *testing.T) {
	stories(t, []string{"smpp", "sgip"}, setup{account: "rate: 100"}, func(t *testing.T, w *world) {
		w.smsc.Down()
		testkit.Advance(time.Second)
		w.sendMany(300, "transactional")
		w.sendAs(bank, draft{To: phones(0, 50), Text: "stale", ValidFor: 600})
		logged := len(w.Log())
		testkit.Advance(25 * time.Minute)
		for _, e := range w.events("bank", 50) {
			assert.Equal(t, "expired", e.Status)
		}
		assert.Less(t, len(w.Log())-logged, 20_000)
		assert.InDelta(t, 25*60, w.metric("queue_oldest_age_seconds", `"send"`), 5)

		require.NoError(t, w.smsc.Up())
		assert.Zero(t, marked(w.events("shop", 300)))
		assert.Len(t, w.smsc.Submits(), 300)
		assert.InEpsilon(t, 100, perSecond(w.smsc.Submits()), 0.02)
	})
}

func TestQ4TheStoreFailsAndReturns(t *testing.T) {
	stories(t, everyDialect, setup{account: "rate: 10"}, func(t *testing.T, w *world) {
		tenant, ids := w.bind(shop), w.sendMany(30, "transactional")
		w.smsc.ExpectSubmits(t, 5)
		w.Faults.Fail(errors.New("the disk is gone"))
		w.reply(bank.sender, "kept by the carrier")
		assert.Equal(t, http.StatusServiceUnavailable, w.post(shop, draft{Text: "refused"}).Status)
		assert.Equal(t, w.code(protocol.Unavailable), w.offer(tenant, w.compose(tenant, "refused")[0]).Status)
		testkit.Advance(20 * time.Second)
		assert.Equal(t, http.StatusServiceUnavailable, w.Admin(http.MethodGet, "/readyz", "").Status)
		assert.Zero(t, w.smsc.Counts().Replies)

		w.Faults.Fail(nil)
		w.allDelivered(ids...)
		w.events("bank", 1)
		assert.Len(t, w.smsc.Submits(), 30)
		assert.Equal(t, http.StatusOK, w.Admin(http.MethodGet, "/readyz", "").Status)
	})
}

func TestQ5AReceiptWaitsUntilTheTenantAcknowledgesIt(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		w.script(reports(testkit.Receipt{Delay: time.Second}))
		tenant := w.bind(shop)
		ids := w.submitText(tenant, "hello")
		tenant.Close()
		testkit.Advance(5 * time.Second)
		for _, answer := range []testkit.Response{{Silent: true}, {Close: true}, {Status: dialect(w.in).Status(protocol.Receipt, protocol.Unavailable)}} {
			tenant = w.bind(shop, func(c *testkit.TenantConfig) {
				c.Patience = 2 * time.Minute
				c.OnDelivery = func(*protocol.PDU) testkit.Response { return answer }
			})
			tenant.ExpectReceipts(t, 1)
			tenant.Close()
		}
		w.Restart()
		tenant = w.bind(shop)
		w.receipts(tenant, protocol.Delivered, ids...)
		tenant.Close()
		tenant = w.bind(shop)
		testkit.Advance(time.Minute)
		assert.Empty(t, tenant.Receipts())
	})
}

func TestQ5ATransmittersReceiptWaitsForAReceiver(t *testing.T) {
	stories(t, []string{"smpp", "smgp"}, setup{}, func(t *testing.T, w *world) {
		transmitter := w.bind(shop, as(protocol.Transmitter))
		ids := w.submitText(transmitter, "hello")
		testkit.Advance(time.Minute)
		receiver := w.bind(shop, as(protocol.Receiver))
		w.receipts(receiver, protocol.Delivered, ids...)
		assert.Empty(t, transmitter.Receipts())
		assert.NotZero(t, w.offer(receiver, w.compose(receiver, "wrong way")[0]).Status)
	})
}

// flood submits to a new phone each time, until it has sent n or its connection ends.
func (w *world) flood(tenant *testkit.Tenant, n int) {
	part, numbers := w.compose(tenant, "hello")[0], phones(0, n)
	go tenant.Stream(w.t.Context(), func() *protocol.Message { //nolint:errcheck // The node may go away.
		if len(numbers) == 0 {
			return nil
		}
		part.To[0], numbers = []byte(numbers[0]), numbers[1:]
		return &part
	})
}

// interrupt stops the node under load in some way. It returns the ids that the
// tenant was given before that, and those of all its receipts.
func (w *world) interrupt(stop func()) (acknowledged, reported []string) {
	w.smsc.OnSubmit(always(testkit.Outcome{Delay: 20 * time.Millisecond}))
	w.net.Delay(listeners[w.in], 5*time.Millisecond)
	tenant := w.bind(shop, func(c *testkit.TenantConfig) { c.Window = 16 })
	w.flood(tenant, 600)
	w.smsc.ExpectSubmits(w.t, 100)
	stop()
	tenant.ExpectClosed(w.t)
	tenant.Close()
	for _, answer := range tenant.Answers() {
		if answer.Status == 0 {
			acknowledged = append(acknowledged, answer.ID)
		}
	}
	require.NotEmpty(w.t, acknowledged)
	next := w.bind(shop)
	testkit.Advance(70 * time.Second)
	for _, report := range append(tenant.Receipts(), next.Receipts()...) {
		reported = append(reported, report.ID)
	}
	return acknowledged, reported
}

func TestADrainLosesAndRepeatsNothing(t *testing.T) {
	stories(t, everyDialect, setup{account: "connections: 2, window: 8"}, func(t *testing.T, w *world) {
		acknowledged, reported := w.interrupt(w.Restart)
		assert.ElementsMatch(t, acknowledged, reported)
		assert.Len(t, w.smsc.Submits(), len(acknowledged))
	})
}

func TestAPowerCutLosesNothingAcknowledged(t *testing.T) {
	const connections, window = 2, 8
	stories(t, everyDialect, setup{account: "connections: 2, window: 8"}, func(t *testing.T, w *world) {
		overHTTP := w.sendAs(shop, draft{To: phones(1000, 120), Text: "over HTTP"})
		acknowledged, reported := w.interrupt(w.CutPower)
		assert.Subset(t, reported, acknowledged)

		copies := map[string]int{}
		for _, submit := range w.smsc.Submits() {
			copies[submit.Recipient()]++
		}
		assert.LessOrEqual(t, len(w.smsc.Submits())-len(copies), 2*connections*window)
		for i, id := range overHTTP {
			r := w.record(id)
			assert.Equal(t, "delivered", r.Status)
			assert.True(t, copies[phones(1000+i, 1)[0]] == 1 || r.PossibleDuplicate, "a duplicate is marked")
		}
	})
}
