// Package webhook delivers tenants' events over HTTP. It takes them from the
// committer, which keeps them and times the retries.
package webhook

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/VictoriaMetrics/metrics"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Sender has one link for each tenant, so that a failing endpoint delays nobody else.
type Sender struct {
	committer *committer.Committer
	config    atomic.Pointer[model.Config]
	// trusted calls the URLs in the configuration, and guarded those from tenants.
	trusted, guarded  *http.Client
	succeeded, failed *metrics.Counter

	ctx    context.Context
	cancel context.CancelFunc

	mu       sync.Mutex
	tenants  map[string]*tenantLink
	stopping bool
	calls    sync.WaitGroup
}

// tenantLink takes one tenant's events.
type tenantLink struct {
	sender *Sender
	// link is read only with the sender's lock held.
	link *committer.Link
}

// Start begins delivering.
func Start(l *committer.Committer, network transport.Network, m *telemetry.Metrics, cfg *model.Config) *Sender {
	s := &Sender{committer: l, tenants: map[string]*tenantLink{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.trusted, s.guarded = newClient(network.DialContext), newClient(s.guard(network.DialContext))
	s.succeeded = m.Scope().Counter("webhook_calls_total", "result", "success")
	s.failed = m.Scope().Counter("webhook_calls_total", "result", "failure")
	s.Apply(cfg)
	return s
}

// Apply changes the configuration. Events that are waiting go to the new URL.
func (s *Sender) Apply(cfg *model.Config) {
	s.config.Store(cfg)
	// A connection that the old rules allowed must not be used under the new.
	s.guarded.CloseIdleConnections()
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, t := range s.tenants {
		if cfg.Tenant(id) == nil {
			t.link.Close(nil)
			delete(s.tenants, id)
		} else {
			t.link.SetCredit(cfg.Webhooks.Concurrency)
		}
	}
	for i := range cfg.Tenants {
		if id := cfg.Tenants[i].ID; s.tenants[id] == nil {
			t := &tenantLink{sender: s}
			t.link = s.committer.OpenTenant(id, committer.ViaWebhook, text.Profile{}, t, cfg.Webhooks.Concurrency)
			s.tenants[id] = t
		}
	}
}

// Stop waits for the calls under way, until ctx ends, and hands the rest back.
func (s *Sender) Stop(ctx context.Context) {
	s.mu.Lock()
	s.stopping = true
	for _, t := range s.tenants {
		t.link.SetCredit(0)
	}
	s.mu.Unlock()
	defer context.AfterFunc(ctx, s.cancel)()
	s.calls.Wait()
	s.cancel()
	for _, t := range s.tenants {
		t.link.Close(nil)
	}
	s.trusted.CloseIdleConnections()
	s.guarded.CloseIdleConnections()
}

// Send implements committer.Sender.
func (t *tenantLink) Send(deliveries []*committer.Delivery) {
	s := t.sender
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping {
		return
	}
	for _, delivery := range deliveries {
		// The link may be closed during the call, which gives the event back.
		event := *delivery.Event
		s.calls.Go(func() {
			outcome := committer.Outcome{Delivery: delivery}
			if wanted(&event) {
				outcome.Result, outcome.Code = s.deliver(&event)
				if outcome.Result == protocol.Success {
					s.succeeded.Inc()
				} else {
					s.failed.Inc()
				}
			}
			s.committer.Post(&committer.Work{Outcomes: []committer.Outcome{outcome}})
		})
	}
}
