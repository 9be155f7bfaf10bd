package committer

import (
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// QueueState describes one queue that is not empty.
type QueueState struct {
	dispatch.Key
	Depth int64
	// Oldest is when its oldest record was made.
	Oldest time.Time
}

// KindName is the queue's kind as the metrics name it.
func (q *QueueState) KindName() string { return kindName(&q.Key) }

func kindName(key *dispatch.Key) string {
	if key.Kind == dispatch.Timed {
		return key.Route
	}
	return kindLabels[key.Kind]
}

// Queues returns the queues as they stood at most a second ago.
func (m *Monitor) Queues() []QueueState { return *m.queues.Load() }

// gaugeKey groups queues for metrics, so that tenants add no series.
type gaugeKey struct{ kind, route, class string }

type queueGauge struct {
	scope *telemetry.Scope
	// oldest is in Unix seconds, and 0 when the queues are empty.
	depth, oldest atomic.Int64
}

var kindLabels = map[dispatch.Kind]string{
	dispatch.Send: "send", dispatch.Outbox: "outbox", dispatch.Held: "held",
	dispatch.SetAside: "set_aside", dispatch.Unclaimed: "unclaimed",
}

func gaugeKeyOf(key *dispatch.Key, routes *model.Names) gaugeKey {
	if key.Kind == dispatch.Send {
		return gaugeKey{kindLabels[key.Kind], routes.Name(key.Route), key.Class.String()}
	}
	return gaugeKey{kind: kindName(key)}
}

func (m *Monitor) showQueues(queues []QueueState, cfg *model.Config) {
	m.queues.Store(&queues)

	type sum struct{ depth, oldest int64 }
	// Each kind always has a series, so that an empty gateway reports zeros.
	sums := map[gaugeKey]sum{}
	for _, label := range kindLabels {
		sums[gaugeKey{kind: label}] = sum{}
	}
	for _, label := range []string{dispatch.Scheduled, dispatch.Joining, dispatch.Delayed, dispatch.Retrying} {
		sums[gaugeKey{kind: label}] = sum{}
	}
	for i := range queues {
		q := &queues[i]
		key := gaugeKeyOf(&q.Key, &cfg.Names.Routes)
		s := sums[key]
		if s.depth += q.Depth; s.oldest == 0 || q.Oldest.Unix() < s.oldest {
			s.oldest = q.Oldest.Unix()
		}
		sums[key] = s
	}
	m.showTenants(queues, &cfg.Names.Tenants)
	for key, gauge := range m.gauges {
		if _, used := sums[key]; !used {
			gauge.scope.Close()
			delete(m.gauges, key)
		}
	}
	for key, s := range sums {
		gauge := m.gauge(key)
		gauge.depth.Store(s.depth)
		gauge.oldest.Store(s.oldest)
	}
}

// showTenants gives a series only to the tenants that have something waiting.
func (m *Monitor) showTenants(queues []QueueState, names *model.Names) {
	waiting := map[string]int64{}
	for i := range queues {
		if q := &queues[i]; countsAsWaiting(&q.Key) {
			waiting[names.Name(q.Tenant)] += q.Depth
		}
	}
	for name, gauge := range m.tenantGauges {
		if waiting[name] == 0 {
			gauge.scope.Close()
			delete(m.tenantGauges, name)
		}
	}
	for name, depth := range waiting {
		if m.tenantGauges[name] == nil {
			gauge := &queueGauge{scope: m.metrics.Scope("tenant", name)}
			gauge.scope.Gauge("tenant_waiting", func() float64 { return float64(gauge.depth.Load()) })
			m.tenantGauges[name] = gauge
		}
		m.tenantGauges[name].depth.Store(depth)
	}
}

func (m *Monitor) gauge(key gaugeKey) *queueGauge {
	gauge := m.gauges[key]
	if gauge != nil {
		return gauge
	}
	gauge = &queueGauge{scope: m.metrics.Scope("kind", key.kind, "route", key.route, "class", key.class)}
	gauge.scope.Gauge("queue_depth", func() float64 { return float64(gauge.depth.Load()) })
	gauge.scope.Gauge("queue_oldest_age_seconds", func() float64 {
		if oldest := gauge.oldest.Load(); oldest != 0 {
			return float64(max(time.Now().Unix()-oldest, 0))
		}
		return 0
	})
	m.gauges[key] = gauge
	return gauge
}
