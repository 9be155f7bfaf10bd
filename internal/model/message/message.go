// Package message is the model of what the gateway stores.
package message

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Time is Unix milliseconds; 0 is unset.
type Time int64

// Never is later than any time, yet far from overflowing a time.Duration.
const Never = Time(math.MaxInt64 / int64(2*time.Millisecond))

// At converts a time. The zero time becomes 0.
func At(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// Time converts back.
func (t Time) Time() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(t)).UTC()
}

// Add returns a later time.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Sub returns the time since earlier.
func (t Time) Sub(earlier Time) time.Duration { return time.Duration(t-earlier) * time.Millisecond }

// Status is where a message stands, in the tenant's terms.
type Status uint8

// Sent is final only when no receipt was asked for, or none can come. Received is for replies.
const (
	Queued Status = iota
	Sent
	Delivered
	Failed
	Expired
	Cancelled
	Unknown
	Received
)

var statusNames = [...]string{
	"queued", "sent", "delivered", "failed", "expired", "cancelled", "unknown", "received",
}

func (s Status) String() string { return statusNames[s] }

// MarshalText writes the status's name.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is the reverse of MarshalText.
func (s *Status) UnmarshalText(name []byte) error {
	i := slices.Index(statusNames[:], string(name))
	if i < 0 {
		return fmt.Errorf("%q is not a status", name)
	}
	*s = Status(i)
	return nil
}

// Message is one text to one person, or one reply from a phone.
type Message struct {
	ID protocol.ID
	// Inbound marks a reply. Its Tenant is empty when it matched nobody.
	Inbound bool
	Tenant  string
	Class   model.Class
	// From and To are as the tenant knows them. The phone's number is a plus
	// and digits.
	From, To      string
	FromNumbering protocol.Numbering
	Content       text.Content
	// Parts is the count that the tenant is told and charged for.
	Parts int
	// Price is what the tenant pays for each part, in Currency.
	Price    model.Money
	Currency string

	// Route is the id of the route that matched. Zone tells apart the destinations for
	// which that route orders its channels differently.
	Route, Zone string
	// Priority and Service pass from the tenant to the carrier. A reply's Service is
	// the id of the account that it came by.
	Priority uint8
	Service  string
	// Extras holds its TLVs, and the fields that only some protocols have.
	Extras *protocol.Extras

	// Reference and Label are the tenant's own id and cost centre.
	Reference, Label   string
	Campaign, Template string
	Origin             Origin
	// Rewrite is nil unless one of the tenant's rules applied.
	Rewrite *Rewrite

	Created, SendAt, ValidUntil Time
	// Done is when it became final, and 0 until then.
	Done   Time
	Status Status
	// Reason says why it failed, expired or is held.
	Reason string
	// ReasonCode is set when it ends without arriving.
	ReasonCode reason.Code
	// MaybeDuplicate is set once a part in doubt has been sent again.
	MaybeDuplicate bool
	// Reserved is set when its price counts against a credit limit, and Charged
	// once the tenant owes it.
	Reserved, Charged bool
	// Prepaid is set when it is paid for from a balance, of which Held is still set aside for it.
	Prepaid bool
	Held    model.Money
	// Incomplete marks a long message whose parts did not all arrive.
	Incomplete bool
	// ValidityAsked is set when the sender chose ValidUntil.
	ValidityAsked bool
	// Ephemeral marks a text that is dropped when the message ends.
	Ephemeral bool
	// TextDropped is set once the text has been removed.
	TextDropped bool
	// Erased is set once the person's addresses have been removed too.
	Erased bool

	// Screened is the version of the block lists that let it pass, or 0. It is not stored.
	Screened uint64

	// Steps is empty for an SMS that follows no plan. Step indexes it.
	Steps       []Step
	Step        int
	StepStarted Time
	// Plan is the name of the one that the steps come from, if any.
	Plan       string
	ChargeRule model.ChargeRule
	// ChargedSteps are those whose prices the tenant owes.
	ChargedSteps StepSet
	// NoMoreSteps is set once the current step is the last, and Stopped if the tenant made it so.
	NoMoreSteps, Stopped bool
	// EndedUnsent marks a plan that ended before any supplier had taken it, which a late receipt may disprove.
	EndedUnsent bool
	// Details is nil for a text that has only its Content.
	Details *Details

	Attempts []Attempt
	// Unattempted is what reports hold of a message that ended before any carrier saw it.
	Unattempted *Counted
	// Setbacks are the refusals and holds that it has met, oldest first.
	Setbacks []Setback
	// Fragments are the parts that have arrived, until the last one does.
	Fragments []text.Segment
}

// Phone returns the number of the phone, whichever way the message goes.
func (m *Message) Phone() string {
	if m.Inbound {
		return m.From
	}
	return m.To
}

// Current returns the attempt under way, or the one that ended the message; nil
// when there is none.
func (m *Message) Current() *Attempt {
	if n := len(m.Attempts); n > 0 && !m.Attempts[n-1].GivenUp {
		return &m.Attempts[n-1]
	}
	return nil
}

// State returns the message's status as receipts and query answers put it.
func (m *Message) State() protocol.State {
	switch m.Status {
	case Delivered, Received:
		return protocol.Delivered
	case Failed:
		if part := m.Decisive(); part != nil && part.State == Reported {
			return part.Report.State
		}
		return protocol.Rejected
	case Expired:
		return protocol.Expired
	case Cancelled:
		return protocol.Deleted
	case Unknown:
		return protocol.Unknown
	case Sent:
		if m.Done != 0 {
			return protocol.Accepted
		}
	}
	return protocol.Enroute
}

// Deciding returns the attempt that speaks for the message: the current one, unless
// an earlier one of a plan came further. It is nil before any attempt.
func (m *Message) Deciding() *Attempt {
	best := m.Current()
	for i := 0; i < len(m.Attempts) && len(m.Steps) > 0; i++ {
		if m.Attempts[i].reach() > best.reach() {
			best = &m.Attempts[i]
		}
	}
	return best
}

// Decisive returns the part that speaks for the message: one that went wrong,
// else the last one reported, else the first. It is nil before any attempt.
func (m *Message) Decisive() *Part {
	attempt := m.Deciding()
	if attempt == nil {
		return nil
	}
	best := &attempt.Parts[0]
	for i := range attempt.Parts {
		part := &attempt.Parts[i]
		if part.State == Refused || part.Undelivered() {
			return part
		}
		if part.State == Reported && part.Report.At >= best.Report.At {
			best = part
		}
	}
	return best
}

// The ways in by HTTP. A listener's way in is its dialect's family.
const (
	ViaAPI    = "http"
	ViaKannel = "kannel"
	ViaJasmin = "jasmin"
)

// Origin is how a message came in, and so how its sender hears of it.
type Origin struct {
	// Via is the way in; for a reply, the channel's id.
	Via string
	// Receipt says whether a receipt is asked of the carrier, and which final
	// results the tenant hears.
	Receipt protocol.ReceiptWish
	// Accepted and Progress ask for events before the final one. Accepted also
	// asks for the final one of a message that no carrier took.
	Accepted, Progress bool
	// IDs are what a bound tenant calls the parts that it submitted. It gets one
	// receipt for each, so joining drops the parts that asked for none.
	IDs []string
	// To is the recipient as the tenant wrote it, where that differs from Message.To.
	To string
	// Callback is a URL that the tenant gave for this message, in place of its webhook.
	Callback string
	// Flags belong to the adapter named by Via, such as Kannel's dlr-mask.
	Flags uint16
}

// Bound reports whether the message came in on a listener.
func (o *Origin) Bound() bool { return len(o.IDs) > 0 }

// Attempt is a message's tries by one account. All its parts leave by that account.
type Attempt struct {
	// Channel and Account are ids.
	Channel, Account string
	Started          Time
	// From is the sender as it went to the carrier.
	From string
	// Rewritten is nil unless a rule applied.
	Rewritten *Rewritten
	// LeftOut names the sender's TLVs and fields that the account's link does not carry.
	LeftOut []string
	// Ref ties the parts together.
	Ref uint16
	// Cost is what the supplier may bill for each part, in Currency.
	Cost     model.Money
	Currency string
	Terms    Terms
	Parts    []Part
	// Step indexes the message's Steps.
	Step int
	// GivenUp is set once the message has left it for another channel or a later step.
	GivenUp bool
	// Reports is what the account tells of a message that it has taken.
	Reports supplier.Reporting
	// Segments is how many parts a supplier makes of a long SMS that it is given whole, or else 0.
	Segments int
	// Counted is nil until a carrier has answered, or may have had any of it.
	Counted *Counted
}

// Read reports whether the person has opened it.
func (a *Attempt) Read() bool { return a.Parts[0].Report.Read }

// BilledParts is how many parts the supplier may bill for so many tries.
func (a *Attempt) BilledParts(tries int) int { return tries * max(a.Segments, 1) }

// reach is 0 for an attempt that is nil, has failed or was not taken whole. It is highest for one that was delivered.
func (a *Attempt) reach() int {
	switch {
	case a == nil || slices.ContainsFunc(a.Parts, func(p Part) bool { return !p.Taken() || p.Undelivered() }):
		return 0
	case slices.ContainsFunc(a.Parts, func(p Part) bool { return p.State == Reported }):
		return 3
	case a.Reports != supplier.Outcomes:
		return 2
	}
	return 1
}

// PartState is how far one part has come.
type PartState uint8

// The states of a part.
const (
	// Pending has yet to be sent, or sent again.
	Pending PartState = iota
	// Sending is with a session, which may have written it.
	Sending
	// InDoubt was written and never answered.
	InDoubt
	Refused
	Accepted
	// Reported has its final receipt.
	Reported
)

var partStateNames = [...]string{"pending", "sending", "in_doubt", "refused", "accepted", "reported"}

func (s PartState) String() string { return partStateNames[s] }

// Part is one PDU of an attempt.
type Part struct {
	State PartState
	// Retries, Throttles and Doubts count the tries that ended each way.
	Retries, Throttles, Doubts int
	// Billable counts the tries that the carrier took or may have taken.
	Billable int
	// Code names the carrier's last refusal, Status is its number, and Result is
	// what it meant.
	Code   string
	Status uint32
	Result protocol.Result
	// Reason is what a supplier made of that refusal.
	Reason reason.Code
	// CarrierID and ReceiptID are as the response and the receipt wrote them.
	CarrierID, ReceiptID string
	// Key is that of CarrierID, while its final receipt is awaited.
	Key      ReceiptKey
	Answered Time
	Report   Report
}

// Taken reports whether the carrier has accepted the part.
func (p *Part) Taken() bool { return p.State == Accepted || p.State == Reported }

// Undelivered reports whether the part's final receipt was not a success.
func (p *Part) Undelivered() bool { return p.State == Reported && p.Report.State != protocol.Delivered }

// Report is a receipt's content.
type Report struct {
	State protocol.State
	// Word and Error are the carrier's own, unchanged.
	Word, Error string
	At          Time
	// Read says that the person has opened it, and Reason what a supplier made of Word and Error.
	Read   bool
	Reason reason.Code
	// Extras holds the receipt's own TLVs.
	Extras *protocol.Extras
}
