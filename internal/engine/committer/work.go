package committer

import (
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// Work is what one socket read or one HTTP request hands to the committer. All of
// it is stored in one commit, in the turn of its lowest class.
// The committer owns it until it calls Done.
type Work struct {
	Submits []Submit
	// Idempotency, when set, makes the Submits happen at most once.
	Idempotency *Idempotency
	// Whole accepts all the Submits or none.
	Whole bool
	// Once, when set, refuses the Submits that repeat what their campaign has
	// sent. It is not for use with Whole.
	Once Once

	Outcomes []Outcome
	Receipts []message.Receipt
	Replies  []Reply

	// Done is called once, on the committer's goroutine, and must not block. It may
	// be nil. Before a nil error everything has been synced, and may be
	// acknowledged. After any other, refuse the submits, receipts and replies
	// retryably; the committer keeps the outcomes and stores them when it can.
	Done func(error)
}

// Submit is one admitted message, or one part of a long one.
type Submit struct {
	// Message has its ID. A part has one segment in Fragments, and no Content.
	// It belongs to the committer from here on, even after Done.
	Message *message.Message
	// Alias asks that Message.Origin.IDs be indexed, so that Resolve finds them.
	// An id that Dialect.ParseID can read, and that no other recipient shares, needs no alias.
	Alias bool
	// Refusal is set by the committer when a limit that it keeps is reached.
	Refusal *message.Refusal
}

// Idempotency is a tenant's key for a request.
type Idempotency struct {
	Tenant, Key string
	// Answer gives what is remembered with the key, if any submit is accepted. It
	// is called on the committer's goroutine, once the Refusals are set.
	Answer func() []byte
	// Earlier is set by the committer to the Answer remembered before, if there is
	// one; nothing is then stored.
	Earlier []byte
}

// Reply is a message from a phone, or one part of it, as the carrier sent it.
type Reply = message.ReplyPart

// Outcome ends one part of a delivery.
type Outcome struct {
	Delivery *Delivery
	// Part indexes Delivery.Parts.
	Part int
	// Late marks an answer to a part already reported as TimedOut.
	Late bool
	lifecycle.Answer
	// OtherIDs are those of the parts after the first, where a supplier has cut the message.
	OtherIDs []string
}
