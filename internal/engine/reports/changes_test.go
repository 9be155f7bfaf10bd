package reports_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// within reports whether a message's attempt has all of a slice's values.
func within(m *message.Message, slice reports.Slice) bool {
	var s reports.Selection
	for d, value := range slice {
		if value != "" {
			s.Filter.Set(reports.Dimension(d), value)
		}
	}
	return s.Matches(m)
}

// failing is the usual rate, but for one slice.
func failing(slice reports.Slice, rate float64) func(*message.Message) float64 {
	return func(m *message.Message) float64 {
		if within(m, slice) {
			return rate
		}
		return usually(m)
	}
}

var channelAndNetwork = reports.Slice{reports.Channel: "channel02", reports.Network: "460-01"}

func TestTheSliceThatFailsIsRankedFirst(t *testing.T) {
	t.Parallel()
	const attempts = 10_000
	g := inMemory(t)
	explain := func(hour time.Duration, rate func(*message.Message) float64) *reports.Change {
		p := period(hour*time.Hour, (hour+1)*time.Hour)
		g.carry(p, attempts, rate)
		change, err := g.Explain(t.Context(), p, reports.Filter{})
		require.NoError(t, err)
		return change
	}
	require.Equal(t, channelAndNetwork, explain(0, failing(channelAndNetwork, 0.3)).Causes[0].Slice, "with no period before")
	recovery := explain(1, usually)
	require.Equal(t, channelAndNetwork, recovery.Causes[0].Slice)
	require.Positive(t, recovery.Causes[0].Effect)
	require.Empty(t, explain(2, usually).Causes, "chance explains nothing")
	fall := explain(3, failing(channelAndNetwork, 0.3))
	require.Equal(t, channelAndNetwork, fall.Causes[0].Slice)
	require.InDelta(t, fall.Difference(), fall.Causes[0].Effect, 0.008)
	require.Negative(t, fall.Reasons[0].Effect)

	for i, slice := range []reports.Slice{{reports.Network: "460-03"}, {reports.Tenant: "tenant00", reports.Template: "template00"}, {reports.Province: "Beijing"}} {
		hour := time.Duration(10 + 2*i)
		g.carry(period(hour*time.Hour, (hour+1)*time.Hour), attempts/2, usually)
		require.Equal(t, slice, explain(hour+1, failing(slice, 0.3)).Causes[0].Slice)
	}
}

func TestOnlyASharpFallIsOne(t *testing.T) {
	t.Parallel()
	// stretch is the attempts of each minute, for some minutes.
	type stretch struct{ minutes, delivered, failed, pending int }
	usual := stretch{60, 9, 1, 0}
	for name, c := range map[string]struct {
		stretches     []stretch
		delay         time.Duration
		fell, overdue bool
	}{
		"steady":                            {stretches: []stretch{usual, usual}},
		"it fails":                          {stretches: []stretch{usual, {15, 4, 6, 0}}, fell: true},
		"it began to fail five minutes ago": {stretches: []stretch{usual, {5, 0, 10, 0}}, fell: true},
		"it has mended":                     {stretches: []stretch{usual, {30, 0, 10, 0}, {15, 9, 1, 0}}},
		"a slight fall among very many":     {stretches: []stretch{{60, 90, 10, 0}, {15, 80, 20, 0}}},
		"a few fail":                        {stretches: []stretch{usual, {45, 0, 0, 0}, {15, 0, 1, 0}}},
		"a quiet channel keeps failing":     {stretches: []stretch{usual, {45, 0, 1, 0}}, fell: true},
		"it always failed":                  {stretches: []stretch{{120, 1, 9, 0}}},
		"nothing to compare with":           {stretches: []stretch{{5, 10, 0, 0}, {15, 0, 10, 0}}},
		"failures are reported first":       {stretches: []stretch{usual, {25, 0, 1, 9}}},
		"receipts have stopped":             {stretches: []stretch{usual, {45, 0, 0, 10}}, fell: true, overdue: true},
		"receipts are always slow":          {stretches: []stretch{usual, {45, 0, 0, 10}}, delay: time.Hour},
	} {
		g, m, now := inMemory(t), new(message.Message), start
		g.send(m, now)
		counted := m.Attempts[0].Counted
		counted.Delay = reports.DelayBucket(c.delay)
		for _, s := range c.stretches {
			for range s.minutes {
				m.Attempts[0].Started, now = message.At(now), now.Add(time.Minute)
				for status, n := range map[message.Status]int{message.Delivered: s.delivered, message.Failed: s.failed, message.Queued: s.pending} {
					counted.Status = status
					g.count(m, int64(n))
				}
			}
		}
		g.commit()
		falls, err := g.Falls(t.Context(), now.Add(-time.Second))
		require.NoError(t, err)
		if require.Equal(t, c.fell, len(falls) == 1, "%s: %+v", name, falls); c.fell {
			require.Equal(t, []any{m.Attempts[0].Channel, counted.Network, c.overdue}, []any{falls[0].Channel, falls[0].Network, falls[0].Overdue}, name)
		}
	}
}
