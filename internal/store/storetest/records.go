package storetest

import (
	"math"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

func recordsBelongToTheCaller(s *subject) {
	for n, place := range []store.Place{InFlight, Queued("短信"), Archived} {
		c := Move(NewMessage(s.id(n)), place)
		Accept(c.Message, 1)
		r := s.write(c)[0]
		c.Message.Attempts[0].Parts[0].CarrierID, c.Message.Origin.IDs[0] = "written", "written"
		s.records(r.ID)[0].Message.Attempts[0].Parts[0].CarrierID = "read"
		s.same([]store.Record{r, {ID: math.MaxUint64}, {}, r}, s.records(r.ID, math.MaxUint64, 0, r.ID))
	}
	require.Empty(s, s.records())
	require.NoError(s, s.commit(store.Batch{}))
}

func anyBytesComeBack(s *subject) {
	for n, odd := range []string{"", "\x00", "a\xffb", `{"NULL",\}`, "😀", strings.Repeat("长", 12_000)} {
		r := NewMessage(s.id(n))
		m := r.Message
		m.Content.Body, m.From, m.To, m.Reference, m.Campaign, m.Reason = odd, odd, odd, odd, odd, odd
		m.Content.Binary = n%2 == 0
		Accept(m, message.ReceiptKey(math.MaxUint64-uint64(n)))
		m.Attempts[0].Parts[0].CarrierID = odd
		for _, place := range []store.Place{Timed(5), InFlight, Archived} {
			r = s.put(r, place)
			s.same([]store.Record{r}, s.records(r.ID))
		}
	}
}

func takingChangesNothing(s *subject) {
	second, first := s.create(s.id(2), Queued("a")), s.create(s.id(1), Queued("a"))
	s.create(s.id(0), Queued("ab"))
	timed := s.create(s.id(3), Timed(5))
	tx := s.store.Begin(s.Context())
	taken, err := tx.Take([]store.Want{{Queue: "none", Limit: 5}, {Queue: "a", Limit: 5}})
	require.NoError(s, err)
	require.Empty(s, taken[0])
	s.same([]store.Record{first, second}, taken[1])
	require.NoError(s, tx.Commit(&store.Batch{Changes: []*store.Change{Move(second, InFlight)}}))
	tx.Abort()
	s.same([]store.Record{first}, s.take(store.Want{Queue: "a", Limit: 5})[0])
	require.Equal(s, InFlight, s.records(second.ID)[0].Place)

	for range 2 {
		s.same([]store.Record{timed}, peek(s, func(tx store.Tx) (due []store.Record, err error) {
			due, _, err = tx.Due(5, 100)
			return due, err
		}))
	}
}

func keysBelongToTheLast(s *subject) {
	n := 0
	awaitAt := func(place store.Place, keys ...message.ReceiptKey) store.Record {
		n++
		r := NewMessage(s.id(100 - n))
		Accept(r.Message, keys...)
		return s.put(r, place)
	}
	holder := func(key message.ReceiptKey) protocol.ID { return s.awaiting(key)[0].ID }
	places := []store.Place{Timed(5), InFlight}
	for i := range message.ReceiptKey(16) {
		key, more := 10*i+1, []message.ReceiptKey{10*i + 1, 10*i + 2}
		earlier := awaitAt(places[i&1], more[:1+i>>1&1]...)
		require.Equal(s, earlier.ID, holder(key))
		later := awaitAt(places[i>>2&1], more[:1+i>>3&1]...)
		require.Equal(s, later.ID, holder(key))
		earlier = s.put(earlier, Timed(6))
		require.Equal(s, later.ID, holder(key), "a move took the key back")
		later = s.put(later, Timed(7))
		s.put(earlier, Archived)
		require.Equal(s, later.ID, holder(key), "the earlier message took the key with it")
		s.put(later, Archived)
		require.Equal(s, message.Absent, s.awaiting(key)[0].Stage)
	}
}

func onlyAnEndedProcessAbandons(s *subject) {
	left := s.write(Move(NewMessage(s.id(0)), InFlight), Move(NewMessage(s.id(1)), InFlight), Move(NewMessage(s.id(2)), InFlight),
		Move(NewEvent(s.id(3)), InFlight), Move(NewEvent(s.id(4)), InFlight))
	s.create(s.id(5), Queued("a"))
	s.put(s.create(s.id(6), InFlight), Archived)
	require.Empty(s, s.abandoned(10))
	code := s.store.Code()

	s.restart()
	require.NotEqual(s, code, s.store.Code())
	require.Less(s, int(s.store.Code()), protocol.Codes)
	s.create(s.id(7), InFlight)
	s.same(left, s.abandoned(10))
	require.Len(s, s.abandoned(2), 2)

	s.put(left[0], ClaimedAgain)
	s.put(left[2], Queued("a"))
	s.put(left[3], store.Place{})
	s.same([]store.Record{left[1], left[4]}, s.abandoned(2))
	require.ElementsMatch(s, []protocol.ID{s.id(0), s.id(7)}, peek(s, store.Tx.InFlight))
	s.write(Move(left[1], Archived), Move(left[4], Queued("a")))
	require.Empty(s, s.abandoned(10))
}

func sweepRemovesOnlyOldHistory(s *subject) {
	keep := s.now.AddDate(0, 0, -190)
	sweep := func(want []store.Record) {
		s.Helper()
		require.NoError(s, s.store.Sweep(s.Context(), s.now, keep))
		s.same(want, s.allRecords())
	}
	long, edge := protocol.FirstID(s.now.AddDate(0, 0, -300)), protocol.FirstID(keep)
	s.put(s.create(long, InFlight), Archived)
	s.create(edge-1, Archived)
	secret := NewMessage(long + 3)
	secret.Message.Ephemeral = true
	Accept(secret.Message, 9)
	kept := []store.Record{
		s.create(long+1, Queued("a")), s.create(long+2, InFlight), s.put(secret, Timed(5)), s.create(edge-2, InFlight),
		s.create(edge, Archived), s.create(s.id(0), Archived), s.put(NewEvent(long+4), Queued("a")),
	}
	sweep(kept)
	s.same([]store.Record{{ID: long}, {ID: edge - 1}}, s.records(long, edge-1))
	require.Equal(s, secret.ID, s.awaiting(9)[0].ID)

	s.restart()
	for _, r := range kept[:4] {
		s.put(r, Archived)
	}
	require.Equal(s, Archived, s.records(long + 1)[0].Place)
	sweep(kept[4:])
}
