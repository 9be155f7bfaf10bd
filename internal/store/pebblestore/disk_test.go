package pebblestore

import (
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// finish archives the head of accept's queue.
func finish(t *testing.T, s *Store) error {
	tx := s.Begin(t.Context())
	taken, err := tx.Take([]store.Want{{Queue: "q", Limit: 1}})
	require.NoError(t, err)
	return tx.Commit(&store.Batch{Changes: []*store.Change{moved(taken[0][0], archived)}})
}

func TestTheReserveIsForFinishingWork(t *testing.T) {
	fs := vfs.NewMem()
	s := open(t, "data", fs)
	leave := func(bytes uint64) { fs.TestingSetDiskUsage(vfs.DiskUsage{TotalBytes: 1 << 40, AvailBytes: bytes}) }
	_, known := s.Free()
	require.False(t, known)

	leave(s.disk.reserve())
	require.NoError(t, accept(t, s, 0))

	leave(s.disk.reserve() - 1)
	free, known := s.Free()
	require.True(t, known)
	require.Equal(t, s.disk.reserve()-1, free)
	require.ErrorIs(t, accept(t, s, 1), store.ErrFull)
	require.NoError(t, finish(t, s))

	leave(s.disk.minimum() - 1)
	require.ErrorIs(t, finish(t, s), store.ErrFull)

	leave(1 << 30)
	require.NoError(t, accept(t, s, 1))
}
