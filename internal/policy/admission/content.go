package admission

import (
	"unicode/utf8"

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
		if err != nil {
			return message.Refuse(protocol.BadContent, "bad_variables", "variables", "%v", err)
		}
		d.Content.Body, d.Content.Binary = body, false
		d.useTemplate(pattern)
	}
	return d.checkContent()
}

func (d *draft) useTemplate(pattern *catalog.Pattern) {
	d.pattern, d.Template, d.Class = pattern, pattern.Name, d.tenant.Capped(pattern.Class)
}

// checkContent also adds the tenant's signature, and finds the template of free text.
func (d *draft) checkContent() *message.Refusal {
	t := d.tenant
	switch {
	case d.Content.Binary && (t.RequireTemplate || t.RequireSignature):
		return message.Refuse(protocol.Forbidden, "binary_not_allowed", "text", "the tenant may send only approved text")
	case wap.IsPush(&d.Content):
		return d.checkWords()
	case d.Content.Binary:
		return nil
	case !utf8.ValidString(d.Content.Body):
		return message.Refuse(protocol.BadContent, "bad_text", "text", "it is not valid UTF-8")
	case !t.mindsSignatures():
		return d.checkWords()
	}
	signed := t.cutSignatures(d.Content.Body)
	if t.RequireTemplate && d.Template == "" {
		pattern := t.catalog.Match(d.Content.Body, signed.afterLeading, signed.text)
		if pattern == nil {
			return message.Refuse(protocol.Forbidden, "template_required", "text", "it matches no approved template with values of the variables' types")
		}
		d.useTemplate(pattern)
	}
	if refusal := d.checkWords(); refusal != nil {
		return refusal
	}
	return d.sign(signed)
}

func (d *draft) checkWords() *message.Refusal {
	if d.policy.forbidden == nil && d.tenant.forbidden == nil {
		return nil
	}
	folded := fold(make([]byte, 0, 512), d.Content.Body)
	for _, list := range [...]*words{d.policy.forbidden, d.tenant.forbidden} {
		if word, ok := list.find(folded); ok {
			return message.Refuse(protocol.Forbidden, "forbidden_word", "text", "it contains the forbidden word %q", word)
		}
	}
	return nil
}
