package pgstore

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// Commits queue behind a purge that waits for a lock, so it waits briefly, and tries again.
	purgeSettings = `SET lock_timeout = '100ms'; SET jit = off`
	lockTries     = 300
	lockPause     = 400 * time.Millisecond
	// copiedAtOnce keeps each transaction short, as a long one holds back vacuuming.
	copiedAtOnce = 5000
	// caughtUp is how few changed rows may be left to copy under the lock.
	caughtUp, catchUpTries = 5000, 100

	lockNotAvailable = "55P03"
)

// Purge implements store.Store. It replaces each table that may have had an address or a text with a copy of its live rows.
func (s *Store) Purge(ctx context.Context, _ time.Time) error {
	conn, err := s.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	p := purge{conn}
	var alone bool
	if err := conn.QueryRow(ctx, `SELECT pg_try_advisory_lock(4, 0)`).Scan(&alone); err != nil {
		return err
	} else if !alone {
		return store.ErrPurging
	}
	if _, err = conn.Exec(ctx, purgeSettings); err == nil {
		err = p.run(ctx)
	}
	if err != nil {
		// A copy that is left behind costs each commit a little, until the next purge drops it.
		soon, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectTimeout)
		defer cancel()
		_ = p.locking(soon, `SELECT abandon_copy()`)
	}
	return err
}

// purge is a connection that holds the lock on purging.
type purge struct{ conn *pgx.Conn }

func (p purge) run(ctx context.Context) error {
	if err := p.locking(ctx, `SELECT abandon_copy()`); err != nil {
		return err
	}
	type marks struct {
		Span    int64
		Serials []int64
	}
	rows, _ := p.conn.Query(ctx, `SELECT span, array_agg(serial) FROM unpurged GROUP BY span`) // CollectRows has the error.
	spans, err := pgx.CollectRows(rows, pgx.RowToStructByPos[marks])
	for i := 0; i < len(spans) && err == nil; i++ {
		if err = p.replaceByID(ctx, fmt.Sprint("bodies_", spans[i].Span), fmt.Sprint("outcomes_", spans[i].Span)); err == nil {
			_, err = p.conn.Exec(ctx, `DELETE FROM unpurged WHERE serial = ANY ($1)`, spans[i].Serials)
		}
	}
	if err == nil {
		err = p.replaceByID(ctx, "waiting", "texts")
	}
	if err == nil {
		// The table's new object id must not be taken for a restore.
		err = replace(ctx, p, "entries", "key", []byte{},
			fmt.Sprintf(`UPDATE entries SET value = 'entries'::regclass::oid::text::bytea WHERE key = decode('%x', 'hex')`, keyColumn(firstTableKey)))
	}
	if err == nil {
		err = p.locking(ctx, `SELECT purge_in_flight()`)
	}
	return err
}

func (p purge) replaceByID(ctx context.Context, tables ...string) error {
	for _, table := range tables {
		if err := replace(ctx, p, table, "id", int64(math.MinInt64), ""); err != nil {
			return err
		}
	}
	return nil
}

// replace copies a table in the order of its key, from above lowest. The statement last, if any, commits with the replacement.
func replace[K int64 | []byte](ctx context.Context, p purge, table, key string, lowest K, last string) (err error) {
	// A sweep may drop a partition, and make another of the same name. Then the object id no longer finds it.
	var id *uint32
	if err := p.conn.QueryRow(ctx, `SELECT to_regclass($1)::oid`, table).Scan(&id); err != nil || id == nil {
		return err
	}
	target := fmt.Sprintf("(%d::regclass, '%s')", *id, key)
	err = p.locking(ctx, `SELECT begin_copy`+target)
	copyPage := fmt.Sprintf(`WITH copied AS (INSERT INTO purge_copy SELECT * FROM %[1]s WHERE %[2]s > $1 ORDER BY %[2]s LIMIT %[3]d RETURNING %[2]s)
		SELECT %[2]s FROM copied ORDER BY 1 DESC LIMIT 1`, table, key, copiedAtOnce)
	for after := lowest; err == nil; {
		err = whenUnlocked(ctx, func() error { return p.conn.QueryRow(ctx, copyPage, after).Scan(&after) })
	}
	if errors.Is(err, pgx.ErrNoRows) {
		err = whenUnlocked(ctx, func() error {
			if err := p.catchUp(ctx, target); err != nil {
				return err
			}
			_, err := p.conn.Exec(ctx, `SELECT finish_copy`+target+`;`+last)
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("writing the table %s again: %w", table, err)
	}
	return nil
}

func (p purge) catchUp(ctx context.Context, target string) error {
	for range catchUpTries {
		var changes int64
		if err := p.conn.QueryRow(ctx, `SELECT update_copy`+target).Scan(&changes); err != nil || changes <= caughtUp {
			return err
		}
	}
	return errors.New("it changes faster than it can be copied")
}

// locking runs a statement that locks tables which commits use.
func (p purge) locking(ctx context.Context, sql string) error {
	return whenUnlocked(ctx, func() error {
		_, err := p.conn.Exec(ctx, sql)
		return err
	})
}

// whenUnlocked repeats a call that has given up waiting for a lock.
func whenUnlocked(ctx context.Context, call func() error) error {
	for tries := 1; ; tries++ {
		err := call()
		refusal, answered := errors.AsType[*pgconn.PgError](err)
		if !answered || refusal.Code != lockNotAvailable && refusal.Code != deadlock || tries == lockTries {
			return err
		}
		if err := pause.For(ctx, lockPause+rand.N(lockPause)); err != nil {
			return err
		}
	}
}
