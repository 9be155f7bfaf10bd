package pgstore

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// sessionSettings are set after connecting, since a pooler refuses them at the start.
func (s *Store) sessionSettings() map[string]string {
	milliseconds := func(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }
	return map[string]string{
		"statement_timeout":                   milliseconds(statementTimeout),
		"idle_in_transaction_session_timeout": milliseconds(max(s.options.Lease.Takeover, statementTimeout)),
		"default_transaction_isolation":       "read committed",
		"standard_conforming_strings":         "on",
		// noteCancelledWait needs the server's warnings.
		"client_min_messages": "warning",
		// A connection lost in the middle of a pipeline must not keep its locks.
		"tcp_keepalives_idle":     "5",
		"tcp_keepalives_interval": "1",
		"tcp_keepalives_count":    "5",
		// The tables swing between empty and millions of rows faster than their
		// statistics follow. Each statement has one good plan, through an index.
		"plan_cache_mode":                 "force_generic_plan",
		"enable_seqscan":                  "off",
		"enable_bitmapscan":               "off",
		"jit":                             "off",
		"max_parallel_workers_per_gather": "0",
	}
}

// prepareSession sets up a new connection, and notes which server it has reached.
func (s *Store) prepareSession(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	registerIDSets(conn.TypeMap())
	s.unicode.Store(conn.PgConn().ParameterStatus("server_encoding") == "UTF8" && conn.PgConn().ParameterStatus("client_encoding") == "UTF8")
	var statements pgx.Batch
	statements.Queue(`SELECT set_config(key, value, false) FROM json_each_text($1)`, s.sessionSettings())
	statements.Queue(`SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`)
	statements.Queue(`SELECT pg_postmaster_start_time()`).QueryRow(func(row pgx.Row) error {
		var started time.Time
		err := row.Scan(&started)
		if err == nil {
			s.serverStart.Store(started.UnixMicro())
		}
		return err
	})
	return conn.SendBatch(ctx, &statements).Close()
}

var errSharedSession = errors.New("store.postgres leads to a pooler that shares sessions between its clients: set pool_mode = session")

// requireOwnSession looks for two connections in one server process. Settings,
// locks and notifications would pass from one to the other.
func requireOwnSession(ctx context.Context, settings *pgx.ConnConfig) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var processes [2]string
	for i := range processes {
		conn, err := pgx.ConnectConfig(ctx, settings)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		results, err := conn.PgConn().Exec(ctx, "SELECT pg_backend_pid()").ReadAll()
		if err != nil {
			return err
		}
		processes[i] = string(results[0].Rows[0][0])
	}
	if processes[0] == processes[1] {
		return errSharedSession
	}
	return nil
}

const waitCancelled = "wait for the standby cancelled"

var errUnconfirmed = errors.New("the wait for the synchronous standby was cancelled, so only the primary has the commit")

// noteCancelledWait marks a connection whose commit has stopped waiting for the standby.
// The server reports such a commit as a success, with a warning in its own language.
func noteCancelledWait(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Routine == "SyncRepWaitForLSN" {
		conn.CustomData()[waitCancelled] = true
	}
}

// sendOn runs statements, and fails if they commit without the standby.
func sendOn(ctx context.Context, conn *pgx.Conn, statements *pgx.Batch) error {
	marks := conn.PgConn().CustomData()
	delete(marks, waitCancelled)
	err := conn.SendBatch(ctx, statements).Close()
	if err == nil && marks[waitCancelled] != nil {
		return errUnconfirmed
	}
	return err
}
