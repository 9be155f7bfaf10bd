package pgstore

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

var _ cluster.Registry = (*Store)(nil)

type lease struct {
	ID    int64
	Code  uint16
	Shard int16
}

// guard starts a transaction that fails unless the lease is live.
func (l *lease) guard() *pgx.Batch {
	statements := new(pgx.Batch)
	statements.Queue("SELECT require_lease($1)", l.ID)
	return statements
}

// Code belongs to the lease, and changes with Renew.
func (s *Store) Code() uint16 { return s.lease.Load().Code }

// RecordFormat is the newest format of records that this program reads. Raise it with any
// change that an older program would misread, and write that only once CommonFormat has risen too.
const RecordFormat = 1

// CommonFormat returns the newest format of records that every process with a lease reads.
func (s *Store) CommonFormat(ctx context.Context) (format int, _ error) {
	statements := s.lease.Load().guard()
	statements.Queue(`SELECT min(format) FROM leases`).QueryRow(func(row pgx.Row) error { return row.Scan(&format) })
	err := s.control.send(ctx, statements)
	return format, err
}

func (s *Store) takeLease(ctx context.Context) error {
	taken, err := query(ctx, s.control, pgx.RowToAddrOfStructByPos[lease],
		"SELECT id, code, shard FROM take_lease($1, $2, $3, $4)", s.options.Node, s.process, protocol.Codes, cmp.Or(s.options.format, RecordFormat))
	if err == nil {
		s.lease.Store(taken[0])
	}
	return err
}

func (s *Store) endLease(ctx context.Context) error {
	return s.control.exec(ctx, "SELECT end_lease($1)", s.lease.Load().ID)
}

// Renew ends the lease, whose claims become abandoned, and takes a new one.
func (s *Store) Renew(ctx context.Context) error {
	if err := s.endLease(ctx); err != nil {
		return err
	}
	defer s.tenants.touchAll()
	return s.takeLease(ctx)
}

// Beat implements cluster.Registry.
func (s *Store) Beat(ctx context.Context) (cluster.LeaseID, error) {
	beaten, err := query(ctx, s.control, pgx.RowTo[cluster.LeaseID],
		"UPDATE leases SET beats = beats + 1 WHERE id = $1 RETURNING id", s.lease.Load().ID)
	if err != nil {
		return 0, err
	}
	if len(beaten) == 0 {
		return 0, store.ErrFenced
	}
	return beaten[0], nil
}

// Expire implements cluster.Registry.
func (s *Store) Expire(ctx context.Context, silent cluster.Lease) error {
	return s.control.exec(ctx, "SELECT expire_lease($1, $2)", silent.ID, silent.Beats)
}

// Publish implements cluster.Registry.
func (s *Store) Publish(ctx context.Context, report []byte) error {
	return s.control.exec(ctx, "UPDATE leases SET report = $2 WHERE id = $1", s.lease.Load().ID, report)
}

// Survey implements cluster.Registry.
func (s *Store) Survey(ctx context.Context) (cluster.Survey, error) {
	survey := cluster.Survey{Self: cluster.LeaseID(s.lease.Load().ID), Slots: map[cluster.Slot]cluster.Tenure{}}
	var statements pgx.Batch
	// Slots are read first, so a holder that is missing from the leases has ended.
	statements.Queue("SELECT channel, account, number, holder, phase FROM slots").Query(func(rows pgx.Rows) error {
		var slot cluster.Slot
		var tenure cluster.Tenure
		_, err := pgx.ForEachRow(rows, []any{&slot.Channel, &slot.Name, &slot.Number, &tenure.Holder, &tenure.Phase}, func() error {
			survey.Slots[slot] = tenure
			return nil
		})
		return err
	})
	statements.Queue("SELECT id, beats, report FROM leases ORDER BY id").
		Query(collect(&survey.Leases, pgx.RowToStructByPos[cluster.Lease]))
	err := s.control.send(ctx, &statements)
	return survey, err
}

const (
	insertSlot = `INSERT INTO slots VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`
	slotAsRead = ` WHERE (channel, account, number, holder, phase) = ($1, $2, $3, $4, $5)`
	deleteSlot = `DELETE FROM slots` + slotAsRead
	// The unique index settles a race that this look misses, by failing the batch.
	updateSlot = `UPDATE slots SET holder = $6, phase = $7` + slotAsRead + ` AND ($7::smallint NOT IN (1, 2) OR
		NOT EXISTS (SELECT FROM slots WHERE channel = $1 AND account = $2 AND number <> $3 AND phase IN (1, 2)))`
)

// Swap implements cluster.Registry.
func (s *Store) Swap(ctx context.Context, changes []cluster.Change) error {
	statements := s.lease.Load().guard()
	for _, c := range changes {
		switch (cluster.Tenure{}) {
		case c.From:
			statements.Queue(insertSlot, c.Channel, c.Name, c.Number, c.To.Holder, c.To.Phase)
		case c.To:
			statements.Queue(deleteSlot, c.Channel, c.Name, c.Number, c.From.Holder, c.From.Phase)
		default:
			statements.Queue(updateSlot, c.Channel, c.Name, c.Number, c.From.Holder, c.From.Phase, c.To.Holder, c.To.Phase)
		}
	}
	return s.control.send(ctx, statements)
}
