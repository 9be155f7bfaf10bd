// Package telemetry is the gateway's metrics and logs.
package telemetry

import (
	"io"
	"strings"
	"sync"

	"github.com/VictoriaMetrics/metrics"
)

// Metrics is one gateway's series.
type Metrics struct {
	set *metrics.Set

	mu sync.Mutex
	// users counts the scopes that hold each series, since an account's successor
	// may register before it has closed.
	users  map[string]int
	gauges map[string]*gauge
	bounds map[string]*Bound
}

type gauge struct{ read func() float64 }

// NewMetrics returns an empty set.
func NewMetrics() *Metrics {
	metrics.ExposeMetadata(true)
	return &Metrics{set: metrics.NewSet(), users: map[string]int{}, gauges: map[string]*gauge{}, bounds: map[string]*Bound{}}
}

// WritePrometheus writes every series in Prometheus's text format.
func (m *Metrics) WritePrometheus(w io.Writer) { m.set.WritePrometheus(w) }

// Scope returns a maker of series that share labels, given as name, value pairs.
func (m *Metrics) Scope(labels ...string) *Scope { return &Scope{metrics: m, labels: labels} }

// Scope makes series and removes them together. Names lack the shortwire_
// prefix. Making a series is slow; keep the handle.
type Scope struct {
	metrics *Metrics
	labels  []string
	held    map[string]bool
}

// Counter returns a counter, with more label pairs if given.
func (s *Scope) Counter(name string, labels ...string) *metrics.Counter {
	return s.metrics.set.GetOrCreateCounter(s.hold(name, labels))
}

// Histogram returns a histogram with the given upper bounds.
func (s *Scope) Histogram(name string, bounds []float64, labels ...string) *metrics.PrometheusHistogram {
	return s.metrics.set.GetOrCreatePrometheusHistogramExt(s.hold(name, labels), bounds)
}

// Gauge registers a value that is read at each scrape; read must not block.
func (s *Scope) Gauge(name string, read func() float64, labels ...string) {
	m, series := s.metrics, s.hold(name, labels)
	m.mu.Lock()
	g := m.gauges[series]
	if g == nil {
		g = new(gauge)
		m.gauges[series] = g
	}
	g.read = read
	m.mu.Unlock()
	m.set.GetOrCreateGauge(series, func() float64 {
		m.mu.Lock()
		latest := g.read
		m.mu.Unlock()
		return latest()
	})
}

// Close removes the series that no other scope holds.
func (s *Scope) Close() {
	m := s.metrics
	m.mu.Lock()
	defer m.mu.Unlock()
	for series := range s.held {
		if m.users[series]--; m.users[series] == 0 {
			delete(m.users, series)
			delete(m.gauges, series)
			m.set.UnregisterMetric(series)
		}
	}
	s.held = nil
}

func (s *Scope) hold(name string, labels []string) string {
	series := seriesName(name, append(s.labels[:len(s.labels):len(s.labels)], labels...))
	s.metrics.mu.Lock()
	defer s.metrics.mu.Unlock()
	if !s.held[series] {
		if s.held == nil {
			s.held = map[string]bool{}
		}
		s.held[series] = true
		s.metrics.users[series]++
	}
	return series
}

// The library escapes nothing, and Prometheus knows only these three escapes.
var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func seriesName(name string, labels []string) string {
	if len(labels) == 0 {
		return "shortwire_" + name
	}
	pairs := make([]string, 0, len(labels)/2)
	for i := 0; i < len(labels); i += 2 {
		value := labelEscaper.Replace(strings.ToValidUTF8(labels[i+1], "\uFFFD"))
		pairs = append(pairs, labels[i]+`="`+value+`"`)
	}
	return "shortwire_" + name + "{" + strings.Join(pairs, ",") + "}"
}
