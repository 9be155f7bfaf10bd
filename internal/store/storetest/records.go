package storetest

import (
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

func recordsKeepTheirState(s *subject) {
	require.Zero(s, s.record(s.id(1)).Version)
	r := s.create(s.id(1), claimed)
	for _, place := range []store.Place{waiting("短信", 7), waiting("短信", 7), waiting("", 9), claimed, claimed, history} {
		r.Body = append(r.Body, '+')
		r = s.put(r, place)
		require.Equal(s, r, s.record(r.ID))
	}
	require.EqualValues(s, 7, r.Version)

	body := []byte("mine")
	s.put(store.Record{ID: s.id(2), Body: body}, claimed)
	clear(body)
	clear(s.record(s.id(2)).Body)
	records, err := s.store.Records(s.Context(), []protocol.ID{s.id(2), s.id(3), s.id(1), s.id(2)})
	require.NoError(s, err)
	require.Equal(s, "mine", string(records[0].Body))
	require.Zero(s, records[1].Version)
	require.Equal(s, []store.Record{r, records[0]}, records[2:])
	require.NoError(s, s.commit(store.Batch{}))
}

func takingChangesNothing(s *subject) {
	second, first := s.create(s.id(2), waiting("a", 0)), s.create(s.id(1), waiting("a", 0))
	s.create(s.id(0), waiting("ab", 0))
	tx := s.store.Begin(s.Context())
	taken, err := tx.Take([]store.Want{{Queue: "none", Limit: 5}, {Queue: "a", Limit: 5}})
	require.NoError(s, err)
	require.Empty(s, taken[0])
	require.Equal(s, []store.Record{first, second}, taken[1])
	require.NoError(s, tx.Commit(&store.Batch{Records: []store.RecordWrite{moveTo(second, claimed)}}))
	tx.Abort()
	require.Equal(s, []store.Record{first}, s.take(store.Want{Queue: "a", Limit: 5})[0])
	require.Equal(s, store.Claimed, s.record(second.ID).Stage)
}

func dueIsExact(s *subject) {
	at := func(ms int64) time.Time { return s.now.Add(time.Duration(ms) * time.Millisecond) }
	s.create(s.id(1), waiting("a", 0))
	late := s.create(s.id(2), waiting("a", at(5000).UnixMilli()))
	require.Empty(s, s.due(at(0), 5))
	soon := s.create(s.id(3), waiting("", at(10).UnixMilli()))
	require.Empty(s, s.due(at(9), 5))
	require.Equal(s, []store.Record{soon}, s.due(at(10), 5))
	require.Equal(s, []store.Record{soon}, s.due(at(5000), 1))
	s.put(soon, claimed)
	require.Empty(s, s.due(at(4999), 5))
	past := s.create(s.id(4), waiting("", at(-60_000).UnixMilli()))
	require.Equal(s, []store.Record{past, late}, s.due(at(5000), 5))
}

func onlyAnEndedProcessAbandons(s *subject) {
	var left []store.Record
	for n := range 5 {
		left = append(left, s.create(s.id(n), claimed))
	}
	s.create(s.id(5), waiting("a", 0))
	s.put(s.create(s.id(6), claimed), history)
	require.Empty(s, s.abandoned(10))
	code := s.store.Code()

	s.restart()
	require.NotEqual(s, code, s.store.Code())
	require.Less(s, int(s.store.Code()), protocol.Codes)
	s.create(s.id(7), claimed)
	require.ElementsMatch(s, left, s.abandoned(10))
	require.Len(s, s.abandoned(2), 2)

	s.put(left[0], claimed)
	s.put(left[2], waiting("a", 0))
	s.put(left[3], store.Place{})
	require.ElementsMatch(s, []store.Record{left[1], left[4]}, s.abandoned(2))
	s.put(left[1], history)
	s.put(left[4], history)
	require.Empty(s, s.abandoned(10))
}

func sweepRemovesOnlyOldHistory(s *subject) {
	long := protocol.FirstID(s.now.AddDate(0, 0, -300))
	s.put(s.create(long, claimed), history)
	kept := []store.Record{
		s.create(long+1, waiting("a", 0)),
		s.create(long+2, claimed),
		s.create(protocol.FirstID(s.now.AddDate(0, 0, -190)), history),
		s.create(s.id(0), history),
	}
	require.NoError(s, s.store.Sweep(s.Context(), s.now, s.now.AddDate(0, 0, -190)))
	require.Equal(s, kept, s.allRecords())
	require.Zero(s, s.record(long).Version)
}
