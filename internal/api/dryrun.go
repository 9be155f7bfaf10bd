package api

import (
	"net/http"
	"time"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/view"
)

func (s *Server) dryRun(c *call) *problem {
	quoted := view.MaxBatch
	limit := func(params *view.Params) {
		if params.String("limit") != "" {
			quoted = params.Limit()
		}
	}
	if p := c.query(limit); p != nil {
		return p
	}
	sub, p := c.submission()
	if p != nil {
		return p
	}
	answer, now := view.DryRun{Currency: c.tenant.Currency}, time.Now()
	var total config.Money
	for i := range sub.drafts {
		req, refusal := requestOf(&sub.drafts[i], c.config, now)
		if refusal != nil {
			sub.refuse(&sub.drafts[i], refusal)
			continue
		}
		first := len(answer.Messages)
		for _, preview := range s.admission.Preview(c.tenant, &req, now) {
			index, m := len(sub.decisions), preview.Message
			sub.decisions = append(sub.decisions, preview.Decision)
			if m == nil {
				continue
			}
			price := m.Price * config.Money(m.Parts)
			answer.Parts, total = answer.Parts+m.Parts, total+price
			if len(answer.Messages) >= quoted {
				continue
			}
			quote := view.Quote{
				Index: index, To: m.To, From: m.From, Class: m.Class,
				Encoding: preview.Coding.String(), Parts: m.Parts, Price: price.String(),
			}
			if len(answer.Messages) == first && !m.Content.Binary {
				quote.Text = m.Content.Body
			}
			answer.Messages = append(answer.Messages, quote)
		}
	}
	answer.Rejected, answer.Price = sub.rejected(), total.String()
	return c.answer(http.StatusOK, &answer)
}
