package reports

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoTwoDimensionsNeedTheRollUpThatHasThemAll(t *testing.T) {
	t.Parallel()
	for second := range Dimensions {
		for first := range second {
			pair := SetOf(first, second)
			assert.True(t, slices.ContainsFunc(rollups, func(r rollup) bool { return r.by != everything.by && r.by.covers(pair) }), "%v and %v", first, second)
		}
	}
}
