// Package storetest is the contract that every store.Store must keep.
package storetest

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// everything is a limit that no test reaches.
const everything = 100_000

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
		{"RecordsBelongToTheCaller", recordsBelongToTheCaller},
		{"AnyBytesComeBack", anyBytesComeBack},
		{"TakingChangesNothing", takingChangesNothing},
		{"ATimedQueueIsWokenHoweverManyOthersAreDue", timedQueuesWakeApart},
		{"AKeyBelongsToTheLastThatCameToAwaitIt", keysBelongToTheLast},
		{"OnlyAnEndedProcessAbandons", onlyAnEndedProcessAbandons},
		{"DenseRecordsFollowTheModel", func(s *subject) { followTheModel(s, 1, 1) }},
		{"SparseRecordsFollowTheModel", func(s *subject) { followTheModel(s, 2, 23) }},
		{"RecordsOfManyDaysFollowTheModel", func(s *subject) { followTheModel(s, 3, 3600<<32) }},
		{"EntriesScanInByteOrder", entriesScanInByteOrder},
		{"CheckedEntriesConflict", checkedEntriesConflict},
		{"RangesAreClearedBeforeEntriesAreWritten", rangesAreCleared},
		{"CountersAddUp", countersAddUp},
		{"AnAllowanceIsTheRoomUnderACeiling", allowanceIsTheRoom},
		{"AConflictWritesNothing", conflictWritesNothing},
		{"RacingWritersLoseNoUpdate", racingWritersLoseNoUpdate},
		{"SweepRemovesExpiredEntries", sweepRemovesExpiredEntries},
		{"SweepRemovesOnlyOldHistory", sweepRemovesOnlyOldHistory},
		{"RedactionsAndPurgesChangeNothingElse", redactionsAndPurges},
		{"AnAddressesFactsAreFoundWithoutReadingAll", addressedFactsAreFound},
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

// write commits changes, and returns their records as they now are.
func (s *subject) write(changes ...*store.Change) []store.Record {
	s.Helper()
	require.NoError(s, s.commit(store.Batch{Changes: changes}))
	return recordsAfter(changes)
}

func recordsAfter(changes []*store.Change) (written []store.Record) {
	for _, c := range changes {
		r := clone(c.Record)
		if r.Version++; r.Stage == message.Absent {
			r = store.Record{ID: r.ID}
		}
		written = append(written, r)
	}
	return written
}

// put moves a record, or creates one that is Absent.
func (s *subject) put(r store.Record, to store.Place) store.Record {
	s.Helper()
	return s.write(Move(r, to))[0]
}

func (s *subject) create(id protocol.ID, at store.Place) store.Record {
	s.Helper()
	return s.put(NewMessage(id), at)
}

func (s *subject) records(ids ...protocol.ID) []store.Record {
	s.Helper()
	records, err := s.store.Records(s.Context(), ids)
	require.NoError(s, err)
	require.Len(s, records, len(ids))
	return records
}

// allRecords returns the messages and then the others.
func (s *subject) allRecords() []store.Record {
	s.Helper()
	messages, err := s.store.MessageIDs(s.Context(), store.IDRange{To: math.MaxUint64, Limit: everything})
	require.NoError(s, err)
	others, err := s.store.OtherIDs(s.Context(), 0, everything)
	require.NoError(s, err)
	return s.records(append(messages, others...)...)
}

// same compares records. Only a shared store keeps versions.
func (s *subject) same(want, got []store.Record) {
	s.Helper()
	require.Equal(s, idsOf(want), idsOf(got))
	for i := range want {
		a, b := clone(want[i]), clone(got[i])
		if !s.store.Shared() {
			a.Version, b.Version = 0, 0
		}
		require.Equal(s, a, b)
	}
}

func idsOf(records []store.Record) (ids []protocol.ID) {
	for i := range records {
		ids = append(ids, records[i].ID)
	}
	return ids
}

func byID(records []store.Record) []store.Record {
	slices.SortFunc(records, func(a, b store.Record) int { return cmp.Compare(a.ID, b.ID) })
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

func (s *subject) awaiting(keys ...message.ReceiptKey) []store.Record {
	s.Helper()
	found := peek(s, func(tx store.Tx) ([]store.Record, error) { return tx.Awaiting(keys) })
	require.Len(s, found, len(keys))
	return found
}

func (s *subject) abandoned(limit int) []store.Record {
	s.Helper()
	return byID(peek(s, func(tx store.Tx) ([]store.Record, error) { return tx.Abandoned(limit) }))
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
