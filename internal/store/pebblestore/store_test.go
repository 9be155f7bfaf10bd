package pebblestore

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/storetest"
	"github.com/shortwire-sms/shortwire/protocol"
)

func open(t testing.TB, dir string, fs vfs.FS) *Store {
	t.Helper()
	s, err := Open(dir, Options{FS: fs})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// perRound is the number of records that accept queues.
const perRound = 20

// accept commits round n, counting from 0: queued records and a count of them.
func accept(t testing.TB, s *Store, n int) error {
	batch := store.Batch{Counters: []store.Addition{{Name: "accepted", Delta: perRound}}}
	for i := range perRound {
		place := store.Place{Stage: store.Waiting, Queue: "q"}
		record := store.Record{ID: protocol.ID(n*perRound + i + 1), Place: place, Body: noise(n*perRound+i, 1000)}
		batch.Records = append(batch.Records, store.RecordWrite{Record: record})
	}
	return store.Write(t.Context(), s, &batch)
}

// rounds returns how many rounds of accept s holds, having checked that each is whole.
func rounds(t testing.TB, s *Store) int {
	t.Helper()
	sums, err := s.Counters(t.Context(), []string{"accepted"})
	require.NoError(t, err)
	records, err := s.ScanQueue(t.Context(), "q", 0, 1<<30)
	require.NoError(t, err)
	require.Equal(t, int(sums[0]), len(records))
	if len(records) > 0 {
		queues, err := s.Queues(t.Context())
		require.NoError(t, err)
		require.Equal(t, []store.QueueStat{{Queue: "q", Depth: sums[0], Oldest: 1}}, queues)
		require.Equal(t, noise(len(records)-1, 1000), records[len(records)-1].Body)
	}
	return len(records) / perRound
}

// noise returns bytes that depend on seed and do not compress.
func noise(seed, size int) []byte {
	data := make([]byte, 0, size+8)
	for x := uint64(seed); len(data) < size; {
		x = x*6364136223846793005 + 1442695040888963407
		data = be.AppendUint64(data, x^x>>29)
	}
	return data[:size]
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() store.Store {
		fs := vfs.NewMem()
		return func() store.Store { return open(t, "data", fs) }
	})
}

func TestWorksInOneBubbleAfterAnother(t *testing.T) {
	for range 2 {
		synctest.Test(t, func(t *testing.T) {
			s, err := OpenInMemory()
			require.NoError(t, err)
			for n := range 600 {
				require.NoError(t, accept(t, s, n))
			}
			require.Equal(t, 600, rounds(t, s))
			require.NoError(t, s.Close())
			require.ErrorIs(t, accept(t, s, 600), errClosed)
		})
	}
}

func TestRefusesAnotherFormat(t *testing.T) {
	fs := vfs.NewMem()
	s := open(t, "data", fs)
	require.NoError(t, s.write(0, func(e *engine) error {
		e.draft.setNumber(formatKey, format+1)
		return nil
	}))
	require.NoError(t, s.Close())
	_, err := Open("data", Options{FS: fs})
	require.ErrorContains(t, err, "has format 4, and this program reads format 3")
}

func TestRefusesASecondProcess(t *testing.T) {
	const variable = "PEBBLESTORE_TEST_HELD_FOLDER"
	if dir := os.Getenv(variable); dir != "" {
		_, err := Open(dir, Options{})
		require.ErrorContains(t, err, dir+" is in use by another process")
		return
	}
	dir := t.TempDir()
	s := open(t, dir, nil)
	second := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	second.Env = append(os.Environ(), variable+"="+dir)
	output, err := second.CombinedOutput()
	require.NoError(t, err, string(output))
	require.NoError(t, accept(t, s, 0))
}

func TestBackupOfARunningStoreOpens(t *testing.T) {
	dir, backup := filepath.Join(t.TempDir(), "new", "data"), filepath.Join(t.TempDir(), "backup")
	s := open(t, dir, nil)
	for n := range 20 {
		require.NoError(t, accept(t, s, n))
	}
	done := make(chan error)
	go func() { done <- s.Backup(backup) }()
	for n := 20; n < 40; n++ {
		require.NoError(t, accept(t, s, n))
	}
	require.NoError(t, <-done)
	require.ErrorIs(t, s.Backup(backup), os.ErrExist)
	for _, folder := range []string{dir, backup} {
		info, err := os.Stat(folder)
		require.NoError(t, err)
		require.EqualValues(t, 0o700, info.Mode().Perm())
	}
	require.GreaterOrEqual(t, rounds(t, open(t, backup, nil)), 20)
	require.Equal(t, 40, rounds(t, s))
}

func TestClaimsSurviveTheRewritingOfTheirLog(t *testing.T) {
	disk := vfs.NewMem()
	s, err := Open("store", Options{FS: disk})
	require.NoError(t, err)
	claimed, body := store.Place{Stage: store.Claimed}, make([]byte, 10_000)
	const commits = 3 * minLog / 10_000
	// The first claim outlasts every rewrite; each of the others ends at the next commit.
	for id := protocol.ID(1); id <= commits; id++ {
		batch := store.Batch{Records: []store.RecordWrite{{Record: store.Record{ID: id, Place: claimed, Body: body}}}}
		if id > 2 {
			batch.Records = append(batch.Records, store.RecordWrite{Record: store.Record{ID: id - 1, Version: 1}, Was: claimed})
		}
		require.NoError(t, store.Write(t.Context(), s, &batch))
	}
	require.NoError(t, s.Close())

	s, err = Open("store", Options{FS: disk})
	require.NoError(t, err)
	defer s.Close()
	require.Less(t, len(s.engine.claims.rows), commits/2)
	abandoned, err := s.Begin(t.Context()).Abandoned(10)
	require.NoError(t, err)
	require.Equal(t, []store.Record{
		{ID: 1, Version: 1, Place: claimed, Body: body}, {ID: commits, Version: 1, Place: claimed, Body: body},
	}, abandoned)
}
