// Package storetest is the contract that every store.Store must keep.
package storetest

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Opener makes new, empty data, and returns a function that opens it as a new
// process would. The suite closes each store, and does so before it opens the
// same data again.
type Opener func(t *testing.T) (open func() store.Store)

// Run tests a store against the contract.
func Run(t *testing.T, open Opener) {
	for _, c := range []struct {
		name string
		test func(*subject)
	}{
		{"RecordsKeepTheirPlaceBodyAndVersion", recordsKeepTheirState},
		{"TakingChangesNothing", takingChangesNothing},
		{"DueIsExactAndEarliestFirst", dueIsExact},
		{"OnlyAnEndedProcessAbandons", onlyAnEndedProcessAbandons},
		{"DenseRecordsFollowTheModel", denseRecordsFollowTheModel},
		{"SparseRecordsFollowTheModel", sparseRecordsFollowTheModel},
		{"EntriesScanInByteOrder", entriesScanInByteOrder},
		{"CheckedEntriesConflict", checkedEntriesConflict},
		{"CountersAddUp", countersAddUp},
		{"AConflictWritesNothing", conflictWritesNothing},
		{"RacingWritersLoseNoUpdate", racingWritersLoseNoUpdate},
		{"SweepRemovesExpiredEntries", sweepRemovesExpiredEntries},
		{"SweepRemovesOnlyOldHistory", sweepRemovesOnlyOldHistory},
		{"CopyMovesEverything", copyMovesEverything},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(newSubject(t, open)) })
	}
}

// subject is a store under test, with calls that fail the test on an error.
type subject struct {
	*testing.T
	store  store.Store
	opener Opener
	open   func() store.Store
	// now is fixed for the test.
	now time.Time
}

func newSubject(t *testing.T, opener Opener) *subject {
	s := &subject{T: t, opener: opener, open: opener(t), now: time.Now().Truncate(time.Second)}
	s.store = s.open()
	t.Cleanup(func() { require.NoError(t, s.store.Close()) })
	return s
}

func (s *subject) restart() {
	require.NoError(s, s.store.Close())
	s.store = s.open()
}

func (s *subject) id(n int) protocol.ID { return protocol.FirstID(s.now) + protocol.ID(n) }

func (s *subject) commit(batch store.Batch) error { return store.Write(s.Context(), s.store, &batch) }

// put moves a record, or creates one of version 0, and returns it as it now is.
func (s *subject) put(r store.Record, to store.Place) store.Record {
	s.Helper()
	w := moveTo(r, to)
	require.NoError(s, s.commit(store.Batch{Records: []store.RecordWrite{w}}))
	return written(w)
}

func (s *subject) create(id protocol.ID, at store.Place) store.Record {
	s.Helper()
	return s.put(store.Record{ID: id, Body: id.Append([]byte{0, 0xff})}, at)
}

func moveTo(r store.Record, to store.Place) store.RecordWrite {
	w := store.RecordWrite{Record: r, Was: r.Place}
	w.Place = to
	return w
}

// written returns what a read gives after w.
func written(w store.RecordWrite) store.Record {
	if w.Stage == store.Absent {
		return store.Record{ID: w.ID}
	}
	w.Version++
	return w.Record
}

func (s *subject) record(id protocol.ID) store.Record {
	s.Helper()
	records, err := s.store.Records(s.Context(), []protocol.ID{id})
	require.NoError(s, err)
	require.Len(s, records, 1)
	return records[0]
}

func (s *subject) allRecords() []store.Record {
	s.Helper()
	records, err := s.store.ScanRecords(s.Context(), store.RecordRange{To: math.MaxUint64, Limit: 10_000})
	require.NoError(s, err)
	return records
}

// peek returns what a transaction takes, and aborts it.
func peek[T any](s *subject, take func(store.Tx) (T, error)) T {
	s.Helper()
	tx := s.store.Begin(s.Context())
	defer tx.Abort()
	taken, err := take(tx)
	require.NoError(s, err)
	return taken
}

func (s *subject) take(wants ...store.Want) [][]store.Record {
	s.Helper()
	taken := peek(s, func(tx store.Tx) ([][]store.Record, error) { return tx.Take(wants) })
	require.Len(s, taken, len(wants))
	return taken
}

func (s *subject) due(now time.Time, limit int) []store.Record {
	s.Helper()
	return peek(s, func(tx store.Tx) ([]store.Record, error) { return tx.Due(now, limit) })
}

func (s *subject) abandoned(limit int) []store.Record {
	s.Helper()
	return peek(s, func(tx store.Tx) ([]store.Record, error) { return tx.Abandoned(limit) })
}

func (s *subject) set(writes ...store.EntryWrite) {
	s.Helper()
	require.NoError(s, s.commit(store.Batch{Entries: writes}))
}

func (s *subject) entry(name string) store.Entry {
	s.Helper()
	entries, err := s.store.Entries(s.Context(), []store.Key{key(name)})
	require.NoError(s, err)
	require.Len(s, entries, 1)
	return entries[0]
}

func (s *subject) names(r store.EntryRange) (names []string) {
	s.Helper()
	entries, err := s.store.ScanEntries(s.Context(), r)
	require.NoError(s, err)
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names
}

func (s *subject) counters(names ...string) []int64 {
	s.Helper()
	sums, err := s.store.Counters(s.Context(), names)
	require.NoError(s, err)
	return sums
}

// same compares lists, an empty one being as good as nil.
func same[T any](s *subject, want, got []T) {
	s.Helper()
	if len(want)+len(got) > 0 {
		require.Equal(s, want, got)
	}
}

var (
	claimed = store.Place{Stage: store.Claimed}
	history = store.Place{Stage: store.History}
)

func waiting(queue string, wake int64) store.Place {
	return store.Place{Stage: store.Waiting, Queue: queue, Wake: wake}
}

func key(name string) store.Key { return store.Key{Space: store.Catalog, Name: name} }

func value(name, text string) store.EntryWrite {
	return store.EntryWrite{Entry: store.Entry{Key: key(name), Value: []byte(text)}}
}

func removal(name string) store.EntryWrite {
	return store.EntryWrite{Entry: store.Entry{Key: key(name)}, Delete: true}
}

func checked(w store.EntryWrite, version uint64) store.EntryWrite {
	w.Checked, w.Version = true, version
	return w
}
