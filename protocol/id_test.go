package protocol

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestIDsRiseAndRunsNeverCarryOutOfSixteenBits(t *testing.T) {
	random, source, now := rand.New(rand.NewPCG(1, 2)), NewIDSource(Codes-1), time.Unix(1_800_000_000, 0)
	var last ID
	for range 30_000 {
		// The clock also steps backwards.
		now = now.Add(time.Duration(random.IntN(1000)-450) * time.Millisecond / 100)
		n := 1 + random.IntN(MaxRun)
		first := source.Next(now, n)
		if first <= last || first>>16 != (first+ID(n-1))>>16 {
			t.Fatalf("a run of %d from %s follows %s", n, first, last)
		}
		last = first + ID(n-1)
	}
	require.WithinDuration(t, now, last.Time(), 2*time.Second)
}

func TestProcessesWithDifferentCodesNeverShareAnID(t *testing.T) {
	now := time.Now()
	one, other := NewIDSource(1), NewIDSource(2)
	seen := map[ID]bool{}
	for range 1 << counterBits / MaxRun * 2 {
		seen[one.Next(now, MaxRun)], seen[other.Next(now, MaxRun)] = true, true
	}
	require.Len(t, seen, 1<<counterBits/MaxRun*4)
}

func TestIDReadsBackFromItsText(t *testing.T) {
	id, err := ParseID(ID(0x6b49d2000010000f).String())
	require.NoError(t, err)
	require.Equal(t, ID(0x6b49d2000010000f), id)
	for _, bad := range []string{"", "f", "+b49d2000010000f", "6b49d2000010000f0"} {
		_, err := ParseID(bad)
		require.Error(t, err, bad)
	}
}
