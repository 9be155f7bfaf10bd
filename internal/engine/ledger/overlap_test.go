package ledger_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/ledger"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Each piece of work is large enough to be worked out while the one before is being
// written, and reads what that one writes: first the index, and then the records.
func TestARoundReadsWhatTheOneBeingWrittenHasChanged(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		const count, commitTime = 200, 5 * time.Millisecond
		carrier := w.carrier("a", 1000)
		w.send(threeParts[:200], to(phones(count)...))
		answers, receipts := new(ledger.Work), [2]ledger.Work{}
		for n, loan := range carrier.take() {
			ids := []string{fmt.Sprint("first", n), fmt.Sprint("second", n)}
			answers.Outcomes = append(answers.Outcomes, w.acceptances(loan, ids...)...)
			for part, id := range ids {
				receipts[part].Receipts = append(receipts[part].Receipts,
					message.Receipt{Account: "a/main", CarrierID: id, Report: message.Report{State: protocol.Delivered}})
			}
		}
		w.Faults.OnCommit(func(*store.Batch) (bool, error) {
			time.Sleep(commitTime)
			return true, nil
		})
		for _, work := range []*ledger.Work{answers, &receipts[0], &receipts[1]} {
			w.Ledger.Post(work)
			synctest.Wait()
			wait(commitTime / 4 * 3)
		}
		wait(commitTime)
		require.EqualValues(t, count, w.usage()[usage.Delivered])
	})
}
