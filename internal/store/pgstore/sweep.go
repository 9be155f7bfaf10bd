package pgstore

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shortwire-sms/shortwire/protocol"
)

const sweepRows = 5000

const (
	sweepMessages = `WITH swept AS (DELETE FROM outcomes WHERE id >= $1 AND id < $2 AND id <= (
			SELECT max(id) FROM (SELECT id FROM outcomes WHERE id >= $1 AND id < $2 ORDER BY id LIMIT $3) page) RETURNING id),
		theirs AS (DELETE FROM bodies WHERE id >= $1 AND id < $2 AND id = ANY (ARRAY(SELECT id FROM swept))),
		noted AS (INSERT INTO unpurged (span) SELECT DISTINCT (id >> 50) + 8192 FROM swept)
		SELECT max(id) FROM swept`
	sweepTexts = `DELETE FROM texts WHERE id < $1 AND (SELECT true FROM outcomes WHERE id = texts.id AND id < $1)`
	// Rows that have no head and whose depths cancel out say nothing.
	sweepQueues = `DELETE FROM queues USING (
			SELECT queue, shard, sum(depth) OVER (PARTITION BY queue) AS total
			FROM (SELECT * FROM queues WHERE head IS NULL` + lockRows + `) locked
		) sums WHERE total = 0 AND (queues.queue, queues.shard) = (sums.queue, sums.shard)`
	selectSpans = `SELECT span FROM pg_inherits, CAST(substring(inhrelid::regclass::text FROM '\d+$') AS bigint) span
		WHERE inhparent = 'bodies'::regclass AND span <= $1 ORDER BY span`
)

// Sweep implements store.Store.
func (s *Store) Sweep(ctx context.Context, now, keep time.Time) error {
	return errors.Join(
		s.sweepHistory(ctx, protocol.FirstID(keep)),
		s.sweepPages(ctx, commonEntries.sweep, now.Unix()),
		s.sweepPages(ctx, reportEntries.sweep, now.Unix()),
		s.data.exec(ctx, sweepQueues),
		s.LoadDamage(ctx, s))
}

// sweepHistory drops the partitions that it can, and then deletes what is left row by row.
func (s *Store) sweepHistory(ctx context.Context, keep protocol.ID) error {
	spans, err := query(ctx, s.data, pgx.RowTo[int64], selectSpans, span(keep))
	if err != nil || len(spans) == 0 {
		return err
	}
	if err := s.data.exec(ctx, sweepTexts, column(keep)); err != nil {
		return err
	}
	if err := s.data.exec(ctx, `DELETE FROM unpurged WHERE span < $1`, spans[0]); err != nil {
		return err
	}
	for _, span := range spans {
		statements := s.UnderLease()
		statements.Queue(`SELECT shrink_partitions($1, $2)`, span, column(keep))
		if err := s.data.send(ctx, statements); err != nil {
			return fmt.Errorf("dropping old history, which waits for any long transaction that has read messages: %w", err)
		}
	}
	return s.sweepPages(ctx, sweepMessages, column(keep))
}

// sweepPages repeats a statement, each time in its own transaction. That deletes up to $3
// rows with a value in [$1, $2), lowest first, and yields the last such value or null.
func (s *Store) sweepPages(ctx context.Context, sql string, below int64) error {
	for from := (pgtype.Int8{Int64: math.MinInt64, Valid: true}); from.Valid; {
		statements := s.UnderLease()
		statements.Queue(sql, from, below, sweepRows).QueryRow(func(row pgx.Row) error { return row.Scan(&from) })
		if err := s.data.send(ctx, statements); err != nil {
			return err
		}
	}
	return nil
}
