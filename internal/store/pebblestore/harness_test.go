package pebblestore

import (
	"errors"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

var (
	inFlight = store.Place{Stage: message.InFlight, Claim: 7}
	archived = store.Place{Stage: message.Archived}
	queued   = store.Place{Stage: message.Waiting, Queue: "q", Wake: message.Never - 1}
)

func waitingUntil(wake message.Time) store.Place {
	return store.Place{Stage: message.Waiting, Wake: wake}
}

func open(t testing.TB, dir string, fs vfs.FS) *Store { return openWith(t, dir, Options{FS: fs}) }

func openWith(t testing.TB, dir string, options Options) *Store {
	t.Helper()
	s, err := Open(dir, options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func created(id protocol.ID, at store.Place, body string) *store.Change {
	m := &message.Message{ID: id, Tenant: "acme", To: "+447700900123", Content: text.Content{Body: body}}
	return &store.Change{Record: store.Record{ID: id, Place: at, Message: m}}
}

func moved(r store.Record, to store.Place) *store.Change {
	c := store.Edit(r, nil)
	c.Place = to
	return &c
}

// awaiting gives a message one attempt, whose one part awaits a receipt.
func awaiting(c *store.Change, key message.ReceiptKey) *store.Change {
	c.Message.Attempts = []message.Attempt{{Account: "a/1", Parts: []message.Part{{State: message.Accepted, Key: key}}}}
	return c
}

func commit(t testing.TB, s *Store, changes ...*store.Change) {
	t.Helper()
	require.NoError(t, store.Write(t.Context(), s, &store.Batch{Changes: changes}))
}

func record(t testing.TB, s *Store, id protocol.ID) store.Record {
	t.Helper()
	records, err := s.Records(t.Context(), []protocol.ID{id})
	require.NoError(t, err)
	return records[0]
}

// perRound is the number of messages that accept queues.
const perRound = 20

// accept commits round n, counting from 0: queued messages and a count of them, whose
// ceiling keeps a round from being stored twice.
func accept(t testing.TB, s *Store, n int) error {
	batch := store.Batch{Counters: []store.Addition{{Name: "accepted", Delta: perRound, Ceiling: int64(n+1) * perRound}}}
	for i := n * perRound; i < (n+1)*perRound; i++ {
		batch.Changes = append(batch.Changes, created(protocol.ID(i+1), queued, noise(i, 1000)))
	}
	err := store.Write(t.Context(), s, &batch)
	if errors.Is(err, store.ErrConflict) {
		// The commit that has the store reopened began before that.
		err = store.Write(t.Context(), s, &batch)
	}
	return err
}

// rounds returns how many rounds of accept s holds, having checked that each is whole.
func rounds(t testing.TB, s *Store) int {
	t.Helper()
	sums, err := s.Counters(t.Context(), []string{"accepted"})
	require.NoError(t, err)
	records, err := s.Queued(t.Context(), "q", 0, 1<<30)
	require.NoError(t, err)
	require.Equal(t, int(sums[0]), len(records))
	if len(records) > 0 {
		queues, err := s.Queues(t.Context())
		require.NoError(t, err)
		require.Equal(t, []store.QueueStat{{Queue: "q", Depth: sums[0], Oldest: 1}}, queues)
		require.Equal(t, noise(len(records)-1, 1000), records[len(records)-1].Message.Content.Body)
	}
	return len(records) / perRound
}

// noise returns bytes that depend on seed and do not compress.
func noise(seed, size int) string {
	data := make([]byte, 0, size+8)
	for x := uint64(seed); len(data) < size; {
		x = x*6364136223846793005 + 1442695040888963407
		data = be.AppendUint64(data, x^x>>29)
	}
	return string(data[:size])
}
