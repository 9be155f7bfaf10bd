package committer

import (
	"sync"

	"github.com/VictoriaMetrics/metrics"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// Flow is the part of a route's traffic that goes to one channel, by their ids.
type Flow struct{ Route, Channel string }

// flows counts the messages that each flow has been given.
type flows struct {
	metrics *telemetry.Metrics
	mu      sync.Mutex
	all     map[Flow]*flowCount
}

type flowCount struct {
	total  uint64
	labels Flow
	// counter is nil from a rename until the next message.
	counter *metrics.Counter
	scope   *telemetry.Scope
}

func (f *flows) add(runs []claimRun, cfg *model.Config) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, run := range runs {
		count := f.all[run.flow]
		if count == nil {
			count = new(flowCount)
			f.all[run.flow] = count
		}
		if count.counter == nil {
			count.labels = run.flow.named(cfg)
			count.scope = f.metrics.Scope("route", count.labels.Route, "channel", count.labels.Channel)
			count.counter = count.scope.Counter("route_messages_total")
		}
		count.total += uint64(run.messages)
		count.counter.Add(run.messages)
	}
}

func (f Flow) named(cfg *model.Config) Flow {
	return Flow{cfg.Names.Routes.Name(f.Route), cfg.Names.Channels.Name(f.Channel)}
}

// dropRenamed removes the series whose names have changed.
func (f *flows) dropRenamed(cfg *model.Config) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for flow, count := range f.all {
		if count.counter != nil && count.labels != flow.named(cfg) {
			count.scope.Close()
			count.counter = nil
		}
	}
}

// Flows returns how many messages this process has given to each flow, with every try counted.
func (m *Monitor) Flows() map[Flow]uint64 {
	m.flows.mu.Lock()
	defer m.flows.mu.Unlock()
	totals := make(map[Flow]uint64, len(m.flows.all))
	for flow, count := range m.flows.all {
		totals[flow] = count.total
	}
	return totals
}
