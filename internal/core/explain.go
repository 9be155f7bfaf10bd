package core

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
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
	switch query, fault := q.Query(cfg); {
	case fault == nil:
		e, req.Class = c.Admission.Router().Explain(query, now), &query.Class
	case fault.Field != "to":
		return e, fault
	}
	m, refusal := c.preview(cfg.TenantNamed(q.Tenant), req, now)
	if refusal != nil {
		return refused(e, refusal), nil
	}
	// The template that its text matches may have given it another class.
	e = c.Admission.Router().Explain(&routing.Query{Number: m.To, Tenant: m.Tenant, Sender: m.From, Class: m.Class}, now)
	if e.Route == nil { // A reload has come between.
		return c.Explain(ctx, cfg, q)
	}
	forecast, err := c.Committer.Forecast(ctx, m)
	if refusal = cmp.Or(c.Committer.Overloaded(m.Class), forecast.Refusal); refusal != nil {
		return refused(e, refusal), nil
	}
	for i := range e.Accounts {
		a := &e.Accounts[i]
		a.Eligible = a.Eligible && !slices.Contains(forecast.Unfit, cfg.Names.Channels.ID(a.Channel))
	}
	e.Share(forecast.Weights, forecast.OnlyChannel)
	if verdict := forecast.Verdict; verdict.Reason != "" {
		e.Delay(routing.Wait{Cause: verdict.Reason, Until: verdict.Until.Time()})
	}
	return e, err
}

func requestOf(q *routing.Question) *admission.Request {
	req := &admission.Request{
		To: []string{q.To}, From: q.From, Content: text.Content{Body: q.Text}, Campaign: q.Campaign,
		Origin: message.Origin{Via: message.ViaAPI},
	}
	if q.Text == "" {
		// One part of a long message meets every check but those of its content.
		req.Fragment = &text.Segment{Concat: text.Concat{Total: 1}}
	}
	return req
}

func (c *Core) preview(tenant *model.Tenant, req *admission.Request, now time.Time) (*message.Message, *message.Refusal) {
	var previews []admission.Preview
	if tenant == nil {
		previews = c.Admission.PreviewForAnyone(req, now)
	} else {
		previews = c.Admission.Preview(tenant, req, now)
	}
	return previews[0].Message, previews[0].Refusal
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
