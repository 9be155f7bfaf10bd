package admin

import (
	"cmp"
	"iter"
	"net/http"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

const billedPage = 2000

// billedAttempts finds the attempts that suppliers may bill for some days of billing.time_zone.
type billedAttempts struct {
	*call
	first, last usage.Day
	// tenant and channel are ids, or empty for all.
	tenant, channel string
	// visit is given those attempts, and others of about that time.
	visit func(*message.Message, *message.Attempt)
	// missing is how many more parts the usage report has than have been read.
	missing int64
}

func (b *billedAttempts) period() (start, end time.Time) {
	zone := b.config.Billing.TimeZone.Location
	return b.first.Start(zone), b.last.Start(zone).AddDate(0, 0, 1)
}

// usage returns the rows that have something to bill.
func (b *billedAttempts) usage() ([]usage.Row, error) {
	rows, err := usage.Report(b.ctx, b.Core.Store, b.tenant, b.first, b.last)
	return slices.DeleteFunc(rows, func(row usage.Row) bool {
		return excludes(b.channel, row.Channel) || row.Values[usage.BillableParts] == 0
	}), err
}

// expect sets what the attempts must add up to, and refuses days whose messages have been removed.
func (b *billedAttempts) expect(rows []usage.Row, advice string) error {
	kept := time.Now().Add(-b.config.Store.Retention)
	for i := range slices.Backward(rows) {
		if day := rows[i].Day; day.Start(b.config.Billing.TimeZone.Location).Before(kept) {
			return problem(http.StatusConflict, "not_kept", "first_day", "the messages of %v are older than store.retention; begin after that day, or %s", day, advice)
		}
		b.missing += rows[i].Values[usage.BillableParts]
	}
	return nil
}

// read visits the attempts of the messages accepted since a time or, for the zero time, of all that can matter.
func (b *billedAttempts) read(since time.Time) error {
	// Records are in the order of acceptance, which may be long before sending. A supplier's clock may be behind ours.
	start, end := b.period()
	oldest := protocol.FirstID(cmp.Or(since, start.Add(-longestWait(b.config))))
	for page := (store.IDRange{From: oldest, To: protocol.FirstID(end.Add(time.Minute)), Limit: billedPage}); ; {
		last, err := b.readPage(page)
		if err != nil {
			return err
		} else if last == 0 {
			break
		}
		page.From = last + 1
	}
	// A message whose own validity was longer than its class's lies further back.
	var err error
	for err == nil && b.missing > 0 && oldest > 0 {
		oldest, err = b.readPage(store.IDRange{To: oldest, Reverse: true, Limit: billedPage})
	}
	return err
}

// longestWait is how long after its acceptance a message with its class's validity can leave.
func longestWait(cfg *model.Config) time.Duration {
	var validity time.Duration
	for class := range model.Class(model.ClassCount) {
		validity = max(validity, cfg.Classes.Of(class).Validity)
	}
	return cfg.Messages.MaxSchedule + validity
}

// readPage returns the page's last id, or 0 if it is empty.
func (b *billedAttempts) readPage(page store.IDRange) (protocol.ID, error) {
	if err := b.awaitTurn(); err != nil {
		return 0, err
	}
	ids, err := b.Core.Store.MessageIDs(b.ctx, page)
	if err != nil || len(ids) == 0 {
		return 0, err
	}
	messages, err := b.Core.Committer.Messages(b.ctx, ids)
	start, end := b.period()
	for _, m := range messages {
		for i := 0; m != nil && !excludes(b.tenant, m.Tenant) && i < len(m.Attempts); i++ {
			if a := &m.Attempts[i]; !excludes(b.channel, a.Channel) {
				for part := range billedParts(a, start, end) {
					b.missing -= int64(part.count)
				}
				b.visit(m, a)
			}
		}
	}
	return ids[len(ids)-1], err
}

// billedPart is one part of an attempt, which counts as so many on a bill.
type billedPart struct {
	index, count int
	at           time.Time
}

// billedParts yields those of the time [start, end), in the zone of start.
func billedParts(a *message.Attempt, start, end time.Time) iter.Seq[billedPart] {
	return func(yield func(billedPart) bool) {
		for i := range a.Parts {
			part := billedPart{i, a.BilledParts(a.BillableTries(&a.Parts[i])), a.BilledAt(&a.Parts[i]).Time().In(start.Location())}
			if part.count > 0 && !part.at.Before(start) && part.at.Before(end) && !yield(part) {
				return
			}
		}
	}
}
