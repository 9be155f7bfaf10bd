package bench

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/testkit"
)

// receiptSchedule holds the mixed row's receipts until each is due, without a timer for each.
type receiptSchedule struct {
	*mix
	started time.Time
	// scheduled counts the receipts that it has ever held.
	scheduled atomic.Int64

	mu sync.Mutex
	// due has the receipts by the tick since started. Those before nextTick have been sent.
	due      map[int64][]scheduledReceipt
	nextTick int64
}

type scheduledReceipt struct {
	partKey
	login string
}

func newReceiptSchedule(m *mix) *receiptSchedule {
	return &receiptSchedule{mix: m, started: time.Now(), due: map[int64][]scheduledReceipt{}}
}

// onSubmit is the carrier's script.
func (s *receiptSchedule) onSubmit(submit testkit.Part) testkit.Outcome {
	part := keyOf(&submit)
	if s.reported(part.message) {
		at := int64((submit.Time.Sub(s.started) + answerDelay + receiptDelay()) / tick)
		s.mu.Lock()
		at = max(at, s.nextTick)
		s.due[at] = append(s.due[at], scheduledReceipt{part, submit.Login})
		s.mu.Unlock()
		s.scheduled.Add(1)
	}
	return testkit.Outcome{ID: s.carrierID(part), Delay: answerDelay, NoReceipt: true}
}

// run sends each receipt when it is due, until ctx ends.
func (s *receiptSchedule) run(ctx context.Context, carrier *testkit.Carrier) {
	for pause.For(ctx, tick) == nil {
		s.sendDueWithin(0, carrier)
	}
}

func (s *receiptSchedule) sendDueWithin(ahead time.Duration, carrier *testkit.Carrier) {
	var due []scheduledReceipt
	s.mu.Lock()
	for last := int64((time.Since(s.started) + ahead) / tick); s.nextTick <= last; s.nextTick++ {
		due = append(due, s.due[s.nextTick]...)
		delete(s.due, s.nextTick)
	}
	s.mu.Unlock()
	submit, receipt := new(testkit.Part), new(testkit.Receipt)
	carrier.SendReceipts(func(yield func(*testkit.Part, *testkit.Receipt) bool) {
		for _, r := range due {
			submit.Login, submit.From = r.login, s.tenantOf(r.message).sender
			if s.describe(r.partKey, submit, receipt); !yield(submit, receipt) {
				return
			}
		}
	})
}
