package pgstore

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// CopyNode is the Options.Node of a process that copies a store in. No node can have that name.
const CopyNode = "store copy"

// The table unfinished_copy exists from the first step of a copy to its last, and has no rows.
const (
	copyIsUnfinished = `to_regclass('unfinished_copy') IS NOT NULL`
	isUnused         = `to_regclass('released_waiting') IS NULL AND NOT EXISTS (SELECT FROM bodies UNION ALL SELECT FROM waiting UNION ALL SELECT FROM in_flight
		UNION ALL SELECT FROM entries UNION ALL SELECT FROM counters UNION ALL SELECT FROM leases WHERE node NOT IN ($1, '` + CopyNode + `'))`
)

// CopyUnfinished reports whether a copy has begun and not finished, so that the database lacks some of its data.
func (s *Store) CopyUnfinished(ctx context.Context) (bool, error) {
	return s.holds(ctx, copyIsUnfinished)
}

// Unused reports whether the database has no data, and no node of another name.
func (s *Store) Unused(ctx context.Context) (bool, error) {
	return s.holds(ctx, isUnused, s.options.Node)
}

func (s *Store) holds(ctx context.Context, condition string, args ...any) (bool, error) {
	found, err := query(ctx, s.control, pgx.RowTo[bool], `SELECT `+condition, args...)
	return err == nil && found[0], err
}

// BeginCopy marks the database as unfinished. It discards what an unfinished copy has
// written, and ends that one's lease. Any other data or node gives store.ErrNotEmpty.
func (s *Store) BeginCopy(ctx context.Context) error {
	var statements pgx.Batch
	// A node that is starting either has its lease by now, or will find the mark.
	// PostgreSQL refuses a bare LOCK in a pipeline's implicit transaction.
	statements.Queue(`DO $$ BEGIN LOCK TABLE leases IN EXCLUSIVE MODE; END $$`)
	statements.Queue(`SELECT conflict_unless(`+copyIsUnfinished+` OR `+isUnused+`)`, s.options.Node)
	statements.Queue(`DELETE FROM leases WHERE id <> $1`, s.lease.Load().ID)
	statements.Queue(`TRUNCATE bodies, outcomes, unpurged, texts, waiting, in_flight, receipt_keys, queues, entries, report_entries, counters`)
	statements.Queue(`CREATE TABLE IF NOT EXISTS unfinished_copy ()`)
	err := s.data.send(ctx, &statements)
	if errors.Is(err, store.ErrConflict) {
		return store.ErrNotEmpty
	}
	return err
}

// FinishCopy removes the mark. Later leases' codes go on from last, so that they stay
// clear of the ids that the copied store has lately given.
func (s *Store) FinishCopy(ctx context.Context, last uint16) error {
	statements := s.UnderLease()
	statements.Queue("SELECT setval('lease_ids', (nextval('lease_ids') / $1 + 1) * $1 + $2)", protocol.Codes, int64(last))
	statements.Queue(`DROP TABLE unfinished_copy`)
	return s.data.send(ctx, statements)
}
