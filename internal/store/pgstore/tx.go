package pgstore

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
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
	allowances  allowances
	ended       bool
}

// Begin implements store.Store.
func (s *Store) Begin(ctx context.Context) store.Tx {
	return &tx{ctx: ctx, store: s, lease: s.lease.Load(), serverStart: s.serverStart.Load()}
}

const lockRows = ` FOR UPDATE SKIP LOCKED`

// timerPoll is the longest that Due asks to be left, since other nodes set timers too.
const timerPoll = 500 * time.Millisecond

var takeHeads = `SELECT head.id FROM unnest($1::text[], $2::bigint[]) want (name, most),
	LATERAL (SELECT id` + inQueue(`name`, headOf(`name`)) + `LIMIT most` + lockRows + `) head`

const (
	isTimed = `queue >= '` + store.TimedPrefix + `' AND queue < 'u'`
	// takeTimed shares the limit among the timed queues that have anything due.
	takeTimed = `SELECT due.id FROM (
			SELECT name, count(*) OVER () AS queues
			FROM (SELECT DISTINCT queue AS name FROM queues WHERE ` + isTimed + ` AND head IS NOT NULL) timed,
				LATERAL (SELECT` + dueInQueue + `1) any_due) due_queues,
		LATERAL (SELECT id` + dueInQueue + `greatest($2 / queues, 1)` + lockRows + `) due`
	dueInQueue = ` FROM waiting WHERE ` + isTimed + ` AND queue = name AND wake <= $1 ORDER BY wake LIMIT `

	takeDue  = `SELECT id FROM waiting WHERE wake <= $1 ORDER BY wake LIMIT $2` + lockRows
	nextWake = `SELECT coalesce(min(wake), $2) FROM waiting WHERE wake > $1 AND wake < $2`

	idsRemaining  = `SELECT generate_series(lower(run), upper(run) - 1) FROM (SELECT unnest(remaining) AS run FROM (SELECT remaining FROM in_flight `
	takeAbandoned = idsRemaining + `WHERE lease <> ALL (ARRAY(SELECT id FROM leases))` + lockRows + `) rows) runs LIMIT $1`
	listInFlight  = idsRemaining + `WHERE lease = $1) rows) runs`
)

func (t *tx) Take(wants []store.Want) ([][]store.Record, error) {
	if len(wants) == 0 {
		return nil, nil
	}
	queues, limits := make([]string, len(wants)), make([]int64, len(wants))
	for i, want := range wants {
		queues[i], limits[i] = want.Queue, int64(max(want.Limit, 0))
	}
	records, err := t.take(t.statements(), takeHeads, queues, limits)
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

func (t *tx) Due(now message.Time, limit int) (due []store.Record, next message.Time, err error) {
	statements := t.statements()
	statements.Queue(nextWake, int64(now), int64(now.Add(timerPoll))).QueryRow(func(row pgx.Row) error { return row.Scan((*int64)(&next)) })
	var timed, earliest []protocol.ID
	statements.Queue(takeTimed, int64(now), max(limit, 0)).Query(collect(&timed, scanID))
	statements.Queue(takeDue, int64(now), max(limit, 0)).Query(collect(&earliest, scanID))
	if err := t.send(statements, callTimeout); err != nil {
		t.Abort()
		return nil, 0, err
	}
	if len(earliest) >= limit {
		next = now
	}
	due, err = t.takeSound(slices.Compact(slices.Sorted(slices.Values(append(timed, earliest...)))))
	return due, next, err
}

func (t *tx) Abandoned(limit int) ([]store.Record, error) {
	return t.take(t.statements(), takeAbandoned, max(limit, 0))
}

// InFlight first waits for any commit of this lease that the server is still working on.
func (t *tx) InFlight() (ids []protocol.ID, _ error) {
	var statements pgx.Batch
	statements.Queue(`SELECT pg_advisory_xact_lock(2, $1)`, t.lease.Code)
	statements.Queue(listInFlight, t.lease.ID).Query(collect(&ids, scanID))
	err := t.store.data.send(t.ctx, &statements)
	return ids, err
}

// statements opens the transaction on the server, unless it is open.
func (t *tx) statements() *pgx.Batch {
	statements := new(pgx.Batch)
	if t.conn == nil {
		statements.Queue("BEGIN")
	}
	return statements
}

// take locks the records whose ids a query gives, and reads them. The reading is outside the
// transaction, which would otherwise keep a sweep from the partitions until it ends.
func (t *tx) take(statements *pgx.Batch, sql string, args ...any) ([]store.Record, error) {
	var ids []protocol.ID
	statements.Queue(sql, args...).Query(collect(&ids, scanID))
	if err := t.send(statements, callTimeout); err != nil {
		t.Abort()
		return nil, err
	}
	return t.takeSound(ids)
}

func (t *tx) send(statements *pgx.Batch, limit time.Duration) error {
	if t.ended {
		return errEnded
	}
	return t.store.data.callWithin(t.ctx, limit, func(ctx context.Context) (err error) {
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

// Commit locks in one order everywhere: the lease, allowances, records, entries, counters and
// queues, each sorted. A deadlock that still arises is reported as a conflict.
//
// An empty batch is committed too. A commit whose wait for the standby was cut short
// can be read all the same; the lock on the lease is logged after it, so the standby
// cannot confirm this one without that.
func (t *tx) Commit(batch *store.Batch) error {
	defer t.Abort()
	records, err := newRecordWrites(batch.Changes, t.store.unicode.Load())
	if err != nil {
		return err
	}
	statements, limit := t.lease.guard(), callTimeout
	if len(batch.Cleared) > 0 {
		limit = clearTimeout
		statements.Queue(`SELECT set_config('statement_timeout', '0', true)`)
	}
	t.allowances.queue(statements, t.lease)
	records.queue(statements, t.lease)
	queueEntries(statements, batch.Cleared, batch.Entries)
	queueCounters(statements, batch.Counters, t.lease.Shard)
	records.queues.queue(statements, t.lease.Shard)
	if t.conn != nil {
		statements.Queue("COMMIT")
	}
	if err := t.send(statements, limit); err != nil {
		return err
	}
	t.store.unvacuumed.Add(int64(len(batch.Changes)))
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
