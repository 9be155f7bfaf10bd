package admission

import (
	"strings"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/internal/catalog"
	"github.com/shortwire-sms/shortwire/internal/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

const signatureOpen, signatureClose = "【", "】"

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
	d.Template, d.Class = pattern.Name, d.tenant.Capped(pattern.Class)
}

// checkContent also adds the tenant's signature, and finds the template of free text.
func (d *draft) checkContent() *message.Refusal {
	t := d.tenant
	switch {
	case d.Content.Binary && (t.RequireTemplate || t.RequireSignature):
		return message.Refuse(protocol.Forbidden, "binary_not_allowed", "text", "the tenant may send only approved text")
	case d.Content.Binary:
		return nil
	case !utf8.ValidString(d.Content.Body):
		return message.Refuse(protocol.BadContent, "bad_text", "text", "it is not valid UTF-8")
	}
	signed := cutSignatures(d.Content.Body)
	if t.RequireTemplate && d.Template == "" {
		pattern := t.catalog.Match(d.Content.Body, signed.text)
		if pattern == nil {
			return message.Refuse(protocol.Forbidden, "template_required", "text", "it matches no approved template")
		}
		d.useTemplate(pattern)
	}
	if refusal := d.checkWords(); refusal != nil {
		return refusal
	}
	return d.sign(signed)
}

func (d *draft) sign(signed signedText) *message.Refusal {
	t := d.tenant
	switch unsigned := signed.names == [2]string{}; {
	case unsigned && t.Signature != "":
		d.Content.Body = signatureOpen + t.Signature + signatureClose + d.Content.Body
	case !t.RequireSignature:
	case unsigned:
		return message.Refuse(protocol.Forbidden, "signature_required", "text", "it must begin or end with an approved 【signature】")
	default:
		for _, name := range signed.names {
			if name != "" && name != t.Signature && !t.catalog.MaySign(name) {
				return message.Refuse(protocol.Forbidden, "signature_not_approved", "text", "the signature %.70q is not approved", name)
			}
		}
	}
	return nil
}

// signedText is a text apart from the signatures at its start and its end.
type signedText struct {
	text  string
	names [2]string
}

func cutSignatures(body string) signedText {
	s := signedText{text: body}
	if rest, ok := strings.CutPrefix(body, signatureOpen); ok {
		if name, rest, ok := strings.Cut(rest, signatureClose); ok && name != "" {
			s.names[0], s.text = name, rest
		}
	}
	if rest, ok := strings.CutSuffix(s.text, signatureClose); ok {
		if i := strings.LastIndex(rest, signatureOpen); i >= 0 && i+len(signatureOpen) < len(rest) {
			s.names[1], s.text = rest[i+len(signatureOpen):], rest[:i]
		}
	}
	return s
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
