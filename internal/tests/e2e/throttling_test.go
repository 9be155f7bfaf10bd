package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

// busiest returns the most submits in any span of a length.
func busiest(submits []testkit.Part, span time.Duration) (most int) {
	first := 0
	for last, submit := range submits {
		for submit.Time.Sub(submits[first].Time) >= span {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

func perSecond(submits []testkit.Part) float64 {
	return float64(len(submits)-1) / submits[len(submits)-1].Time.Sub(submits[0].Time).Seconds()
}

func (w *world) throttle() testkit.Outcome {
	return testkit.Outcome{Status: w.code(protocol.RateExceeded)}
}

func TestT1ThrottledTwiceOrForEver(t *testing.T) {
	stories(t, everyDialect, setup{top: "messages: {max_throttles: 5}"}, func(t *testing.T, w *world) {
		w.script(w.throttle(), testkit.Outcome{Status: w.code(protocol.QueueFull)})
		w.allDelivered(w.send("third time lucky"))
		submits := w.smsc.Submits()
		require.Len(t, submits, 3)
		assert.GreaterOrEqual(t, submits[1].Time.Sub(submits[0].Time), 100*time.Millisecond)

		w.smsc.OnSubmit(always(w.throttle()))
		w.send("never")
		assert.Equal(t, "failed", w.events("shop", 2)[1].Status)
	})
}

func TestT1ThrottlingInBurstsLosesNothing(t *testing.T) {
	stories(t, everyDialect, setup{account: "connections: 2"}, func(t *testing.T, w *world) {
		w.script(slices.Concat(make([]testkit.Outcome, 10), slices.Repeat([]testkit.Outcome{w.throttle()}, 60))...)
		assert.Zero(t, marked(w.allDelivered(w.sendMany(80, "transactional")...)))
		assert.Len(t, w.smsc.Texts(), 80)
		assert.Zero(t, w.metric("disconnects_total")+w.metric("breaker_openings_total"))
	})
}

func TestT2TheLimitCountsPartsAndOnlyTheThrottledOneIsRepeated(t *testing.T) {
	stories(t, everyDialect, setup{account: "rate: 10"}, func(t *testing.T, w *world) {
		w.script(testkit.Outcome{}, w.throttle())
		w.allDelivered(w.sendAs(shop, draft{To: phones(0, 10), Text: threeParts})...)
		submits := w.smsc.Submits()
		assert.Len(t, submits, 31)
		assert.Len(t, w.smsc.Texts(), 10, "the repeat has its original reference")
		assert.LessOrEqual(t, busiest(submits, time.Second), 10)
	})
}

func TestT3ATenantMayBurstAndExcessIsThrottled(t *testing.T) {
	stories(t, everyDialect, setup{shop: "rate: 100", bank: "rate: 0"}, func(t *testing.T, w *world) {
		tenant := w.bind(shop)
		part := w.compose(tenant, "hello")[0]
		for range 100 {
			w.submit(tenant, part)
		}
		assert.Equal(t, w.code(protocol.RateExceeded), w.offer(tenant, part).Status)
		answer := w.post(shop, draft{Text: "hello"})
		assert.Equal(t, http.StatusTooManyRequests, answer.Status)
		assert.NotEmpty(t, answer.Header.Get("Retry-After"))

		w.sendAs(bank, draft{To: phones(0, 20), Text: "zero is no limit"})
		testkit.Advance(20 * time.Millisecond)
		w.submit(tenant, part, part)
	})
}

func TestT4SlowResponsesWithReceiptsPouringIn(t *testing.T) {
	stories(t, everyDialect, setup{account: "rate: 100, window: 21"}, func(t *testing.T, w *world) {
		const latency = 200 * time.Millisecond
		w.smsc.OnSubmit(always(testkit.Outcome{Delay: latency}))
		w.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Delay: 5 * time.Second} })
		w.allDelivered(w.sendMany(200, "transactional")...)
		submits := w.smsc.Submits()
		assert.Len(t, submits, 200)
		assert.InEpsilon(t, 100, perSecond(submits), 0.02)
		assert.LessOrEqual(t, busiest(submits, latency), 21)
	})
}

func TestTheRateOfSeveralConnectionsIsReachedAndNeverExceeded(t *testing.T) {
	story(t, setup{account: "rate: 250, connections: 3"}, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(noReceipt))
		testkit.Advance(5 * time.Second) // Idleness earns no burst.
		w.sendMany(1000, "transactional")
		submits := w.smsc.ExpectSubmits(t, 1000)
		assert.LessOrEqual(t, busiest(submits, time.Second), 250)
		assert.InEpsilon(t, 250, perSecond(submits), 0.02)
	})
}

func TestACodeOvertakesAMarketingBacklog(t *testing.T) {
	story(t, setup{account: "rate: 1000, connections: 2"}, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(noReceipt))
		w.sendMany(3000, "marketing")
		for range 20 {
			testkit.Advance(33 * time.Millisecond)
			before := len(w.smsc.Submits())
			w.sendMany(1, "otp")
			testkit.Advance(20 * time.Millisecond)
			assert.True(t, slices.ContainsFunc(w.smsc.Submits()[before:], func(p testkit.Part) bool { return p.Text() == "otp" }))
		}
		assert.Less(t, len(w.smsc.Submits()), 1500, "the backlog was still there")
	})
}

func TestThePriorityFieldGivesTheClassUpToTheTenantsCap(t *testing.T) {
	s := setup{bank: "max_class: marketing", shop: "priority_classes: [marketing, transactional, transactional, otp]"}
	stories(t, everyDialect, s, func(t *testing.T, w *world) {
		for _, c := range []customer{shop, bank} {
			tenant := w.bind(c)
			for priority := range uint8(4) {
				part := w.compose(tenant, "hello")[0]
				part.From, part.Priority = []byte(c.sender), priority
				w.submit(tenant, part)
			}
		}
		w.sendAs(bank, draft{Text: "hello", Class: "otp"})
		for class, want := range map[string]float64{"otp": 1, "transactional": 2, "marketing": 6} {
			assert.Equal(t, want, w.metric("messages_accepted_total", class), class)
		}
	})
}
