package admission

import (
	"cmp"
	"sort"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

var answerToOurselves = message.Refuse(protocol.Forbidden, "answer_loop", "to", "the reply came from one of the gateway's own numbers")

func (r rules) FixedAnswer(reply *message.Event, settings *model.Answer, now message.Time) *committer.Answer {
	return r.Answer(reply, settings, Request{Content: text.Content{Body: settings.Text}}, nil, now.Time())
}

// Answer admits the answer to a reply, as a message of the reply's tenant. req has the content,
// and what else a URL's response has set; unusable says why there is none. It returns nil
// when there is nothing to send. The tenant's rate is not charged, as nobody could try again.
func (a *Admission) Answer(reply *message.Event, settings *model.Answer, req Request, unusable *message.Refusal, now time.Time) *committer.Answer {
	if c := &req.Content; unusable == nil && req.Fragment == nil && c.Header == "" && (c.Body == "" || !c.Binary && strings.TrimSpace(c.Body) == "") {
		if c.Body, c.Binary = settings.IfEmpty, false; c.Body == "" {
			return nil
		}
	}
	p := a.policy.Load()
	if len(req.To) == 0 {
		req.To = []string{reply.From}
	}
	// The number dialled and the operator's sender need no permission, but a sender from the response does.
	sender := cmp.Or(settings.Sender, reply.To)
	if settings.Sender != "" || req.From == reply.To {
		req.From = ""
	}
	if req.Reference = reply.Message.String(); req.Origin.Callback == "" {
		req.Origin = answerOrigin(p.Tenant(reply.Tenant))
	}
	req.Medium = new(medium.SMS) // An answer follows no plan.
	if !req.HasPriority {
		req.Class = new(model.Transactional)
	}
	admit := func(req *Request) (decision Decision) {
		var d draft
		if decision.Refusal = a.begin(&d, reply.Tenant, req, now); decision.Refusal != nil {
			return decision
		}
		if req.From == "" {
			d.From = sender
		}
		if req.To[0] == reply.From {
			d.stated = reply.Extras.Numbering(protocol.SenderNumbering)
		}
		if settings.SameChannel && d.Route == "" {
			d.Route = message.ChosenRoute(reply.Channel)
		}
		decision.Message, decision.Refusal = d.address(a.router, req.To[0], now, nil)
		return decision
	}
	decision := Decision{Refusal: unusable}
	if p.owners.isOurs(reply.From) {
		decision.Refusal = answerToOurselves
	} else if unusable == nil {
		decision = admitWithin(req, settings, admit)
	}
	if decision.Refusal != nil {
		a.count(decision.Refusal)
		decision.Message = &message.Message{
			Tenant: reply.Tenant, Class: model.Transactional, From: sender, To: reply.From, Reference: req.Reference,
			Created: message.At(now), Origin: message.Origin{Via: req.Origin.Via},
		}
	}
	return &committer.Answer{Message: decision.Message, Refusal: decision.Refusal, Phone: reply.From, Limit: settings.Limit}
}

// answerOrigin tells a tenant how an answer ended only by a standard webhook, since the others take only replies.
func answerOrigin(t *model.Tenant) message.Origin {
	origin := message.Origin{Via: message.ViaAPI}
	if t == nil {
		return origin
	}
	told := t.Webhook != nil && t.Webhook.Format == model.StandardWebhook
	if t.Webhook != nil && !told {
		origin.Via = message.ViaKannel
	}
	if told || t.BillOn == model.OnDelivery {
		origin.Receipt = protocol.Always
	}
	return origin
}

// admitWithin admits as much of the content as fits the answer's parts, between its header and footer.
func admitWithin(req Request, settings *model.Answer, admit func(*Request) Decision) Decision {
	body := req.Content.Body
	try := func(length int) (_ Decision, fits bool) {
		for !req.Content.Binary && length > 0 && length < len(body) && !utf8.RuneStart(body[length]) {
			length--
		}
		if req.Content.Body = body[:length]; !req.Content.Binary {
			req.Content.Body = settings.Header + req.Content.Body + settings.Footer
		}
		d := admit(&req)
		if d.Refusal != nil {
			return d, d.Refusal.Why != protocol.TooLong
		}
		return d, d.Message.Parts <= settings.MaxParts
	}
	whole, fits := try(len(body))
	if fits || settings.MaxParts == 0 {
		return whole
	}
	tooLong := sort.Search(len(body), func(length int) bool {
		_, fits := try(length)
		return !fits
	})
	cut, _ := try(max(tooLong-1, 0))
	return cut
}
