package chaos

import (
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/lab/chaos/check"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// casesShown bounds the violations that are printed for each rule.
const casesShown = 5

// judge fails the test for each broken rule, or if the run was too idle to show anything.
func (w *world) judge(h *check.History) {
	ends := map[message.Status]int{}
	for _, record := range h.Records {
		ends[record.Status]++
	}
	w.t.Logf("%d messages tried, ending %v, %d duplicated, %d refused for want of money; %d parts at carriers; %d replies; up to %d receipts outstanding; faults %v",
		len(h.Messages), ends, check.Duplicated(h), w.unpaid.Load(), len(h.Submits), len(h.Replies), w.mostOwed.Load(), w.struck)
	cases := map[check.Rule]int{}
	for _, v := range append(check.Check(h), w.planner.judge()...) {
		if cases[v.Rule]++; cases[v.Rule] <= casesShown {
			w.t.Errorf("violation of %s%s", v, w.timeline(h, v.Phone))
		}
	}
	assert.Empty(w.t, cases, "violations by rule")
	assert.Greater(w.t, ends[message.Delivered], len(h.Messages)/4, "messages delivered")
	for _, s := range w.suppliers {
		assert.NoError(w.t, s.carrier.Err(), "carrier %s", s.Name)
	}
}

// timeline lists what everybody saw of one message.
func (w *world) timeline(h *check.History, phone string) string {
	var timeline strings.Builder
	for _, s := range h.Submits {
		if s.Phone == phone {
			fmt.Fprintf(&timeline, "\n%s at %v: part %d of %d, reference %d, %s, unanswered %t",
				s.Time.Format(time.StampMilli), s.Connection, s.Index, s.Total, s.Ref, s.Fate, s.Unanswered)
		}
	}
	for _, final := range h.Finals {
		if final.Phone == phone {
			record, _, _ := w.lookUp(0, final)
			fmt.Fprintf(&timeline, "\n%s heard %s of %s: %q %+v", final.Tenant, final.Status, final.ID, record.Reason, record.Attempts)
		}
	}
	return timeline.String()
}
