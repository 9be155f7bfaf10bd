// Package campaign sends a message for each row of a file. It keeps no state of its
// own: the gateway remembers whom a campaign has reached, so any run may be repeated.
package campaign

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// Options say what to send to whom.
type Options struct {
	Path string
	File sheet.Options
	// Draft is what all the messages share. With no Text or Template, each row has
	// its own text. Variables are those that no column fills.
	Draft view.Draft
	// RepeatPhones lets a phone get several messages, if their texts differ.
	RepeatPhones bool
	// AllowEmpty sends rows in which a variable is empty.
	AllowEmpty bool
}

// Campaign is a file that is ready to be sent.
type Campaign struct {
	id, name string
	api      *client.Client
	file     *sheet.File
	content  *content
	oncePer  view.OncePer
	// partsPerRow is the average that the preview found.
	partsPerRow float64

	// named is false when the id is derived from the text.
	named   bool
	earlier earlierRun
	state   runState

	// repeated and conflicting are the rows whose phone an earlier row has, with the same
	// text or another. Requests overtake each other, so the gateway might keep the later.
	repeated, conflicting lineSet

	report   func(Skipped)
	reported lineSet
}

// Open reads the top of the file. report hears once of each row that is left out,
// unless it is a repeat or was sent before.
func Open(ctx context.Context, api *client.Client, o Options, report func(Skipped)) (*Campaign, error) {
	if o.Draft.Medium != nil && !o.Draft.Medium.UsesPhone() {
		o.File.Recipients = sheet.Addresses
	}
	file, err := sheet.Open(o.Path, o.File)
	if err != nil {
		return nil, err
	}
	c := &Campaign{named: o.Draft.Campaign != "", api: api, file: file, oncePer: view.OncePerPhone, report: report}
	c.id = cmp.Or(o.Draft.Campaign, derivedID(&o.Draft))
	o.Draft.Campaign = c.id
	c.name = fmt.Sprintf("%.*s", catalog.MaxName, printout.Plain(filepath.Base(o.Path)))
	if c.content, err = newContent(ctx, api, &file.Layout, &o); err != nil {
		file.Close()
		return nil, err
	}
	// Saving a file again can rewrite its dates and amounts, and so every text that is
	// made from them. Only a whole text can be trusted to stay the same.
	if o.RepeatPhones || c.content.ownTexts {
		c.oncePer = view.OncePerText
	}
	return c, nil
}

// Close releases the file.
func (c *Campaign) Close() error { return c.file.Close() }

// Result is what a run achieved.
type Result struct {
	Campaign string                `json:"campaign"`
	State    catalog.CampaignState `json:"state"`
	Tally    `json:",inline"`
}

// Send submits every row that the campaign has not reached. With an error it returns
// what is known to have been accepted.
func (c *Campaign) Send(ctx context.Context, progress func(rows int)) (*Result, error) {
	started, rate, err := c.record(ctx)
	result := &Result{Campaign: c.id, State: started.State}
	if err != nil {
		return result, err
	}
	send := func(ctx context.Context, request *view.Send) (view.Sent, error) { return c.api.Send(ctx, "", request) }
	c.state = runState{Phones: c.state.Phones} // Sending finds the bad rows again, and may find more.
	err = pass(ctx, c, paceFor(rate, c.partsPerRow), send, func(k *chunk, sent *view.Sent) error {
		result.Messages += len(sent.Messages)
		for _, m := range sent.Messages {
			result.Parts += m.Parts
		}
		progress(k.rows())
		return c.sort(k, sent.Rejected, &result.Tally)
	})
	if err != nil {
		return result, err
	}
	result.addHidden(c.file.HiddenRows)
	c.state.Ended = time.Now().UTC().Truncate(time.Second)
	_, _, err = c.record(ctx)
	return result, err
}

// record creates the campaign if it is new, and stores the state of this run with it.
func (c *Campaign) record(ctx context.Context) (_ view.Campaign, rate float64, _ error) {
	return c.api.RecordCampaign(ctx, view.NewCampaign{ID: c.id, Name: c.name, ResumeState: c.state.encode()})
}
