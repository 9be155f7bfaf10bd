package committer

import (
	"math"
	"sync/atomic"

	"github.com/VictoriaMetrics/metrics"
	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// Monitor is what the committer shows to other goroutines.
type Monitor struct {
	log     zerolog.Logger
	config  atomic.Pointer[model.Config]
	queues  atomic.Pointer[[]QueueState]
	backlog backlog
	holds   atomic.Int64
	free    atomic.Uint64
	failure atomic.Pointer[error]
	flows   flows
	falls   atomic.Pointer[shownFalls]

	metrics                            *telemetry.Metrics
	accepted                           [model.ClassCount]*metrics.Counter
	finished                           [message.Received + 1]*metrics.Counter
	setAside, unclaimed, storeFailures *metrics.Counter
	unpaid                             *metrics.Counter
	commitSeconds                      *metrics.PrometheusHistogram
	waitingBound, diskBound            *telemetry.Bound
	tenantGauges                       map[string]*queueGauge
	gauges                             map[gaugeKey]*queueGauge
}

var commitBounds = []float64{.0005, .001, .0025, .005, .01, .025, .1, .5, 2.5}

func newMonitor(o Options) *Monitor {
	m := &Monitor{log: o.Log, metrics: o.Metrics, gauges: map[gaugeKey]*queueGauge{}, flows: flows{metrics: o.Metrics, all: map[Flow]*flowCount{}}}
	m.config.Store(o.Config)
	m.backlog.tenants, m.tenantGauges = map[string]*tenantLoad{}, map[string]*queueGauge{}
	m.waitingBound = o.Metrics.Bound("waiting_messages", func() (used, limit int64) {
		return m.backlog.total.Load(), m.config.Load().Overload.MaxQueued
	})
	m.diskBound = o.Metrics.Bound("disk", m.diskUse)
	scope := o.Metrics.Scope()
	for class := range m.accepted {
		m.accepted[class] = scope.Counter("messages_accepted_total", "class", model.Class(class).String())
	}
	for status := message.Sent; status <= message.Received; status++ {
		m.finished[status] = scope.Counter("messages_finished_total", "status", status.String())
	}
	m.setAside = scope.Counter("events_set_aside_total")
	m.unclaimed = scope.Counter("unclaimed_replies_total")
	m.unpaid = scope.Counter("balance_refused_total")
	m.storeFailures = scope.Counter("store_failures_total")
	m.commitSeconds = scope.Histogram("store_commit_seconds", commitBounds)
	scope.Gauge("store_damaged_places", func() float64 { return float64(len(o.Store.Damage())) })
	scope.Gauge("store_records_given_up", func() float64 { return float64(store.GivenUp(o.Store.Damage())) })
	// Each fall has a series of its own. This one shows that there is such a metric.
	scope.Gauge("delivery_fall", func() float64 { return 0 })
	scope.Gauge("marketing_holds", func() float64 { return float64(m.holds.Load()) })
	return m
}

func (m *Monitor) tenantName(id string) string { return m.config.Load().Names.Tenants.Name(id) }

func (m *Monitor) showFreeSpace(bytes uint64, known bool) {
	if !known {
		bytes = math.MaxUint64
	}
	m.free.Store(bytes)
}

func (m *Monitor) failing() bool { return m.failure.Load() != nil }

// Health returns nil when messages can be stored, and otherwise why not.
func (m *Monitor) Health() error {
	if failure := m.failure.Load(); failure != nil {
		return *failure
	}
	if m.lacksDisk(diskPercent[model.OTP]) {
		return store.ErrFull
	}
	return nil
}

// noteHealth logs the start and the end of an outage, not every round of it.
func (m *Monitor) noteHealth(err error) {
	if err == nil {
		if m.failure.Swap(nil) != nil {
			m.log.Info().Msg("the store works again")
		}
		return
	}
	m.storeFailures.Inc()
	if m.failure.Swap(new(err)) == nil {
		m.log.Error().Err(err).Msg("the store has failed; submits are refused until it works again")
	}
}
