package api

import (
	"context"
	"crypto/sha256"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
	"github.com/shortwire-sms/shortwire/internal/web/uploads"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func startUploads(s *Server) *uploads.Service {
	return uploads.Start(uploads.Options{
		Store: s.store, Catalog: s.catalog, Config: s.config.Load, Log: s.log,
		Gateway: func(tenant string) mailing.Gateway { return uploadGateway{s, tenant} },
		Turns:   s.bounds.Batches.Turns, Previews: s.bounds.UploadPreviews, Runs: s.bounds.UploadRuns,
	})
}

// uploadGateway makes a tenant's requests for its uploads, through the code of the routes but with no connection.
type uploadGateway struct {
	*Server
	tenantID string
}

// refusalOf returns nil for no problem. wait may be 0.
func refusalOf(p *problem, wait time.Duration) error {
	switch {
	case p == nil:
		return nil
	case p.retryable():
		return &uploads.Delay{Problem: (*view.Problem)(p), Wait: wait}
	}
	return (*view.Problem)(p)
}

func refusalFor(err error, thing string) error {
	if err == nil {
		return nil
	}
	return refusalOf(failed(err, thing), 0)
}

// call finds the tenant as it is now.
func (g uploadGateway) call() (*call, *problem) {
	c := &call{config: g.config.Load(), meter: requestMeter{bounds: g.bounds}}
	tenant := c.config.Tenant(g.tenantID)
	if tenant == nil {
		return nil, newProblem(http.StatusForbidden, "unknown_tenant", "", "the tenant no longer exists")
	}
	c.actFor(tenant)
	return c, nil
}

// inTurn checks a batch in the turn that the tenant's own would have.
func (g uploadGateway) inTurn(ctx context.Context, body *view.Send, check func(*call, *submission) *problem) (*submission, *problem) {
	c, p := g.call()
	if p != nil {
		return nil, p
	}
	turn, err := g.bounds.Batches.Turns.Take(ctx, c.meter.party)
	if err != nil {
		return nil, (*problem)(view.TooManyRequests())
	}
	defer turn.End()
	sub := &submission{body: *body}
	if p := sub.prepare(); p != nil {
		return nil, p
	}
	return sub, check(c, sub)
}

func (g uploadGateway) DryRun(ctx context.Context, body *view.Send, quotes int) (run view.DryRun, _ error) {
	_, p := g.inTurn(ctx, body, func(c *call, sub *submission) (p *problem) {
		run, p = sub.quote(g.admission, c, quotes, true)
		return p
	})
	return run, refusalOf(p, 0)
}

func (g uploadGateway) Send(ctx context.Context, idempotencyKey string, body *view.Send) (sent view.Sent, _ error) {
	var wait time.Duration
	sub, p := g.inTurn(ctx, body, func(c *call, sub *submission) (p *problem) {
		wait, p = admit(g.Server, c, sub)
		return p
	})
	if p != nil {
		if sub != nil && !p.retryable() { // Otherwise the upload only waits, and tries again.
			sub.recordRefused(g.admission, g.tenantID, viaUpload, p)
		}
		return sent, refusalOf(p, wait)
	}
	var answer []byte
	// No header has a line feed, so the tenant's own keys cannot be the same.
	once := &committer.Idempotency{Tenant: g.tenantID, Key: "\n" + idempotencyKey, Answer: func() []byte {
		sub.settle()
		answer = sub.appendAnswer(make([]byte, sha256.Size)) // The digest is blank, since a batch may differ when it is tried again.
		return answer
	}}
	sub.work.Idempotency = once
	if err := g.committer.Do(&sub.work); err != nil {
		return sent, refusalFor(err, "")
	}
	if once.Earlier != nil {
		answer = once.Earlier
	} else if stored := sub.settle(); stored < len(sub.decisions) {
		if sub.recordRefused(g.admission, g.tenantID, viaUpload, nil); stored == 0 {
			return view.Sent{Rejected: sub.rejected()}, nil
		}
	}
	err := json.Unmarshal(answer[sha256.Size:], &sent)
	return sent, err
}

func (g uploadGateway) Template(ctx context.Context, name string) (catalog.Template, error) {
	template, err := g.catalog.Template(ctx, g.tenantID, name)
	return template, refusalFor(err, "template")
}

func (g uploadGateway) Campaign(ctx context.Context, id string) (view.Campaign, error) {
	campaign, err := g.campaigns().Get(ctx, g.tenantID, id)
	return campaign, refusalFor(err, "campaign")
}

func (g uploadGateway) RecordCampaign(ctx context.Context, body view.NewCampaign) (_ view.Campaign, rate float64, _ error) {
	c, p := g.call()
	if p != nil {
		return view.Campaign{}, 0, refusalOf(p, 0)
	}
	campaign, err := recordCampaign(ctx, g.campaigns(), g.tenantID, body)
	return campaign, float64(c.tenant.Rate), refusalFor(err, "campaign")
}
