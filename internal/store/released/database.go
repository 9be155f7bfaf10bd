package released

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// signBit is flipped in a stored id, which keeps the order in a signed column.
	signBit = 1 << 63
	// databaseLock is the advisory lock of the process that migrates.
	databaseLock = 0x72656c6561736564 // "released"
)

// recordsAt has the query for each stage. Schema 2 has renamed the tables of schema 1.
var recordsAt = map[message.Stage]string{
	message.Waiting:  `SELECT id, queue, wake, body FROM released_waiting`,
	message.InFlight: `SELECT id, '', 0::bigint, body FROM released_claimed`,
	message.Archived: `SELECT id, '', 0::bigint, body FROM released_history`,
}

// Database is the Source of a PostgreSQL store.
type Database struct{ conn *pgx.Conn }

// OpenDatabase returns nil if the database has no released tables. Only one process at a time
// has it, until its connection ends; another calls waiting, and waits for that.
func OpenDatabase(ctx context.Context, conn *pgx.Conn, waiting func()) (*Database, error) {
	const hasTables = `SELECT EXISTS (SELECT FROM pg_class WHERE relname = 'released_waiting' AND pg_table_is_visible(oid))`
	var has, locked bool
	if err := conn.QueryRow(ctx, hasTables).Scan(&has); !has {
		return nil, err
	}
	err := conn.QueryRow(ctx, `SELECT pg_try_advisory_lock($1)`, int64(databaseLock)).Scan(&locked)
	if err == nil && !locked {
		waiting()
		_, err = conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, int64(databaseLock))
	}
	if err == nil {
		err = conn.QueryRow(ctx, hasTables).Scan(&has)
	}
	if err != nil || !has {
		return nil, err
	}
	return &Database{conn}, nil
}

// Records implements Source.
func (d *Database) Records(ctx context.Context, stage message.Stage, at Cursor) (records []Record, _ Cursor, _ error) {
	after := int64(newReader(at).fixed(8) ^ signBit)
	rows, _ := d.conn.Query(ctx, recordsAt[stage]+` WHERE id > $1 ORDER BY id LIMIT $2`, after, PageSize) // The rows have its error.
	var id int64
	var body []byte
	place := store.Place{Stage: stage}
	_, err := pgx.ForEachRow(rows, []any{&id, &place.Queue, (*int64)(&place.Wake), &body}, func() (err error) {
		records, err = appendRecord(records, protocol.ID(id)^signBit, place, string(body))
		return err
	})
	return records, cursorAfter(records), err
}

// LoggedIDs implements Source: a database has no log of ids.
func (d *Database) LoggedIDs(context.Context, Cursor) ([]store.Entry, Cursor, error) {
	return nil, nil, nil
}

// Clear implements Source. An entry's key is its space's byte and then its name.
func (d *Database) Clear(ctx context.Context, spaces ...store.Space) error {
	for _, space := range spaces {
		if _, err := d.conn.Exec(ctx, `DELETE FROM entries WHERE key >= $1 AND key < $2`, []byte{byte(space)}, []byte{byte(space) + 1}); err != nil {
			return err
		}
	}
	return nil
}

// Drop implements Source. The tables go last, as they are the sign that work is left.
func (d *Database) Drop(ctx context.Context) error {
	for _, statement := range []string{`VACUUM FULL entries`, `DROP TABLE released_claimed, released_waiting, released_history`} {
		if _, err := d.conn.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}
