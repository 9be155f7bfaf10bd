package storetest

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/store"
)

func entriesScanInByteOrder(s *subject) {
	names := []string{"", "\x00", "B", "a", "a\x00", "ab", "é", strings.Repeat("\xff", 1024)}
	for _, name := range names {
		elsewhere := value(name, "elsewhere")
		elsewhere.Space++
		s.set(value(name, "of "+name), elsewhere)
	}
	s.restart()
	for _, name := range names {
		require.Equal(s, "of "+name, string(s.entry(name).Value))
	}
	require.Equal(s, names, s.names(store.EntryRange{Space: store.Catalog, Limit: 99}))
	require.Equal(s, names[3:5], s.names(store.EntryRange{Space: store.Catalog, From: "a", To: "ab", Limit: 99}))
	require.Equal(s, names[2:4], s.names(store.EntryRange{Space: store.Catalog, From: "A", Limit: 2}))
	require.Equal(s, []string{"ab", "a\x00"}, s.names(store.EntryRange{Space: store.Catalog, To: "é", Reverse: true, Limit: 2}))
	require.Empty(s, s.names(store.EntryRange{Space: store.Catalog, From: "b", To: "a", Limit: 99}))

	s.set(removal("a"), removal("never there"), value("B", ""))
	entries, err := s.store.Entries(s.Context(), []store.Key{key("ab"), key("a"), key("B"), key("ab")})
	require.NoError(s, err)
	require.Equal(s, "of ab", string(entries[0].Value))
	require.Zero(s, entries[1].Version)
	require.NotZero(s, entries[2].Version)
	require.Empty(s, entries[2].Value)
	require.Equal(s, entries[0], entries[3])
}

func checkedEntriesConflict(s *subject) {
	conflicts := func(w store.EntryWrite) {
		s.Helper()
		require.ErrorIs(s, s.commit(store.Batch{Entries: []store.EntryWrite{w}}), store.ErrConflict)
	}
	conflicts(checked(value("k", "x"), 1))
	s.set(checked(value("k", "1"), 0))
	first := s.entry("k").Version
	conflicts(checked(value("k", "x"), 0))
	s.set(checked(value("k", "2"), first))
	second := s.entry("k").Version
	conflicts(checked(value("k", "x"), first))
	conflicts(checked(removal("k"), first))
	s.set(checked(removal("k"), second))

	s.restart()
	s.set(checked(value("k", "3"), 0))
	third := s.entry("k").Version
	require.NotContains(s, []uint64{0, first, second}, third, "a version came back")
	s.set(value("k", "4"))
	conflicts(checked(value("k", "x"), third))
	require.Equal(s, "4", string(s.entry("k").Value))
}

func rangesAreCleared(s *subject) {
	for _, name := range []string{"", "a", "b", "b\x00", "c", "d", "\xff\xff"} {
		next := value(name, "x")
		next.Space++
		s.set(value(name, "x"), next)
	}
	require.NoError(s, s.commit(store.Batch{
		Cleared: []store.EntryRange{{Space: store.Catalog, From: "a", To: "c", Limit: 1}, {Space: store.Catalog, From: "d"}},
		Entries: []store.EntryWrite{value("b", "again")},
	}))
	for range 2 {
		require.Equal(s, []string{"", "b", "c"}, s.names(store.EntryRange{Space: store.Catalog, Limit: 99}))
		require.Equal(s, "again", string(s.entry("b").Value))
		require.Zero(s, s.entry("a").Version)
		s.restart()
	}
	require.NoError(s, s.commit(store.Batch{Cleared: []store.EntryRange{{Space: store.Catalog}}}))
	require.Empty(s, s.names(store.EntryRange{Space: store.Catalog, Limit: 99}))
	require.Len(s, s.names(store.EntryRange{Space: store.Catalog + 1, Limit: 99}), 7)
}

func countersAddUp(s *subject) {
	add := func(additions ...store.Addition) error { return s.commit(store.Batch{Counters: additions}) }
	require.ErrorIs(s, add(store.Addition{Name: "a", Delta: 6, Ceiling: 5}), store.ErrConflict)
	require.NoError(s, add(store.Addition{Name: "a", Delta: 3}, store.Addition{Name: "B", Delta: -2}, store.Addition{Name: "a\x00\xff", Delta: 1 << 40}))
	s.restart()
	require.NoError(s, add(store.Addition{Name: "a", Delta: 2, Ceiling: 5}))
	require.ErrorIs(s, add(store.Addition{Name: "a", Delta: 1, Ceiling: 5}), store.ErrConflict)
	require.Equal(s, []int64{5, 0, -2}, s.counters("a", "none", "B"))
	got, err := s.store.ScanCounters(s.Context(), "B", "a\x00\xff")
	require.NoError(s, err)
	require.Equal(s, []store.Counter{{Name: "B", Value: -2}, {Name: "a", Value: 5}}, got)
}

func allowanceIsTheRoom(s *subject) {
	require.NoError(s, s.commit(store.Batch{Counters: []store.Addition{{Name: "in credit", Delta: -5}, {Name: "in debt", Delta: 2}}}))
	tx := s.store.Begin(s.Context())
	allowed, err := tx.Allow([]store.Allowance{{Name: "in debt", Amount: 1}, {Name: "new", Ceiling: 3, Amount: 3}, {Name: "in credit", Amount: 9}})
	require.NoError(s, err)
	require.Equal(s, []int64{-2, 3, 5}, allowed)
	require.NoError(s, tx.Commit(&store.Batch{Counters: []store.Addition{{Name: "in credit", Delta: 4}}}))
	allowed, err = s.store.Begin(s.Context()).Allow([]store.Allowance{{Name: "in credit", Amount: 9}})
	require.NoError(s, err)
	require.Equal(s, []int64{1}, allowed)
}

func conflictWritesNothing(s *subject) {
	r := s.create(s.id(1), Queued("a"))
	s.set(value("stays", "x"))
	for _, cause := range []store.Batch{
		{Entries: []store.EntryWrite{checked(value("absent", "x"), 9)}},
		{Counters: []store.Addition{{Name: "quota", Delta: 2, Ceiling: 1}}},
	} {
		require.ErrorIs(s, s.commit(store.Batch{
			Changes:  []*store.Change{Move(r, InFlight), Move(NewMessage(s.id(2)), Queued("b"))},
			Cleared:  []store.EntryRange{{Space: store.Catalog, From: "s"}},
			Entries:  append([]store.EntryWrite{value("k", "x")}, cause.Entries...),
			Counters: append([]store.Addition{{Name: "n", Delta: 5}}, cause.Counters...),
		}), store.ErrConflict)
	}
	require.NoError(s, s.commit(store.Batch{Counters: []store.Addition{{Name: "n", Delta: 1}}}))
	require.Equal(s, []int64{1, 0}, s.counters("n", "quota"))
	s.same([]store.Record{r}, s.allRecords())
	require.Equal(s, []string{"stays"}, s.names(store.EntryRange{Space: store.Catalog, Limit: 99}))
	queues, err := s.store.Queues(s.Context())
	require.NoError(s, err)
	require.Equal(s, []store.QueueStat{{Queue: "a", Depth: 1, Oldest: r.ID}}, queues)
}

func racingWritersLoseNoUpdate(s *subject) {
	const writers, each = 4, 10
	var group errgroup.Group
	for range writers {
		group.Go(func() error {
			for done := 0; done < each; {
				entries, err := s.store.Entries(s.Context(), []store.Key{key("k")})
				if err != nil {
					return err
				}
				longer := checked(value("k", string(entries[0].Value)+"+"), entries[0].Version)
				err = s.commit(store.Batch{Entries: []store.EntryWrite{longer}, Counters: []store.Addition{{Name: "n", Delta: 1}}})
				if err == nil {
					done++
				} else if !errors.Is(err, store.ErrConflict) {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(s, group.Wait())
	require.Len(s, s.entry("k").Value, writers*each)
	require.Equal(s, []int64{writers * each}, s.counters("n"))
}

func sweepRemovesExpiredEntries(s *subject) {
	expiring := func(name string, in int64) store.EntryWrite {
		w := value(name, "x")
		w.Expires = s.now.Unix() + in
		return w
	}
	sweep := func(now time.Time) []string {
		require.NoError(s, s.store.Sweep(s.Context(), now, now.AddDate(-1, 0, 0)))
		return s.names(store.EntryRange{Space: store.Catalog, Limit: 99})
	}
	var many []store.EntryWrite
	for n := range 2500 {
		many = append(many, expiring(strconv.Itoa(n), -1-int64(n%7)))
	}
	s.set(many...)
	s.set(expiring("extended", -1), expiring("freed", -1), expiring("gone", -1), expiring("now", 0), expiring("cut", 50), value("never", "x"))
	s.set(expiring("extended", 50), value("freed", "x"), removal("gone"), expiring("cut", -1))
	require.Equal(s, []string{"extended", "freed", "never", "now"}, sweep(s.now))
	require.Equal(s, s.now.Unix()+50, s.entry("extended").Expires)
	s.restart()
	require.Equal(s, []string{"freed", "never"}, sweep(s.now.Add(time.Minute)))
}
