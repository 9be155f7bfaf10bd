package storetest

import (
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

func timedQueuesWakeApart(s *subject) {
	const crowd, limit = 1000, 128
	in := func(queue string, wake message.Time) store.Place {
		return store.Place{Stage: message.Waiting, Queue: queue, Wake: wake}
	}
	var changes []*store.Change
	for n := range crowd {
		changes = append(changes, Move(NewMessage(s.id(n)), in("expiring", 1)), Move(NewMessage(s.id(crowd+n)), in(store.TimedPrefix+"crowd", 2)))
	}
	s.write(changes...)
	code := s.create(s.id(3*crowd), in(store.TimedPrefix+"code", 9))
	s.create(s.id(3*crowd+1), in(store.TimedPrefix+"code", 11))

	woken := 0
	for round, next := 0, message.Time(0); next <= 10; round++ {
		tx := s.store.Begin(s.Context())
		due, later, err := tx.Due(10, limit)
		require.NoError(s, err)
		require.LessOrEqual(s, len(due), 2*limit)
		if round == 0 {
			require.Contains(s, idsOf(due), code.ID)
		}
		changes = nil
		for _, r := range due {
			changes = append(changes, Move(r, Archived))
		}
		require.NoError(s, tx.Commit(&store.Batch{Changes: changes}))
		woken, next = woken+len(due), later
		require.LessOrEqual(s, next, message.Time(11))
	}
	require.Equal(s, 2*crowd+1, woken)
}
