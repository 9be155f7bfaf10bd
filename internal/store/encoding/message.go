// Package encoding is the stored form of messages, events and receipts, which both
// back ends share. A message is stored in three pieces: its body, which is written
// once; its progress, which is written at each move; and, where it must be able to
// leave before the body, its text.
package encoding

import (
	"fmt"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/tagged"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// AppendBody writes what a message was accepted as, with its text unless that is kept apart.
func AppendBody(dst []byte, m *message.Message) []byte {
	w, apart := tagged.Writer(dst), keepsTextApart(m)
	walkBrief(&w, m)
	walkRest(&w, m, &apart)
	return w.Bytes()
}

// DecodeBody returns a message with no progress. textApart says that DecodeText has the rest, if it is still stored.
func DecodeBody(id protocol.ID, body []byte) (m *message.Message, textApart bool, _ error) {
	m, w := newMessage(id), tagged.Reader(body)
	walkBrief(&w, m)
	walkRest(&w, m, &textApart)
	return m, textApart, damaged(id, w.Err())
}

// HasTextApart reports whether AppendText has something to store beside the body.
func HasTextApart(m *message.Message) bool { return keepsTextApart(m) && !m.TextDropped }

func keepsTextApart(m *message.Message) bool { return m.Ephemeral || len(m.Fragments) > 0 }

// AppendText writes a text that is kept apart.
func AppendText(dst []byte, m *message.Message) []byte {
	w := tagged.Writer(dst)
	walkText(&w, m)
	return w.Bytes()
}

// DecodeText is the reverse of AppendText.
func DecodeText(m *message.Message, text []byte) error {
	w := tagged.Reader(text)
	walkText(&w, m)
	return damaged(m.ID, w.Err())
}

// AppendTicket writes the part of a body that ending the message, telling the tenant and billing need.
func AppendTicket(dst []byte, m *message.Message) []byte {
	w := tagged.Writer(dst)
	walkBrief(&w, m)
	return w.Bytes()
}

// DecodeTicket returns a brief message with no progress.
func DecodeTicket(id protocol.ID, ticket []byte) (*message.Message, error) {
	m, w := newMessage(id), tagged.Reader(ticket)
	walkBrief(&w, m)
	return m, damaged(id, w.Err())
}

func damaged(id protocol.ID, err error) error {
	if err != nil {
		return fmt.Errorf("record %s is damaged: %w", id, err)
	}
	return nil
}

// newMessage makes a message and the usual one of each thing that it lists in one allocation.
func newMessage(id protocol.ID) *message.Message {
	all := new(struct {
		message.Message
		ids      [1]string
		attempts [1]message.Attempt
		parts    [1]message.Part
	})
	all.ID, all.Origin.IDs, all.Attempts, all.attempts[0].Parts = id, all.ids[:0], all.attempts[:0], all.parts[:0]
	return &all.Message
}

func timeOf(id protocol.ID) message.Time { return message.Time(id>>32) * 1000 }

func walkBrief(w *tagged.Walker, m *message.Message) {
	o := &m.Origin
	w.Flags(1, &m.Inbound, &m.Ephemeral, &m.Reserved, &m.Incomplete, &o.Accepted, &o.Progress, &m.ValidityAsked, &m.Prepaid, &m.Erased)
	w.String(2, &m.Tenant)
	w.String(3, &m.From)
	w.String(4, &m.To)
	tagged.Offset(w, 5, &m.Created, timeOf(m.ID))
	tagged.Int(w, 6, &m.Class)
	tagged.Int(w, 7, &m.Parts)
	tagged.Int(w, 8, &m.Price)
	w.String(9, &m.Currency)
	w.String(10, &o.Via)
	tagged.Int(w, 11, &o.Receipt)
	w.Strings(12, &o.IDs)
	w.String(13, &o.To)
	w.String(14, &m.Service)
	w.String(15, &m.Reference)
	w.String(16, &m.Label)
	w.String(17, &m.Campaign)
	w.String(18, &o.Callback)
	tagged.Int(w, 19, &o.Flags)
	if m.ValidityAsked {
		tagged.Offset(w, 20, &m.ValidUntil, m.Created)
	}
	walkSteps(w, 21, m)
	walkExtras(w, 28, &m.Extras)
}

func walkExtras(w *tagged.Walker, field tagged.Field, extras **protocol.Extras) {
	if tagged.Optional(w, field, extras) {
		e := *extras
		w.String(1, &e.Family)
		w.String(2, (*string)(&e.TLVs))
		w.String(3, (*string)(&e.Added))
		w.String(4, (*string)(&e.Fields))
		w.End()
	}
}

func walkRest(w *tagged.Walker, m *message.Message, textApart *bool) {
	c := &m.Content
	w.Flags(32, textApart, &c.Binary, &c.Wide, &m.FromNumbering.Set)
	if !*textApart {
		w.String(33, &c.Body)
	}
	w.String(34, &c.Header)
	walkMarks(w, 35, &c.Marks)
	w.String(38, &m.Route)
	w.String(39, &m.Zone)
	w.String(40, &m.Template)
	tagged.Int(w, 41, &m.Priority)
	tagged.Int(w, 42, &m.FromNumbering.TON)
	tagged.Int(w, 43, &m.FromNumbering.NPI)
	tagged.Offset(w, 44, &m.SendAt, m.Created)
	if !m.ValidityAsked && len(m.Steps) == 0 {
		tagged.Offset(w, 45, &m.ValidUntil, m.Created)
	}
	w.String(56, &c.Cuts)
	walkRewrite(w, 60, &m.Rewrite)
	if !*textApart {
		walkDetails(w, 70, &m.Details)
	}
}

// walkMarks takes three field numbers.
func walkMarks(w *tagged.Walker, first tagged.Field, m *text.Marks) {
	tagged.Int(w, first, &m.Class)
	tagged.Int(w, first+1, &m.PID)
	tagged.Int(w, first+2, &m.Scheme)
}

func walkText(w *tagged.Walker, m *message.Message) {
	w.String(1, &m.Content.Body)
	for i := 0; tagged.Item(w, 2, &m.Fragments, i); i++ {
		walkSegment(w, &m.Fragments[i])
		w.End()
	}
	walkDetails(w, 3, &m.Details)
}

func walkSegment(w *tagged.Walker, s *text.Segment) {
	tagged.Int(w, 1, &s.Coding)
	walkMarks(w, 2, &s.Marks)
	tagged.Int(w, 5, &s.Concat.Ref)
	tagged.Int(w, 6, &s.Concat.Total)
	tagged.Int(w, 7, &s.Concat.Index)
	w.Blob(8, &s.Header)
	w.Blob(9, &s.Body)
}

func walkProgress(w *tagged.Walker, m *message.Message) {
	w.Flags(1, &m.MaybeDuplicate, &m.Charged, &m.TextDropped, &m.NoMoreSteps, &m.Stopped, &m.EndedUnsent)
	tagged.Int(w, 2, &m.Status)
	tagged.Offset(w, 3, &m.Done, m.Created)
	w.String(4, &m.Reason)
	for i := 0; tagged.Item(w, 5, &m.Attempts, i); i++ {
		walkAttempt(w, &m.Attempts[i], m)
		w.End()
	}
	for i := 0; tagged.Item(w, 6, &m.Setbacks, i); i++ {
		walkSetback(w, &m.Setbacks[i], m.Created)
		w.End()
	}
	tagged.Int(w, 7, &m.Step)
	tagged.Offset(w, 8, &m.StepStarted, m.Created)
	w.String(9, (*string)(&m.ReasonCode))
	tagged.Int(w, 10, &m.ChargedSteps)
	tagged.Int(w, 11, &m.Held)
	walkCounted(w, 14, &m.Unattempted)
}

func walkAttempt(w *tagged.Walker, a *message.Attempt, m *message.Message) {
	w.Flags(1, &a.GivenUp, &a.Terms.OnDelivery, &a.Terms.OneReceipt)
	w.String(2, &a.Account)
	firstChannel, _ := model.SplitAccountPath(a.Account)
	w.StringOr(3, &a.Channel, firstChannel)
	w.StringOr(4, &a.From, m.From)
	tagged.Offset(w, 5, &a.Started, m.Created)
	tagged.Int(w, 6, &a.Ref)
	tagged.Int(w, 7, &a.Cost)
	w.StringOr(8, &a.Currency, m.Currency)
	for i := 0; tagged.Item(w, 9, &a.Parts, i); i++ {
		walkPart(w, &a.Parts[i], m.Created)
		w.End()
	}
	tagged.Int(w, 10, &a.Step)
	w.Strings(11, &a.LeftOut)
	tagged.Int(w, 12, &a.Reports)
	tagged.Int(w, 13, &a.Segments)
	walkCounted(w, 14, &a.Counted)
	walkRewritten(w, 15, &a.Rewritten)
}

func walkPart(w *tagged.Walker, p *message.Part, base message.Time) {
	tagged.Int(w, 1, &p.State)
	w.String(2, &p.CarrierID)
	tagged.Int(w, 3, &p.Key)
	tagged.Offset(w, 4, &p.Answered, base)
	tagged.Int(w, 5, &p.Billable)
	walkReport(w, 6, &p.Report, base)
	if p.Report.At != 0 {
		w.StringOr(10, &p.ReceiptID, p.CarrierID)
	}
	w.String(11, &p.Code)
	tagged.Int(w, 12, &p.Status)
	tagged.Int(w, 13, &p.Result)
	tagged.Int(w, 14, &p.Retries)
	tagged.Int(w, 15, &p.Throttles)
	tagged.Int(w, 16, &p.Doubts)
	w.String(17, (*string)(&p.Reason))
	walkExtras(w, 24, &p.Report.Extras)
	walkReportDetails(w, 25, &p.Report)
}

// walkReport takes four field numbers.
func walkReport(w *tagged.Walker, first tagged.Field, r *message.Report, base message.Time) {
	tagged.Offset(w, first, &r.At, base)
	tagged.Int(w, first+1, &r.State)
	w.String(first+2, &r.Word)
	w.String(first+3, &r.Error)
}

// walkReportDetails takes two field numbers.
func walkReportDetails(w *tagged.Walker, first tagged.Field, r *message.Report) {
	w.Flags(first, &r.Read)
	w.String(first+1, (*string)(&r.Reason))
}

func walkSetback(w *tagged.Walker, s *message.Setback, base message.Time) {
	tagged.Int(w, 1, &s.Kind)
	tagged.Offset(w, 2, &s.At, base)
	tagged.Offset(w, 3, &s.Last, base)
	tagged.Int(w, 4, &s.Count)
	w.String(5, &s.Channel)
	w.String(6, &s.Account)
	w.String(7, &s.Code)
	tagged.Int(w, 8, &s.Status)
	tagged.Int(w, 9, &s.Result)
}
