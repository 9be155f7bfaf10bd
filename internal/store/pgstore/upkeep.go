package pgstore

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	tidyInterval = time.Second
	// vacuumAfter keeps the claims in memory. Autovacuum comes by once a minute,
	// and by then a busy gateway has left millions of dead rows.
	vacuumAfter = 100_000
	sweepRows   = 5000
)

func (s *Store) tidy(ctx context.Context) {
	ticker := time.NewTicker(tidyInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if err := errors.Join(s.raiseFloors(ctx), s.tidyClaims(ctx)); err != nil {
			s.options.Log.Debug().Err(err).Msg("could not tidy the store")
		}
	}
}

// A process looks after its own seat and the empty ones.
const lockFloors = `SELECT set_config('shortwire.floors', coalesce(array_agg(ctid), '{}')::text, true) FROM (
	SELECT ctid FROM queues WHERE floor IS NOT NULL AND (seat = $1 OR seat <> ALL (ARRAY(SELECT seat FROM leases)))
	ORDER BY queue, seat FOR UPDATE) locked`

var (
	firstLeft = `CASE queues.queue
		WHEN '' THEN (SELECT wake FROM waiting WHERE wake <> 0 AND wake >= floor ORDER BY wake LIMIT 1)
		ELSE (SELECT id` + headOf(`queues.queue`, `floor`) + `LIMIT 1) END`
	raiseFloors = `UPDATE queues SET floor = ` + firstLeft + ` WHERE ctid = ANY (current_setting('shortwire.floors')::tid[])`
)

// raiseFloors moves each floor up to the first record left. The rows are locked
// by an earlier statement than the one that looks: so a commit that adds a record
// is either seen, or lowers the floor afterwards.
func (s *Store) raiseFloors(ctx context.Context) error {
	var statements pgx.Batch
	statements.Queue(lockFloors, s.lease.Load().Seat)
	statements.Queue(raiseFloors)
	return s.data.send(ctx, &statements)
}

func (s *Store) tidyClaims(ctx context.Context) error {
	err := s.data.exec(ctx, `DELETE FROM ended_leases WHERE id <> ALL (ARRAY(SELECT DISTINCT lease FROM claimed))`)
	if err != nil || s.deadClaims.Load() < vacuumAfter {
		return err
	}
	s.deadClaims.Store(0)
	return s.data.call(ctx, func(ctx context.Context) error {
		_, err := s.data.conns.Exec(ctx, `VACUUM (SKIP_LOCKED) claimed`)
		return err
	})
}

const (
	sweepEntries = `WITH swept AS (DELETE FROM entries WHERE key = ANY (ARRAY(
			SELECT key FROM entries WHERE expires <> 0 AND expires < $1 ORDER BY expires LIMIT $2` + lockRows + `)) RETURNING 1)
		SELECT count(*) = $2 FROM swept`
	// Rows that have no floor and whose depths cancel out say nothing.
	sweepQueues = `DELETE FROM queues USING (
			SELECT queue, seat, sum(depth) OVER (PARTITION BY queue) AS total
			FROM (SELECT * FROM queues WHERE floor IS NULL` + lockRows + `) locked
		) sums WHERE total = 0 AND (queues.queue, queues.seat) = (sums.queue, sums.seat)`
)

// Sweep implements store.Store. History leaves by whole partitions, so a record
// may outlast keep by up to 37 hours.
func (s *Store) Sweep(ctx context.Context, now, keep time.Time) error {
	return errors.Join(
		s.repeat(ctx, sweepEntries, now.Unix(), sweepRows),
		s.repeat(ctx, `SELECT drop_oldest_partition($1)`, span(protocol.FirstID(keep))),
		s.data.exec(ctx, sweepQueues))
}

// repeat runs a statement, each time in its own transaction, while it yields true.
func (s *Store) repeat(ctx context.Context, sql string, args ...any) error {
	for more := true; more; {
		statements := s.lease.Load().guard()
		statements.Queue(sql, args...).QueryRow(func(row pgx.Row) error { return row.Scan(&more) })
		if err := s.data.send(ctx, statements); err != nil {
			return err
		}
	}
	return nil
}
