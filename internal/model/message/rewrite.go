package message

import (
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// Rewrite is what a tenant's rules decided when a message was accepted. The message
// keeps the sender and the text that the tenant gave.
type Rewrite struct {
	// Sender replaces Message.From, unless it is empty.
	Sender string
	// Recipient is the number that Message.To has replaced, if any.
	Recipient     string
	Transliterate bool
	TLVs          []model.AddedTLV
}

// Rewritten is how an attempt left, when any rule applied to it.
type Rewritten struct {
	// To is the recipient as it went to the carrier.
	To             string
	Transliterated bool
	TLVs           []model.AddedTLV
}

// No route's name has this character.
const chosenMark = "@"

// ChosenRoute is the route of the messages whose tenants chose a channel.
func ChosenRoute(channel string) string { return chosenMark + channel }

// ChosenChannel is the reverse of ChosenRoute. chosen is false for a configured route.
func ChosenChannel(route string) (channel string, chosen bool) {
	return strings.CutPrefix(route, chosenMark)
}

// KnownPhone is the recipient by the number that its tenant knows.
func (m *Message) KnownPhone() string {
	if m.Rewrite != nil && m.Rewrite.Recipient != "" && m.mediumOfTo().UsesPhone() {
		return m.Rewrite.Recipient
	}
	return m.To
}
