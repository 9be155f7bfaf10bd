package importer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRangesAgreeWithTheirFunction(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		sets := []Prefixes{{}, {}, {}}
		for range 8 {
			sets[random.IntN(3)][fmt.Sprintf("%d%d%d", 1+random.IntN(2), random.IntN(3), random.IntN(3))[:1+random.IntN(3)]] = true
		}
		outcome := func(digits string) int {
			switch {
			case sets[0].Has(digits) && !sets[1].Has(digits):
				return 0
			case sets[2].Has(digits):
				return 1
			}
			return 2
		}
		ranges := Ranges(sets, outcome)
		for n := 100; n < 400; n++ {
			number, got := fmt.Sprint(n), 0
			if i := slices.IndexFunc(ranges, func(r Range[int]) bool {
				return len(r.Prefixes) == 0 || slices.ContainsFunc(r.Prefixes, func(p string) bool { return Prefixes{p: true}.Has(number) })
			}); i >= 0 {
				got = ranges[i].Outcome
			}
			require.Equal(t, outcome(number), got, "%s in %v", number, sets)
		}
	}
}

func TestPatternPrefixes(t *testing.T) {
	for pattern, want := range map[string][]string{
		`^\+?44`: {"+44", "44"}, `^(33|4[45])\d+$`: {"33", "44", "45"}, `^2547[0-2].*`: {"25470", "25471", "25472"}, `.*`: {""},
		`44`: nil, `^4.*7`: nil, `^\d{9}1`: nil, `(`: nil,
	} {
		got, err := PatternPrefixes(&Line{Value: pattern}, false)
		assert.Equal(t, want, got, pattern)
		assert.Equal(t, want == nil, err != nil, pattern)
	}
}
