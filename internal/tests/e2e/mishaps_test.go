package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

// These are the field cases' relatives, in which two things go wrong at once.

func TestARepeatedReceiptDoesNotEndTheNextMessageWithItsID(t *testing.T) {
	stories(t, carrierIDs, setup{}, func(t *testing.T, w *world) {
		w.script(reports(testkit.Receipt{}, testkit.Receipt{Delay: time.Second}))
		old := w.send("reported twice")
		w.allDelivered(old)
		testkit.Advance(5 * time.Second)
		w.script(testkit.Outcome{ID: w.smsc.Submits()[0].ID, Receipts: []testkit.Receipt{{Word: "UNDELIV", Delay: 45 * time.Second}}})
		young := w.send("the repeat is not about this one")
		testkit.Advance(time.Minute)
		assert.Equal(t, "failed", w.record(young).Status)
	})
}

func TestACarrierGivesEveryPartOneID(t *testing.T) {
	t.Parallel()
	for name, receipts := range map[string][]testkit.Receipt{"each": {{Delay: time.Second}}, "one": {{}}} {
		t.Run(name, func(t *testing.T) {
			story(t, setup{channel: "receipts: " + name}, func(t *testing.T, w *world) {
				w.smsc.OnSubmit(always(testkit.Outcome{ID: "A1", Receipts: receipts}))
				id := w.send(threeParts)
				testkit.Advance(time.Minute)
				assert.Equal(t, "delivered", w.record(id).Status)
			})
		})
	}
}

func TestASubmitIsAcceptedWithNoID(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(silence))
		for i, body := range []string{"", "\x00"} {
			id := w.send("hello")
			w.smsc.ExpectSubmits(t, i+1)
			answer := smppPDU(submitSM|response, 0, w.sequences(submitSM)[i], body)
			w.inject(answer + answer + receiptPDU(4, "id: stat:UNDELIV", ""))
			testkit.Advance(70 * time.Second)
			assert.Equal(t, "sent", w.record(id).Status)
		}
		assert.Len(t, w.smsc.Submits(), 2)
		w.neverRebound()
	})
}

func TestARefusedPartFailsItsMessageOnceForEachPartSubmitted(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		w.script(testkit.Outcome{}, testkit.Outcome{Status: 0xD2})
		tenant := w.bind(shop)
		ids := w.submitText(tenant, threeParts)
		testkit.Advance(time.Minute)
		require.Len(t, tenant.Receipts(), len(ids))
		for _, report := range tenant.Receipts() {
			assert.Greater(t, report.State, protocol.Delivered)
		}
	})
}

func TestAPowerCutBetweenTheTwoHalvesOfALongMessage(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		tenant := w.bind(shop)
		parts := w.compose(tenant, threeParts)
		replies, err := w.smsc.Compose(phone, bank.sender, text.Content{Body: threeParts})
		require.NoError(t, err)
		ids := w.submit(tenant, parts[:2]...)
		require.NoError(t, w.smsc.SendReplyParts("", replies[1:]...))
		w.smsc.ExpectSettled(t)
		tenant.Close()
		w.CutPower()

		tenant = w.bind(shop)
		require.NoError(t, w.smsc.SendReplyParts("", replies[0]))
		w.receipts(tenant, protocol.Delivered, append(ids, w.submit(tenant, parts[2])...)...)
		w.carried([]string{threeParts})
		assert.Equal(t, threeParts, w.events("bank", 1)[0].Text)
	})
}

func TestATenantDropsInTheMiddleOfALongReply(t *testing.T) {
	stories(t, probing, setup{}, func(t *testing.T, w *world) {
		tenant, seen := w.bind(shop), 0
		tenant.OnDelivery(func(*protocol.PDU) testkit.Response {
			seen++
			return testkit.Response{Silent: seen == 2}
		})
		w.reply(shop.sender, longReply)
		testkit.Advance(time.Second)
		// With no connection at all, the reply would go to the webhook.
		next := w.bind(shop)
		testkit.Advance(time.Second)
		tenant.Cut()
		assert.Equal(t, longReply, next.ExpectReplies(t, 1)[0].Body)
	})
}

func TestATenantThatStopsReadingHoldsUpNobodyElse(t *testing.T) {
	story(t, setup{in: "cmpp3"}, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(reports(testkit.Receipt{Delay: time.Second})))
		w.flood(w.bind(shop), 600)
		w.smsc.ExpectSubmits(t, 600)
		w.net.Stall(listeners[w.in])
		start := time.Now()
		w.sendAs(bank, draft{Text: "hello"})
		w.events("bank", 1)
		assert.Less(t, time.Since(start), 4*time.Second)
	})
}

func TestWhatAProtocolCannotCarryFailsAndBlocksNothing(t *testing.T) {
	stories(t, everyDialect, setup{in: "smpp", shop: "senders: ['商店', '123456789012345678901']"}, func(t *testing.T, w *world) {
		var ids []string
		for _, from := range []string{"商店", "123456789012345678901"} {
			if w.post(shop, draft{From: from, Text: "hello"}).Status == http.StatusAccepted {
				ids = append(ids, from)
			}
		}
		w.becomes(w.send("next"), "delivered")
		w.events("shop", len(ids)+1)
		w.neverRebound()
	})
}

func TestEmptyAndUnreadableRepliesReachABoundTenant(t *testing.T) {
	stories(t, everyDialect, setup{out: "smpp"}, func(t *testing.T, w *world) {
		tenant := w.bind(shop)
		w.inject(smppPDU(deliverSM, 0, 900, shortMessage(fromPhone, 0, 0, "")) +
			smppPDU(deliverSM, 0, 901, shortMessage(fromPhone, 0, 8, "\x04\x34\x04")) +
			smppPDU(deliverSM, 0, 902, shortMessage(fromPhone, 0x40, 0, "\x7Fno header")) +
			smppPDU(deliverSM, 0, 903, shortMessage(fromPhone, 0, 0, strings.Repeat("a", 254))))
		tenant.ExpectReplies(t, 4)
		w.neverRebound()
	})
}

func TestACodeThatWaitedPastItsValidityNeverLeaves(t *testing.T) {
	stories(t, everyDialect, setup{top: "classes: {otp: {validity: 20s}}"}, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(w.throttle()))
		start := time.Now()
		w.sendMany(30, "otp")
		for _, e := range w.events("shop", 30) {
			assert.Contains(t, []string{"expired", "failed"}, e.Status)
		}
		submits := w.smsc.Submits()
		assert.Less(t, submits[len(submits)-1].Time.Sub(start), 20*time.Second)
	})
}

func TestAReceiptOutlivesItsAccountsRenaming(t *testing.T) {
	stories(t, probing, setup{}, func(t *testing.T, w *world) {
		w.script(reports(testkit.Receipt{Delay: 20 * time.Second}))
		w.smsc.OnQuery(func(string) testkit.QueryOutcome { return testkit.QueryOutcome{State: protocol.Enroute} })
		id := w.send("hello")
		testkit.Advance(time.Second)
		w.Reload(strings.Replace(w.yaml(), "name: main", "name: renamed", 1))
		w.becomes(id, "delivered")
	})
}

func TestAFinalAnswerToAQueryEndsAMessageWhoseReceiptWasLost(t *testing.T) {
	story(t, setup{channel: "message_ids: {response: hex, receipt: decimal}"}, func(t *testing.T, w *world) {
		w.smsc.OnQuery(func(string) testkit.QueryOutcome { return testkit.QueryOutcome{State: protocol.Delivered} })
		id := w.sentAs("1000")
		w.smsc.Cut()
		w.allDelivered(id)
	})
}
