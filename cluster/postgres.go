package cluster

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pgstore"
)

// postgresRegistry is the tables leases and slots. The store takes and ends its own
// lease, and Renew is the store's.
type postgresRegistry struct{ *pgstore.Store }

// NewRegistry returns the registry in a store's database, for the process that opened the store.
func NewRegistry(s *pgstore.Store) Registry { return postgresRegistry{s} }

func (r postgresRegistry) Beat(ctx context.Context) (LeaseID, error) {
	lease, live := r.LeaseID(), false
	var statements pgx.Batch
	statements.Queue(`UPDATE leases SET beats = beats + 1 WHERE id = $1`, lease).Query(func(rows pgx.Rows) error {
		rows.Close()
		live = rows.CommandTag().RowsAffected() > 0
		return rows.Err()
	})
	if err := r.Control(ctx, &statements); err != nil {
		return 0, err
	}
	if !live {
		return 0, store.ErrFenced
	}
	return LeaseID(lease), nil
}

func (r postgresRegistry) Expire(ctx context.Context, silent Lease) error {
	return r.exec(ctx, `SELECT expire_lease($1, $2)`, silent.ID, silent.Beats)
}

func (r postgresRegistry) Publish(ctx context.Context, report []byte) error {
	return r.exec(ctx, `UPDATE leases SET report = $2 WHERE id = $1`, r.LeaseID(), report)
}

func (r postgresRegistry) exec(ctx context.Context, sql string, args ...any) error {
	var statements pgx.Batch
	statements.Queue(sql, args...)
	return r.Control(ctx, &statements)
}

func (r postgresRegistry) Read(ctx context.Context) (Snapshot, error) {
	snapshot := Snapshot{Self: LeaseID(r.LeaseID()), Slots: map[Slot]Tenure{}}
	var statements pgx.Batch
	// Slots are read first, so a holder that is missing from the leases has ended.
	statements.Queue(`SELECT channel, account, number, holder, phase FROM slots`).Query(func(rows pgx.Rows) error {
		var slot Slot
		var tenure Tenure
		_, err := pgx.ForEachRow(rows, []any{&slot.Channel, &slot.Name, &slot.Number, &tenure.Holder, &tenure.Phase}, func() error {
			snapshot.Slots[slot] = tenure
			return nil
		})
		return err
	})
	statements.Queue(`SELECT id, beats, report FROM leases ORDER BY id`).Query(func(rows pgx.Rows) (err error) {
		snapshot.Leases, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Lease])
		return err
	})
	err := r.Control(ctx, &statements)
	return snapshot, err
}

const (
	insertSlot = `INSERT INTO slots VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`
	slotAsRead = ` WHERE (channel, account, number, holder, phase) = ($1, $2, $3, $4, $5)`
	deleteSlot = `DELETE FROM slots` + slotAsRead
	// The unique index settles a race that this look misses, by failing the batch.
	updateSlot = `UPDATE slots SET holder = $6, phase = $7` + slotAsRead + ` AND ($7::smallint NOT IN (1, 2) OR
		NOT EXISTS (SELECT FROM slots WHERE channel = $1 AND account = $2 AND number <> $3 AND phase IN (1, 2)))`
)

func (r postgresRegistry) Swap(ctx context.Context, changes []Change) error {
	statements := r.UnderLease()
	for _, c := range changes {
		switch (Tenure{}) {
		case c.From:
			statements.Queue(insertSlot, c.Channel, c.Name, c.Number, c.To.Holder, c.To.Phase)
		case c.To:
			statements.Queue(deleteSlot, c.Channel, c.Name, c.Number, c.From.Holder, c.From.Phase)
		default:
			statements.Queue(updateSlot, c.Channel, c.Name, c.Number, c.From.Holder, c.From.Phase, c.To.Holder, c.To.Phase)
		}
	}
	return r.Control(ctx, statements)
}
