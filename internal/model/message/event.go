package message

import (
	"cmp"
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// EventKind is what a tenant is being told.
type EventKind uint8

// The kinds of event.
const (
	// Final is a message's one final result.
	Final EventKind = iota
	// CarrierAccepted says that a carrier took every part.
	CarrierAccepted
	// Progress is a receipt that is not final.
	Progress
	// Reply is a message from a phone.
	Reply
	// Correction is a status that a late receipt has proved, after the final event.
	Correction
	// AccountNotice has only a Tenant, its times and a Notice. It goes to a standard webhook, or nowhere.
	AccountNotice
)

// Event is something owed to a tenant. It needs no other record to be delivered.
type Event struct {
	// ID stays the same through every retry.
	ID      protocol.ID
	Kind    EventKind
	Tenant  string
	Message protocol.ID
	// TenantID is the id that a bound tenant holds for the part.
	TenantID string
	// Service is a bound tenant's label for the message, which some receipts repeat.
	Service string
	// Via, Callback and Flags are the message's Origin's.
	Via, Callback string
	Flags         uint16
	// From and To are the message's, with the recipient as a bound or compatible
	// sender wrote it.
	From, To  string
	Reference string
	// Medium is that of the step that the event is about.
	Medium medium.Medium

	Status         Status
	Reason         string
	ReasonCode     reason.Code
	MaybeDuplicate bool
	Parts          int
	Report         Report
	// Refused is set when the carrier refused the submit; RefusalStatus and
	// Report.Error are then the number and the name of its code.
	Refused       bool
	RefusalStatus uint32
	// Channel and CarrierID are those of the part that decided the result.
	Channel, CarrierID string
	Submitted, Created Time

	// Content and Incomplete are a reply's.
	Content    text.Content
	Incomplete bool
	// Keyword is the name of the one that a reply matched, if any.
	Keyword string
	// Extras are a reply's, or what a receipt repeats of its submit.
	Extras *protocol.Extras

	Notice *Notice

	// Offered is when the present run of tries began.
	Offered   Time
	Failures  int
	LastError string
}

// Receipt is a carrier's report, as it arrives and as it waits for its message.
type Receipt struct {
	// Account is the id of the account that it came by.
	Account string
	// CarrierID is as the carrier wrote it.
	CarrierID string
	// Queried marks the answer to a query, whose id is written as in a response, and any
	// other report that is not worth keeping if nothing awaits it.
	Queried bool
	Report  Report
	// Arrived is set when the receipt has to wait.
	Arrived Time
	// Otherwise is set when the carrier marked it as a reply. It is one, unless
	// its id is outstanding for that phone.
	Otherwise *ReplyPart
}

// ReplyPart is a message from a phone, or one part of it, as the carrier sent it.
type ReplyPart struct {
	Account string
	// ID, where the supplier gives one, tells a repeated delivery from a second reply.
	ID       string
	From, To string
	// Segment owns its bytes.
	Segment text.Segment
	Extras  *protocol.Extras
}

// ErrorCode returns the carrier's code for a receipt's err field. That has no room
// for a refusal's name, so a refusal gives its number.
func (e *Event) ErrorCode() string {
	if e.Refused {
		return strconv.FormatUint(uint64(e.RefusalStatus), 10)
	}
	return e.Report.Error
}

// DoneAt returns a receipt's done date, which is never before its submit date.
func (e *Event) DoneAt() Time { return max(cmp.Or(e.Report.At, e.Created), e.Submitted) }
