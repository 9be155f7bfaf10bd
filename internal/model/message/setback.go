package message

import "github.com/shortwire-sms/shortwire/protocol"

// SetbackKind is what kept a message back. The values are stored.
type SetbackKind uint8

// The kinds of setback.
const (
	// CarrierRefusal is an answer other than success. Code, Status and Result are the carrier's.
	CarrierRefusal SetbackKind = iota
	// NoAnswer is a part that was written and never answered.
	NoAnswer
	// Hold is a wait that a rule imposed. Code is its reason, such as "quiet_hours".
	Hold
)

// The codes of the holds that are not a rule of admission's.
const (
	// HoldAfterBan keeps marketing from all but the account that was banned while carrying it.
	HoldAfterBan = "account_banned"
)

// Setbacks past this many replace the last, so that a record stays small.
const maxSetbacks = 32

// Setback is a run of equal refusals, or one hold.
type Setback struct {
	Kind SetbackKind
	// At is when the run began, and Last when it was last added to.
	At, Last Time
	Count    int
	// Channel and Account are empty for a hold that concerns no account.
	Channel, Account string
	Code             string
	Status           uint32
	Result           protocol.Result
}

// AddSetback records a setback that happened at s.At.
func (m *Message) AddSetback(s Setback) {
	if n := len(m.Setbacks); n > 0 {
		last := &m.Setbacks[n-1]
		if last.Kind == s.Kind && last.Channel == s.Channel && last.Account == s.Account && last.Code == s.Code {
			last.Last, last.Count = s.At, last.Count+1
			return
		}
	}
	s.Last, s.Count = s.At, 1
	m.Setbacks = append(m.Setbacks[:min(len(m.Setbacks), maxSetbacks-1)], s)
}
