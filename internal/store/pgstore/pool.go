package pgstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	dataConnections    = 8
	controlConnections = 3

	connectTimeout   = 2 * time.Second
	statementTimeout = 8 * time.Second
	// callTimeout is the longer, so that a server that can still answer does.
	callTimeout = 10 * time.Second
	// clearTimeout is for a commit that clears ranges of entries, which may hold gigabytes.
	clearTimeout = 30 * time.Minute
)

func parseURL(url, process string) (*pgxpool.Config, error) {
	settings, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx quotes the URL, and cannot always find the password in a broken one.
		return nil, errors.New("store.postgres is not a valid URL, such as postgres://user@host:5432/database, or names a file that cannot be read")
	}
	conn := settings.ConnConfig
	conn.RuntimeParams["application_name"] = process
	conn.OnNotice = noteCancelledWait
	settings.PingTimeout = connectTimeout
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	if conn.ValidateConnect == nil {
		conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	return settings, nil
}

// pool gives every call a deadline and the store's errors.
type pool struct{ conns *pgxpool.Pool }

func newPool(ctx context.Context, settings *pgxpool.Config, size int32) (*pool, error) {
	settings = settings.Copy()
	settings.MaxConns = size
	conns, err := pgxpool.NewWithConfig(ctx, settings)
	if err != nil {
		return nil, err
	}
	return &pool{conns}, nil
}

// call runs one exchange with the server.
func (p *pool) call(ctx context.Context, exchange func(context.Context) error) error {
	return p.callWithin(ctx, callTimeout, exchange)
}

func (p *pool) callWithin(ctx context.Context, limit time.Duration, exchange func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := exchange(ctx); err != nil {
		return p.explain(err)
	}
	return nil
}

// send runs the statements as one transaction.
func (p *pool) send(ctx context.Context, statements *pgx.Batch) error {
	return p.call(ctx, func(ctx context.Context) error {
		return p.conns.AcquireFunc(ctx, func(conn *pgxpool.Conn) error { return sendOn(ctx, conn.Conn(), statements) })
	})
}

func (p *pool) exec(ctx context.Context, sql string, args ...any) error {
	var statements pgx.Batch
	statements.Queue(sql, args...)
	return p.send(ctx, &statements)
}

// query returns a statement's rows, each read by scan.
func query[T any](ctx context.Context, p *pool, scan pgx.RowToFunc[T], sql string, args ...any) (found []T, err error) {
	var statements pgx.Batch
	statements.Queue(sql, args...).Query(collect(&found, scan))
	err = p.send(ctx, &statements)
	return found, err
}

func collect[T any](into *[]T, scan pgx.RowToFunc[T]) func(pgx.Rows) error {
	return func(rows pgx.Rows) (err error) {
		*into, err = pgx.AppendRows(*into, rows, scan)
		return err
	}
}

// The SQLSTATE codes that have a meaning here. The schema raises the first two.
const (
	conditionFailed    = "SW001"
	leaseEnded         = "SW002"
	uniqueViolation    = "23505"
	deadlock           = "40P01"
	diskFull           = "53100"
	tooManyConnections = "53300"
	readOnly           = "25006"
	// poolerRefusal is PgBouncer's code for every error, a wrong password included.
	poolerRefusal = "08P01"
	// operatorIntervention is the class of a server that is starting or stopping.
	operatorIntervention = "57"
)

// poolerOutages are in the messages with which PgBouncer says that it has no server to give.
var poolerOutages = []string{"cannot connect", "server login has been failing", "server conn crashed", "no more connections", "_timeout"}

// Away reports whether an error of Open means only that no server takes
// connections and writes just now.
func Away(err error) bool {
	if refusal, answered := errors.AsType[*pgconn.PgError](err); answered {
		return strings.HasPrefix(refusal.Code, operatorIntervention) || refusal.Code == tooManyConnections ||
			refusal.Code == poolerRefusal && slices.ContainsFunc(poolerOutages, func(words string) bool { return strings.Contains(refusal.Message, words) })
	}
	_, failed := errors.AsType[*pgconn.ConnectError](err)
	return failed
}

// explain turns an error into the store's own where there is one. If the server
// may have gone, it drops the other connections too, rather than let each fail
// a call of its own.
func (p *pool) explain(err error) error {
	if errors.Is(err, store.ErrConflict) {
		return err
	}
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	if answered && refusal.SeverityUnlocalized == "ERROR" && refusal.Code != readOnly {
		switch refusal.Code {
		case conditionFailed, uniqueViolation, deadlock:
			return store.ErrConflict
		case leaseEnded:
			return store.ErrFenced
		case diskFull:
			return store.ErrFull
		}
	} else if !errors.Is(err, context.Canceled) {
		p.conns.Reset()
	}
	return fmt.Errorf("PostgreSQL: %w", err)
}
