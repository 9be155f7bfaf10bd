package api

import (
	"reflect"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
	"github.com/shortwire-sms/shortwire/protocol"
)

// maxValidFor keeps a number of seconds from overflowing a duration.
const maxValidFor = 1 << 30

// checkBatch refuses a batch that is empty, too large, or mixed with a lone draft.
func checkBatch(body *view.Send) *problem {
	if body.Messages == nil {
		return nil
	}
	if len(body.Messages) == 0 || !reflect.ValueOf(&body.Draft).Elem().IsZero() {
		return badField("messages", "give a list that is not empty, and put each message's fields inside it")
	}
	total := 0
	for i := range body.Messages {
		if total += max(1, len(body.Messages[i].To)); total > view.MaxBatch {
			return badField("messages", "%v", view.ErrBatchTooLarge)
		}
	}
	return nil
}

// requestOf checks what admission does not, and translates a draft. One with no
// recipient is given an empty one, to carry its refusal.
func requestOf(d *view.Draft, cfg *model.Config, now time.Time) (admission.Request, *message.Refusal) {
	req := admission.Request{
		From: d.From, To: d.To, Template: d.Template, Variables: d.Variables, Class: d.Class, Channel: strings.TrimSpace(d.Channel),
		SendAt: d.SendAt, ValidUntil: d.ValidUntil, Reference: d.Reference, Label: d.Label, Campaign: d.Campaign,
		Origin: message.Origin{Via: message.ViaAPI, Receipt: protocol.Always, Callback: d.CallbackURL},
	}
	req.Medium, req.Plan, req.Addresses, req.Body = d.Medium, strings.TrimSpace(d.Plan), d.Addresses, d.Model()
	switch {
	case len(d.Addresses) > 0 && len(d.To) > 1:
		return req, malformed("addresses", "they are one person's, so name one recipient; send several in messages")
	case len(d.Addresses) > 0 && len(d.To) == 0:
		d.To = view.Recipients{""}
		req.To = d.To
	case len(d.To) == 0:
		d.To = view.Recipients{""}
		return req, malformed("to", "name at least one recipient")
	}
	if (d.FromTON == nil) != (d.FromNPI == nil) {
		return req, malformed("from_ton", "give both from_ton and from_npi, or neither")
	}
	if d.FromTON != nil {
		req.FromNumbering = protocol.Numbering{Set: true, TON: *d.FromTON, NPI: *d.FromNPI}
	}
	if d.ValidFor < 0 || d.ValidFor > maxValidFor || d.ValidFor > 0 && !d.ValidUntil.IsZero() {
		return req, malformed("valid_for", "give a positive number of seconds, or valid_until, but not both")
	}
	if d.ValidFor > 0 {
		if d.SendAt.After(now) {
			now = d.SendAt
		}
		req.ValidUntil = now.Add(time.Duration(d.ValidFor) * time.Second)
	}
	if d.CallbackURL != "" {
		if err := webhook.CheckURL(d.CallbackURL, &cfg.Webhooks); err != nil {
			return req, malformed("callback_url", err.Error())
		}
	}
	if len(d.TLVs) > 0 {
		var refusal *message.Refusal
		if req.Extras, refusal = extrasOf(d.TLVs, cfg.TLVs); refusal != nil {
			return req, refusal
		}
	}
	return req, fillContent(d, &req.Content)
}

func malformed(field, detail string) *message.Refusal {
	return &message.Refusal{Why: protocol.Malformed, Code: "bad_request", Field: field, Detail: detail}
}
