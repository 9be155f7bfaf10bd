package window

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var start = time.Unix(1000, 0)

func TestEachRequestIsAnsweredOrExpiresOnce(t *testing.T) {
	var w Window[string]
	w.Add(1, "answered", start)
	w.Add(2, "late", start.Add(time.Second))
	w.Add(3, "young", start.Add(30*time.Second))
	entry, known := w.Answer(1)
	require.True(t, known)
	require.Equal(t, Entry[string]{Request: "answered", Sent: start}, entry)

	require.Empty(t, w.Expire(start.Add(60*time.Second), time.Minute))
	require.Equal(t, start.Add(61*time.Second), w.Deadline(time.Minute))
	require.Equal(t, []string{"late"}, w.Expire(start.Add(61*time.Second), time.Minute))
	require.Equal(t, 1, w.Len())

	entry, _ = w.Answer(2)
	require.True(t, entry.Late)
	_, known = w.Answer(2)
	require.False(t, known)
	require.Equal(t, 1, w.Len())
}

func TestOnlyTheLatestTimeoutsAreRemembered(t *testing.T) {
	var w Window[int]
	for seq := range uint32(Remembered + 1) {
		w.Add(seq, 0, start)
		w.Expire(start.Add(time.Minute), time.Minute)
	}
	require.False(t, w.Holds(0))
	require.True(t, w.Holds(1))
	require.Zero(t, w.Deadline(time.Minute))
}
