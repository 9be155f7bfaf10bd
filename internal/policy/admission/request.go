package admission

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Request is one text for some recipients, as any interface hands it in.
type Request struct {
	// FirstID is the first recipient's id; the others count up from it. When it
	// is 0, admission takes ids itself.
	FirstID protocol.ID
	// From is empty for the tenant's default sender.
	From          string
	FromNumbering protocol.Numbering
	// To holds numbers as they were typed.
	To []string
	// ToNumbering has the types of number that were stated for the first of To.
	ToNumbering []protocol.Numbering
	// Listed says that they are rows of a file, to be read as ListedNumber does.
	Listed bool

	// Medium is that of To, and nil if the request names none. Addresses are one person's others, as they were typed.
	Medium    *medium.Medium
	Plan      string
	Addresses map[medium.Medium]string
	// Body has what the media other than SMS say beside the content's text.
	Body medium.Body

	// The content is one of Content, Fragment and Template.
	Content text.Content
	// Fragment is one part of a long message. It owns its bytes.
	Fragment  *text.Segment
	Template  string
	Variables map[string]string

	// Class is nil when the request names none. Priority then decides, if
	// HasPriority is set, and otherwise the tenant's default.
	Class       *model.Class
	Priority    uint8
	HasPriority bool
	Service     string
	// Extras holds the TLVs, and the fields that only some protocols have.
	Extras *protocol.Extras
	// Terms are a bound tenant's, as in protocol.PDU.
	Terms []byte
	// Channel is the name or alias of the one that the tenant chose, if any.
	Channel string

	SendAt, ValidUntil         time.Time
	Reference, Label, Campaign string
	// Origin is copied to each message. A listener sets each one's IDs afterwards.
	Origin message.Origin
}

// Decision is the answer for one recipient. Exactly one field is set.
type Decision struct {
	Message *message.Message
	Refusal *message.Refusal
}
