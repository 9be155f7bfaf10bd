// Package pgstore is the store on PostgreSQL, which several nodes can share.
//
// A commit is one round trip: a statement for each kind of write, in a fixed
// order, where a condition that fails raises an error on the server. Each names
// the process's lease, and fails with store.ErrFenced once that has ended.
//
// Opening takes a lease, which the package cluster beats and renews. A process that
// does not beat its lease has it ended by the others.
//
// The URL may list several hosts; the one that takes writes is used.
package pgstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Options describe the process that opens the store.
type Options struct {
	// Node labels the lease for people who read the table.
	Node string
	// Lease bounds how long a stalled transaction may hide records from others.
	Lease model.Lease
	Log   zerolog.Logger
}

// Store is one process's access to the database.
type Store struct {
	store.DamageLog
	options Options
	// process tells this store's connections and notifications from others'.
	process string
	// control carries leases and slots, so that a beat never waits behind traffic.
	data, control *pool
	lease         atomic.Pointer[lease]
	wakeups       *wakeups
	tenants       *tenantConnections
	// serverStart tells the server that was last connected to from the one before it.
	serverStart atomic.Int64
	// unicode is whether the database's text is UTF-8.
	unicode atomic.Bool
	// unvacuumed counts the changes since in_flight was last vacuumed.
	unvacuumed atomic.Int64
	// allowing numbers the transactions that ask for allowances, and unvacuumedAllowances counts their rows.
	allowing, unvacuumedAllowances atomic.Int64

	stop       context.CancelFunc
	background sync.WaitGroup
	closing    sync.Once
}

var _ store.Store = (*Store)(nil)

// Open connects, brings the schema up to date and takes a lease.
func Open(ctx context.Context, url string, options Options) (*Store, error) {
	s := &Store{options: options, process: "shortwire " + rand.Text(), wakeups: newWakeups(), tenants: newTenantConnections()}
	s.Log = options.Log
	if err := s.connect(ctx, url); err != nil {
		s.disconnect()
		return nil, fmt.Errorf("opening the PostgreSQL store: %w", err)
	}
	_ = s.LoadDamage(ctx, s) // Each Sweep tries again.
	listener, err := s.subscribe(ctx)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("listening to PostgreSQL: %w", err), s.release())
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.background.Go(func() { s.listen(ctx, listener) })
	s.background.Go(func() { s.notify(ctx) })
	s.background.Go(func() { s.tidy(ctx) })
	s.background.Go(func() { s.reportConnections(ctx) })
	return s, nil
}

func (s *Store) connect(ctx context.Context, url string) error {
	settings, err := parseURL(url, s.process)
	if err != nil {
		return err
	}
	if err := requireOwnSession(ctx, settings.ConnConfig); err != nil {
		return err
	}
	if err := migrate(ctx, settings.ConnConfig, s.options.Lease.Takeover); err != nil {
		return err
	}
	settings.AfterConnect = s.prepareSession
	if s.data, err = newPool(ctx, settings, max(settings.MaxConns, dataConnections)); err != nil {
		return err
	}
	if s.control, err = newPool(ctx, settings, controlConnections); err != nil {
		return err
	}
	return s.takeLease(ctx)
}

// Connect opens a connection of the caller's own to the server that takes writes, for long
// work such as converting an earlier release's tables. Its statements have no time limit.
func (s *Store) Connect(ctx context.Context) (*pgx.Conn, error) {
	return s.connectAlone(ctx, `SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0;
		RESET enable_seqscan; RESET enable_bitmapscan; RESET plan_cache_mode`)
}

// connectAlone opens a connection outside the pools, and runs sql on it.
func (s *Store) connectAlone(ctx context.Context, sql string) (*pgx.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, s.data.conns.Config().ConnConfig)
	if err != nil {
		return nil, err
	}
	if err = s.prepareSession(ctx, conn); err == nil {
		_, err = conn.Exec(ctx, sql)
	}
	if err != nil {
		conn.Close(ctx)
		return nil, err
	}
	return conn, nil
}

func (s *Store) disconnect() {
	for _, p := range []*pool{s.data, s.control} {
		if p != nil {
			p.conns.Close()
		}
	}
}

func (s *Store) release() error {
	defer s.disconnect()
	return s.endLease(context.Background())
}

// Close ends the lease, so that other nodes recover its records in flight at once.
func (s *Store) Close() (err error) {
	s.closing.Do(func() {
		s.stop()
		s.background.Wait()
		err = s.release()
	})
	return err
}

// Shared is always true.
func (s *Store) Shared() bool { return true }

// Free cannot tell: SQL does not show the server's disk.
func (s *Store) Free() (bytes uint64, ok bool) { return 0, false }
