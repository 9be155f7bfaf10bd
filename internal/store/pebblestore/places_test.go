package pebblestore

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPlacesFollowAPlainMapAsTheyGrowAndShrink(t *testing.T) {
	var p places
	random, want := rand.New(rand.NewPCG(11, 12)), map[uint32]idPlace{}
	// Two shards, and few first choices, make long runs that wrap round.
	hashes := make([]uint32, 3000)
	for i := range hashes {
		hashes[i] = random.Uint32()&^0xffe | 0xf00
	}
	hashes[0] = 0
	for _, percentKept := range []int{90, 50, 2, 70, 0} {
		for _, hash := range hashes {
			_, held := want[hash]
			if keep := random.IntN(100) < percentKept; keep && !held {
				want[hash] = idPlace(random.IntN(3))
				p.add(hash, want[hash])
			} else if held && !keep {
				delete(want, hash)
				p.remove(hash)
			}
		}
		got := map[uint32]idPlace{}
		for _, hash := range hashes {
			if place, held := p.get(hash); held {
				got[hash] = place
			}
		}
		require.Equal(t, want, got)
		require.Len(t, want, p.count)
	}
	require.Len(t, p.shards[0].cells, smallestShard)
}
