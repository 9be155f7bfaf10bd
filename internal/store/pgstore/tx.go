package pgstore

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shortwire-sms/shortwire/internal/store"
)

var errEnded = errors.New("the transaction has ended")

// tx opens a transaction on the server only if it takes something.
type tx struct {
	ctx   context.Context
	store *Store
	// lease is fixed at the start, so that a transaction never spans two.
	lease *lease
	// serverStart is too, since what was read from a primary may be missing from its successor.
	serverStart int64
	conn        *pgxpool.Conn
	ended       bool
}

// Begin implements store.Store.
func (s *Store) Begin(ctx context.Context) store.Tx {
	return &tx{ctx: ctx, store: s, lease: s.lease.Load(), serverStart: s.serverStart.Load()}
}

const lockRows = ` FOR UPDATE SKIP LOCKED`

var (
	takeHeads = `SELECT head.* FROM unnest($1::text[], $2::bigint[]) want (name, most),
		LATERAL (SELECT ` + waitingColumns + headOf(`name`, floorOf(`name`)) + `LIMIT most` + lockRows + `) head`
	takeDue = `SELECT ` + waitingColumns + ` FROM waiting
		WHERE wake <> 0 AND wake BETWEEN ` + floorOf(`''`) + ` AND $1 ORDER BY wake, id LIMIT $2` + lockRows
)

// The claims are read only while an ended lease may still have some.
const takeAbandoned = `SELECT ` + claimedColumns + ` FROM claimed
	WHERE EXISTS (SELECT FROM ended_leases) AND lease = ANY (ARRAY(SELECT id FROM ended_leases))
	ORDER BY id LIMIT $1` + lockRows

func (t *tx) Take(wants []store.Want) ([][]store.Record, error) {
	if len(wants) == 0 {
		return nil, nil
	}
	queues, limits := make([]string, len(wants)), make([]int64, len(wants))
	for i, want := range wants {
		queues[i], limits[i] = want.Queue, int64(max(want.Limit, 0))
	}
	records, err := t.take(takeHeads, queues, limits)
	if err != nil {
		return nil, err
	}
	// A lateral join yields each want's rows together, in the order of the wants.
	heads := make([][]store.Record, len(wants))
	for i, want := range wants {
		n := 0
		for n < min(len(records), want.Limit) && records[n].Queue == want.Queue {
			n++
		}
		heads[i], records = records[:n:n], records[n:]
	}
	return heads, nil
}

func (t *tx) Due(now time.Time, limit int) ([]store.Record, error) {
	return t.take(takeDue, now.UnixMilli(), max(limit, 0))
}

func (t *tx) Abandoned(limit int) ([]store.Record, error) {
	return t.take(takeAbandoned, max(limit, 0))
}

func (t *tx) take(sql string, args ...any) (records []store.Record, err error) {
	var statements pgx.Batch
	if t.conn == nil {
		statements.Queue("BEGIN")
	}
	statements.Queue(sql, args...).Query(collect(&records, scanRecord))
	if err := t.send(&statements); err != nil {
		t.Abort()
		return nil, err
	}
	return records, nil
}

func (t *tx) send(statements *pgx.Batch) error {
	if t.ended {
		return errEnded
	}
	return t.store.data.call(t.ctx, func(ctx context.Context) (err error) {
		if t.conn == nil {
			if t.conn, err = t.store.data.conns.Acquire(ctx); err != nil {
				return err
			}
		}
		if t.store.serverStart.Load() != t.serverStart {
			return store.ErrConflict
		}
		return sendOn(ctx, t.conn.Conn(), statements)
	})
}

// Commit locks in one order everywhere: the lease, records, entries, counters and
// queues, each sorted. A deadlock that still arises is reported as a conflict.
//
// An empty batch is committed too. A commit whose wait for the standby was cut short
// can be read all the same; the lock on the lease is logged after it, so the standby
// cannot confirm this one without that.
func (t *tx) Commit(batch *store.Batch) error {
	defer t.Abort()
	records, err := sortRecords(batch.Records)
	if err != nil {
		return err
	}
	statements := t.lease.guard()
	records.queue(statements, t.lease)
	queueEntries(statements, batch.Entries)
	queueCounters(statements, batch.Counters, t.lease.Seat)
	records.queues.queue(statements, t.lease.Seat)
	if t.conn != nil {
		statements.Queue("COMMIT")
	}
	if err := t.send(statements); err != nil {
		return err
	}
	t.store.deadClaims.Add(int64(len(records.claimed.removed.ids)))
	t.store.wakeups.announce(records.queues)
	return nil
}

func (t *tx) Abort() {
	t.ended = true
	if t.conn == nil {
		return
	}
	if t.conn.Conn().PgConn().TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), connectTimeout)
		defer cancel()
		_, _ = t.conn.Exec(ctx, "ROLLBACK") // If this fails, Release closes the connection.
	}
	t.conn.Release()
	t.conn = nil
}
