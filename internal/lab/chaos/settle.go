package chaos

import (
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/chaos/check"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	// settleTimeout is how long tenants go on waiting after the last thing that they heard.
	settleTimeout = receiptTimeout + 15*time.Second
	readers       = 4
)

// settle waits until nothing is outstanding, or nothing more happens.
func (w *world) settle(revive func()) *check.History {
	heard, deadline, limit := 0, time.Now().Add(settleTimeout), time.Now().Add(5*settleTimeout)
	for ; ; time.Sleep(time.Second) {
		revive()
		h, err := w.snapshot()
		if len(h.Finals) > heard && time.Now().Before(limit) {
			heard, deadline = len(h.Finals), time.Now().Add(settleTimeout)
		}
		if err == nil && check.Settled(h) && w.planner.settled() || time.Now().After(deadline) {
			require.NoError(w.t, err)
			w.readRecords(h)
			h.Books = w.readBooks()
			for _, p := range w.payers {
				h.Wallets = append(h.Wallets, p.close(w.t.Context()))
			}
			return h
		}
	}
}

func (w *world) firstDay() string {
	return w.end.Add(-w.duration - time.Hour).UTC().Format(time.DateOnly)
}

// snapshot returns all that has been seen, but for the records.
func (w *world) snapshot() (*check.History, error) {
	var h check.History
	w.note(func(live *check.History) { h = *live })
	// The report is read afterwards, so it must know of all that the tenants have heard.
	var usage view.Usage
	err := w.readReport("/admin/usage?", &usage)
	apart := func(row view.UsageRow) bool {
		return row.Label == scheduledLabel || w.isApart(row.Tenant)
	}
	h.Usage, h.Unbroken, h.RepliesHeard = slices.DeleteFunc(usage.Items, apart), map[check.Connection]bool{}, slices.Clone(h.RepliesHeard)
	for _, s := range w.suppliers {
		s.addObservations(&h)
	}
	for _, c := range w.customers {
		c.addObservations(&h)
	}
	return &h, err
}

// readReport reads a report of the whole run. The path ends where a parameter may follow.
func (w *world) readReport(path string, into any) error {
	report, err := w.admin(w.sites[0], path+"first_day="+w.firstDay())
	if err != nil {
		return err
	}
	return json.Unmarshal(report, into)
}

// isApart is true of the tenants whose messages may still be moving, or have several steps.
func (w *world) isApart(tenant string) bool {
	return tenant == plannerName || w.neighbours.owns(tenant)
}

func (w *world) readBooks() check.Books {
	var usage view.Usage
	var delivery view.DeliveryReport
	require.NoError(w.t, errors.Join(w.readReport("/admin/usage?", &usage), w.readReport("/admin/reports/delivery?by=tenant&", &delivery)))
	return check.Books{
		Usage:    slices.DeleteFunc(usage.Items, func(row view.UsageRow) bool { return w.isApart(row.Tenant) }),
		Delivery: slices.DeleteFunc(delivery.Items, func(row view.DeliveryRow) bool { return w.isApart(*row.Tenant) }),
	}
}

// readRecords has each tenant look up every message that it heard the end of.
func (w *world) readRecords(h *check.History) {
	h.Records = map[string]check.Record{}
	finals := make(chan check.Final)
	var group sync.WaitGroup
	var recording sync.Mutex
	var unanswered atomic.Bool
	for node := range readers {
		group.Go(func() {
			for final := range finals {
				m, found, err := w.lookUp(node, final)
				if !assert.NoError(w.t, err) {
					unanswered.Store(true)
				} else if found {
					recording.Lock()
					h.Records[final.Phone] = recordOf(&m)
					recording.Unlock()
				}
			}
		})
	}
	asked := map[string]bool{}
	for _, final := range h.Finals {
		if !asked[final.Phone] && !unanswered.Load() {
			asked[final.Phone] = true
			finals <- final
		}
	}
	close(finals)
	group.Wait()
}

func (w *world) lookUp(node int, final check.Final) (_ view.Message, found bool, _ error) {
	c := w.customers[slices.IndexFunc(w.customers, func(c *customer) bool { return c.Name == final.Tenant })]
	m, err := c.lookUp(w.t.Context(), node, final.ID)
	if problem, ok := errors.AsType[*view.Problem](err); ok && problem.Status == http.StatusNotFound {
		return m, false, nil
	}
	return m, true, err
}

func recordOf(m *view.Message) check.Record {
	record := check.Record{Status: m.Status, Parts: m.Parts, Marked: m.PossibleDuplicate, Charged: m.Price != ""}
	for _, attempt := range m.Attempts {
		for _, part := range attempt.Parts {
			record.InDoubt = append(record.InDoubt, slices.Repeat([]string{attempt.Channel}, part.Unanswered)...)
		}
	}
	return record
}
