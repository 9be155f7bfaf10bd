package api

import (
	"net/http"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func dryRun(s *Server, c *call) *problem {
	quoted, limited := view.MaxBatch, false
	limit := func(params *view.Params) {
		if params.Has("limit") {
			quoted, limited = params.Limit(), true
		}
	}
	if p := c.query(limit); p != nil {
		return p
	}
	sub, p := readSubmission(c)
	if p != nil {
		return p
	}
	answer, p := sub.quote(s.admission, c, quoted, limited)
	if p != nil {
		return p
	}
	return c.answer(http.StatusOK, &answer)
}

// quote prices every recipient, and shows the messages of the first. When limited, it adds a breakdown.
func (sub *submission) quote(a *admission.Admission, c *call, quoted int, limited bool) (view.DryRun, *problem) {
	answer, now := view.DryRun{Currency: c.tenant.Currency}, time.Now()
	var total model.Money
	var grouped breakdown
	for i := range sub.drafts {
		req, refusal := sub.request(i, c.config, now)
		if refusal != nil {
			sub.refuse(&sub.drafts[i], refusal)
			continue
		}
		first := len(answer.Messages)
		for _, preview := range a.Preview(c.tenant, &req, now) {
			index, m := len(sub.decisions), preview.Message
			sub.decisions = append(sub.decisions, preview.Decision)
			if m == nil {
				continue
			}
			if p := c.meter.countBodies(m); p != nil {
				return answer, p
			}
			price := m.MostOwed()
			answer.Parts, total = answer.Parts+m.Parts, total+price
			if limited {
				grouped.add(m.KnownPhone(), m.Parts, price)
			}
			if len(answer.Messages) >= quoted {
				continue
			}
			quote := view.Quote{
				Index: index, To: m.KnownPhone(), From: m.From, Class: m.Class,
				Medium: m.Medium(), Steps: view.OfSteps(m), Parts: m.Parts, Price: price.String(),
				Rewrites: view.ChangesFor(c.tenant, preview.Changes),
			}
			if m.Medium() == medium.SMS {
				quote.Encoding = preview.Coding.String()
			}
			if len(answer.Messages) == first && !m.Content.Binary {
				quote.Text = preview.Text
			}
			answer.Messages = append(answer.Messages, quote)
		}
	}
	answer.Rejected, answer.Price, answer.Breakdown = sub.rejected(), total.String(), grouped.groups
	return answer, nil
}

// breakdown prices every recipient in a fraction of the bytes that quotes take.
type breakdown struct {
	groups    []view.PriceGroup
	lastPrice model.Money
}

func (b *breakdown) add(to string, parts int, price model.Money) {
	if n := len(b.groups); n == 0 || b.groups[n-1].Parts != parts || b.lastPrice != price {
		b.groups, b.lastPrice = append(b.groups, view.PriceGroup{Parts: parts, Price: price.String()}), price
	}
	last := &b.groups[len(b.groups)-1]
	last.To = append(last.To, to)
}
