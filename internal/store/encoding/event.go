package encoding

import (
	"errors"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/tagged"
)

// Kind is what a record holds. The values are stored.
type Kind byte

// The kinds.
const (
	MessageKind Kind = iota + 1
	EventKind
	ReceiptKind
)

// KindOf returns a record's kind.
func KindOf(r *store.Record) Kind {
	switch {
	case r.Event != nil:
		return EventKind
	case r.Receipt != nil:
		return ReceiptKind
	}
	return MessageKind
}

// AppendState writes what changes when a record moves: a message's progress, or a whole event or receipt.
func AppendState(dst []byte, r *store.Record) []byte {
	w := tagged.Writer(dst)
	walkState(&w, r)
	return w.Bytes()
}

// DecodeState is the reverse of AppendState. A message's record must have its body or its ticket already.
func DecodeState(r *store.Record, kind Kind, state []byte) error {
	switch {
	case kind == EventKind:
		r.Event = &message.Event{ID: r.ID}
	case kind == ReceiptKind:
		r.Receipt = new(message.Receipt)
	case kind != MessageKind || r.Message == nil:
		return damaged(r.ID, errors.New("it has no body, or is of an unknown kind"))
	}
	w := tagged.Reader(state)
	walkState(&w, r)
	return damaged(r.ID, w.Err())
}

func walkState(w *tagged.Walker, r *store.Record) {
	switch {
	case r.Event != nil:
		walkEvent(w, r.Event, timeOf(r.ID))
	case r.Receipt != nil:
		walkReceipt(w, r.Receipt, timeOf(r.ID))
	default:
		walkProgress(w, r.Message)
	}
}

func walkEvent(w *tagged.Walker, e *message.Event, base message.Time) {
	w.Flags(1, &e.MaybeDuplicate, &e.Refused, &e.Incomplete, &e.Content.Binary, &e.Content.Wide)
	tagged.Int(w, 2, &e.Kind)
	w.String(3, &e.Tenant)
	tagged.Int(w, 4, &e.Message)
	w.String(5, &e.TenantID)
	w.String(6, &e.Via)
	w.String(7, &e.From)
	w.String(8, &e.To)
	tagged.Int(w, 9, &e.Status)
	tagged.Int(w, 10, &e.Parts)
	w.String(11, &e.Channel)
	w.String(12, &e.CarrierID)
	tagged.Offset(w, 13, &e.Submitted, base)
	tagged.Offset(w, 14, &e.Created, base)
	tagged.Offset(w, 15, &e.Offered, base)
	walkReport(w, 16, &e.Report, base)
	w.String(20, &e.Callback)
	tagged.Int(w, 21, &e.Flags)
	w.String(22, &e.Reference)
	w.String(23, &e.Reason)
	tagged.Int(w, 24, &e.RefusalStatus)
	tagged.Int(w, 25, &e.Failures)
	w.String(26, &e.LastError)
	w.String(27, &e.Content.Body)
	w.String(28, &e.Content.Header)
	walkMarks(w, 29, &e.Content.Marks)
	w.String(32, (*string)(&e.ReasonCode))
	w.String(40, &e.Content.Cuts)
	walkExtras(w, 41, &e.Extras)
	walkExtras(w, 42, &e.Report.Extras)
	w.String(43, &e.Service)
	walkReportDetails(w, 44, &e.Report)
	w.String(50, &e.Keyword)
	tagged.Int(w, 51, &e.Medium)
	if tagged.Optional(w, 52, &e.Notice) {
		n := e.Notice
		w.String(1, (*string)(&n.Type))
		w.String(2, &n.Name)
		tagged.Int(w, 3, &n.Version)
		w.String(4, &n.Note)
		tagged.Int(w, 5, &n.Balance)
		tagged.Int(w, 6, &n.LowBalance)
		w.String(7, &n.Currency)
		w.End()
	}
}

func walkReceipt(w *tagged.Walker, r *message.Receipt, base message.Time) {
	w.Flags(1, &r.Queried)
	w.String(2, &r.Account)
	w.String(3, &r.CarrierID)
	tagged.Offset(w, 4, &r.Arrived, base)
	walkReport(w, 5, &r.Report, base)
	walkExtras(w, 9, &r.Report.Extras)
	if tagged.Optional(w, 10, &r.Otherwise) {
		reply := r.Otherwise
		walkSegment(w, &reply.Segment)
		w.String(16, &reply.Account)
		w.String(17, &reply.From)
		w.String(18, &reply.To)
		walkExtras(w, 19, &reply.Extras)
		w.String(20, &reply.ID)
		w.End()
	}
	walkReportDetails(w, 11, &r.Report)
}
