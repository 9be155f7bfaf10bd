package ledger

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model/message"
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
func (q *QueueState) KindName() string { return kindLabels[q.Kind] }

// Queues returns the queues as they stood at most a second ago.
func (l *Ledger) Queues() []QueueState { return *l.monitor.queues.Load() }

// monitor is what the ledger shows to other goroutines.
type monitor struct {
	queues  atomic.Pointer[[]QueueState]
	queued  atomic.Int64
	holds   atomic.Int64
	free    atomic.Uint64
	failure atomic.Pointer[error]
	flows   flows

	metrics                            *telemetry.Metrics
	accepted                           [config.ClassCount]*metrics.Counter
	finished                           [message.Received + 1]*metrics.Counter
	setAside, unclaimed, storeFailures *metrics.Counter
	commitSeconds                      *metrics.PrometheusHistogram
	gauges                             map[gaugeKey]*queueGauge
}

var commitBounds = []float64{.0005, .001, .0025, .005, .01, .025, .1, .5, 2.5}

func (m *monitor) start(all *telemetry.Metrics) {
	m.metrics, m.gauges = all, map[gaugeKey]*queueGauge{}
	m.flows.counters = map[Flow]*flowCounter{}
	scope := all.Scope()
	for class := range m.accepted {
		m.accepted[class] = scope.Counter("messages_accepted_total", "class", config.Class(class).String())
	}
	for status := message.Sent; status <= message.Received; status++ {
		m.finished[status] = scope.Counter("messages_finished_total", "status", status.String())
	}
	m.setAside = scope.Counter("events_set_aside_total")
	m.unclaimed = scope.Counter("unclaimed_replies_total")
	m.storeFailures = scope.Counter("store_failures_total")
	m.commitSeconds = scope.Histogram("store_commit_seconds", commitBounds)
	scope.Gauge("marketing_holds", func() float64 { return float64(m.holds.Load()) })
}

// gaugeKey groups queues for metrics, so that tenants add no series.
type gaugeKey struct{ kind, route, class string }

type queueGauge struct {
	scope *telemetry.Scope
	// oldest is in Unix seconds, and 0 when the queues are empty.
	depth, oldest atomic.Int64
}

var kindLabels = map[dispatch.Kind]string{
	dispatch.Send: "send", dispatch.Outbox: "outbox", dispatch.Held: "held",
	dispatch.Dead: "set_aside", dispatch.Unclaimed: "unclaimed",
}

func gaugeKeyOf(key *dispatch.Key, routes *config.Names) gaugeKey {
	if key.Kind == dispatch.Send {
		return gaugeKey{kindLabels[key.Kind], routes.Name(key.Route), key.Class.String()}
	}
	return gaugeKey{kind: kindLabels[key.Kind]}
}

func (m *monitor) surveyed(queues []QueueState, free uint64, freeKnown bool, routes *config.Names) {
	if !freeKnown {
		free = math.MaxUint64
	}
	m.free.Store(free)
	m.queues.Store(&queues)

	type sum struct{ depth, oldest int64 }
	// Each kind always has a series, so that an empty gateway reports zeros.
	sums := map[gaugeKey]sum{}
	for _, label := range kindLabels {
		sums[gaugeKey{kind: label}] = sum{}
	}
	var queued int64
	for i := range queues {
		q := &queues[i]
		if q.Kind == dispatch.Send {
			queued += q.Depth
		}
		key := gaugeKeyOf(&q.Key, routes)
		s := sums[key]
		if s.depth += q.Depth; s.oldest == 0 || q.Oldest.Unix() < s.oldest {
			s.oldest = q.Oldest.Unix()
		}
		sums[key] = s
	}
	m.queued.Store(queued)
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

func (m *monitor) gauge(key gaugeKey) *queueGauge {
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
