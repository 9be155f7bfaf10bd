package routing

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// carrier reports these percentages of what it accepts, after a delay.
type carrier struct {
	delivered, undelivered int
	delay                  time.Duration
}

var (
	sound   = carrier{95, 5, time.Second}
	failing = carrier{0, 100, time.Second}
	silent  = carrier{}
)

// traffic sends parts through a route's first tier.
type traffic struct {
	*Router
	now      time.Time
	carriers map[string]carrier
	receipts map[string]map[time.Time]Counts
}

func newTraffic(t *testing.T, routes string, a, b, c carrier) *traffic {
	return &traffic{newRouter(t, routes), start, map[string]carrier{"a": a, "b": b, "c": c},
		map[string]map[time.Time]Counts{"a": {}, "b": {}, "c": {}}}
}

// run returns the shares at the end.
func (tr *traffic) run(d time.Duration, perSecond int) string {
	for end := tr.now.Add(d); tr.now.Before(end); tr.now = tr.now.Add(time.Second) {
		route := tr.table.Load().routes[0]
		for _, s := range tr.status(route, route.quote(Target{Number: "+86"}, tr.now), tr.now).Channels {
			c, counts := tr.carriers[s.Channel], tr.receipts[s.Channel][tr.now]
			if s.Tier == 1 {
				counts.Accepted = int(s.Share * float64(perSecond))
				delivered := counts.Accepted * c.delivered / 100
				tr.receipts[s.Channel][tr.now.Add(c.delay)] = Counts{0, delivered, counts.Accepted*(c.delivered+c.undelivered)/100 - delivered}
			}
			tr.Observe(s.Channel, counts, tr.now)
		}
	}
	return shares(tr.Router, tr.Explain(&Query{Number: "+86"}, tr.now).Zone, tr.now)
}

const configured = "a=70 b=30 | c=100"

func TestAChannelThatStopsDeliveringIsDemotedAndEarnsItsShareBack(t *testing.T) {
	for name, fault := range map[string]carrier{"failing": failing, "silent": silent, "mostly silent": {10, 0, time.Second}} {
		t.Run(name, func(t *testing.T) {
			tr := newTraffic(t, withBackup, sound, sound, sound)
			require.Equal(t, configured, tr.run(time.Minute, 1000))
			tr.carriers["a"] = fault
			require.Equal(t, "a=3 b=97 | c=100", tr.run(2*time.Minute, 1000))
			tr.Apply(parse(t, withBackup))
			require.Equal(t, "a=3 b=97 | c=100", tr.run(10*time.Minute, 1000))
			tr.carriers["a"] = sound
			assert.Equal(t, configured, tr.run(2*time.Minute, 1000))
		})
	}
}

func TestTheCheapestChannelGivesWayWhenItStopsDelivering(t *testing.T) {
	tr := newTraffic(t, cheapest, failing, sound, sound)
	assert.Equal(t, "a=3 b=97 | c=100", tr.run(10*time.Second, 1000))
	tr.carriers["a"] = sound
	assert.Equal(t, "a=100 | b=100 | c=100", tr.run(2*time.Minute, 1000))
}

func TestACarrierWithSlowReceiptsKeepsItsShareThroughBursts(t *testing.T) {
	tr := newTraffic(t, withBackup, carrier{95, 5, 8 * time.Minute}, sound, sound)
	for minute := range 90 {
		require.Equal(t, configured, tr.run(time.Minute, 1000*max(0, 2-minute%30)), minute)
	}
}

func TestACarrierWhoseReceiptsBecomeSlowIsLearned(t *testing.T) {
	tr := newTraffic(t, withBackup, sound, sound, sound)
	tr.run(time.Minute, 1000)
	tr.carriers["a"] = carrier{95, 5, 5 * time.Minute}
	tr.run(20*time.Minute, 1000)
	for minute := range 60 {
		require.Equal(t, configured, tr.run(time.Minute, 1000*max(0, 2-minute%30)), minute)
	}
}

func TestSharesHoldWhereNoChannelReports(t *testing.T) {
	tr := newTraffic(t, withBackup, silent, silent, silent)
	for range 30 {
		require.Equal(t, configured, tr.run(time.Minute, 1000))
	}
}

func TestSharesHoldWhereNoChannelDoesBetter(t *testing.T) {
	assert.Equal(t, configured, newTraffic(t, withBackup, failing, failing, failing).run(time.Minute, 1000))
}

func TestTheQualityStrategyFollowsTheBestChannel(t *testing.T) {
	tr := newTraffic(t, "[{strategy: quality, channels: [{name: a}, {name: b}]}]", carrier{80, 20, time.Second}, carrier{90, 10, time.Second}, sound)
	assert.Equal(t, "a=3 b=97", tr.run(time.Minute, 1000))
	tr.carriers["a"] = carrier{100, 0, time.Second}
	assert.Equal(t, "a=97 b=3", tr.run(2*time.Minute, 1000))
}
