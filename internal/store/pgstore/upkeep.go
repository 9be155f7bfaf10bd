package pgstore

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/pause"
)

const (
	tidyInterval = time.Second
	// vacuumAfter so many changes keeps in_flight in memory. Autovacuum comes by once a
	// minute, and by then a busy gateway has left hundreds of megabytes of dead rows.
	vacuumAfter = 200_000
	// vacuumAllowancesAfter so many rows keeps that table, which every call of allow reads whole, to a few pages.
	vacuumAllowancesAfter = 500
)

func (s *Store) tidy(ctx context.Context) {
	for pause.For(ctx, tidyInterval) == nil {
		if err := errors.Join(s.advanceHeads(ctx), s.vacuumInFlight(ctx), s.vacuumAllowances(ctx)); err != nil {
			s.options.Log.Debug().Err(err).Msg("could not tidy the store")
		}
	}
}

// A process looks after its own shard, and those that no process has.
const lockHeads = `SELECT set_config('shortwire.heads', coalesce(array_agg(ctid), '{}')::text, true) FROM (
	SELECT ctid FROM queues WHERE head IS NOT NULL AND (shard = $1 OR shard <> ALL (ARRAY(SELECT shard FROM leases)))
	ORDER BY queue, shard FOR UPDATE) locked`

var advanceHeads = `UPDATE queues SET head = (SELECT id` + inQueue(`queues.queue`, `head`) + `LIMIT 1)
	WHERE ctid = ANY (current_setting('shortwire.heads')::tid[])`

// advanceHeads moves each queue's head up to the first record left. The rows are locked
// by an earlier statement than the one that looks: so a commit that adds a record
// is either seen, or lowers the head afterwards.
func (s *Store) advanceHeads(ctx context.Context) error {
	var statements pgx.Batch
	statements.Queue(lockHeads, s.lease.Load().Shard)
	statements.Queue(advanceHeads)
	return s.data.send(ctx, &statements)
}

func (s *Store) vacuumInFlight(ctx context.Context) error {
	return s.vacuum(ctx, "in_flight", &s.unvacuumed, vacuumAfter)
}

func (s *Store) vacuumAllowances(ctx context.Context) error {
	return s.vacuum(ctx, "allowances", &s.unvacuumedAllowances, vacuumAllowancesAfter)
}

func (s *Store) vacuum(ctx context.Context, table string, changes *atomic.Int64, after int64) error {
	if changes.Load() < after {
		return nil
	}
	changes.Store(0)
	return s.data.call(ctx, func(ctx context.Context) error {
		_, err := s.data.conns.Exec(ctx, `VACUUM (SKIP_LOCKED) `+table)
		return err
	})
}
