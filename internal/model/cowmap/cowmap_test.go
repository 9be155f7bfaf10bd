package cowmap

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAChangeToACloneLeavesEveryOtherAsItWas(t *testing.T) {
	const keys = 300
	random := rand.New(rand.NewPCG(1, 2))
	clones, plain := []Map[int]{{}}, []map[string]int{{}}
	for step := 1; step <= 100; step++ {
		from := random.IntN(len(clones))
		next, want := clones[from].Clone(), maps.Clone(plain[from])
		for range 30 {
			if key := strconv.Itoa(random.IntN(keys)); random.IntN(3) == 0 {
				next.Delete(key)
				delete(want, key)
			} else {
				next.Set(key, step)
				want[key] = step
			}
		}
		clones, plain = append(clones, next), append(plain, want)
	}
	for i, want := range plain {
		require.Equal(t, len(want), clones[i].Len())
		require.Equal(t, slices.Sorted(maps.Values(want)), slices.Sorted(clones[i].Values))
		for key := range keys {
			require.Equal(t, want[strconv.Itoa(key)], clones[i].Get(strconv.Itoa(key)))
		}
	}
}
