package ledger_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/ledger"
	"github.com/shortwire-sms/shortwire/internal/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/usage"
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
		loans := w.carrier("a", 8).drain()
		for _, loan := range loans {
			require.Equal(t, shared, bodyOf(loan))
			if w.message(loan.ID).MaybeDuplicate {
				marked++
			}
		}
		require.Len(t, loans, 100)
		require.Equal(t, claimed, marked)
		require.LessOrEqual(t, claimed, 8)
		w.receipt("a", "9001", protocol.Delivered)
		w.expectStatus(accepted, message.Delivered)
	})
}

func TestStoreOutageRefusesSubmitsKeepsOutcomesAndEndsUnaided(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier := w.carrier("a", 2)
		answered, waiting := w.send("one"), w.send("two")
		loan := carrier.one()
		w.Faults.Fail(store.ErrFull)
		refused, ids := w.work("shop", "three")
		require.ErrorIs(t, w.Ledger.Do(refused), store.ErrFull)
		require.Error(t, w.Ledger.Do(&ledger.Work{Outcomes: w.acceptances(loan, "1")}))
		wait(time.Minute)
		require.Error(t, w.Ledger.Health())
		carrier.none()

		w.Faults.Fail(nil)
		wait(time.Second)
		require.NoError(t, w.Ledger.Health())
		require.Equal(t, waiting, carrier.one().ID)
		w.expectStatus(answered, message.Sent)
		_, err := w.Ledger.Message(t.Context(), ids[0])
		require.ErrorIs(t, err, ledger.ErrNotFound)
	})
}

// A carrier and a tenant that repeat whatever was not acknowledged meet a store
// whose commits conflict, fail, or succeed without saying so.
func TestNothingIsLostOrCountedTwiceWhateverCommitsFail(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			run(t, shop+oneChannel+"classes: {transactional: {max_resends: 100}}", func(_ *testing.T, w *world) { churn(w, seed) })
		})
	}
}

func churn(w *world, seed uint64) {
	t, random, faults := w.t, rand.New(rand.NewPCG(seed, 1)), rand.New(rand.NewPCG(seed, 2))
	w.Faults.OnCommit(func(*store.Batch) (bool, error) {
		switch faults.IntN(10) {
		case 0:
			return false, store.ErrConflict
		case 1:
			return false, errors.New("refused")
		case 2:
			return true, errors.New("the answer was lost")
		}
		return true, nil
	})
	hook, carrier := w.webhook(), w.carrier("a", 8)
	var acknowledged []protocol.ID
	var owed []message.Receipt
	told := map[protocol.ID]protocol.ID{}
	for step := range 400 {
		if step < 100 {
			work, ids := w.work("shop", []string{"hello", threeParts}[random.IntN(2)], to(phones(2)...))
			if w.Ledger.Do(work) == nil {
				acknowledged = append(acknowledged, ids...)
			}
		} else if step == 200 {
			w.Faults.OnCommit(nil)
		}
		work := &ledger.Work{Receipts: owed}
		owed = nil
		for _, loan := range carrier.take() {
			for _, o := range w.acceptances(loan) {
				switch loan.Parts[o.Part].Written = true; random.IntN(12) {
				case 0:
					o = refusal(loan, o.Part, protocol.Throttle)
				case 1:
					o = ledger.Outcome{Loan: loan, Part: o.Part, Fate: ledger.TimedOut}
				default:
					receipt := message.Receipt{Channel: "a", Account: "main", CarrierID: o.CarrierID, Report: message.Report{State: protocol.Delivered}}
					owed = append(owed, receipt)
				}
				work.Outcomes = append(work.Outcomes, o)
			}
		}
		for _, loan := range hook.take() {
			if first, repeat := told[loan.Event.Message]; repeat {
				require.Equal(t, first, loan.ID, "two final events for one message")
			}
			told[loan.Event.Message] = loan.ID
			work.Outcomes = append(work.Outcomes, ledger.Outcome{Loan: loan})
		}
		if random.IntN(20) == 0 {
			carrier.lose()
			carrier = w.carrier("a", 8)
		}
		if w.Ledger.Do(work) != nil {
			owed = append(owed, work.Receipts...)
		}
		wait(300 * time.Millisecond)
	}
	require.NotEmpty(t, acknowledged)
	for _, id := range acknowledged {
		w.expectStatus(id, message.Delivered)
		require.Contains(t, told, id)
	}
	sum := w.usage()
	require.EqualValues(t, len(told), sum[usage.Accepted])
	require.EqualValues(t, len(told), sum[usage.Delivered])
}

// A carrier that reports promptly makes its messages linger, with no index entry.
func TestLingeringMessageIsStillMatchedLaterAfterACrashOrAFailedCommit(t *testing.T) {
	for name, meanwhile := range map[string]func(*world){
		"at once": func(*world) {},
		"later":   func(*world) { wait(time.Minute) },
		"crash":   func(w *world) { w.Crash() },
		"failed commit": func(w *world) {
			w.Faults.Fail(store.ErrFull)
			early := message.Receipt{Channel: "a", Account: "main", CarrierID: "B"}
			require.Error(w.t, w.Ledger.Do(&ledger.Work{Receipts: []message.Receipt{early}}))
			w.Faults.Fail(nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, shop+oneChannel, func(t *testing.T, w *world) {
				carrier := w.carrier("a", 8)
				w.send("prompt")
				carrier.accept(carrier.one(), "1")
				w.receipt("a", "1", protocol.Delivered)
				id := w.send(threeParts)
				carrier.accept(carrier.one(), "A", "B", "C")
				w.receipt("a", "A", protocol.Delivered)
				records, err := w.Store.Records(t.Context(), []protocol.ID{id})
				require.NoError(t, err)
				require.Equal(t, store.Claimed, records[0].Stage)

				meanwhile(w)
				w.receipt("a", "B", protocol.Delivered)
				w.receipt("a", "C", protocol.Delivered)
				w.expectStatus(id, message.Delivered)
				require.False(t, w.message(id).MaybeDuplicate)
				index, err := w.Store.ScanEntries(t.Context(), store.EntryRange{Space: store.CarrierIDs, Limit: 1})
				require.NoError(t, err)
				require.Empty(t, index)
			})
		})
	}
}
