package ringmap

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMapAgreesWithGosMap(t *testing.T) {
	patterns := map[string]func(random *rand.Rand, step uint32) uint32{
		"rising":       func(random *rand.Rand, step uint32) uint32 { return step/3 - random.Uint32N(40) },
		"one cell":     func(random *rand.Rand, _ uint32) uint32 { return random.Uint32N(50) << 20 },
		"two far runs": func(random *rand.Rand, step uint32) uint32 { return step/8 + random.Uint32N(9) + random.Uint32N(2)<<16 },
	}
	for name, next := range patterns {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			var m Map[uint32, uint32]
			model := map[uint32]uint32{}
			for step := range uint32(5000) {
				key := next(random, step)
				want, held := model[key]
				got, found := m.Get(key)
				require.Equal(t, []any{want, held}, []any{got, found})
				if random.IntN(2) == 0 {
					m.Set(key, step)
					model[key] = step
				} else {
					got, found = m.Take(key)
					require.Equal(t, []any{want, held}, []any{got, found})
					delete(model, key)
				}
				require.Len(t, model, m.Len())
			}
			require.Equal(t, model, maps.Collect(m.All))
		})
	}
}

func TestKeysThatPassThroughDoNotGrowIt(t *testing.T) {
	var m Map[uint64, bool]
	m.Set(0, true)
	for key := uint64(1); key < 100_000; key++ {
		m.Set(key, true)
		if key > 100 {
			m.Take(key - 100)
		}
	}
	require.Len(t, m.ring, 256)
	require.Equal(t, map[uint64]bool{0: true}, m.displaced)
}
