package released

import (
	"fmt"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// A record's body begins with its layout.
const (
	messageLayout = iota + 1
	eventLayout
	receiptLayout
	partOfLayout
)

// appendRecord decodes a record's body.
func appendRecord(records []Record, id protocol.ID, place store.Place, body string) ([]Record, error) {
	r, record := &reader{rest: body}, Record{Record: store.Record{ID: id, Place: place}}
	layout := r.number()
	r.number() // The process that last claimed it has ended.
	switch layout {
	case messageLayout:
		record.Message = &message.Message{ID: id}
		r.message(record.Message, &record.SharedBody)
	case eventLayout:
		record.Event = &message.Event{ID: id}
		r.event(record.Event)
	case receiptLayout:
		record.Receipt = new(message.Receipt)
		r.receipt(record.Receipt, &record.ReceiptChannel)
	case partOfLayout:
		readInt(r, &record.PartOf)
	default:
		r.err = errDamaged
	}
	if r.err != nil || r.rest != "" {
		return nil, fmt.Errorf("record %s: %w", id, errDamaged)
	}
	return append(records, record), nil
}

func (r *reader) message(m *message.Message, sharedBody *protocol.ID) {
	r.flags(&m.Inbound, &m.MaybeDuplicate, &m.Reserved, &m.Charged, &m.Incomplete, &m.FromNumbering.Set)
	r.strings(&m.Tenant, &m.From, &m.To, &m.Currency, &m.Route, &m.Zone, &m.Service,
		&m.Reference, &m.Label, &m.Campaign, &m.Template, &m.Reason)
	readInt(r, &m.Class)
	readInt(r, &m.FromNumbering.TON, &m.FromNumbering.NPI)
	readInt(r, sharedBody)
	r.content(&m.Content, *sharedBody == 0)
	readInt(r, &m.Parts)
	readInt(r, &m.Price)
	readInt(r, &m.Priority)
	readInt(r, &m.Status)
	readInt(r, &m.Created)
	readOffset(r, m.Created, &m.SendAt, &m.ValidUntil, &m.Done)
	r.origin(&m.Origin)
	readList(r, &m.Attempts, func(a *message.Attempt) { r.attempt(a, m.Created) })
	readList(r, &m.Fragments, r.segment)
}

func (r *reader) origin(o *message.Origin) {
	r.flags(&o.Accepted, &o.Progress)
	r.strings(&o.Via, &o.To, &o.Callback)
	readInt(r, &o.Receipt)
	readInt(r, &o.Flags)
	readList(r, &o.IDs, func(id *string) { *id = r.field() })
}

func (r *reader) attempt(a *message.Attempt, base message.Time) {
	r.flags(&a.GivenUp)
	r.strings(&a.Channel, &a.Account, &a.From, &a.Currency)
	readOffset(r, base, &a.Started)
	readInt(r, &a.Ref)
	readInt(r, &a.Cost)
	readList(r, &a.Parts, func(p *message.Part) {
		r.strings(&p.Code, &p.CarrierID, &p.ReceiptID)
		readInt(r, &p.State)
		readInt(r, &p.Retries, &p.Throttles, &p.Doubts, &p.Billable)
		readInt(r, &p.Status)
		readInt(r, &p.Result)
		readOffset(r, base, &p.Answered)
		r.report(&p.Report, base)
	})
}

func (r *reader) report(report *message.Report, base message.Time) {
	readInt(r, &report.State)
	r.strings(&report.Word, &report.Error)
	readOffset(r, base, &report.At)
}

func (r *reader) event(e *message.Event) {
	r.flags(&e.MaybeDuplicate, &e.Refused, &e.Incomplete)
	r.strings(&e.Tenant, &e.TenantID, &e.Via, &e.Callback, &e.From, &e.To, &e.Reference,
		&e.Reason, &e.Channel, &e.CarrierID, &e.LastError)
	readInt(r, &e.Kind)
	readInt(r, &e.Message)
	readInt(r, &e.Flags)
	readInt(r, &e.Status)
	readInt(r, &e.Parts)
	readInt(r, &e.RefusalStatus)
	readInt(r, &e.Failures)
	readInt(r, &e.Created)
	readOffset(r, e.Created, &e.Submitted, &e.Offered)
	if r.report(&e.Report, e.Created); e.Kind == message.Reply {
		r.content(&e.Content, true)
	}
}

func (r *reader) receipt(receipt *message.Receipt, channel *string) {
	r.flags(&receipt.Queried)
	r.strings(channel, &receipt.Account, &receipt.CarrierID)
	readInt(r, &receipt.Arrived)
	r.report(&receipt.Report, receipt.Arrived)
}

func (r *reader) content(c *text.Content, withBody bool) {
	r.flags(&c.Binary, &c.Wide)
	if c.Header = r.field(); withBody {
		c.Body = r.field()
	}
	r.marks(&c.Marks)
}

func (r *reader) segment(s *text.Segment) {
	readInt(r, &s.Coding)
	r.marks(&s.Marks)
	readInt(r, &s.Concat.Ref)
	readInt(r, &s.Concat.Total, &s.Concat.Index)
	s.Header = append(s.Header, r.field()...)
	s.Body = append(s.Body, r.field()...)
}

func (r *reader) marks(m *text.Marks) {
	readInt(r, &m.Class)
	readInt(r, &m.PID)
	readInt(r, &m.Scheme)
}
