package mailing

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/sheet"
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

// Findings are what sending needs to know from the preview.
type Findings struct {
	// PartsPerRow is an average.
	PartsPerRow float64 `json:"parts_per_row"`
	// Repeated and Conflicting are the rows whose phone an earlier row has, with the same
	// text or another. Requests overtake each other, so the gateway might keep the later.
	Repeated    lineSet `json:"repeated"`
	Conflicting lineSet `json:"conflicting"`
	// Phones is that of a runState.
	Phones uint64 `json:"phones"`
}

// Preview has the gateway judge and price every row, and sends nothing. Call it once, before Send.
// progress hears of rows once those that are skipped have been reported.
func (m *Mailing) Preview(ctx context.Context, progress func(rows int)) (*Preview, error) {
	var err error
	if m.earlier, err = m.findEarlier(ctx); err != nil {
		return nil, err
	}
	p := &Preview{Campaign: m.id, Earlier: m.earlier.accepted, HiddenSheets: m.file.HiddenSheets}
	seen := newRecipients(m.oncePer)
	dryRun := func(ctx context.Context, k *chunk) (view.DryRun, error) {
		return m.gateway.DryRun(ctx, &k.request, sampleRows)
	}
	err = pass(ctx, m, unpaced(), Progress{}, dryRun, func(k *chunk, run *view.DryRun) error {
		repeats, err := m.price(p, k, run, seen)
		p.sample(run.Messages, func(index int) bool { return m.repeatOf(k.lines[index]) == nil })
		for _, row := range k.digests {
			m.Findings.Phones += row.digest
		}
		m.earlier.compare(k.digests)
		if err = cmp.Or(err, refusalOfAll(run.Rejected)); err == nil {
			m.sort(k, append(run.Rejected, repeats...), &p.Tally)
		}
		progress(k.rows())
		return err
	})
	m.state.Phones = m.Findings.Phones
	p.addHidden(m.file.HiddenRows)
	p.Price, m.Findings.PartsPerRow = p.total.String(), float64(p.Parts)/float64(max(p.Messages, 1))
	return p, err
}

// price adds up the rows that the gateway would accept, less the repeats, which it returns.
func (m *Mailing) price(p *Preview, k *chunk, run *view.DryRun, seen *recipients) (repeats []view.Rejected, _ error) {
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
			switch known, sameText := seen.add(number, m.content.digest(k.draft(index))); {
			case !known:
				p.Messages, p.Parts, p.total = p.Messages+1, p.Parts+group.Parts, p.total+price
			case sameText:
				m.Findings.Repeated.add(line)
			default:
				m.Findings.Conflicting.add(line)
			}
			if r := m.repeatOf(line); r != nil {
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

func (m *Mailing) findEarlier(ctx context.Context) (earlierRun, error) {
	before, err := m.gateway.Campaign(ctx, m.id)
	if problem, ok := errors.AsType[*view.Problem](err); ok && problem.Status == http.StatusNotFound {
		return earlierRun{}, nil
	}
	if before.State == catalog.Cancelled {
		return earlierRun{}, sheet.Needs(Campaign, "the campaign %q was cancelled; name a new one with %s", m.id, m.content.spell(Campaign, ""))
	}
	return earlierRunOf(&before), err
}
