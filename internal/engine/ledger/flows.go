package ledger

import (
	"sync"

	"github.com/VictoriaMetrics/metrics"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// Flow is the part of a route's traffic that goes to one channel.
type Flow struct{ Route, Channel string }

// flows counts the messages that each flow has been lent.
type flows struct {
	mu       sync.Mutex
	counters map[Flow]*flowCounter
}

// flowCounter keeps its total when a rename replaces its series.
type flowCounter struct {
	total  uint64
	labels Flow
	scope  *telemetry.Scope
	series *metrics.Counter
}

func (f Flow) named(names *config.Identities) Flow {
	return Flow{names.Routes.Name(f.Route), names.Channels.Name(f.Channel)}
}

// relabel removes the series whose names have changed.
func (f *flows) relabel(names *config.Identities) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for flow, counter := range f.counters {
		if counter.series != nil && counter.labels != flow.named(names) {
			counter.scope.Close()
			counter.series = nil
		}
	}
}

// lentRun is the messages of one route that a round lent to an account in a row.
type lentRun struct {
	account  *account
	route    string
	messages int
}

func (c *roundCounts) lend(a *account, route string) {
	if at := a.lentAt; at >= len(c.lent) || c.lent[at].account != a || c.lent[at].route != route {
		a.lentAt = len(c.lent)
		c.lent = append(c.lent, lentRun{account: a, route: route})
	}
	c.lent[a.lentAt].messages++
}

func (f *flows) add(runs []lentRun, all *telemetry.Metrics, names *config.Identities) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, run := range runs {
		flow := Flow{run.route, run.account.channel.ID}
		counter := f.counters[flow]
		if counter == nil {
			counter = new(flowCounter)
			f.counters[flow] = counter
		}
		if counter.series == nil {
			counter.labels = flow.named(names)
			counter.scope = all.Scope("route", counter.labels.Route, "channel", counter.labels.Channel)
			counter.series = counter.scope.Counter("route_messages_total")
		}
		counter.total += uint64(run.messages)
		counter.series.Add(run.messages)
	}
}

// Lent returns how many messages this process has handed to each flow, with every try counted.
func (l *Ledger) Lent() map[Flow]uint64 {
	f := &l.monitor.flows
	f.mu.Lock()
	defer f.mu.Unlock()
	lent := make(map[Flow]uint64, len(f.counters))
	for flow, counter := range f.counters {
		lent[flow] = counter.total
	}
	return lent
}
