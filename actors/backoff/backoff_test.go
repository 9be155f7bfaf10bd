package backoff

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

var settings = model.Backoff{Initial: time.Second, FirstLogin: 5 * time.Second, Max: time.Minute, StableAfter: 10 * time.Second}

func TestDelays(t *testing.T) {
	stable, young := Loss{LoggedIn: true, Lived: 10 * time.Second}, Loss{LoggedIn: true, Lived: time.Second}
	urgent := Loss{LoggedIn: true, Urgent: true}
	for name, c := range map[string]struct {
		losses  []Loss
		seconds []float64
	}{
		"never logged in":            {make([]Loss, 6), []float64{5, 10, 20, 40, 45, 45}},
		"after a stable session":     {[]Loss{{}, stable, {}, {}}, []float64{5, 0, 1, 2}},
		"dying young resets nothing": {[]Loss{young, young, young}, []float64{1, 2, 4}},
		"urgent only once":           {[]Loss{urgent, urgent, urgent}, []float64{0, 1, 2}},
	} {
		var b Backoff
		var seconds []float64
		for _, loss := range c.losses {
			seconds = append(seconds, b.Next(settings, loss, 0.5).Seconds())
		}
		require.Equal(t, c.seconds, seconds, name)
	}
}

func TestDelaysAreStillJitteredAtTheCap(t *testing.T) {
	var b Backoff
	random, seen := rand.New(rand.NewPCG(1, 2)), map[time.Duration]bool{}
	for range 1000 {
		delay := b.Next(settings, Loss{}, random.Float64())
		require.LessOrEqual(t, delay, settings.Max)
		seen[delay] = true
	}
	require.Len(t, seen, 1000)
	require.Equal(t, 1000, b.Failures())
}
