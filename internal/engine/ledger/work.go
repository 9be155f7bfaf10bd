package ledger

import (
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Work is what one socket read or one HTTP request hands to the ledger. All of
// it is stored in one commit. The ledger owns it until it calls Done.
type Work struct {
	Submits []Submit
	// Idempotency, when set, makes the Submits happen at most once.
	Idempotency *Idempotency
	// Whole accepts all the Submits or none.
	Whole bool
	// Once, when set, refuses the Submits that repeat what their campaign has
	// sent. It is not for use with Whole.
	Once Once

	// Link is the link that Outcomes come from.
	Link     *Link
	Outcomes []Outcome
	Receipts []message.Receipt
	Replies  []Reply

	// Done is called once, on a goroutine of the ledger's, and must not block. It may
	// be nil. Before a nil error everything has been synced, and may be
	// acknowledged. After any other, refuse the submits, receipts and replies
	// retryably; the ledger keeps the outcomes and stores them when it can.
	Done func(error)
}

// Submit is one admitted message, or one part of a long one.
type Submit struct {
	// Message has its ID. A part has one segment in Fragments, and no Content.
	// It belongs to the ledger from here on, even after Done.
	Message *message.Message
	// Alias asks that Message.Origin.IDs be indexed, so that Resolve finds them.
	// Ids that Dialect.ParseID can read need no alias.
	Alias bool
	// Refusal is set by the ledger when a limit that it keeps is reached.
	Refusal *message.Refusal
}

// Idempotency is a tenant's key for a request.
type Idempotency struct {
	Tenant, Key string
	// Answer gives what is remembered with the key, if any submit is accepted. It
	// is called on the ledger's goroutine, once the Refusals are set.
	Answer func() []byte
	// Earlier is set by the ledger to the Answer remembered before, if there is
	// one; nothing is then stored.
	Earlier []byte
}

// Reply is a message from a phone, or one part of it, as the carrier sent it.
type Reply struct {
	Account, From, To string
	// Segment owns its bytes.
	Segment Segment
}

// Fate is how one request of a loan ended.
type Fate uint8

// Every part of a loan ends in exactly one of these ways.
const (
	// Answered has a Result.
	Answered Fate = iota
	// TimedOut was written and not answered in time.
	TimedOut
	// Lost was written on a link that then broke.
	Lost
	// Unsent was never written. Use it too for a part past its validity.
	Unsent
)

// Outcome ends one part of a loan.
type Outcome struct {
	Loan *Loan
	// Part indexes Loan.Parts.
	Part int
	Fate Fate
	// Late marks an answer to a part already reported as TimedOut.
	Late bool

	Result protocol.Result
	// Status and Code are the number and the name of a result other than success.
	// For a webhook, or a part that cannot be encoded, Code describes the error.
	Status uint32
	Code   string
	// CarrierID is the id in the response or, where the sender chooses it, the
	// one that was sent, whatever the Fate.
	CarrierID string
}
