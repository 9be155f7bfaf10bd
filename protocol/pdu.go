// Package protocol is the protocol-neutral view of an SMS link: one PDU model,
// and the Dialect interface that each wire protocol implements. It knows
// nothing of sockets, actors or storage.
package protocol

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Kind says what a PDU is for, whatever its protocol calls it.
type Kind uint8

// A response has the kind of its request.
const (
	// Unsupported is a well-framed request that we do not serve.
	Unsupported Kind = iota
	Login
	Logout
	Probe
	// Submit carries a message towards a phone.
	Submit
	// Reply carries a message from a phone.
	Reply
	// Receipt reports what became of a submit.
	Receipt
	// Query asks for the state of one message.
	Query
	// Totals asks for one day's counts.
	Totals
	Cancel
	// Replace gives a waiting message other content.
	Replace
	// Notice is information that we acknowledge and do not act on.
	Notice
	// Nack is a response that does not name its request's kind (generic_nack).
	Nack
)

var kindNames = [...]string{
	"unsupported", "login", "logout", "probe", "submit", "reply", "receipt",
	"query", "totals", "cancel", "replace", "notice", "nack",
}

func (k Kind) String() string { return kindNames[k] }

// PDU is one request or response. Only the fields of its Kind have meaning.
//
// After Codec.Decode the byte slices point into the frame or into Scratch, so
// whoever keeps them past the next Decode copies them.
type PDU struct {
	Kind     Kind
	Response bool
	// Seq pairs a response with its request. Match on it alone: some protocols
	// answer replies and receipts with the same command.
	Seq  uint32
	Echo Echo
	// Status is the dialect's own result code; 0 is success.
	Status uint32

	// ID is a message id as text: the id assigned, in a Submit response; the
	// submit concerned, in a Receipt, Query, Cancel or Replace; the sender's own choice,
	// in a Submit where Traits.SenderIDs holds. A Reply has one, and a Report,
	// when its content reads as a receipt.
	ID []byte

	Login   Credentials
	Message Message
	// Report is the body of a Receipt and of a Query response.
	Report Report
	Totals DayTotals
	// Refused lists the recipients that a Submit response leaves out, where
	// Traits.PartialSubmit holds.
	Refused []RefusedRecipient

	// Terms are a decoded Submit's, in the form of Fields. They are kept apart from its
	// Extras because nearly every submit has them, and hardly any link passes them.
	Terms []byte
	// Replacement is a decoded Replace's content, which is in the coding of the message
	// that it replaces. Message.Segment reads it in the link's default alphabet.
	Replacement []byte

	// Scratch is the codec's reusable space, kept by Reset.
	Scratch []byte
}

// Echo is what a response must repeat from its request. Only the codec that
// filled it reads it. It holds no pointers, so it may outlive the frame.
type Echo struct {
	Command uint32
	Token   [16]byte
}

// Reset empties p and keeps its buffers.
func (p *PDU) Reset() {
	*p = PDU{Scratch: p.Scratch[:0], Message: Message{To: p.Message.To[:0], ToNumbering: p.Message.ToNumbering[:0]}}
}

// Request identifies a received request, so that it can be answered later.
type Request struct {
	Kind Kind
	Seq  uint32
	Echo Echo
}

// Request returns what is needed to answer p.
func (p *PDU) Request() Request { return Request{p.Kind, p.Seq, p.Echo} }

// Answer turns p into the response to a request.
func (p *PDU) Answer(to Request, status uint32) {
	p.Reset()
	p.Kind, p.Seq, p.Echo = to.Kind, to.Seq, to.Echo
	p.Response, p.Status = true, status
}

// Mode says which way messages may flow on a connection.
type Mode uint8

// The modes are named from the client's side.
const (
	Transceiver Mode = iota
	Transmitter
	Receiver
)

// Sends reports whether the client may submit.
func (m Mode) Sends() bool { return m != Receiver }

// Receives reports whether the client takes receipts and replies.
func (m Mode) Receives() bool { return m != Transmitter }

func (m Mode) String() string { return [...]string{"transceiver", "transmitter", "receiver"}[m] }

// Credentials is the body of a Login.
type Credentials struct {
	Name []byte
	// Password is the secret, on a Login and on its response when we encode
	// them. Check a received one with Codec.Verify, as the wire may hold a hash.
	Password []byte
	Mode     Mode
	// OtherForm asks for the less usual form of the login, where Traits.TwoLoginForms holds.
	OtherForm bool
}

// Address is a phone number, short code or sender name. A leading plus marks
// an international number; each codec writes that the way its protocol wants.
type Address = []byte

// ReceiptWish says which results the sender wants to hear of.
type ReceiptWish uint8

// A wish is a set of these.
const (
	OnSuccess ReceiptWish = 1 << iota
	OnFailure
	// OnProgress asks for the states before the final one too.
	OnProgress

	NoReceipt ReceiptWish = 0
	Always                = OnSuccess | OnFailure
)

// Numbering overrides the type of number and numbering plan of an address.
type Numbering struct {
	Set      bool
	TON, NPI uint8
}

// The types of number that are not international, unknown or a name.
const (
	TONNational, TONNetwork, TONSubscriber, TONAbbreviated = 2, 3, 4, 6
)

// The numbering plans of telephones, after 0, which is unknown.
const (
	npiE164, npiNational, npiPrivate = 1, 8, 9
)

// IsLocal reports whether n says that the address is not an international number.
func (n Numbering) IsLocal() bool {
	return n.TON >= TONNational && n.TON <= TONSubscriber || n.TON == TONAbbreviated ||
		n.TON == 0 && n.NPI > npiE164 || n.TON == 1 && !n.IsTelephone()
}

// IsNational reports whether n says that the digits lack only their country's code.
func (n Numbering) IsNational() bool {
	return n.IsTelephone() && n.NPI != npiPrivate && (n.TON == TONNational || n.TON == 0 && n.NPI == npiNational)
}

// IsTelephone is false for the plans of telex, IMSIs, IP addresses and the like.
func (n Numbering) IsTelephone() bool {
	return n.NPI <= npiE164 || n.NPI == npiNational || n.NPI == npiPrivate
}

// NumberingAt returns what a list such as Message.ToNumbering says of one address.
func NumberingAt(list []Numbering, i int) Numbering {
	if i < len(list) {
		return list[i]
	}
	return Numbering{}
}

// Message is the body of a Submit or Reply. On a Receipt, From is the submit's
// sender and To[0] its recipient, whichever way round the wire has them.
type Message struct {
	From Address
	To   []Address
	// FromNumbering overrides what the codec would infer from From.
	FromNumbering Numbering
	// ToNumbering does so for the first of To, as far as the last that is local.
	ToNumbering []Numbering
	Segment     text.Segment
	Receipt     ReceiptWish
	// Priority runs from 0, the lowest, to 3.
	Priority uint8
	// Service is the sender's service label. Only SMPP sends a submit's, on a link with none of its own.
	Service    []byte
	ValidUntil time.Time
	SendAt     time.Time
	// Extras, unlike the byte slices, may be kept.
	Extras *Extras
}

// RefusedRecipient is one recipient that a submit to several did not reach.
type RefusedRecipient struct {
	To     Address
	Status uint32
}

// Report is the state of one submitted message.
type Report struct {
	State State
	// Word and Error are the carrier's own status word and error code. An
	// encoder uses State's word when Word is empty or does not fit.
	Word, Error []byte
	// Submitted and Done are zero when absent or unreadable.
	Submitted, Done time.Time
	// Zoned is set when Done named its zone. Otherwise it was read at Traits.ClockOffset.
	Zoned bool
	// Extras are the reporter's own. The Message's are those of the submit.
	Extras *Extras
}

// DayTotals is the body of a Totals request and its response.
type DayTotals struct {
	// Day is YYYYMMDD. Service narrows the counts to one label when not empty.
	Day, Service []byte

	Messages, Recipients            uint32
	Delivered, Waiting, Failed      uint32
	Replies, RepliesWaiting, Missed uint32
}
