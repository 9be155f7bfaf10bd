package committer

import (
	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// shownFalls are the falls in delivery at the last sweep, and their metrics.
type shownFalls struct {
	falls []reports.Fall
	scope *telemetry.Scope
}

// Falls returns the sharp falls in delivery, as they stood at most a minute ago.
func (m *Monitor) Falls() []reports.Fall {
	if shown := m.falls.Load(); shown != nil {
		return shown.falls
	}
	return nil
}

func (m *Monitor) showFalls(falls []reports.Fall) {
	scope, channels := m.metrics.Scope(), &m.config.Load().Names.Channels
	for _, fall := range falls {
		scope.Gauge("delivery_fall", func() float64 { return fall.Usual - fall.Rate }, "channel", channels.Name(fall.Channel), "network", fall.Network)
	}
	// The old series go only now, so that a fall that lasts is in every scrape.
	if old := m.falls.Swap(&shownFalls{falls, scope}); old != nil {
		old.scope.Close()
	}
}
