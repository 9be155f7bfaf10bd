// Package uploads keeps tenants' spreadsheets in the store, and previews and sends them
// there, so that the work goes on without the tenant and on any node.
package uploads

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// State is where an upload stands.
type State string

// Paused is never stored: it is how Sending is shown while the campaign is paused.
const (
	receiving State = "receiving"
	Uploaded  State = "uploaded"
	Checking  State = "checking"
	Refused   State = "refused"
	Previewed State = "previewed"
	Sending   State = "sending"
	Paused    State = "paused"
	Stopped   State = "stopped"
	Sent      State = "sent"
	Cancelled State = "cancelled"
)

func (s State) ended() bool { return s == Sent || s == Cancelled }

// lifetime is how long an upload is kept after its last change.
func (s State) lifetime() time.Duration {
	const day = 24 * time.Hour
	switch s {
	case receiving:
		return 2 * PieceTimeout
	case Sending, Stopped:
		return 30 * day
	case Sent, Cancelled:
		return 7 * day
	default:
		return day
	}
}

// Upload is a file and what has become of it.
type Upload struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Bytes   int64     `json:"bytes"`
	State   State     `json:"state"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
	// SentBefore is the campaign of an earlier upload with the same bytes.
	SentBefore string   `json:"sent_before,omitzero"`
	Choices    *Choices `json:"choices,omitzero"`
	// Checked counts the rows of a preview under way.
	Checked int      `json:"checked,omitzero"`
	Preview *Preview `json:"preview,omitzero"`
	// Campaign and Progress are set once it has been sent.
	Campaign string         `json:"campaign,omitzero"`
	Progress *mailing.Tally `json:"progress,omitzero"`
	// Waiting is the code of a refusal that is being waited out.
	Waiting string `json:"waiting,omitzero"`
	// Problem says why it is Refused or Stopped.
	Problem *Problem `json:"problem,omitzero"`
}

// Preview is the outcome of one set of choices.
type Preview struct {
	Version         int `json:"version"`
	mailing.Preview `json:",inline"`
}

// Agreement is the request to send. Version, when given, is that of the preview which the tenant saw.
type Agreement struct {
	Version int `json:"version,omitzero"`
}

// Reading is the choices that say how to read the file.
type Reading struct {
	Encoding    string            `json:"encoding,omitzero"`
	Sheet       string            `json:"sheet,omitzero"`
	PhoneColumn string            `json:"phone_column,omitzero"`
	Columns     view.List[string] `json:"columns,omitzero"`
	Medium      *medium.Medium    `json:"medium,omitzero"`
}

// Choices are the flags of send --file.
type Choices struct {
	Reading      `json:",inline"`
	Text         string         `json:"text,omitzero"`
	Template     string         `json:"template,omitzero"`
	Variables    view.Variables `json:"variables,omitzero"`
	Subject      string         `json:"subject,omitzero"`
	HTML         string         `json:"html,omitzero"`
	RepeatPhones bool           `json:"repeat_phones,omitzero"`
	AllowEmpty   bool           `json:"allow_empty,omitzero"`
	From         string         `json:"from,omitzero"`
	Class        *model.Class   `json:"class,omitzero"`
	Plan         string         `json:"plan,omitzero"`
	SendAt       time.Time      `json:"send_at,omitzero"`
	ValidFor     int            `json:"valid_for,omitzero"`
	Label        string         `json:"label,omitzero"`
	Campaign     string         `json:"campaign,omitzero"`
}

// MaxChoices is the most bytes in a request's choices, which are stored with each step of progress.
const MaxChoices = 128 << 10

// trim drops the space that is pasted along with a name.
func (c *Choices) trim() {
	for _, name := range []*string{&c.Encoding, &c.PhoneColumn, &c.Template, &c.From, &c.Plan, &c.Label, &c.Campaign} {
		*name = strings.TrimSpace(*name)
	}
	if len(c.Columns) == 0 {
		c.Columns = nil
	}
}

func (c *Choices) options() mailing.Options {
	o := mailing.Options{
		File: sheet.Options{Encoding: c.Encoding, Sheet: c.Sheet, PhoneColumn: c.PhoneColumn, Columns: c.Columns, Spell: asChoice},
		Draft: view.Draft{
			Text: c.Text, Template: c.Template, Variables: c.Variables, From: c.From, Class: c.Class, Medium: c.Medium, Plan: c.Plan,
			SendAt: c.SendAt, ValidFor: c.ValidFor, Label: c.Label, Campaign: c.Campaign,
		},
		RepeatPhones: c.RepeatPhones, AllowEmpty: c.AllowEmpty,
	}
	o.Draft.Subject, o.Draft.HTML = c.Subject, c.HTML
	return o
}

func asChoice(option sheet.Option, value string) string {
	return strings.TrimSpace(fmt.Sprintf("%q %s", option, value))
}

// Problem is why a file cannot be read, previewed or sent. Field is the choice to change, if any.
type Problem struct {
	Code   string `json:"code"`
	Field  string `json:"field,omitzero"`
	Detail string `json:"detail"`
}

func (p *Problem) Error() string { return p.Detail }

// problemOf explains the error of a reading, a preview or a run.
func problemOf(err error) *Problem {
	p := &Problem{Code: "bad_file", Detail: err.Error()}
	if known, ok := errors.AsType[*Problem](err); ok {
		return known
	} else if choice, ok := errors.AsType[*sheet.ChoiceError](err); ok {
		p.Code, p.Field = "bad_choice", string(choice.Option)
	} else if refusal, ok := errors.AsType[*mailing.Refusal](err); ok {
		p.Code, p.Field = refusal.Code, refusal.Field
	} else if refused, ok := errors.AsType[*view.Problem](err); ok {
		p.Code = refused.Code
	} else if errors.Is(err, sheet.ErrTooLarge) {
		p.Code = "file_too_large"
	}
	p.Detail = clip(p.Detail, 2000)
	return p
}

func clip(text string, characters int) string {
	if len(text) <= characters {
		return text
	}
	return fmt.Sprintf("%.*s", characters, text)
}

func refuse(status int, code, format string, args ...any) error {
	return view.NewProblem(status, code, "", fmt.Sprintf(format, args...))
}

var errNotFound = refuse(http.StatusNotFound, "not_found", "there is no such upload")
