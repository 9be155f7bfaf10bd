package trace

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

var (
	// contentName matches the fields that hold a message's content, as text or in hexadecimal.
	contentName = regexp.MustCompile(`^(text|subject|short_message_hex)$|Content$`)
	payloadTLV  = regexp.MustCompile(`("name":"message_payload","value_hex":")[0-9a-f]+`)
	// quotation is the start of a message as its receipt repeats it: after a label, or as a field of SMGP's report.
	quotation = regexp.MustCompile(`(?i)(text: *|"text":")(?:\\.|[^ "\\])(?:\\.|[^"\\])*`)
)

const keepLabelOnly = "${1}" + secret.Hidden

// HideText removes a message's content, and leaves its addresses.
func (l *Line) HideText() {
	for i := range l.Private {
		hideContent(&l.Private[i])
	}
}

func hideContent(field *wire.Field) {
	if contentName.MatchString(field.Name) {
		field.Value = json.RawMessage(`"` + secret.Hidden + `"`)
	} else {
		field.Value = payloadTLV.ReplaceAll(field.Value, []byte(keepLabelOnly))
	}
}

// hideQuotation removes what a receipt repeats of its message, whose class a session does not know.
func (l *Line) hideQuotation() {
	quotes := func(field wire.Field) bool { return quotation.Match(field.Value) }
	if !slices.ContainsFunc(l.Private, quotes) {
		return
	}
	for i := range l.Private {
		if field := &l.Private[i]; quotes(*field) {
			field.Value = quotation.ReplaceAll(field.Value, []byte(keepLabelOnly))
		} else {
			hideContent(field)
		}
	}
}
