package committer_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

func channelWith(setting string) string {
	return shop + strings.Replace(oneChannel, "accounts:", setting+", accounts:", 1)
}

func TestMessageGoesFromQueuedToDeliveredAndTheTenantIsToldOnce(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		hook := w.webhook()
		id := w.send("hello")
		w.expectStatus(id, message.Queued)
		carrier := w.carrier("a", 8)
		delivery := carrier.one()
		require.Equal(t, phone, delivery.To)
		require.Equal(t, "hello", string(delivery.Parts[0].Segment.Body))
		carrier.accept(delivery, "77")
		w.expectStatus(id, message.Sent)
		w.receipt("a", "77", protocol.Delivered)
		w.receipt("a", "77", protocol.Delivered)
		w.expectStatus(id, message.Delivered)
		events := hook.drain()
		require.Len(t, events, 1)
		require.Equal(t, id, events[0].Event.Message)
		require.Equal(t, "DELIVRD", events[0].Event.Report.Word)
		w.Crash()
		w.webhook().none()
	})
}

func TestReceiptIDsAreComparedAsTheChannelSays(t *testing.T) {
	for name, c := range map[string]struct {
		setting, response, receipt string
		match                      bool
	}{
		"hex response, decimal receipt": {"{response: hex, receipt: decimal}", "1A2B3C4D", "0439041101", true},
		"decimal response, hex receipt": {"{response: decimal, receipt: hex}", "439041101", "1a2b3c4d", true},
		"wider than 64 bits":            {"{response: hex, receipt: decimal}", "10000000000000000", "18446744073709551616", true},
		"the base is never guessed":     {"{response: hex, receipt: decimal}", "100", "100", false},
		"padded response":               {"{}", "00C4F21A", "C4F21A", true},
		"padded receipt":                {"{}", "C4F21A", "00C4F21A", true},
		"case is folded":                {"{}", "SEG-4471-9fc2-2-1", "SEG-4471-9FC2-2-1", true},
		"the whole token counts":        {"{}", "SEG-4471-1", "SEG-4471-2", false},
		"text is not converted":         {"{}", "ff", "255", false},
		"exact":                         {"{exact: true}", "aB", "Ab", false},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, channelWith("message_ids: "+c.setting), func(t *testing.T, w *world) {
				carrier, id := w.carrier("a", 8), w.send("hello")
				carrier.accept(carrier.one(), c.response)
				w.receipt("a", c.receipt, protocol.Delivered)
				m := w.message(id)
				require.Equal(t, c.match, m.Status == message.Delivered)
				require.Equal(t, c.response, m.Attempts[0].Parts[0].CarrierID)
			})
		})
	}
}

func TestReceiptThatOvertakesItsResponseWaitsForItEvenAcrossACrash(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier, id := w.carrier("a", 8), w.send("hello")
		w.receipt("a", "7001", protocol.Delivered)
		carrier.accept(carrier.one(), "7001")
		w.Crash()
		wait(50 * time.Millisecond)
		w.expectStatus(id, message.Delivered)
	})
}

func TestReceiptThatNeverMatchesIsCountedAndDropped(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		w.receipt("a", "7001", protocol.Delivered)
		wait(9 * time.Minute)
		require.Contains(t, w.metrics(), `orphan_receipts_total{channel="a",account="main"} 0`)
		wait(time.Minute)
		require.Contains(t, w.metrics(), `orphan_receipts_total{channel="a",account="main"} 1`)
		carrier, id := w.carrier("a", 8), w.send("hello")
		carrier.accept(carrier.one(), "7001")
		wait(time.Minute)
		w.expectStatus(id, message.Sent)
	})
}

func TestEqualIDFromAnotherCarrierDoesNotMatch(t *testing.T) {
	run(t, shop+withBackup, func(t *testing.T, w *world) {
		carrier, id := w.carrier("a", 8), w.send("hello")
		carrier.accept(carrier.one(), "5")
		w.receipt("b", "5", protocol.Delivered)
		w.expectStatus(id, message.Sent)
	})
}

func TestLongMessageHasOneFinalResult(t *testing.T) {
	type report struct {
		id    string
		state protocol.State
	}
	for name, c := range map[string]struct {
		receipts string
		reports  []report
		want     message.Status
	}{
		"all delivered":      {"each", []report{{"A3", protocol.Delivered}, {"A1", protocol.Delivered}, {"A2", protocol.Delivered}}, message.Delivered},
		"one still missing":  {"each", []report{{"A1", protocol.Delivered}, {"A2", protocol.Delivered}}, message.Sent},
		"one failed":         {"each", []report{{"A1", protocol.Delivered}, {"A2", protocol.Undeliverable}, {"A3", protocol.Delivered}}, message.Failed},
		"last speaks of all": {"one", []report{{"A3", protocol.Delivered}}, message.Delivered},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, channelWith("receipts: "+c.receipts), func(t *testing.T, w *world) {
				hook, carrier, id := w.webhook(), w.carrier("a", 8), w.send(threeParts)
				carrier.accept(carrier.one(), "A1", "A2", "A3")
				for _, r := range c.reports {
					w.receipt("a", r.id, r.state)
				}
				w.expectStatus(id, c.want)
				require.Equal(t, c.want != message.Sent, len(hook.drain()) == 1)
			})
		})
	}
}

func TestReceiptForOnePartWhileAnotherIsStillOnLoan(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier, id := w.carrier("a", 8), w.send(threeParts)
		outcomes := w.acceptances(carrier.one(), "A1", "A2", "A3")
		carrier.end(outcomes[0])
		w.receipt("a", "A1", protocol.Delivered)
		carrier.end(outcomes[1:]...)
		w.receipt("a", "A2", protocol.Delivered)
		w.receipt("a", "A3", protocol.Delivered)
		w.expectStatus(id, message.Delivered)
	})
}

func TestProgressIsNotFinalAndChangesNothingAfterwards(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		hook, carrier, id := w.webhook(), w.carrier("a", 8), w.send("hello")
		carrier.accept(carrier.one(), "9")
		w.receipt("a", "9", protocol.Accepted)
		w.expectStatus(id, message.Sent)
		hook.none()
		w.receipt("a", "9", protocol.Delivered)
		w.receipt("a", "9", protocol.Enroute)
		w.expectStatus(id, message.Delivered)
		hook.one()
	})
}

func TestBoundTenantHearsOnlyWhatItAskedFor(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		tenant, carrier := w.tenant("shop", "smpp"), w.carrier("a", 8)
		otherFamily := w.tenant("shop", "cmpp")
		for _, c := range []struct {
			id    string
			wish  protocol.ReceiptWish
			state protocol.State
		}{
			{"always", protocol.Always, protocol.Delivered}, {"failures-good", protocol.OnFailure, protocol.Delivered},
			{"failures-bad", protocol.OnFailure, protocol.Expired}, {"never", protocol.NoReceipt, protocol.Rejected},
		} {
			w.send("hello", bound(c.wish, c.id))
			delivery := carrier.one()
			require.Equal(t, c.wish == protocol.NoReceipt, delivery.Receipt == protocol.NoReceipt)
			carrier.accept(delivery, c.id)
			w.receipt("a", c.id, c.state)
		}
		var told []string
		for _, delivery := range tenant.drain() {
			told = append(told, delivery.Event.TenantID+" "+delivery.Event.Report.State.String())
		}
		require.Equal(t, []string{"always DELIVRD", "failures-bad EXPIRED"}, told)
		otherFamily.none()
	})
}

func TestReusedIDPassesToTheNewMessageAndTheOldEndsUnknown(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		hook, carrier := w.webhook(), w.carrier("a", 8)
		old := w.send("x")
		carrier.accept(carrier.one(), "4242")
		wait(71 * time.Hour)
		young := w.send("y")
		carrier.accept(carrier.one(), "4242")
		wait(time.Hour)
		w.expectStatus(old, message.Unknown)
		require.Equal(t, message.Unknown, hook.drain()[0].Event.Status)
		w.receipt("a", "4242", protocol.Delivered)
		w.expectStatus(young, message.Delivered)
	})
}

func TestEventWaitsForTheTenantUntilItIsTaken(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier := w.carrier("a", 8)
		w.send("hello", bound(protocol.Always, "T1"))
		carrier.accept(carrier.one(), "1")
		w.receipt("a", "1", protocol.Delivered)
		wait(24 * time.Hour)
		w.Crash()

		tenant := w.tenant("shop", "smpp")
		first := tenant.one()
		id := first.ID
		tenant.lose(first)
		tenant = w.tenant("shop", "smpp")
		tenant.end(refusal(tenant.one(), 0, protocol.Permanent))
		tenant.none()
		wait(time.Second)
		last := tenant.one()
		require.Equal(t, id, last.ID)
		tenant.accept(last)
		wait(time.Hour)
		tenant.none()
	})
}

func TestFailingWebhookIsSetAsideAndCanBeReplayed(t *testing.T) {
	run(t, shop+oneChannel+"webhooks: {retry_for: 1h}", func(t *testing.T, w *world) {
		hook, carrier := w.webhook(), w.carrier("a", 8)
		w.send("hello")
		carrier.end(refusal(carrier.one(), 0, protocol.Permanent))
		tries := 0
		for range 2 * 60 {
			for _, delivery := range hook.take() {
				tries++
				hook.end(committer.Outcome{Delivery: delivery, Answer: lifecycle.Answer{Result: protocol.Retry, Code: "503"}})
			}
			wait(time.Minute)
		}
		require.InDelta(t, 20, tries, 6)
		aside, err := w.Committer.SetAside(t.Context(), "shop", 0, 10)
		require.NoError(t, err)
		require.Len(t, aside, 1)
		require.Equal(t, "503", aside[0].LastError)

		replayed, err := w.Committer.Replay(t.Context(), []protocol.ID{aside[0].ID, aside[0].Message})
		require.NoError(t, err)
		require.Equal(t, 1, replayed)
		require.Equal(t, aside[0].ID, hook.one().ID)
	})
}

func TestOnlyPartsWithoutAReceiptAreAskedAboutAfterALostLink(t *testing.T) {
	run(t, channelWith("message_ids: {response: hex, receipt: decimal}"), func(t *testing.T, w *world) {
		carrier := w.carrier("a", 8)
		ids := map[string]protocol.ID{}
		for _, carrierID := range []string{"10", "11", "12"} {
			ids[carrierID] = w.send("hello")
			carrier.accept(carrier.one(), carrierID)
		}
		w.receipt("a", "16", protocol.Delivered)
		carrier.lose()

		carrier = w.carrier("a", 8)
		answers := make(chan []committer.Question)
		carrier.Questions(10, func(questions []committer.Question) { answers <- questions })
		questions := <-answers
		require.Len(t, questions, 2)
		w.do(&committer.Work{Receipts: []message.Receipt{{
			Account: "a/main", CarrierID: questions[0].CarrierID, Queried: true,
			Report: message.Report{State: protocol.Delivered},
		}}})
		w.expectStatus(ids["11"], message.Delivered)
		carrier.Forgotten(questions[1])
		require.Equal(t, ids["12"], carrier.one().ID)
		require.True(t, w.message(ids["12"]).MaybeDuplicate)
	})
}
