package actors

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

var errLinkBusy = errors.New("the carrier's connection is down or has no room")

// replacement is a tenant's request to give a message other content.
type replacement struct {
	admission *admission.Admission
	request   admission.Request
	// octets are the content, and inAlphabet their reading in the link's default alphabet.
	octets     []byte
	inAlphabet text.Segment
}

func newReplacement(a *admission.Admission, p *protocol.PDU) *replacement {
	m := &p.Message
	return &replacement{
		admission: a, octets: bytes.Clone(p.Replacement), inAlphabet: keep(m.Segment),
		request: admission.Request{SendAt: m.SendAt, ValidUntil: m.ValidUntil, Origin: originOf("", m)},
	}
}

// contentFor reads the octets as those of m's submit were read.
func (r *replacement) contentFor(m *message.Message) (text.Content, error) {
	segment := r.inAlphabet
	if coding := text.Coding(m.Origin.Flags); coding != segment.Coding || m.Content.Header != "" {
		segment = text.Segment{Coding: coding, Body: r.octets}
	}
	if m.Content.Header != "" {
		if _, err := segment.CutUDH(nil); err != nil {
			return text.Content{}, err
		}
	}
	segment.Marks = m.Content.Marks
	return text.Join([]text.Segment{segment})
}

// replaceMessage replaces for all the recipients of a submit that share the id.
func replaceMessage(ctx context.Context, q *inquiry) error {
	messages, err := q.find(ctx)
	if err != nil {
		return err
	}
	r := q.replacement
	for i, m := range messages {
		// The id of one part of a long message stands for no content of its own.
		if m.Origin.Via != q.conn.dialect.Family() || m.Origin.Flags == submittedInParts {
			return lifecycle.ErrTooLate
		}
		if r.request.Content, err = r.contentFor(m); err != nil {
			return message.Refuse(protocol.BadContent, "bad_text", "text", "%v", err)
		}
		var refusal *message.Refusal
		if messages[i], refusal = r.admission.Replacement(m, &r.request, time.Now()); refusal != nil {
			return refusal
		}
	}
	for _, changed := range messages {
		err = cmp.Or(q.committer.Replace(ctx, changed), err)
	}
	return err
}

// askToReplace passes a tenant's replacement on to the carrier.
func (c *carrierSession) askToReplace(question *committer.Question) {
	s, t, r := c.session, c.session.step, question.Replacement
	if s.phase() != bound || s.conn.window.Len() >= t.settings.session.Window {
		r.Answer <- errLinkBusy
		return
	}
	request := t.requestAbout(protocol.Replace, question)
	m := &request.Message
	m.Segment, m.Receipt, m.SendAt, m.ValidUntil = r.Segment, r.Receipt, r.SendAt.Time(), r.ValidUntil.Time()
	if s.conn.request(request) != nil {
		r.Answer <- lifecycle.ErrTooLate
		return
	}
	s.conn.window.Add(request.Seq, awaited{question: question}, t.now)
}

func (c *carrierSession) replacementAnswered(r *committer.Replacement, status uint32) {
	switch c.session.conn.dialect.Classify(protocol.Replace, status) {
	case protocol.Success:
		r.Answer <- nil
	case protocol.Retry, protocol.Throttle:
		r.Answer <- errLinkBusy
	default:
		r.Answer <- lifecycle.ErrTooLate
	}
}
