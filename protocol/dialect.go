package protocol

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// Role says which end of the relationship we are, whoever dialled.
type Role uint8

const (
	// Client submits and takes receipts: we are this towards carriers.
	Client Role = iota
	// Server takes submits and sends receipts: we are this towards tenants.
	Server
)

// Dialect is one wire protocol. It has no state and is safe for concurrent use.
type Dialect interface {
	// Name is the dialect's name in configuration, such as "cmpp3".
	Name() string
	// Family is the name shared by its versions, such as "cmpp". A receipt goes
	// back to a tenant in the family that its submit came in.
	Family() string
	// Traits are the defaults; a Codec refines them once it knows its peer.
	Traits() Traits

	// FrameLength returns the length of the PDU that buf begins with, or 0 when
	// buf is too short to tell. An error means that the stream is beyond repair.
	FrameLength(buf []byte) (int, error)
	// Describe lists a frame's fields under the protocol's own names.
	Describe(frame []byte) (wire.Fields, error)

	// NewOptions returns a pointer to the dialect's settings at their defaults.
	NewOptions() Options
	// NewCodec returns the codec for one connection.
	NewCodec(role Role, options Options, ids *IDSource) Codec

	// Classify says what a result code means in answer to a request of a kind.
	Classify(request Kind, status uint32) Result
	// StatusName is the code as the protocol's documents write it, or its number.
	StatusName(request Kind, status uint32) string
	// LoginFault says what the code of a refused login means.
	LoginFault(status uint32) LoginFault
	// Status is the code with which we refuse a request of a kind. It is never 0.
	Status(request Kind, why Refusal) uint32

	// AppendID writes one of our ids as the text that PDU.ID takes. Consecutive
	// ids become what the protocol calls consecutive.
	AppendID(dst []byte, id ID) []byte
	// ParseID is the reverse of AppendID. now supplies a year that the format lacks.
	ParseID(text []byte, now time.Time) (ID, bool)
}

// Options are a dialect's own settings: a struct with yaml tags, which
// configuration fills from the key "options".
type Options interface {
	// Validate returns an error that begins with the name of the faulty key.
	Validate() error
	// Text says how content is coded and split on a link with these settings.
	Text() text.Profile
	// Carriage says which extras such a link carries.
	Carriage() Carriage
}

// Traits are the ways in which protocols differ that the session engine must know.
type Traits struct {
	// Probes is false when the protocol has no keepalive. An idle connection is
	// then closed by the side that opened it, and opened again on demand.
	Probes bool
	// Queries is true when the state of one message can be asked for.
	Queries bool
	// Replaces is true when a message that has not been delivered can be given other content.
	Replaces bool
	// DialBack is true when requests flow only from the side that dialled, so
	// that the server dials the client to deliver receipts and replies.
	DialBack bool
	// SenderIDs is true when the sender of a submit chooses its id.
	SenderIDs bool
	// RecipientIDs is true when each recipient of a submit has its own id,
	// counting up from the one in the response. Otherwise all share it.
	RecipientIDs bool
	// PartialSubmit is true when a response can refuse some recipients only.
	PartialSubmit bool
	// ShortIDs is true when the peer takes ids of at most eight hexadecimal
	// digits, which AppendID's are not.
	ShortIDs bool
	// Modes is true when a login can be for one direction only.
	Modes bool
	// TwoLoginForms is true when the login just encoded could also be written as
	// Credentials.OtherForm, which some peers want.
	TwoLoginForms bool
	// Window is how many unanswered requests the specification expects a peer to bear.
	Window int
	// ClockOffset is how far ahead of UTC a date with no zone is taken to be.
	ClockOffset time.Duration
	// MaxName and MaxPassword are the longest credentials that fit, in bytes.
	MaxName, MaxPassword int
	// MaxSender is the longest sender address that fits, in bytes.
	MaxSender int
}

// Codec translates between frames and PDUs for one connection. It remembers
// what the login settled, such as the version. One goroutine uses it at a time.
type Codec interface {
	Traits() Traits
	// SetOptions applies a tenant's settings, once its login has named it.
	SetOptions(Options)

	// Decode resets p and fills it from one whole frame, without allocating for
	// submits, receipts and their responses. When the body is bad it returns an
	// error, and p's Kind, Response, Seq and Echo still allow an answer.
	Decode(frame []byte, p *PDU, now time.Time) error
	// Verify reports whether the Login just decoded was made with password.
	Verify(password string) bool

	// Stamp gives a request the next sequence number, and its ID where the
	// sender chooses it. The caller stamps again if that number is still in use.
	Stamp(request *PDU, now time.Time)
	// Append encodes p after dst. It appends nothing for a response that the
	// protocol does not have. It fails rather than cut a field short, with an
	// *EncodeError, and then returns dst unchanged.
	Append(dst []byte, p *PDU, now time.Time) ([]byte, error)
}

// EncodeError names the field that a protocol cannot carry.
type EncodeError = wire.FieldError
