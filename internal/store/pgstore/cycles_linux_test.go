package pgstore

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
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

// BenchmarkCycles reports the server's CPU for one message's life, in batches of 500.
func BenchmarkCycles(b *testing.B) {
	for name, first := range map[string]store.Place{"hot": claimed, "backlog": queued("q")} {
		b.Run(name, func(b *testing.B) {
			const size = 500
			s, body := open(b, postgres.Database(b)), make([]byte, 200)
			var messages, events []store.Record
			fresh := func(batch *store.Batch, id protocol.ID, place store.Place) (records []store.Record) {
				for i := range protocol.ID(size) {
					batch.Records = append(batch.Records, store.RecordWrite{Record: store.Record{ID: id + i, Place: place, Body: body}})
					records = append(records, store.Record{ID: id + i, Version: 1, Place: place, Body: body})
				}
				return records
			}
			before := serverCPU(b, s)
			for id := base; b.Loop(); id += 2 * size {
				tx, batch := s.Begin(b.Context()), moved(messages, history)
				batch.Records = append(batch.Records, moved(events, store.Place{}).Records...)
				messages, events = fresh(batch, id, first), fresh(batch, id+size, claimed)
				if first != claimed {
					messages = take(b, tx, "q", size)
					batch.Records = append(batch.Records, moved(messages, claimed).Records...)
					for i := range messages {
						messages[i].Version, messages[i].Place = 2, claimed
					}
				}
				require.NoError(b, tx.Commit(batch))
			}
			b.ReportMetric(float64((serverCPU(b, s)-before).Microseconds())/float64(b.N*size), "server-µs/message")
		})
	}
}
