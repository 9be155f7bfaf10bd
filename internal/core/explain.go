package core

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Explain says what would become of a message that was sent now. It runs the
// checks that a send runs, except the tenant's rate, and changes nothing. A fault
// of the question itself is a *routing.QuestionError.
func (c *Core) Explain(ctx context.Context, cfg *model.Config, q routing.Question) (e routing.Explanation, _ error) {
	if q.Tenant == "" && len(cfg.Tenants) == 1 {
		q.Tenant = cfg.Tenants[0].Name
	}
	req, now := requestOf(&q), time.Now()
	// A fault of the number is left to admission, which has the code for it.
	query, fault := q.Query(cfg)
	if query == nil {
		return e, fault
	}
	if q.Medium != "" || query.Medium != medium.SMS {
		req.Medium = &query.Medium
		_, req.To[0] = medium.OfListed(q.To)
	}
	if query.Medium != medium.SMS {
		req.Fragment = nil
	}
	if req.Class = &query.Class; fault == nil {
		e = c.Admission.Router().Explain(query, now)
	}
	preview := c.preview(cfg.TenantNamed(q.Tenant), req, now)
	m, refusal := preview.Message, preview.Refusal
	if refusal != nil {
		e.Rewrites = preview.Changes
		return refused(e, refusal), nil
	}
	// Its template may have given it another class, and rules another sender or number.
	m = m.AtStep(0)
	*query = admission.QueryOf(m)
	if channel, chosen := message.ChosenChannel(m.Route); chosen {
		e = c.Admission.Router().ExplainChosen(query, channel, now)
	} else {
		e = c.Admission.Router().Explain(query, now)
	}
	e.Rewrites = preview.Changes
	if e.Route == nil { // A reload has come between.
		return c.Explain(ctx, cfg, q)
	}
	if m.SetRoute(m.Route, e.Zone); m.Price > 0 {
		e.Price, e.Currency = &m.Price, m.Currency
	}
	tooDear := c.Admission.Router().TooDear(m, now)
	e.MarkTooDear(tooDear)
	forecast, err := c.Committer.Forecast(ctx, m)
	if refusal = cmp.Or(c.Committer.Refusal(m.Tenant, m.Class), forecast.Refusal); refusal != nil {
		return refused(e, refusal), nil
	}
	for i := range e.Accounts {
		a := &e.Accounts[i]
		channel := cfg.Names.Channels.ID(a.Channel)
		a.Eligible = a.Eligible && (!slices.Contains(forecast.Unfit, channel) || slices.Contains(tooDear, channel))
	}
	e.Share(forecast.Weights, forecast.OnlyChannel)
	if verdict := forecast.Verdict; verdict.Reason != "" {
		e.Delay(routing.Wait{Cause: verdict.Reason, Until: verdict.Until.Time()})
	}
	return e, err
}

func requestOf(q *routing.Question) *admission.Request {
	req := &admission.Request{
		To: []string{q.To}, From: q.From, Content: text.Content{Body: q.Text}, Campaign: q.Campaign, Channel: q.Channel,
		Origin: message.Origin{Via: message.ViaAPI},
	}
	if q.Text == "" {
		// One part of a long message meets every check but those of its content.
		req.Fragment = &text.Segment{Concat: text.Concat{Total: 1}}
	}
	return req
}

func (c *Core) preview(tenant *model.Tenant, req *admission.Request, now time.Time) admission.Preview {
	if tenant == nil {
		return c.Admission.PreviewForAnyone(req, now)[0]
	}
	return c.Admission.Preview(tenant, req, now)[0]
}

func refused(e routing.Explanation, r *message.Refusal) routing.Explanation {
	e.Refuse(routing.Refusal{Code: r.Code, Field: r.Field, Detail: r.Detail})
	return e
}

// ExplainOffline is Explain for a configuration alone: with every account connected,
// and no lists, overrides or measurements. It touches no store that the file names.
func ExplainOffline(ctx context.Context, cfg *model.Config, q routing.Question) (e routing.Explanation, _ error) {
	empty, err := pebblestore.OpenInMemory()
	if err != nil {
		return e, err
	}
	defer empty.Close()
	c, err := Start(ctx, empty, cfg, telemetry.NewMetrics(), zerolog.Nop())
	if err != nil {
		return e, err
	}
	defer c.Stop(ctx)
	for i := range cfg.Channels {
		for j := range cfg.Channels[i].Accounts {
			// The store is empty, so the link needs no sender.
			c.Committer.OpenCarrier(cfg.Channels[i].Accounts[j].ID, nil, 1)
		}
	}
	return c.Explain(ctx, cfg, q)
}
