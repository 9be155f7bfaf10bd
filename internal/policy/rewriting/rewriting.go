// Package rewriting applies the operator's rules to a message's sender, recipient, TLVs and
// text. It keeps no state, so every node and every restart gives the same result.
package rewriting

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// Message is what rules see and change.
type Message struct {
	// Tenant is a name.
	Tenant string
	Class  model.Class
	From   string
	// Phone is the recipient's normal form. It is empty while Digits cannot be read.
	Phone string
	// Digits are the recipient when it is written with no plus: as the tenant typed it,
	// or as a rule wants it sent.
	Digits        string
	Transliterate bool
	TLVs          []model.AddedTLV

	// Read gives the normal form of what a rule made of the recipient, or "". Only
	// a tenant's rules have it, as only they choose who the recipient is.
	Read func(written string) string
	// Trace, when it is not nil, is told of each change.
	Trace *[]Change
}

// Scope is whose a rule is.
type Scope string

// The scopes, in the order in which their rules apply.
const (
	OfTenant  Scope = "tenant"
	OfRoute   Scope = "route"
	OfChannel Scope = "channel"
)

// Field is what a rule changes.
type Field string

// The fields.
const (
	From Field = "from"
	To   Field = "to"
	Text Field = "text"
	TLV  Field = "tlv"
)

// Change is one thing that one rule did.
type Change struct {
	Scope Scope `json:"scope"`
	// Of names the tenant, route or channel, and Rule counts its rules from 1.
	Of    string `json:"of,omitempty"`
	Rule  int    `json:"rule"`
	Name  string `json:"name,omitempty"`
	Field Field  `json:"field"`
	// For Text, Before is only the characters that were replaced, and After what replaced them.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Apply applies each rule that matches what the earlier ones have left. It reports whether any
// matched, and whether any set the sender.
func (m *Message) Apply(rules model.Rewrites, scope Scope, of string) (matched, senderSet bool) {
	for i := range rules {
		if rule := &rules[i]; m.matches(&rule.Match) {
			m.apply(rule, Change{Scope: scope, Of: of, Rule: i + 1, Name: rule.Name})
			matched, senderSet = true, senderSet || len(rule.Sender) > 0
		}
	}
	return matched, senderSet
}

func (m *Message) apply(rule *model.Rewrite, origin Change) {
	note := func(field Field, before, after string) {
		if m.Trace != nil {
			origin.Field, origin.Before, origin.After = field, before, after
			*m.Trace = append(*m.Trace, origin)
		}
	}
	if rule.Prefix != nil {
		if before, after, changed := m.changePrefix(rule.Prefix); changed {
			note(To, before, after)
		}
	}
	if len(rule.Sender) > 0 {
		before := m.From
		m.From = choose(rule.Sender, m.Phone)
		note(From, before, m.From)
	}
	for _, tlv := range rule.TLVs {
		// The list may be shared with a stored message.
		m.TLVs = append(slices.DeleteFunc(slices.Clone(m.TLVs), func(old model.AddedTLV) bool { return old.Tag == tlv.Tag }), tlv)
		if m.Trace != nil {
			note(TLV, "", DescribeTLV(tlv))
		}
	}
	if rule.Transliterate && !m.Transliterate {
		m.Transliterate = true
		note(Text, "", "")
	}
}

// DescribeTLV writes a TLV for people, like 0x1400="abc" or 0x1401=01ff.
func DescribeTLV(tlv model.AddedTLV) string {
	if tlv.Text != "" {
		return fmt.Sprintf("0x%04X=%q", tlv.Tag, tlv.Text)
	}
	return fmt.Sprintf("0x%04X=%x", tlv.Tag, tlv.Hex)
}

func (m *Message) matches(match *model.RewriteMatch) bool {
	return anyOrHas(match.Class, m.Class) && anyOrHas(match.Tenant, m.Tenant) && anyOrHas(match.SenderKind, kindOf(m.From)) &&
		anyOrBegins(match.Sender, m.From) && anyOrBegins(match.Prefix, m.Phone) &&
		(len(match.Country) == 0 || m.Phone != "" && slices.Contains(match.Country, phone.Country(m.Phone)))
}

func anyOrHas[T comparable](list []T, value T) bool {
	return len(list) == 0 || slices.Contains(list, value)
}

func anyOrBegins(prefixes []string, s string) bool {
	return len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(bare(s), bare(prefix)) })
}

func bare(number string) string { return strings.TrimPrefix(number, "+") }

func kindOf(sender string) model.SenderKind {
	switch {
	case sender == "":
		return model.NoSender
	case phone.IsDigits(bare(sender)):
		return model.NumberSender
	}
	return model.NameSender
}

// ReplacesEverySender reports whether no message keeps the sender that it was given.
func ReplacesEverySender(rules model.Rewrites) bool {
	return slices.ContainsFunc(rules, func(rule model.Rewrite) bool {
		m := &rule.Match
		return len(rule.Sender) > 0 && len(m.Prefix)+len(m.Country)+len(m.Sender)+len(m.SenderKind)+len(m.Class)+len(m.Tenant) == 0
	})
}

func (m *Message) changePrefix(change *model.PrefixChange) (before, after string, changed bool) {
	longest := -1
	for _, from := range change.From {
		number := m.Digits
		if strings.HasPrefix(from, "+") {
			number = m.Phone
		}
		if rest, ok := strings.CutPrefix(number, from); ok && number != "" && len(from) > longest {
			before, after, longest = number, change.To+rest, len(from)
		}
	}
	if before == after || bare(after) == "" {
		return "", "", false
	}
	plus := strings.HasPrefix(after, "+")
	if m.Digits = after; plus {
		m.Digits = ""
	}
	if m.Read != nil {
		m.Phone = m.Read(after)
	} else if plus {
		m.Phone = after
	}
	return before, after, true
}

// choose is rendezvous hashing: a phone has the sender that scores highest with it. So the
// order of the pool does not matter, and only the phones of a sender that comes or goes move.
// Phones remember their senders, so the score must never change.
func choose(pool []string, phone string) (chosen string) {
	var best uint64
	var room [64]byte
	for _, sender := range pool {
		if score := xxhash.Sum64(append(append(room[:0], bare(sender)...), phone...)); score >= best {
			chosen, best = sender, score
		}
	}
	return chosen
}
