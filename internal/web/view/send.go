package view

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/policy/rewriting"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wap"
)

// MaxBatch is the most recipients in one request.
const MaxBatch = 10_000

// MaxWeight is the most bytes in all the messages of one request, where they are more than an SMS.
const MaxWeight = 16 << 20

// ErrBatchTooLarge refuses a request past MaxBatch.
var ErrBatchTooLarge = fmt.Errorf("one request may hold at most %d recipients", MaxBatch)

// Send is a request to send: one draft, or a batch of them in Messages.
type Send struct {
	Draft    `json:",inline"`
	Messages List[Draft] `json:"messages,omitzero"`
	// Partial accepts the rest of a request even if some of it is malformed.
	Partial bool `json:"partial,omitzero"`
	// CheckLengths rejects a number of a length that its country does not have.
	CheckLengths bool `json:"check_lengths,omitzero"`
	// OncePer rejects the recipients that their campaign has reached before.
	OncePer OncePer `json:"once_per,omitzero"`
}

// OncePer is what a campaign may not repeat.
type OncePer string

// A phone gets one message of the campaign, or each text once.
const (
	OncePerPhone OncePer = "phone"
	OncePerText  OncePer = "text"
)

// Draft is one text for some recipients, as a tenant writes it.
type Draft struct {
	To   Recipients `json:"to,omitzero"`
	From string     `json:"from,omitzero"`
	// FromTON and FromNPI override what would be inferred from From.
	FromTON *uint8 `json:"from_ton,omitzero"`
	FromNPI *uint8 `json:"from_npi,omitzero"`

	// Medium is that of To. Addresses are one person's others, for the steps of a Plan.
	Medium    *medium.Medium           `json:"medium,omitzero"`
	Plan      string                   `json:"plan,omitzero"`
	Addresses map[medium.Medium]string `json:"addresses,omitzero"`
	Body      `json:",inline"`

	// The content is one of Text, Data (in hexadecimal), Template, WAPPush and MMSNotification.
	Text      string    `json:"text,omitzero"`
	Data      string    `json:"data,omitzero"`
	Template  string    `json:"template,omitzero"`
	Variables Variables `json:"variables,omitzero"`
	UDH       string    `json:"udh,omitzero"`
	Flash     bool      `json:"flash,omitzero"`

	WAPPush         *wap.Link            `json:"wap_push,omitzero"`
	MMSNotification *wap.MMSNotification `json:"mms_notification,omitzero"`
	TLVs            List[TLV]            `json:"tlvs,omitzero"`
	// Channel is a name or an alias.
	Channel string `json:"channel,omitzero"`

	Class      *model.Class `json:"class,omitzero"`
	SendAt     time.Time    `json:"send_at,omitzero"`
	ValidUntil time.Time    `json:"valid_until,omitzero"`
	// ValidFor is in seconds.
	ValidFor int `json:"valid_for,omitzero"`

	Reference   string `json:"reference,omitzero"`
	Label       string `json:"label,omitzero"`
	Campaign    string `json:"campaign,omitzero"`
	CallbackURL string `json:"callback_url,omitzero"`
}

// Recipients is a list of numbers. In JSON one number may stand alone.
type Recipients []string

// UnmarshalJSONFrom reads either form.
func (r *Recipients) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	switch decoder.PeekKind() {
	case '[':
		return (*List[string])(r).UnmarshalJSONFrom(decoder)
	case '"', 0: // Reading reports what is wrong with the syntax.
		number, err := decoder.ReadToken()
		if err == nil {
			*r = Recipients{number.String()}
		}
		return err
	}
	return errors.New(`it must be a number in quotes, such as "+8613800138000", or a list of them`)
}

// List is a JSON array of at most MaxBatch elements.
type List[T any] []T

// UnmarshalJSONFrom stops as soon as the array is too long.
func (l *List[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if kind := decoder.PeekKind(); kind != '[' && kind != 0 {
		return errors.New("it must be a list")
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for *l = (List[T]{}); decoder.PeekKind() != ']'; {
		if len(*l) == MaxBatch {
			return ErrBatchTooLarge
		}
		if len(*l) == cap(*l) {
			// Drafts are large, and append would copy a long list of them five times over.
			*l = slices.Grow(*l, len(*l))
		}
		*l = append(*l, *new(T))
		if err := json.UnmarshalDecode(decoder, &(*l)[len(*l)-1]); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}

// Sent is the answer to a Send. Both lists are in the request's order.
type Sent struct {
	Messages []Accepted `json:"messages"`
	Rejected []Rejected `json:"rejected,omitzero"`
}

// Accepted is a message that has been stored.
type Accepted struct {
	ID    protocol.ID `json:"id"`
	To    string      `json:"to"`
	Parts int         `json:"parts"`
}

// Rejected is a recipient that gets no message.
type Rejected struct {
	// Index counts the request's recipients from 0, across all its messages.
	Index  int    `json:"index"`
	To     string `json:"to"`
	Code   string `json:"code"`
	Field  string `json:"field,omitzero"`
	Detail string `json:"detail"`
}

// DryRun is what a Send would do. Parts and Price are totals.
type DryRun struct {
	Messages []Quote    `json:"messages"`
	Rejected []Rejected `json:"rejected,omitzero"`
	Parts    int        `json:"parts"`
	Price    string     `json:"price"`
	Currency string     `json:"currency"`
	// Breakdown has every recipient that is not rejected, in order, when Messages is limited.
	Breakdown []PriceGroup `json:"breakdown,omitzero"`
}

// PriceGroup is consecutive recipients that each take the same parts and price.
type PriceGroup struct {
	To    []string `json:"to"`
	Parts int      `json:"parts"`
	Price string   `json:"price"`
}

// Quote is what one recipient would get.
type Quote struct {
	Index  int           `json:"index"`
	To     string        `json:"to"`
	From   string        `json:"from"`
	Class  model.Class   `json:"class"`
	Medium medium.Medium `json:"medium"`
	// Encoding is an SMS's. Price is the most that the message can cost, whichever of its Steps are taken.
	Encoding string `json:"encoding,omitzero"`
	Steps    []Step `json:"steps,omitzero"`
	Parts    int    `json:"parts"`
	Price    string `json:"price"`
	// Text has its variables and signature. Only a draft's first quote has it.
	Text     string             `json:"text,omitzero"`
	Rewrites []rewriting.Change `json:"rewrites,omitzero"`
}

// NewCampaign is a request to start a campaign.
type NewCampaign struct {
	ID   string `json:"id"`
	Name string `json:"name,omitzero"`
	// ResumeState, when given, replaces the campaign's.
	ResumeState *string `json:"resume_state,omitzero"`
}

// RateHeader, on the answer that starts a campaign, has the tenant's rate in parts a second, if it has one.
const RateHeader = "Shortwire-Rate"
