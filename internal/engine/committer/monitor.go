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
	"github.com/shortwire-sms/shortwire/protocol"
)

// Monitor is what the committer shows to other goroutines.
type Monitor struct {
	log     zerolog.Logger
	config  atomic.Pointer[model.Config]
	queues  atomic.Pointer[[]QueueState]
	queued  atomic.Int64
	holds   atomic.Int64
	free    atomic.Uint64
	failure atomic.Pointer[error]
	flows   flows

	metrics                            *telemetry.Metrics
	accepted                           [model.ClassCount]*metrics.Counter
	finished                           [message.Received + 1]*metrics.Counter
	setAside, unclaimed, storeFailures *metrics.Counter
	commitSeconds                      *metrics.PrometheusHistogram
	gauges                             map[gaugeKey]*queueGauge
}

var commitBounds = []float64{.0005, .001, .0025, .005, .01, .025, .1, .5, 2.5}

func newMonitor(o Options) *Monitor {
	m := &Monitor{log: o.Log, metrics: o.Metrics, gauges: map[gaugeKey]*queueGauge{}, flows: flows{metrics: o.Metrics, all: map[Flow]*flowCount{}}}
	m.config.Store(o.Config)
	scope := o.Metrics.Scope()
	for class := range m.accepted {
		m.accepted[class] = scope.Counter("messages_accepted_total", "class", model.Class(class).String())
	}
	for status := message.Sent; status <= message.Received; status++ {
		m.finished[status] = scope.Counter("messages_finished_total", "status", status.String())
	}
	m.setAside = scope.Counter("events_set_aside_total")
	m.unclaimed = scope.Counter("unclaimed_replies_total")
	m.storeFailures = scope.Counter("store_failures_total")
	m.commitSeconds = scope.Histogram("store_commit_seconds", commitBounds)
	scope.Gauge("marketing_holds", func() float64 { return float64(m.holds.Load()) })
	return m
}

// Each class is refused at its percentage of the queue limit and of the disk reserve.
var (
	queuePercent = [model.ClassCount]int64{model.OTP: 100, model.Transactional: 95, model.Marketing: 80}
	diskPercent  = [model.ClassCount]uint64{model.OTP: 100, model.Transactional: 150, model.Marketing: 200}
)

var (
	errQueueFull = &message.Refusal{Why: protocol.QueueFull, Code: "queue_full",
		Detail: "too many messages are waiting; try again later"}
	errDiskFull = &message.Refusal{Why: protocol.Unavailable, Code: "disk_full",
		Detail: "the gateway is short of disk space; try again later"}
)

// Overloaded returns a retryable refusal when no more of a class is to be accepted.
func (m *Monitor) Overloaded(class model.Class) *message.Refusal {
	switch limit := m.config.Load().Overload.MaxQueued; {
	case limit > 0 && m.queued.Load()*100 >= limit*queuePercent[class]:
		return errQueueFull
	case m.lacksDisk(class):
		return errDiskFull
	}
	return nil
}

func (m *Monitor) showFreeSpace(bytes uint64, known bool) {
	if !known {
		bytes = math.MaxUint64
	}
	m.free.Store(bytes)
}

func (m *Monitor) lacksDisk(class model.Class) bool {
	return m.free.Load() < uint64(m.config.Load().Overload.MinFreeDisk)/100*diskPercent[class]
}

func (m *Monitor) failing() bool { return m.failure.Load() != nil }

// Health returns nil when messages can be stored, and otherwise why not.
func (m *Monitor) Health() error {
	if failure := m.failure.Load(); failure != nil {
		return *failure
	}
	if m.lacksDisk(model.OTP) {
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
