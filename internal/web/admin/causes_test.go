package admin_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

// causes gives a message's timeline as "what cause xCOUNT".
func (w *world) causes(id string) (steps []string) {
	for _, s := range get[struct {
		Timeline []struct {
			What, Cause string
			Count       int
		}
	}](w, "/admin/messages/"+id).Timeline {
		step := strings.TrimSpace(s.What + " " + s.Cause)
		if s.Count > 0 {
			step += fmt.Sprint(" x", s.Count)
		}
		steps = append(steps, step)
	}
	return steps
}

// inTurn answers submits with some outcomes, and then accepts them.
func inTurn(outcomes ...testkit.Outcome) func(testkit.Part) testkit.Outcome {
	return func(testkit.Part) (next testkit.Outcome) {
		if len(outcomes) > 0 {
			next, outcomes = outcomes[0], outcomes[1:]
		}
		return next
	}
}

func TestATimelineHasTheRefusalsBeforeASuccess(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		throttled, systemError := testkit.Outcome{Status: 0x58}, testkit.Outcome{Status: 0x08}
		w.a.OnSubmit(inTurn(throttled, throttled, systemError, reroute))
		w.b.OnSubmit(inTurn(testkit.Outcome{Silent: true}))
		id := w.send("shop", draft{To: phone, Text: "hello"})
		testkit.Advance(10 * time.Minute)
		steps := w.causes(id)
		assert.Equal(t, []string{
			"accepted", "attempt", "carrier_refused throttle x2", "carrier_refused retry", "carrier_refused reroute", "attempt", "unanswered",
		}, steps[:min(len(steps), 7)])
		assert.Equal(t, []string{"carrier_accepted", "receipt", "delivered"}, steps[len(steps)-3:])
	})
}

func TestATimelineHasAHoldAfterABanWhileItLastsAndAfterwards(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.a.OnSubmit(always(banned))
		offer := draft{To: phone, Text: "offer", Class: "marketing"}
		first := w.send("shop", offer)
		w.a.Down()
		testkit.Advance(10 * time.Second)
		second := w.send("shop", offer)
		assert.Subset(t, w.causes(first), []string{"held marketing_held"})
		assert.Equal(t, []string{"accepted", "held marketing_held"}, w.causes(second))
		assert.Equal(t, "marketing_held", get[struct{ Cause string }](w, "/admin/messages/"+second).Cause)

		w.do("POST /admin/holds/release", `{"tenant": "shop", "route": "main"}`)
		testkit.Advance(10 * time.Second)
		assert.Equal(t, []string{"accepted", "held marketing_held", "attempt", "carrier_accepted", "receipt", "delivered"}, w.causes(second))
	})
}

func TestEveryEndingHasItsCause(t *testing.T) {
	const impatient = "messages: {receipt_timeout: 10m}\nclasses: {transactional: {validity: 10m}}\n"
	storyWith(t, tokens+business+impatient, func(t *testing.T, w *world) {
		ending := func(id string) string {
			steps := w.causes(id)
			return steps[len(steps)-1]
		}
		hello := draft{To: phone, Text: "hello"}
		w.a.OnSubmit(inTurn(permanent, testkit.Outcome{Receipts: []testkit.Receipt{{State: protocol.Expired}}}, testkit.Outcome{NoReceipt: true}))
		assert.Equal(t, "failed carrier_refused", ending(w.send("shop", hello)))
		assert.Equal(t, "expired carrier_expired", ending(w.send("shop", hello)))
		unreported := w.send("shop", hello)

		w.tenant("shop", "POST /v1/campaigns", `{"id": "spring"}`)
		w.tenant("shop", "POST /v1/campaigns/spring/pause", "")
		paused := w.send("shop", draft{To: phone, Text: "offer", Campaign: "spring"})
		w.tenant("shop", "POST /v1/campaigns/spring/cancel", "")
		testkit.Advance(5 * time.Second)
		assert.Equal(t, []string{"accepted", "held campaign_paused", "cancelled campaign_cancelled"}, w.causes(paused))

		w.do("POST /admin/channels/a/pause", "")
		w.do("POST /admin/channels/b/pause", "")
		withdrawn, stale := w.send("shop", hello), w.send("shop", hello)
		w.tenant("shop", "POST /v1/messages/"+withdrawn+"/cancel", "")
		assert.Equal(t, "cancelled tenant_cancelled", ending(withdrawn))
		testkit.Advance(time.Hour)
		assert.Equal(t, "expired validity_ended", ending(stale))
		assert.Equal(t, "unknown no_receipt", ending(unreported))
	})
}

func TestWhatIsHeldForARemovedTenantIsATrouble(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.a.Down()
		w.b.Down()
		testkit.Advance(time.Second)
		id := w.send("shop", draft{To: phone, Text: "hello"})
		before, rest, _ := strings.Cut(business, "- {name: shop")
		_, after, _ := strings.Cut(rest, "- {name: bank")
		w.Reload(tokens + before + "- {name: bank" + after)
		testkit.Advance(2 * time.Minute)
		assert.Equal(t, []string{"account_down a/main", "account_down b/main", "tenant_removed shop"}, w.troubles())
		assert.Equal(t, []string{"accepted", "held tenant_removed"}, w.causes(id))
	})
}

func TestAChannelThatHasNeverSentAReceiptIsATrouble(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.a.OnSubmit(always(testkit.Outcome{NoReceipt: true}))
		for range 20 {
			w.sendMany("shop", 20)
			testkit.Advance(time.Minute)
		}
		assert.Equal(t, []string{"channel_silent a"}, w.troubles())
	})
}

func TestTroublesAndEventsNameTheirCauses(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.b.OnLogin(func(testkit.Login) testkit.Response { return testkit.Response{Status: 0x0e} })
		w.b.Cut()
		w.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Delay: time.Minute} })
		w.send("shop", draft{To: phone, Text: "hello"})
		testkit.Advance(3 * time.Minute)

		down := get[struct {
			Troubles []struct{ Code, Cause string }
		}](w, "/admin/overview").Troubles[0]
		assert.Equal(t, "account_down bad_login", down.Code+" "+down.Cause)
		events := items[struct {
			Cause     string
			LastError string `json:"last_error"`
		}](w, "/admin/events?tenant=shop")
		if assert.Len(t, events, 1) {
			assert.Equal(t, "timeout", events[0].Cause)
			assert.NotContains(t, events[0].LastError, "context")
		}
	})
}

func TestATraceSaysUntilWhenItRunsAndOutlastsASecondStart(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		type trace struct {
			Items []struct{}
			Until time.Time
		}
		read := func() trace { return get[trace](w, "/admin/trace?channel=a&account=main") }
		assert.Zero(t, read().Until)
		w.do("POST /admin/trace", `{"channel": "a", "account": "main", "seconds": 10}`)
		w.send("shop", draft{To: phone, Text: "hello"})
		w.do("POST /admin/trace", `{"channel": " a", "account": "main ", "seconds": 20}`)
		assert.NotEmpty(t, read().Items)
		assert.WithinDuration(t, time.Now().Add(20*time.Second), read().Until, 0)
		testkit.Advance(21 * time.Second)
		assert.Zero(t, read().Until)
	})
}
