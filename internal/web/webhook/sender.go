// Package webhook delivers tenants' events over HTTP. It takes them from the
// committer, which keeps them and times the retries.
package webhook

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/VictoriaMetrics/metrics"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Sender has one link for each tenant, so that a failing endpoint delays nobody else.
type Sender struct {
	committer *committer.Committer
	config    atomic.Pointer[model.Config]
	clients   *clients
	answerer  Answerer
	cancel    context.CancelFunc

	succeeded, failed *metrics.Counter
	bound             *telemetry.Bound

	mu       sync.Mutex
	tenants  map[string]*tenantLink
	share    share
	stopping bool
	calls    sync.WaitGroup
}

// Start begins delivering.
func Start(l *committer.Committer, network transport.Network, m *telemetry.Metrics, cfg *model.Config, answerer Answerer) *Sender {
	s := &Sender{committer: l, answerer: answerer, tenants: map[string]*tenantLink{}, share: share{limit: max(telemetry.Machine().WebhookDescriptors(), 16)}}
	s.bound = m.Bound("webhook_calls", func() (used, limit int64) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return int64(s.share.calls), int64(s.share.limit)
	})
	ctx, cancel := context.WithCancel(context.Background())
	s.clients, s.cancel = newClients(ctx, network.DialContext, s.guard(network.DialContext), s.share.limit), cancel
	s.succeeded = m.Scope().Counter("webhook_calls_total", "result", "success")
	s.failed = m.Scope().Counter("webhook_calls_total", "result", "failure")
	s.Apply(cfg)
	return s
}

// Apply changes the configuration. Events that are waiting go to the new URL.
func (s *Sender) Apply(cfg *model.Config) {
	before := s.config.Swap(cfg)
	// A connection that the old rules allowed must not be used under the new.
	s.clients.guarded.CloseIdleConnections()
	s.mu.Lock()
	defer s.mu.Unlock()
	removed, added := cfg.TenantChanges(before)
	for _, t := range removed {
		if cfg.Tenant(t.ID) == nil {
			s.tenants[t.ID].link.Close(nil)
			delete(s.tenants, t.ID)
		}
	}
	if before != nil && before.Webhooks.Concurrency != cfg.Webhooks.Concurrency {
		for _, t := range s.tenants {
			t.link.SetCredit(creditPerCall * cfg.Webhooks.Concurrency)
		}
	}
	for _, tenant := range added {
		if id := tenant.ID; s.tenants[id] == nil {
			t := &tenantLink{sender: s, id: id}
			t.link = s.committer.OpenTenant(id, committer.ViaWebhook, text.Profile{}, t, creditPerCall*cfg.Webhooks.Concurrency)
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
	s.clients.closeIdle()
}
