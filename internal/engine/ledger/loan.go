package ledger

import (
	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Segment is one PDU's share of a message.
type Segment = text.Segment

// Borrower is whoever sends on a link.
type Borrower interface {
	// Lend hands over loans whose claims have been synced. It is called on a
	// goroutine of the ledger's, must not block, and must not keep the slice.
	Lend(loans []*Loan)
}

// Loan is a claimed message or event, ready for the wire. The store keeps the
// copy that counts. The borrower changes only the Written and SentID of its parts.
type Loan struct {
	ID    protocol.ID
	Class config.Class
	// Parts are the requests to make. A receipt, or a call to a webhook, is one
	// part with no segment. A resend holds only the parts that are missing.
	Parts []LoanPart

	// These are for a carrier's link, with addresses as that carrier wants them.
	From, To      string
	FromNumbering protocol.Numbering
	Receipt       protocol.ReceiptWish
	Priority      uint8
	Service       string
	// ValidUntil is when it must no longer be written.
	ValidUntil message.Time
	// TellValidity is set when the carrier is to be given ValidUntil too.
	TellValidity bool

	// Event is for a tenant's link.
	Event *message.Event

	loanState
}

// LoanPart is one request.
type LoanPart struct {
	Segment Segment
	// Written is set by the borrower before the part reaches the socket, with
	// SentID where the sender chooses ids. When the link closes, they decide
	// whether a part that has no outcome is Lost or Unsent.
	Written bool
	SentID  string

	partState
}

// Question is an accepted part that a carrier may be asked about.
type Question struct {
	CarrierID     string
	From          string
	FromNumbering protocol.Numbering

	message protocol.ID
}
