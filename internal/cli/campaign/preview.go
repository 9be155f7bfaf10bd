package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const sampleRows = 5

// Preview is what sending would do if the campaign had reached nobody yet.
type Preview struct {
	Campaign string `json:"campaign"`
	// Earlier counts the messages that the campaign has already.
	Earlier  int64        `json:"earlier"`
	Samples  []view.Quote `json:"samples"`
	Tally    `json:",inline"`
	Price    string `json:"price"`
	Currency string `json:"currency"`
	// HiddenSheets have recipients, who are left out.
	HiddenSheets []string `json:"hidden_sheets,omitzero"`

	total model.Money
}

// Preview has the gateway judge and price every row, and sends nothing. Call it once, before Send.
func (c *Campaign) Preview(ctx context.Context, progress func(rows int)) (*Preview, error) {
	var err error
	if c.earlier, err = c.findEarlier(ctx); err != nil {
		return nil, err
	}
	p := &Preview{Campaign: c.id, Earlier: c.earlier.accepted, HiddenSheets: c.file.HiddenSheets}
	seen := newRecipients(c.oncePer)
	dryRun := func(ctx context.Context, request *view.Send) (view.DryRun, error) {
		return c.api.DryRun(ctx, request, sampleRows)
	}
	err = pass(ctx, c, unpaced(), dryRun, func(k *chunk, run *view.DryRun) error {
		repeats, err := c.price(p, k, run, seen)
		p.sample(run.Messages, func(index int) bool { return c.repeatOf(k.lines[index]) == nil })
		for _, row := range k.digests {
			c.state.Phones += row.digest
		}
		c.earlier.compare(k.digests)
		progress(k.rows())
		return cmp.Or(err, c.sort(k, append(run.Rejected, repeats...), &p.Tally))
	})
	p.addHidden(c.file.HiddenRows)
	p.Price, c.partsPerRow = p.total.String(), float64(p.Parts)/float64(max(p.Messages, 1))
	return p, err
}

// price adds up the rows that the gateway would accept, less the repeats, which it returns.
func (c *Campaign) price(p *Preview, k *chunk, run *view.DryRun, seen *recipients) (repeats []view.Rejected, _ error) {
	p.Currency = cmp.Or(p.Currency, run.Currency)
	index, rejected := 0, run.Rejected
	for _, group := range run.Breakdown {
		price, err := model.ParseMoney(group.Price)
		if err != nil {
			return nil, err
		}
		for _, number := range group.To {
			for len(rejected) > 0 && rejected[0].Index == index {
				index, rejected = index+1, rejected[1:]
			}
			line := k.lines[index]
			switch known, sameText := seen.add(number, c.content.digest(k.draft(index))); {
			case !known:
				p.Messages, p.Parts, p.total = p.Messages+1, p.Parts+group.Parts, p.total+price
			case sameText:
				c.repeated.add(line)
			default:
				c.conflicting.add(line)
			}
			if r := c.repeatOf(line); r != nil {
				repeats = append(repeats, view.Rejected{Index: index, To: number, Code: r.code, Field: "to", Detail: r.detail})
			}
			index++
		}
	}
	return repeats, nil
}

func (p *Preview) sample(quotes []view.Quote, wanted func(index int) bool) {
	text := ""
	for _, q := range quotes {
		text = cmp.Or(q.Text, text) // Only the first recipient of a text is quoted with it.
		if q.Text = text; len(p.Samples) < sampleRows && wanted(q.Index) {
			p.Samples = append(p.Samples, q)
		}
	}
}

func (c *Campaign) findEarlier(ctx context.Context) (earlierRun, error) {
	before, err := c.api.Campaign(ctx, c.id)
	if problem, ok := errors.AsType[*view.Problem](err); ok && problem.Status == http.StatusNotFound {
		return earlierRun{}, nil
	}
	if before.State == catalog.Cancelled {
		return earlierRun{}, fmt.Errorf("the campaign %q was cancelled; name a new one with --campaign", c.id)
	}
	return earlierRunOf(&before), err
}
