// Package campaign sends a message for each row of a file. It keeps no state of its
// own: the gateway remembers whom a campaign has reached, so any run may be repeated.
package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"path/filepath"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/catalog"
	"github.com/shortwire-sms/shortwire/internal/client"
	"github.com/shortwire-sms/shortwire/internal/printout"
	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/view"
)

const sampleRows = 5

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

	report func(Skipped)
	// reported has a bit for each line.
	reported big.Int
}

// Open reads the top of the file. report hears once of each row that is left out,
// unless it was sent before.
func Open(ctx context.Context, api *client.Client, o Options, report func(Skipped)) (*Campaign, error) {
	file, err := sheet.Open(o.Path, o.File)
	if err != nil {
		return nil, err
	}
	o.Draft.Campaign = cmp.Or(o.Draft.Campaign, derivedID(&o.Draft))
	c := &Campaign{id: o.Draft.Campaign, api: api, file: file, oncePer: view.OncePerPhone, report: report}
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

// Preview is what sending would do if no row were a repeat, of an earlier run or line.
type Preview struct {
	Campaign string `json:"campaign"`
	// Earlier counts the messages that the campaign has already.
	Earlier  int64        `json:"earlier"`
	Samples  []view.Quote `json:"samples"`
	Tally    `json:",inline"`
	Price    string `json:"price"`
	Currency string `json:"currency"`
}

// Preview has the gateway judge and price every row, and sends nothing.
func (c *Campaign) Preview(ctx context.Context, progress func(rows int)) (*Preview, error) {
	p := &Preview{Campaign: c.id}
	var err error
	if p.Earlier, err = c.earlier(ctx); err != nil {
		return nil, err
	}
	var total config.Money
	dryRun := func(ctx context.Context, request *view.Send) (view.DryRun, error) {
		return c.api.DryRun(ctx, request, sampleRows)
	}
	err = pass(ctx, c, dryRun, func(k *chunk, run *view.DryRun) error {
		price, err := config.ParseMoney(cmp.Or(run.Price, "0"))
		total, p.Currency = total+price, cmp.Or(p.Currency, run.Currency)
		p.Messages, p.Parts = p.Messages+len(k.lines)-len(run.Rejected), p.Parts+run.Parts
		p.sample(run.Messages)
		progress(k.rows())
		return cmp.Or(err, c.sort(k, run.Rejected, &p.Tally))
	})
	p.Price = total.String()
	return p, err
}

func (p *Preview) sample(quotes []view.Quote) {
	text := ""
	for _, q := range quotes[:min(len(quotes), sampleRows-len(p.Samples))] {
		text = cmp.Or(q.Text, text) // Only the first recipient of a text is quoted with it.
		q.Text = text
		p.Samples = append(p.Samples, q)
	}
}

func (c *Campaign) earlier(ctx context.Context) (int64, error) {
	before, err := c.api.Campaign(ctx, c.id)
	if problem, ok := errors.AsType[*view.Problem](err); ok && problem.Status == http.StatusNotFound {
		return 0, nil
	}
	if before.State == catalog.Cancelled {
		return 0, fmt.Errorf("the campaign %q was cancelled; name a new one with --campaign", c.id)
	}
	return before.Totals.Accepted, err
}

// Result is what a run achieved.
type Result struct {
	Campaign string                `json:"campaign"`
	State    catalog.CampaignState `json:"state"`
	Tally    `json:",inline"`
}

// Send submits every row that the campaign has not reached. With an error it returns
// what is known to have been accepted.
func (c *Campaign) Send(ctx context.Context, progress func(rows int)) (*Result, error) {
	started, err := c.api.CreateCampaign(ctx, c.id, c.name)
	result := &Result{Campaign: c.id, State: started.State}
	if err != nil {
		return result, err
	}
	send := func(ctx context.Context, request *view.Send) (view.Sent, error) { return c.api.Send(ctx, "", request) }
	return result, pass(ctx, c, send, func(k *chunk, sent *view.Sent) error {
		result.Messages += len(sent.Messages)
		for _, m := range sent.Messages {
			result.Parts += m.Parts
		}
		progress(k.rows())
		return c.sort(k, sent.Rejected, &result.Tally)
	})
}
