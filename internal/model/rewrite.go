package model

import (
	"encoding/hex"
	"fmt"
	"slices"
)

// Rewrites are a tenant's, a route's or a channel's rules, in order.
type Rewrites []Rewrite

// SetSender reports whether any of the rules replaces a sender.
func (rules Rewrites) SetSender() bool {
	return slices.ContainsFunc(rules, func(rule Rewrite) bool { return len(rule.Sender) > 0 })
}

// Rewrite changes the messages that it matches.
type Rewrite struct {
	Name  string       `key:"name"`
	Match RewriteMatch `key:"match"`
	// Sender replaces the message's. Several are a pool.
	Sender        []string      `key:"sender"`
	Prefix        *PrefixChange `key:"prefix"`
	TLVs          []AddedTLV    `key:"tlvs"`
	Transliterate bool          `key:"transliterate"`
}

// RewriteMatch holds when each list that is not empty has the message's value.
type RewriteMatch struct {
	// Prefix is international digits, without a plus.
	Prefix  []string `key:"prefix"`
	Country []string `key:"country"`
	// Sender is prefixes of the sender.
	Sender     []string     `key:"sender"`
	SenderKind []SenderKind `key:"sender_kind"`
	Class      []Class      `key:"class"`
	// Tenant is names.
	Tenant []string `key:"tenant"`
}

// PrefixChange puts To in place of the longest of From that a recipient begins with. One
// with a plus is compared with the normal form, and any other with the digits as typed.
type PrefixChange struct {
	From []string `key:"from"`
	To   string   `key:"to"`
}

// AddedTLV is an optional parameter, whose value is Text or Hex.
type AddedTLV struct {
	Tag  uint16 `key:"tag"`
	Text string `key:"text"`
	Hex  Octets `key:"hex"`
}

// Value returns the octets that are sent.
func (t AddedTLV) Value() string { return t.Text + string(t.Hex) }

// Octets are bytes that people write in hexadecimal.
type Octets string

// MarshalText writes hexadecimal.
func (o Octets) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, []byte(o)), nil }

// UnmarshalText reads hexadecimal.
func (o *Octets) UnmarshalText(digits []byte) error {
	octets, err := hex.AppendDecode(nil, digits)
	if err != nil {
		return fmt.Errorf("%q is not hexadecimal; write two digits for each octet and nothing else, like 01ff", digits)
	}
	*o = Octets(octets)
	return nil
}

// SenderKind is what a sender is made of.
type SenderKind uint8

// The kinds: none, name, number.
const (
	NoSender SenderKind = iota
	NameSender
	NumberSender
)

var senderKindNames = enum[SenderKind]{"a kind of sender", []string{"none", "name", "number"}}

// MarshalText writes the name.
func (k SenderKind) MarshalText() ([]byte, error) { return []byte(senderKindNames.name(k)), nil }

// UnmarshalText reads a name.
func (k *SenderKind) UnmarshalText(name []byte) error { return senderKindNames.set(k, string(name)) }
