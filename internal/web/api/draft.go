package api

import (
	"encoding/hex"
	"reflect"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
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
		From: d.From, To: d.To, Template: d.Template, Variables: d.Variables, Class: d.Class,
		SendAt: d.SendAt, ValidUntil: d.ValidUntil, Reference: d.Reference, Label: d.Label, Campaign: d.Campaign,
		Origin: message.Origin{Via: message.ViaAPI, Receipt: protocol.Always, Callback: d.CallbackURL},
	}
	if len(req.To) == 0 {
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
	return req, fillContent(d, &req.Content)
}

func fillContent(d *view.Draft, content *text.Content) *message.Refusal {
	switch hasText, hasData, hasTemplate := d.Text != "", d.Data != "", d.Template != ""; {
	case hasText && (hasData || hasTemplate) || hasData && hasTemplate:
		return malformed("text", "give only one of text, data and template")
	case d.Variables != nil && !hasTemplate:
		return malformed("variables", "they need a template")
	case hasData:
		data, err := hex.DecodeString(d.Data)
		if err != nil {
			return malformed("data", "it must be pairs of hexadecimal digits")
		}
		content.Body, content.Binary = string(data), true
	case hasText:
		content.Body = d.Text
	case !hasTemplate:
		return malformed("text", "give a text that is not empty, or data or a template")
	}
	if d.Flash {
		content.Marks.Class = text.Flash
	}
	return fillHeader(content, d.UDH)
}

func fillHeader(content *text.Content, udh string) *message.Refusal {
	if udh == "" {
		return nil
	}
	header, err := hex.DecodeString(udh)
	segment := text.Segment{Coding: text.Binary, Body: header}
	if err == nil {
		_, err = segment.CutUDH(nil)
	}
	if err != nil || len(segment.Body) > 0 {
		return malformed("udh", "it must be a user data header in hexadecimal, beginning with its length")
	}
	if segment.Concat.Total > 0 {
		return malformed("udh", "send a long message whole, with no concatenation element; the gateway splits it")
	}
	content.Header = string(segment.Header)
	return nil
}

func malformed(field, detail string) *message.Refusal {
	return &message.Refusal{Why: protocol.Malformed, Code: "bad_request", Field: field, Detail: detail}
}
