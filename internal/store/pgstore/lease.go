package pgstore

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/protocol"
)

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
// change that an older program would misread, and write that only once min(format) of all leases has risen too.
const RecordFormat = 1

func (s *Store) takeLease(ctx context.Context) error {
	taken, err := query(ctx, s.control, pgx.RowToAddrOfStructByPos[lease],
		"SELECT id, code, shard FROM take_lease($1, $2, $3, $4)", s.options.Node, s.process, protocol.Codes, RecordFormat)
	if err == nil {
		s.lease.Store(taken[0])
	}
	return err
}

func (s *Store) endLease(ctx context.Context) error {
	return s.control.exec(ctx, "SELECT end_lease($1)", s.lease.Load().ID)
}

// Renew ends the lease, which abandons its records in flight, and takes a new one.
func (s *Store) Renew(ctx context.Context) error {
	if err := s.endLease(ctx); err != nil {
		return err
	}
	defer s.tenants.touchAll()
	return s.takeLease(ctx)
}

// LeaseID is the id of this process's row in the table leases. It changes with Renew.
func (s *Store) LeaseID() int64 { return s.lease.Load().ID }

// UnderLease begins statements that fail with store.ErrFenced once the lease has ended.
func (s *Store) UnderLease() *pgx.Batch { return s.lease.Load().guard() }

// Control runs statements about leases and slots as one transaction, on connections that carry no traffic.
func (s *Store) Control(ctx context.Context, statements *pgx.Batch) error {
	return s.control.send(ctx, statements)
}
