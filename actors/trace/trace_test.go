package trace

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestARingKeepsTheLatestLines(t *testing.T) {
	ring := NewRing(time.Unix(10, 0))
	for range Capacity + 5 {
		ring.Add(Line{})
	}
	lines := ring.Lines(0)
	require.Len(t, lines, Capacity)
	require.EqualValues(t, 6, lines[0].Number)
	require.Len(t, ring.Lines(Capacity+3), 2)
	require.True(t, ring.On(time.Unix(9, 0)))
	require.False(t, ring.On(time.Unix(10, 0)))
}
