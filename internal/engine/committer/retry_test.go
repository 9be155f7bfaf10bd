package committer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/protocol"
)

func TestLostLinkMarksOnlyWhatWasWrittenAsAPossibleDuplicate(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier := w.carrier("a", 8)
		written, unwritten := w.send("one"), w.send("two")
		carrier.lose(carrier.take()[0])
		require.Len(t, w.carrier("a", 8).drain(), 2)
		require.True(t, w.message(written).MaybeDuplicate)
		require.False(t, w.message(unwritten).MaybeDuplicate)
	})
}

func TestResendingOfAPartInDoubtIsBounded(t *testing.T) {
	for yaml, sends := range map[string]int{
		"classes: {transactional: {max_resends: 2}}":    3,
		"classes: {transactional: {in_doubt: unknown}}": 1,
	} {
		run(t, shop+oneChannel+yaml, func(t *testing.T, w *world) {
			hook, id := w.webhook(), w.send("hello")
			for range sends {
				carrier := w.carrier("a", 8)
				carrier.lose(carrier.one())
			}
			w.carrier("a", 8).none()
			w.expectStatus(id, message.Unknown)
			require.Equal(t, message.Unknown, hook.one().Event.Status)
		})
	}
}

func TestLateAnswerCancelsTheResend(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier, id := w.carrier("a", 8), w.send("hello")
		delivery := carrier.one()
		carrier.end(committer.Outcome{Delivery: delivery, Answer: lifecycle.Answer{Fate: lifecycle.TimedOut}})
		wait(time.Second)
		carrier.end(committer.Outcome{Delivery: delivery, Late: true, Answer: lifecycle.Answer{CarrierID: "8"}})
		wait(time.Minute)
		carrier.none()
		w.receipt("a", "8", protocol.Delivered)
		m := w.message(id)
		require.Equal(t, message.Delivered, m.Status)
		require.False(t, m.MaybeDuplicate)
		require.Equal(t, 1, m.Attempts[0].Parts[0].Billable)
	})
}

func TestReceiptForAnIDThatWeChoseCancelsTheResend(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier, id := w.carrier("a", 8), w.send("hello")
		delivery := carrier.one()
		delivery.Parts[0].SentID = "ours"
		carrier.lose(delivery)
		carrier = w.carrier("a", 8)
		w.receipt("a", "ours", protocol.Delivered)
		wait(time.Minute)
		carrier.none()
		w.expectStatus(id, message.Delivered)
	})
}

func TestThrottledPartAloneIsSentAgainByTheSameAccountWithItsReference(t *testing.T) {
	run(t, shop+twoChannels+"routes: [{channels: [{name: a}, {name: b}]}]", func(t *testing.T, w *world) {
		carrier, id := w.carrier("a", 8), w.send(threeParts)
		delivery, other := carrier.one(), w.carrier("b", 8)
		outcomes := w.acceptances(delivery)
		outcomes[1] = refusal(delivery, 1, protocol.Throttle)
		carrier.end(outcomes...)
		again := carrier.one()
		require.Len(t, again.Parts, 1)
		require.Equal(t, delivery.Parts[1].Segment, again.Parts[0].Segment)
		carrier.accept(again)
		other.none()
		w.expectStatus(id, message.Sent)
		require.False(t, w.message(id).MaybeDuplicate)
	})
}

func TestHalfSentMessageStartsOverElsewhereWhenItsAccountStaysDown(t *testing.T) {
	run(t, shop+withBackup, func(t *testing.T, w *world) {
		carrier, backup, id := w.carrier("a", 8), w.carrier("b", 8), w.send(threeParts)
		carrier.end(w.acceptances(carrier.one())[0])
		carrier.lose()
		backup.none()
		wait(30 * time.Second)
		require.Len(t, backup.one().Parts, 3)
		require.Len(t, w.message(id).Attempts, 2)
	})
}

func TestRetriesAreSpacedAndBounded(t *testing.T) {
	for result, limit := range map[protocol.Result]int{protocol.Retry: 3, protocol.Throttle: 5} {
		run(t, shop+oneChannel+"messages: {max_retries: 3, max_throttles: 5}", func(t *testing.T, w *world) {
			hook, carrier, id := w.webhook(), w.carrier("a", 8), w.send("hello")
			for try := range limit + 1 {
				hook.none()
				carrier.end(refusal(carrier.one(), 0, result))
				if try >= 2 {
					carrier.none()
				}
				wait(10 * time.Second)
			}
			carrier.none()
			w.expectStatus(id, message.Failed)
			require.Equal(t, "NO", hook.one().Event.Report.Error)
		})
	}
}

func TestRefusalIsTriedElsewhereOnlyIfAnotherChannelMightTakeIt(t *testing.T) {
	run(t, shop+withBackup, func(t *testing.T, w *world) {
		carrier, backup := w.carrier("a", 8), w.carrier("b", 8)
		hopeless := w.send("one")
		carrier.end(refusal(carrier.one(), 0, protocol.Permanent))
		backup.none()
		w.expectStatus(hopeless, message.Failed)

		refusedTwice := w.send("two")
		carrier.end(refusal(carrier.one(), 0, protocol.Reroute))
		backup.end(refusal(backup.one(), 0, protocol.Reroute))
		wait(time.Minute)
		carrier.none()
		w.expectStatus(refusedTwice, message.Failed)
		require.Len(t, w.message(refusedTwice).Attempts, 2)
	})
}

func TestMessagesExpireWhileTheCarrierIsAwayAndTheRestWait(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		hook := w.webhook()
		w.send("code", class(model.OTP), to(phones(2500)...))
		lasting := w.send("hello")
		wait(10 * time.Minute)
		events := hook.drain()
		require.Len(t, events, 2500)
		require.Equal(t, message.Expired, events[0].Event.Status)
		wait(15 * time.Minute)
		require.Contains(t, w.metrics(), `queue_oldest_age_seconds{kind="send",route="default",class="transactional"} 1500`)
		require.Equal(t, lasting, w.carrier("a", 8).one().ID)
	})
}

func TestScheduledMessageWaitsAndCanBeCancelledUntilItLeaves(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		later := func(r *admission.Request) { r.SendAt = time.Now().Add(time.Hour) }
		carrier, kept, dropped := w.carrier("a", 8), w.send("one", later), w.send("two", later)
		require.ErrorIs(t, w.Committer.Cancel(t.Context(), "other", dropped), history.ErrNotFound)
		require.NoError(t, w.Committer.Cancel(t.Context(), "shop", dropped))
		wait(time.Hour - time.Second)
		carrier.none()
		wait(time.Second)
		require.Equal(t, kept, carrier.one().ID)
		require.ErrorIs(t, w.Committer.Cancel(t.Context(), "shop", kept), lifecycle.ErrTooLate)
		w.expectStatus(dropped, message.Cancelled)
	})
}

func TestMarketingOfABannedAccountIsHeldUntilReleased(t *testing.T) {
	run(t, shop+withBackup, func(t *testing.T, w *world) {
		carrier, backup := w.carrier("a", 4), w.carrier("b", 100)
		w.send("sale", class(model.Marketing), to(phones(10)...))
		carrier.end(refusal(carrier.take()[0], 0, protocol.AccountFatal))
		carrier.lose()
		urgent := w.send("hello")
		require.Equal(t, urgent, backup.acceptAll()[0].ID)
		w.Crash()
		backup = w.carrier("b", 100)
		wait(time.Hour)
		backup.none()

		holds, err := w.Committer.Holds(t.Context())
		require.NoError(t, err)
		require.Len(t, holds, 1)
		require.Equal(t, "a/main", holds[0].Account)
		require.NoError(t, w.Committer.Release(t.Context(), dispatch.Stream{Tenant: holds[0].Tenant, Route: holds[0].Route}))
		require.Len(t, backup.drain(), 10)
	})
}

func TestHoldEndsWhenTheBannedAccountWorksAgain(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier := w.carrier("a", 4)
		w.send("sale", class(model.Marketing), to(phones(10)...))
		carrier.lose()
		w.Committer.Banned("a/main")
		wait(time.Minute)
		require.Contains(t, w.metrics(), "marketing_holds 1")
		require.Len(t, w.carrier("a", 4).drain(), 10)
		require.Contains(t, w.metrics(), "marketing_holds 0")
	})
}
