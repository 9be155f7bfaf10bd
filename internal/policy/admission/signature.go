package admission

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

const signatureOpen, signatureClose = "【", "】"

// bracketedCode is a code that stands where a signature might, as in 验证码【1234】.
var bracketedCode = regexp.MustCompile(`^[A-Za-z-]*\d[A-Za-z\d-]*$`)

// signedText is a text apart from the signatures at its start and its end.
type signedText struct {
	// text has neither, and afterLeading still has those at the end.
	text, afterLeading string
	// leading counts the names, from the first, that stand at the start.
	names   []string
	leading int
}

// cutSignatures leaves a code in the text. At the start it does so only when the
// tenant's signature will go before it, as 【95588】 there would pass for a bank's.
func (t *tenant) cutSignatures(body string) signedText {
	isCode := func(name string) bool {
		return bracketedCode.MatchString(name) && name != t.Signature && !t.catalog.MaySign(name)
	}
	s := signedText{text: body}
	for {
		rest, opens := strings.CutPrefix(strings.TrimLeftFunc(s.text, isBlank), signatureOpen)
		name, rest, closes := strings.Cut(rest, signatureClose)
		if !opens || !closes || name == "" || (t.Signature != "" || s.leading > 0) && isCode(name) {
			break
		}
		s.text, s.names, s.leading = rest, append(s.names, name), s.leading+1
	}
	s.afterLeading = s.text
	for {
		rest, closes := strings.CutSuffix(strings.TrimRightFunc(s.text, isBlank), signatureClose)
		i := strings.LastIndex(rest, signatureOpen)
		if !closes || i < 0 {
			return s
		}
		name := rest[i+len(signatureOpen):]
		if name == "" || isCode(name) {
			return s
		}
		s.text, s.names = rest[:i], append(s.names, name)
	}
}

func isBlank(r rune) bool { return unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Cf) }

// mindsSignatures reports whether anything depends on the signatures in a tenant's texts.
func (t *tenant) mindsSignatures() bool {
	return t.Signature != "" || t.RequireSignature || t.RequireTemplate
}

// sign holds a text to the tenant's own and approved signatures, and adds its own
// to one that has none.
func (d *draft) sign(s signedText) *message.Refusal {
	t, signed := d.tenant, false
	for i, name := range s.names {
		switch {
		case name == t.Signature || t.catalog.MaySign(name):
			signed = true
		case d.pattern != nil && !t.RequireSignature && d.pattern.HasFixed(signatureOpen+name+signatureClose):
			// The operator approved it with the template. At the end it may be mere emphasis.
			signed = signed || i < s.leading
		default:
			return message.Refuse(protocol.Forbidden, "signature_not_approved", "text", "the signature %.70q is not approved", name)
		}
	}
	switch {
	case signed && (s.leading > 0 || !strings.HasPrefix(strings.TrimLeftFunc(s.text, isBlank), signatureOpen)):
	case t.Signature != "":
		d.Content.Body = signatureOpen + t.Signature + signatureClose + d.Content.Body
	case t.RequireSignature:
		return message.Refuse(protocol.Forbidden, "signature_required", "text", "it must begin or end with an approved 【signature】")
	}
	return nil
}
