package api

import (
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/admission"
	"github.com/shortwire-sms/shortwire/internal/message"
	"github.com/shortwire-sms/shortwire/internal/webhook"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// MaxBatch is the most messages in one request.
const MaxBatch = 10_000

var errBatchTooLarge = fmt.Errorf("one request may hold at most %d messages", MaxBatch)

// draft is one text for some recipients, as a tenant writes it.
type draft struct {
	To   recipients `json:"to"`
	From string     `json:"from"`
	// FromTON and FromNPI override what would be inferred from From.
	FromTON *uint8 `json:"from_ton"`
	FromNPI *uint8 `json:"from_npi"`

	Text      *string           `json:"text"`
	Data      *string           `json:"data"`
	Template  string            `json:"template"`
	Variables map[string]string `json:"variables"`
	UDH       string            `json:"udh"`
	Flash     bool              `json:"flash"`

	Class      *config.Class `json:"class"`
	SendAt     time.Time     `json:"send_at"`
	ValidUntil time.Time     `json:"valid_until"`
	// ValidFor is in seconds.
	ValidFor int `json:"valid_for"`

	Reference   string `json:"reference"`
	Label       string `json:"label"`
	Campaign    string `json:"campaign"`
	CallbackURL string `json:"callback_url"`
}

func (d *draft) empty() bool { return reflect.ValueOf(d).Elem().IsZero() }

// recipients is a list of numbers, or one number alone.
type recipients struct {
	numbers []string
	list    bool
}

func (r *recipients) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if r.list = decoder.PeekKind() == '['; r.list {
		return decodeBounded(decoder, &r.numbers)
	}
	if decoder.PeekKind() != '"' {
		return errors.New(`it must be a number in quotes, such as "+8613800138000", or a list of them`)
	}
	r.numbers = make([]string, 1)
	return json.UnmarshalDecode(decoder, &r.numbers[0])
}

// drafts is a batch.
type drafts []draft

func (d *drafts) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		return errors.New("it must be a list")
	}
	return decodeBounded(decoder, (*[]draft)(d))
}

// decodeBounded reads an array, and stops as soon as it is too long.
func decodeBounded[T any](decoder *jsontext.Decoder, into *[]T) error {
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for *into = []T{}; decoder.PeekKind() != ']'; {
		if len(*into) == MaxBatch {
			return errBatchTooLarge
		}
		*into = append(*into, *new(T))
		if err := json.UnmarshalDecode(decoder, &(*into)[len(*into)-1]); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}

// request checks what admission does not, and translates the draft.
func (d *draft) request(cfg *config.Config, now time.Time) (admission.Request, *message.Refusal) {
	req := admission.Request{
		From: d.From, To: d.To.numbers, Template: d.Template, Variables: d.Variables, Class: d.Class,
		SendAt: d.SendAt, ValidUntil: d.ValidUntil, Reference: d.Reference, Label: d.Label, Campaign: d.Campaign,
		Origin: message.Origin{Via: message.ViaAPI, Receipt: protocol.Always, Callback: d.CallbackURL},
	}
	if len(req.To) == 0 {
		return req, malformed("to", "name at least one recipient")
	}
	if (d.FromTON == nil) != (d.FromNPI == nil) {
		return req, malformed("from_ton", "give both from_ton and from_npi, or neither")
	}
	if d.FromTON != nil {
		req.FromNumbering = protocol.Numbering{Set: true, TON: *d.FromTON, NPI: *d.FromNPI}
	}
	if d.ValidFor < 0 || d.ValidFor > 1<<30 || d.ValidFor > 0 && !d.ValidUntil.IsZero() {
		return req, malformed("valid_for", "give a positive number of seconds, or valid_until, but not both")
	}
	if d.ValidFor > 0 {
		if d.SendAt.After(now) {
			now = d.SendAt
		}
		req.ValidUntil = now.Add(time.Duration(d.ValidFor) * time.Second)
	}
	if d.CallbackURL != "" {
		if err := webhook.CheckURL(d.CallbackURL, &cfg.Webhooks); err != nil {
			return req, malformed("callback_url", err.Error())
		}
	}
	return req, d.fillContent(&req.Content)
}

func (d *draft) fillContent(content *text.Content) *message.Refusal {
	switch hasText, hasData, hasTemplate := d.Text != nil, d.Data != nil, d.Template != ""; {
	case hasText && (hasData || hasTemplate) || hasData && hasTemplate:
		return malformed("text", "give only one of text, data and template")
	case d.Variables != nil && !hasTemplate:
		return malformed("variables", "they need a template")
	case hasData:
		data, err := hex.DecodeString(*d.Data)
		if err != nil || len(data) == 0 {
			return malformed("data", "it must be pairs of hexadecimal digits")
		}
		content.Body, content.Binary = string(data), true
	case hasText && *d.Text != "":
		content.Body = *d.Text
	case !hasTemplate:
		return malformed("text", "give a text that is not empty, or data or a template")
	}
	if d.Flash {
		content.Marks.Class = text.Flash
	}
	return fillHeader(content, d.UDH)
}

func fillHeader(content *text.Content, udh string) *message.Refusal {
	if udh == "" {
		return nil
	}
	header, err := hex.DecodeString(udh)
	segment := text.Segment{Coding: text.Binary, Body: header}
	if err == nil {
		_, err = segment.CutUDH(nil)
	}
	if err != nil || len(segment.Body) > 0 {
		return malformed("udh", "it must be a user data header in hexadecimal, beginning with its length")
	}
	if segment.Concat.Total > 0 {
		return malformed("udh", "send a long message whole, with no concatenation element; the gateway splits it")
	}
	content.Header = string(segment.Header)
	return nil
}

func malformed(field, detail string) *message.Refusal {
	return &message.Refusal{Why: protocol.Malformed, Code: "bad_request", Field: field, Detail: detail}
}
