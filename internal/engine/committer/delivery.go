package committer

import (
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Sender is whoever sends on a link.
type Sender interface {
	// Send hands over deliveries whose claims have been synced. It is called on the
	// committer's goroutine, must not block, and must not keep the slice.
	Send(deliveries []*Delivery)
}

// Delivery is a message or an event in flight, ready for the wire. The store keeps the
// copy that counts. The sender changes only the Written and SentID of its parts.
type Delivery struct {
	ID    protocol.ID
	Class model.Class
	// Parts are the requests to make. A receipt, or a call to a webhook, is one
	// part with no segment. A resend holds only the parts that are missing.
	Parts []Part

	// These are for a carrier's link, with addresses as that carrier wants them.
	From, To      string
	FromNumbering protocol.Numbering
	Receipt       protocol.ReceiptWish
	Priority      uint8
	// Ephemeral marks a text that is shown to nobody, such as a one-time code's.
	Ephemeral bool
	// TellValidity is set when the carrier is to be given ValidUntil. After SendBy it must not be written.
	TellValidity       bool
	ValidUntil, SendBy message.Time
	Service            string
	Extras             *protocol.Extras

	// Whole is for a supplier's link, where the one part has no segment.
	Whole *supplier.Message
	// Event is for a tenant's link.
	Event *message.Event

	link    *Link
	record  *record
	claimed message.Time
	claim   uint32
	// slot is its index in link.deliveries, open counts the parts with no outcome, and
	// attempt indexes the message's Attempts.
	slot, open, attempt int32
	// overdue is set once the end of its step's wait has put its open parts in doubt.
	overdue bool
	// failure is how a part of an event went wrong, if one did.
	failure  *lifecycle.Answer
	partRoom [1]Part
}

// Part is one request.
type Part struct {
	Segment text.Segment
	// Written is set by the sender before the part reaches the socket, with
	// SentID where the sender chooses ids. When the link closes, they decide
	// whether a part that has no outcome is Lost or Unsent.
	SentID  string
	Written bool

	// index is the part's place in its message.
	index uint8
	ended bool
}

func newDelivery() *Delivery {
	d := new(Delivery)
	d.Parts = d.partRoom[:0]
	return d
}

// Tenant returns the id of the tenant whose message it is, or nothing for an event.
// It reads the committer's record, so it may be called only within Sender.Send.
func (d *Delivery) Tenant() string {
	if d.Event != nil {
		return ""
	}
	return d.record.Message.Tenant
}
