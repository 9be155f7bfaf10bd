package admission

import (
	"cmp"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wap"
)

func (d *draft) setContent(req *Request) *message.Refusal {
	if d.fragment = req.Fragment; d.fragment != nil {
		return nil
	}
	d.Content = req.Content
	if req.Template != "" {
		pattern := d.tenant.catalog.Pattern(req.Template)
		if pattern == nil {
			return message.Refuse(protocol.Forbidden, "template_not_approved", "template",
				"there is no approved template named %.70q", req.Template)
		}
		body, err := pattern.Render(req.Variables)
		if err = cmp.Or(err, pattern.CheckValues(req.Variables)); err != nil {
			return badVariables(err)
		}
		d.Content.Body, d.Content.Binary = body, false
		d.useTemplate(pattern)
	}
	return d.checkContent(req)
}

func badVariables(err error) *message.Refusal {
	return message.Refuse(protocol.BadContent, "bad_variables", "variables", "%v", err)
}

func (d *draft) useTemplate(pattern *catalog.Pattern) {
	d.pattern, d.Template, d.Class = pattern, pattern.Name, d.tenant.Capped(pattern.Class)
}

// checkContent also finds the template of free text, chooses the media, and adds the tenant's signature to an SMS.
func (d *draft) checkContent(req *Request) *message.Refusal {
	t, source := d.tenant, filled{d.pattern, req.Variables}
	var signed signedText
	switch {
	case d.Content.Binary && (t.RequireTemplate || t.RequireSignature):
		return message.Refuse(protocol.Forbidden, "binary_not_allowed", "text", "the tenant may send only approved text")
	case d.Content.Binary && !wap.IsPush(&d.Content):
		return d.chooseWays(req, source)
	case d.Content.Binary:
		return cmp.Or(d.checkWords(d.Content.Body), d.chooseWays(req, source))
	case !utf8.ValidString(d.Content.Body):
		return message.Refuse(protocol.BadContent, "bad_text", "text", "it is not valid UTF-8")
	case t.mindsSignatures() || d.policy.takeTemplates:
		signed = t.cutSignatures(d.Content.Body)
	}
	switch {
	case d.pattern != nil:
	case t.RequireTemplate:
		if source.pattern, source.values = t.catalog.Match(d.Content.Body, signed.afterLeading, signed.text); source.pattern == nil {
			return message.Refuse(protocol.Forbidden, "template_required", "text", "it matches no approved template with values of the variables' types")
		}
		d.useTemplate(source.pattern)
	case d.policy.takeTemplates:
		source.pattern, source.values = t.catalog.MatchRegistered(d.Content.Body, signed.afterLeading, signed.text)
	}
	if refusal := d.checkWords(d.Content.Body); refusal != nil {
		return refusal
	}
	if refusal := d.chooseWays(req, source); refusal != nil || !t.mindsSignatures() || !d.ways.has(medium.SMS) {
		return refusal
	}
	return d.sign(signed)
}

func (d *draft) checkWords(text string) *message.Refusal {
	if d.policy.forbidden == nil && d.tenant.forbidden == nil {
		return nil
	}
	folded := fold(make([]byte, 0, 512), text)
	for _, list := range [...]*words{d.policy.forbidden, d.tenant.forbidden} {
		if word, ok := list.find(folded); ok {
			return message.Refuse(protocol.Forbidden, "forbidden_word", "text", "it contains the forbidden word %q", word)
		}
	}
	return nil
}
