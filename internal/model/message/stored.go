package message

import (
	"fmt"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/packed"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Stored is the body of a record. Exactly one of its last four fields is set.
type Stored struct {
	// Holder is the code of the process that last claimed it.
	Holder uint16

	Message *Message
	Event   *Event
	// Orphan is a receipt that has not found its message yet.
	Orphan *Receipt
	// PartOf is the message that a part with an id of its own was joined to.
	PartOf protocol.ID
}

// A body begins with its layout. A change of fields takes a new number, so that
// what is already stored can still be read.
const (
	messageLayout = iota + 1
	eventLayout
	orphanLayout
	partOfLayout
)

// Append writes the stored form.
func (s *Stored) Append(dst []byte) []byte {
	layout := partOfLayout
	switch {
	case s.Message != nil:
		layout = messageLayout
	case s.Event != nil:
		layout = eventLayout
	case s.Orphan != nil:
		layout = orphanLayout
	}
	w := packed.Writer(dst)
	packed.Int(&w, &layout)
	s.walk(&w, layout)
	return w.Bytes()
}

// Decode reads a record's body. A message's shared body is not filled in.
func Decode(id protocol.ID, body []byte) (Stored, error) {
	var s Stored
	var layout int
	w := packed.Reader(body)
	packed.Int(&w, &layout)
	switch layout {
	case messageLayout:
		s.Message = withRoom(id)
	case eventLayout:
		s.Event = &Event{ID: id}
	case orphanLayout:
		s.Orphan = new(Receipt)
	case partOfLayout:
	default:
		return s, fmt.Errorf("record %s has layout %d, which this version does not know", id, layout)
	}
	s.walk(&w, layout)
	if err := w.Err(); err != nil {
		return s, fmt.Errorf("record %s: %w", id, err)
	}
	return s, nil
}

// withRoom makes a message and the usual one of each thing that it lists in one allocation.
func withRoom(id protocol.ID) *Message {
	all := new(struct {
		Message
		ids      [1]string
		attempts [1]Attempt
		parts    [1]Part
	})
	all.ID, all.Origin.IDs, all.Attempts, all.attempts[0].Parts = id, all.ids[:0], all.attempts[:0], all.parts[:0]
	return &all.Message
}

func (s *Stored) walk(w *packed.Walker, layout int) {
	packed.Int(w, &s.Holder)
	switch layout {
	case messageLayout:
		s.Message.walk(w)
	case eventLayout:
		s.Event.walk(w)
	case orphanLayout:
		s.Orphan.walk(w)
	case partOfLayout:
		packed.Int(w, &s.PartOf)
	}
}

func (m *Message) walk(w *packed.Walker) {
	w.Flags(&m.Inbound, &m.MaybeDuplicate, &m.Reserved, &m.Charged, &m.Incomplete, &m.FromNumbering.Set,
		&m.ValidityAsked, &m.TextDropped)
	w.Strings(&m.Tenant, &m.From, &m.To, &m.Currency, &m.Route, &m.Zone, &m.Service,
		&m.Reference, &m.Label, &m.Campaign, &m.Template, &m.Reason)
	packed.Int(w, &m.Class)
	packed.Int(w, &m.FromNumbering.TON)
	packed.Int(w, &m.FromNumbering.NPI)
	packed.Int(w, &m.SharedBody)
	walkContent(w, &m.Content, m.SharedBody == 0)
	packed.Int(w, &m.Parts)
	packed.Int(w, &m.Price)
	packed.Int(w, &m.Priority)
	packed.Int(w, &m.Status)
	packed.Int(w, &m.Created)
	packed.Offset(w, &m.SendAt, m.Created)
	packed.Offset(w, &m.ValidUntil, m.Created)
	packed.Offset(w, &m.Done, m.Created)
	m.Origin.walk(w)
	if m.Inbound {
		completeAccount(m.Origin.Via, &m.Service)
	}
	for i := range packed.Len(w, &m.Attempts) {
		m.Attempts[i].walk(w, m.Created)
	}
	for i := range packed.Len(w, &m.Fragments) {
		walkSegment(w, &m.Fragments[i])
	}
	// Most records end here.
	if len(m.Setbacks) > 0 || w.More() {
		for i := range packed.Len(w, &m.Setbacks) {
			m.Setbacks[i].walk(w, m.Created)
		}
	}
}

// completeAccount makes an id of the bare account name that older records have.
func completeAccount(channel string, account *string) {
	if id := config.StoredAccountID(channel, *account); channel != "" && id != *account {
		*account = id
	}
}

func (s *Setback) walk(w *packed.Walker, base Time) {
	w.Strings(&s.Channel, &s.Account, &s.Code)
	completeAccount(s.Channel, &s.Account)
	packed.Int(w, &s.Kind)
	packed.Offset(w, &s.At, base)
	packed.Offset(w, &s.Last, base)
	packed.Int(w, &s.Count)
	packed.Int(w, &s.Status)
	packed.Int(w, &s.Result)
}

func (o *Origin) walk(w *packed.Walker) {
	w.Flags(&o.Accepted, &o.Progress)
	w.Strings(&o.Via, &o.To, &o.Callback)
	packed.Int(w, &o.Receipt)
	packed.Int(w, &o.Flags)
	for i := range packed.Len(w, &o.IDs) {
		w.Strings(&o.IDs[i])
	}
}

func (a *Attempt) walk(w *packed.Walker, base Time) {
	w.Flags(&a.GivenUp)
	w.Strings(&a.Channel, &a.Account, &a.From, &a.Currency)
	completeAccount(a.Channel, &a.Account)
	packed.Offset(w, &a.Started, base)
	packed.Int(w, &a.Ref)
	packed.Int(w, &a.Cost)
	for i := range packed.Len(w, &a.Parts) {
		a.Parts[i].walk(w, base)
	}
}

func (p *Part) walk(w *packed.Walker, base Time) {
	w.Strings(&p.Code, &p.CarrierID, &p.ReceiptID)
	packed.Int(w, &p.State)
	packed.Int(w, &p.Retries)
	packed.Int(w, &p.Throttles)
	packed.Int(w, &p.Doubts)
	packed.Int(w, &p.Billable)
	packed.Int(w, &p.Status)
	packed.Int(w, &p.Result)
	packed.Offset(w, &p.Answered, base)
	p.Report.walk(w, base)
}

func (r *Report) walk(w *packed.Walker, base Time) {
	packed.Int(w, &r.State)
	w.Strings(&r.Word, &r.Error)
	packed.Offset(w, &r.At, base)
}

func (e *Event) walk(w *packed.Walker) {
	w.Flags(&e.MaybeDuplicate, &e.Refused, &e.Incomplete)
	w.Strings(&e.Tenant, &e.TenantID, &e.Via, &e.Callback, &e.From, &e.To, &e.Reference,
		&e.Reason, &e.Channel, &e.CarrierID, &e.LastError)
	packed.Int(w, &e.Kind)
	packed.Int(w, &e.Message)
	packed.Int(w, &e.Flags)
	packed.Int(w, &e.Status)
	packed.Int(w, &e.Parts)
	packed.Int(w, &e.RefusalStatus)
	packed.Int(w, &e.Failures)
	packed.Int(w, &e.Created)
	packed.Offset(w, &e.Submitted, e.Created)
	packed.Offset(w, &e.Offered, e.Created)
	e.Report.walk(w, e.Created)
	if e.Kind == Reply {
		walkContent(w, &e.Content, true)
	}
}

func (r *Receipt) walk(w *packed.Walker) {
	w.Flags(&r.Queried)
	var channel string
	w.Strings(&channel, &r.Account, &r.CarrierID)
	completeAccount(channel, &r.Account)
	packed.Int(w, &r.Arrived)
	r.Report.walk(w, r.Arrived)
}

func walkContent(w *packed.Walker, c *text.Content, withBody bool) {
	w.Flags(&c.Binary, &c.Wide)
	w.Strings(&c.Header)
	if withBody {
		w.Strings(&c.Body)
	}
	walkMarks(w, &c.Marks)
}

func walkSegment(w *packed.Walker, s *text.Segment) {
	packed.Int(w, &s.Coding)
	walkMarks(w, &s.Marks)
	packed.Int(w, &s.Concat.Ref)
	packed.Int(w, &s.Concat.Total)
	packed.Int(w, &s.Concat.Index)
	w.Blob(&s.Header)
	w.Blob(&s.Body)
}

func walkMarks(w *packed.Walker, m *text.Marks) {
	packed.Int(w, &m.Class)
	packed.Int(w, &m.PID)
	packed.Int(w, &m.Scheme)
}
