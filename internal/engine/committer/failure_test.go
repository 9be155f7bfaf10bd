package committer_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

func TestCrashResendsOnlyWhatWasClaimedAndReceiptsStillMatch(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		shared := strings.Repeat("one text for many ", 3)
		carrier, accepted := w.carrier("a", 8), w.send("accepted")
		carrier.accept(carrier.one(), "9001")
		w.send(shared, to(phones(100)...))
		claimed := len(carrier.take())
		w.Crash()

		marked := 0
		deliveries := w.carrier("a", 8).drain()
		for _, delivery := range deliveries {
			require.Equal(t, shared, bodyOf(delivery))
			if w.message(delivery.ID).MaybeDuplicate {
				marked++
			}
		}
		require.Len(t, deliveries, 100)
		require.Equal(t, claimed, marked)
		require.LessOrEqual(t, claimed, 8)
		w.receipt("a", "9001", protocol.Delivered)
		w.expectStatus(accepted, message.Delivered)
	})
}

func TestTheFirstCommitAfterACrashRecoversAllThatWasInFlight(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		const count = 1500
		carrier := w.carrier("a", 4*count)
		w.send("hello", to(phones(count)...))
		require.Len(t, carrier.take(), count)
		w.Crash()

		wait(0)
		require.Contains(t, w.metrics(), "shortwire_store_commit_seconds_count 1\n")
		require.Len(t, w.carrier("a", 4*count).drain(), count)
	})
}

func TestStoreOutageRefusesSubmitsKeepsOutcomesAndEndsUnaided(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier := w.carrier("a", 2)
		answered, waiting := w.send("one"), w.send("two")
		delivery := carrier.one()
		w.Faults.Fail(store.ErrFull)
		refused, ids := w.work("shop", "three")
		require.ErrorIs(t, w.Committer.Do(refused), store.ErrFull)
		require.Error(t, w.Committer.Do(&committer.Work{Outcomes: w.acceptances(delivery, "1")}))
		wait(time.Minute)
		require.Error(t, w.Committer.Health())
		carrier.none()

		w.Faults.Fail(nil)
		wait(time.Second)
		require.NoError(t, w.Committer.Health())
		require.Equal(t, waiting, carrier.one().ID)
		w.expectStatus(answered, message.Sent)
		_, err := w.Committer.Message(t.Context(), ids[0])
		require.ErrorIs(t, err, history.ErrNotFound)
	})
}

// A carrier and a tenant that repeat whatever was not acknowledged meet a store
// whose commits conflict, fail, or succeed without saying so.
func TestNothingIsLostOrCountedTwiceWhateverCommitsFail(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			run(t, shop+oneChannel+"classes: {transactional: {max_resends: 100}}", func(_ *testing.T, w *world) { churn(w, seed) })
		})
	}
}

func churn(w *world, seed uint64) {
	t, random, faults := w.t, rand.New(rand.NewPCG(seed, 1)), rand.New(rand.NewPCG(seed, 2))
	began := time.Now()
	// The folding of journals commits beside the committer.
	var drawing sync.Mutex
	w.Faults.OnCommit(func(*store.Batch) (bool, error) {
		// A slow commit lets work gather behind it.
		time.Sleep(5 * time.Millisecond)
		drawing.Lock()
		defer drawing.Unlock()
		switch fault := faults.IntN(12); {
		case time.Since(began) > 6*time.Second:
		case fault == 0:
			return false, store.ErrConflict
		case fault == 1:
			return false, errors.New("refused")
		case fault == 2:
			return true, errors.New("the answer was lost")
		}
		return true, nil
	})
	recipients := phones([]int{2, 150}[seed%2])
	hook, carrier := w.webhook(), w.carrier("a", 4*len(recipients))
	var mu sync.Mutex
	var acknowledged []protocol.ID
	var owed []message.Receipt
	told := map[protocol.ID]protocol.ID{}
	for step := range 700 {
		work, ids := new(committer.Work), []protocol.ID(nil)
		if step < 400 && step%(4+len(recipients)/2) < 2 {
			work, ids = w.work("shop", []string{"hello", "hello", threeParts}[random.IntN(3)], to(recipients...))
		}
		deliveries := carrier.take()
		mu.Lock()
		work.Receipts, owed = owed, nil
		for _, delivery := range deliveries {
			for _, o := range w.acceptances(delivery) {
				switch delivery.Parts[o.Part].Written = true; random.IntN(12) {
				case 0:
					o = refusal(delivery, o.Part, protocol.Throttle)
				case 1:
					o = committer.Outcome{Delivery: delivery, Part: o.Part, Answer: lifecycle.Answer{Fate: lifecycle.TimedOut}}
				default:
					receipt := message.Receipt{Account: "a/main", CarrierID: o.CarrierID, Report: message.Report{State: protocol.Delivered}}
					owed = append(owed, receipt)
				}
				work.Outcomes = append(work.Outcomes, o)
			}
		}
		mu.Unlock()
		for _, delivery := range hook.take() {
			if first, repeat := told[delivery.Event.Message]; repeat {
				require.Equal(t, first, delivery.ID, "two final events for one message")
			}
			told[delivery.Event.Message] = delivery.ID
			work.Outcomes = append(work.Outcomes, committer.Outcome{Delivery: delivery})
		}
		work.Done = func(err error) {
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				acknowledged = append(acknowledged, ids...)
			} else {
				owed = append(owed, work.Receipts...)
			}
		}
		w.Committer.Post(work)
		if random.IntN(20) == 0 {
			carrier.lose()
			carrier = w.carrier("a", 4*len(recipients))
		}
		wait([]time.Duration{2 * time.Millisecond, 300 * time.Millisecond}[step/450])
	}
	mu.Lock()
	defer mu.Unlock()
	require.NotEmpty(t, acknowledged)
	for _, id := range acknowledged {
		w.expectStatus(id, message.Delivered)
		require.NotZero(t, told[id])
	}
	sum := w.usage()
	require.EqualValues(t, len(told), sum[usage.Accepted])
	require.EqualValues(t, len(told), sum[usage.Delivered])
}
