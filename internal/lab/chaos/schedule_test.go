package chaos

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestScheduleFollowsItsSeedAndDealsEveryFault(t *testing.T) {
	lane := []fault{{name: "a"}, {name: "b", shortest: time.Second, longest: 2 * time.Second}, {name: "c"}}
	of := func(seed uint64) []step { return schedule(rand.New(rand.NewPCG(seed, 0)), lane, time.Minute) }
	steps := of(1)
	assert.Equal(t, steps, of(1))
	assert.NotEqual(t, steps, of(2))
	assert.ElementsMatch(t, []string{"a", "b", "c"}, []string{steps[0].name, steps[1].name, steps[2].name})
	var total time.Duration
	for _, s := range steps {
		assert.True(t, s.shortest <= s.length && s.length <= s.longest)
		total += s.pause + s.length
	}
	assert.GreaterOrEqual(t, total, time.Minute)
}
