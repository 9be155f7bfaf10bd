// Package mailing previews and sends a message for each row of a file, for the command and for uploads.
// The gateway remembers whom a campaign has reached, so any run may be repeated.
package mailing

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// Gateway is one tenant's access to the routes of the same names. It is safe for concurrent
// use, waits out the tenant's rate, and gives a refused request as a *view.Problem.
type Gateway interface {
	Template(ctx context.Context, name string) (catalog.Template, error)
	DryRun(ctx context.Context, send *view.Send, quotes int) (view.DryRun, error)
	Send(ctx context.Context, idempotencyKey string, send *view.Send) (view.Sent, error)
	Campaign(ctx context.Context, id string) (view.Campaign, error)
	// RecordCampaign also returns the tenant's rate, in parts a second; 0 if it has none.
	RecordCampaign(ctx context.Context, campaign view.NewCampaign) (_ view.Campaign, rate float64, _ error)
}

// Options say what to send to the rows of a file.
type Options struct {
	// Name is the file's, and becomes the campaign's.
	Name string
	File sheet.Options
	// Draft is what all the messages share. With no Text or Template, each row has
	// its own text. Variables are those that no column fills.
	Draft view.Draft
	// RepeatPhones lets a phone get several messages, if their texts differ.
	RepeatPhones bool
	// AllowEmpty sends rows in which a variable is empty.
	AllowEmpty bool
	// OneAtATime sends a request only once the last has been answered. It is for a gateway with no
	// network before it, whose store would otherwise always have rows ahead of others' messages.
	OneAtATime bool
	// Idle, when set, is called whenever reading the file gives way to waiting for the gateway.
	Idle func()
}

// The options that an error may advise, besides those of a file.
const (
	Text         sheet.Option = "text"
	Template     sheet.Option = "template"
	Variables    sheet.Option = "variables"
	Campaign     sheet.Option = "campaign"
	RepeatPhones sheet.Option = "repeat_phones"
	AllowEmpty   sheet.Option = "allow_empty"
)

// Reading returns the options with which to open the file.
func (o *Options) Reading() sheet.Options {
	reading := o.File
	if o.Draft.Medium != nil && !o.Draft.Medium.UsesPhone() {
		reading.Recipients = sheet.Addresses
	}
	return reading
}

func (o *Options) spell() func(sheet.Option, string) string {
	if o.File.Spell == nil {
		return sheet.AsFlag
	}
	return o.File.Spell
}

// CampaignName returns as much of a file's name as a campaign's name can hold.
func CampaignName(file string) string {
	return fmt.Sprintf("%.*s", catalog.MaxName, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, file))
}

// Mailing is a file that is ready to be sent.
type Mailing struct {
	// Findings are set by Preview. To send without one, set those of an earlier preview with the same file and options.
	Findings Findings

	id, name   string
	gateway    Gateway
	file       *sheet.File
	content    *content
	oncePer    view.OncePer
	idle       func()
	oneAtATime bool

	// named is false when the id is derived from the text.
	named   bool
	earlier earlierRun
	state   runState

	report   func(Skipped)
	reported lineSet
}

// New fits the text to the file's columns. report hears once of each row that is left out,
// unless it is a repeat or was sent before.
func New(ctx context.Context, gateway Gateway, file *sheet.File, o Options, report func(Skipped)) (*Mailing, error) {
	m := &Mailing{
		id: cmp.Or(o.Draft.Campaign, derivedID(&o.Draft)), name: CampaignName(o.Name), named: o.Draft.Campaign != "",
		gateway: gateway, file: file, oncePer: view.OncePerPhone, idle: o.Idle, oneAtATime: o.OneAtATime, report: report,
	}
	if m.idle == nil {
		m.idle = func() {}
	}
	o.Draft.Campaign = m.id
	var err error
	if m.content, err = newContent(ctx, gateway, &file.Layout, &o); err != nil {
		return nil, err
	}
	// Saving a file again can rewrite its dates and amounts, and so every text that is
	// made from them. Only a whole text can be trusted to stay the same.
	if o.RepeatPhones || m.content.ownTexts {
		m.oncePer = view.OncePerText
	}
	return m, nil
}
