package actors

import (
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The upper bounds of histograms, in seconds.
var (
	latencyBounds  = []float64{.001, .005, .01, .025, .05, .1, .25, .5, 1, 2, 5, 10, 30, 60}
	delayBounds    = []float64{.05, .2, .5, 1, 2, 5, 10, 20, 40, 60, 120, 600}
	lifetimeBounds = []float64{1, 10, 60, 300, 900, 1800, 3600, 4 * 3600, 24 * 3600, 7 * 24 * 3600}
)

// levels are what the gauges read. They outlast a change of the series' labels.
type levels struct {
	phases [phaseCount]atomic.Int64
	// missing counts the keepalives that sessions have missed in their present runs.
	missing, pending atomic.Int64
}

// meters are the series of a carrier's account, or of a listener.
type meters struct {
	scope  *telemetry.Scope
	prefix string

	*levels

	attempts, logins, exhausted        *metrics.Counter
	firstTry, laterTry                 *metrics.Counter
	probes, probeAnswers, probeMisses  *metrics.Counter
	timeouts, lateAnswers, unsendable  *metrics.Counter
	accepted, refused, breakerOpenings *metrics.Counter
	results                            [protocol.NotSupported + 1]*metrics.Counter

	lifetime, rebind, backoff, probeLatency, responseLatency *metrics.PrometheusHistogram
}

// newMeters makes the series that both directions have. Our requests are submits
// towards a carrier and deliveries towards a tenant.
func newMeters(scope *telemetry.Scope, prefix string, levels *levels) *meters {
	m := &meters{scope: scope, prefix: prefix, levels: levels}
	request, received := "submit", "deliveries_total"
	if prefix != "" {
		request, received = "delivery", "submits_total"
	}
	for p := connecting; p < phaseCount; p++ {
		m.gauge("sessions", &m.phases[p], "state", p.String())
	}
	for _, why := range faults {
		m.counter("disconnects_total", "reason", string(why))
	}
	for _, why := range loginFaults {
		m.counter("login_failures_total", "reason", string(why))
	}
	m.logins, m.lifetime = m.counter("logins_total"), m.histogram("session_lifetime_seconds", lifetimeBounds)

	m.attempts, m.exhausted = m.counter("connect_attempts_total"), m.counter("reconnect_exhausted_total")
	m.firstTry, m.laterTry = m.counter("reconnects_total", "try", "first"), m.counter("reconnects_total", "try", "later")
	m.rebind, m.backoff = m.histogram("reconnect_seconds", delayBounds), m.histogram("backoff_seconds", delayBounds)

	m.probes, m.probeAnswers = m.counter("keepalives_sent_total"), m.counter("keepalives_answered_total")
	m.probeMisses = m.counter("keepalive_timeouts_total")
	m.probeLatency = m.histogram("keepalive_latency_seconds", latencyBounds)
	m.gauge("keepalive_consecutive_timeouts", &m.missing)

	results := request + "_results_total"
	for result := range m.results {
		m.results[result] = m.counter(results, "result", protocol.Result(result).String())
	}
	m.timeouts, m.unsendable = m.counter(results, "result", "timeout"), m.counter(results, "result", "unencodable")
	m.lateAnswers = m.counter(request + "_late_answers_total")
	m.responseLatency = m.histogram(request+"_latency_seconds", latencyBounds)
	m.gauge(request+"_pending", &m.pending)
	m.accepted, m.refused = m.counter(received, "result", "accepted"), m.counter(received, "result", "refused")
	return m
}

func newCarrierMeters(side *carrierAccount, names labels, levels *levels) *meters {
	a := side.account
	m := newMeters(a.gateway.env.Metrics.Scope("channel", names.channel, "account", names.account), "", levels)
	m.breakerOpenings = m.counter("breaker_openings_total")
	m.scope.Gauge("sessions_bound", func() float64 { return float64(a.up.Load()) })
	m.scope.Gauge("sessions_configured", func() float64 { return float64(a.held.Load()) })
	m.scope.Gauge("session_expected_lifetime_seconds", func() float64 {
		return a.settings.Load().carrier.ExpectedLifetime.Seconds()
	})
	m.scope.Gauge("breaker_state", func() float64 { return float64(side.breaker.State(time.Now())) })
	m.scope.Gauge("rate_allowed", side.allowedRate)
	return m
}

func (m *meters) counter(name string, labels ...string) *metrics.Counter {
	return m.scope.Counter(m.prefix+name, labels...)
}

func (m *meters) histogram(name string, bounds []float64) *metrics.PrometheusHistogram {
	return m.scope.Histogram(m.prefix+name, bounds)
}

func (m *meters) gauge(name string, value *atomic.Int64, labels ...string) {
	m.scope.Gauge(m.prefix+name, func() float64 { return float64(value.Load()) }, labels...)
}

// ended counts the end of a session, or of a try to open one.
func (m *meters) ended(end *ending) {
	switch {
	case end.wasBound:
		m.counter("disconnects_total", "reason", string(end.why)).Inc()
		if slices.Contains(faults, end.why) {
			m.lifetime.Update(end.lifetime.Seconds())
		}
	case !errors.Is(end.err, errByUs):
		m.loginFailed(end.why)
	}
}

func (m *meters) loginFailed(why reason) {
	m.counter("login_failures_total", "reason", string(why)).Inc()
}
