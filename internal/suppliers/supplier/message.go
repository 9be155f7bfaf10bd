package supplier

import (
	"regexp"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Message is one try at one recipient.
type Message struct {
	ID protocol.ID
	// Reference differs for each attempt, and stays when the attempt is repeated. It is letters,
	// digits and a hyphen. A provider that gives no id is asked to report under this one.
	Reference string
	Medium    medium.Medium
	// Tenant is the tenant's id. Class is otp, transactional or marketing.
	Tenant, Class string
	// From is empty when the channel is to choose it. A phone number in To is written as
	// the channel's number_format says: by default, a plus and digits.
	From, To string
	medium.Body
	// Binary marks an SMS whose Text is octets. Header is its user data header, if it has one.
	Binary bool
	Header string
	// Template is the provider's own id for the message's template, or empty. Variables
	// have the provider's names, in its order.
	Template  string
	Variables []medium.Value
	// ValidUntil is zero unless the provider is to be told when to give up.
	ValidUntil time.Time
	// Receipt asks for one.
	Receipt bool
	// Unsubscribe is the URL at which the person stops the tenant's marketing email, or is empty.
	Unsubscribe string
}

// Signature returns the name in 【】 that the text begins or ends with, or "".
func (m *Message) Signature() string {
	text := strings.TrimSpace(m.Text)
	if rest, opens := strings.CutPrefix(text, "【"); opens {
		if name, _, closes := strings.Cut(rest, "】"); closes {
			return name
		}
	}
	if rest, closes := strings.CutSuffix(text, "】"); closes {
		if i := strings.LastIndex(rest, "【"); i >= 0 {
			return rest[i+len("【"):]
		}
	}
	return ""
}

// NamedVariables returns the template's variables, for a provider that takes them as a JSON object.
func (m *Message) NamedVariables() map[string]string { return medium.ByName(m.Variables) }

// Unsigned returns the text without the Signature.
func (m *Message) Unsigned() string {
	if name := m.Signature(); name != "" {
		return strings.Replace(m.Text, "【"+name+"】", "", 1)
	}
	return m.Text
}

var code = regexp.MustCompile(`\d{4,}`)

// Spoken returns the text with a one-time code's digits apart, so that a voice does not read them as one number.
func (m *Message) Spoken() string {
	if m.Class != "otp" {
		return m.Text
	}
	return code.ReplaceAllStringFunc(m.Text, func(digits string) string { return strings.Join(strings.Split(digits, ""), ", ") })
}

// AppData returns what a push gives its app: the tenant's data, and any URL under "url".
func (m *Message) AppData() map[string]string {
	data := medium.ByName(m.Data)
	if m.URL != "" {
		data["url"] = m.URL
	}
	return data
}
