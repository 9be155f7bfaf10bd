package pgstore

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/storetest"
	"github.com/shortwire-sms/shortwire/protocol"
)

// serverCPU adds up the time that the server's running processes have used.
func serverCPU(b *testing.B, s *Store) (total time.Duration) {
	pids, err := query(b.Context(), s.data, pgx.RowTo[int], `SELECT pid FROM pg_stat_activity
		WHERE application_name = $1 OR datname IS NULL`, s.process)
	require.NoError(b, err)
	for _, pid := range pids {
		text, err := os.ReadFile(fmt.Sprintf("/proc/%d/schedstat", pid))
		require.NoError(b, err)
		var used time.Duration
		_, err = fmt.Sscan(string(text), &used)
		require.NoError(b, err)
		total += used
	}
	return total
}

// BenchmarkLateReceipts reports the CPU for one message's life, when all are sent before
// their receipts come in any order. Each iteration is one batch of each half.
func BenchmarkLateReceipts(b *testing.B) {
	const size = 500
	s, random := open(b, postgres.Database(b)), rand.New(rand.NewPCG(1, 2))
	var keys []message.ReceiptKey
	var sent []store.Record
	next := base
	// commit adds new records in flight, and leaves them in sent.
	commit := func(batch *store.Batch, n int, fresh func(protocol.ID) store.Record) {
		place := store.Place{Stage: message.InFlight, Claim: random.Uint32()}
		for sent = sent[:0]; len(sent) < n; next++ {
			r := fresh(next)
			r.Place = place
			batch.Changes = append(batch.Changes, &store.Change{Record: r})
			r.Version = 1
			sent = append(sent, r)
		}
		write(b, s, batch)
	}
	move := func(batch *store.Batch, r store.Record, to store.Place) {
		c := store.Edit(r, nil)
		c.Place, batch.Changes = to, append(batch.Changes, &c)
	}
	before := serverCPU(b, s)
	b.ResetTimer()
	for n := range b.N + 1 {
		var batch store.Batch
		for _, r := range sent {
			move(&batch, r, storetest.Timed(message.Time(n+1)))
			keys = append(keys, message.ReceiptKey(random.Uint64()|1))
			storetest.Accept(r.Message, keys[len(keys)-1])
		}
		commit(&batch, min(b.N-n, 1)*size, storetest.NewMessage)
	}
	random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	for some := range slices.Chunk(keys, size) {
		var batch store.Batch
		awaiting, err := s.Begin(b.Context()).Awaiting(some)
		require.NoError(b, err)
		for _, r := range awaiting {
			move(&batch, r, archived)
		}
		for _, r := range sent {
			move(&batch, r, store.Place{})
		}
		commit(&batch, size, storetest.NewEvent)
	}
	b.ReportMetric(float64((serverCPU(b, s)-before).Microseconds())/float64(b.N*size), "server-µs/message")
	require.Equal(b, b.N*size, value[int](b, s, `SELECT count(*) FROM outcomes`))
}
