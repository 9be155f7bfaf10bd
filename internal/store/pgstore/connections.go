package pgstore

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/pause"
)

const (
	// reserveTimeout is well inside any client's patience with a login.
	reserveTimeout = 3 * time.Second
	reportRetry    = 250 * time.Millisecond
)

// tenantConnections counts this process's connections. The table is given whole
// counts rather than changes, so a write of unknown outcome is simply repeated.
type tenantConnections struct {
	// writing is held during a write, so that counts arrive in the order they were read.
	writing chan struct{}
	pending chan struct{}

	mu   sync.Mutex
	open map[string]int
	// stale are the tenants whose rows may differ from open.
	stale map[string]struct{}
}

func newTenantConnections() *tenantConnections {
	return &tenantConnections{
		writing: make(chan struct{}, 1), pending: make(chan struct{}, 1), open: map[string]int{}, stale: map[string]struct{}{},
	}
}

func (c *tenantConnections) add(tenant string, n int) (open int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open[tenant] += n; c.open[tenant] == 0 {
		delete(c.open, tenant)
	}
	return c.open[tenant]
}

func (c *tenantConnections) touch(tenants ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, tenant := range tenants {
		c.stale[tenant] = struct{}{}
	}
	offer(c.pending, struct{}{})
}

func (c *tenantConnections) touchAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for tenant := range c.open {
		c.stale[tenant] = struct{}{}
	}
	offer(c.pending, struct{}{})
}

func (c *tenantConnections) takeStale() (tenants []string, counts []int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for tenant := range c.stale {
		tenants, counts = append(tenants, tenant), append(counts, c.open[tenant])
	}
	clear(c.stale)
	return tenants, counts
}

func (c *tenantConnections) alone(ctx context.Context, write func() error) error {
	select {
	case c.writing <- struct{}{}:
		defer func() { <-c.writing }()
		return write()
	case <-ctx.Done():
		return ctx.Err()
	}
}

const (
	setConnections = ` ON CONFLICT (tenant, lease) DO UPDATE SET open = excluded.open`
	// The lock is a statement of its own, so that the sum is read after it is held.
	lockTenant        = `SELECT pg_advisory_xact_lock(1, hashtext($1))`
	reserveConnection = `INSERT INTO tenant_connections SELECT $1::text, $2::bigint, $3::integer
		WHERE $3 + (SELECT coalesce(sum(open), 0) FROM tenant_connections WHERE tenant = $1 AND lease <> $2) <= $4` +
		setConnections + ` RETURNING true`
	reportConnections = `INSERT INTO tenant_connections
		SELECT tenant, $2::bigint, open FROM unnest($1::text[], $3::integer[]) counts (tenant, open)` + setConnections
)

// ReserveConnection counts a tenant's connection against a limit for all processes,
// where 0 is none. With a limit it takes one round trip, and refuses if the server
// does not answer; without, it does not wait. A process's counts end with its lease.
func (s *Store) ReserveConnection(tenant string, limit int) (release func(), ok bool) {
	release = func() {
		s.tenants.add(tenant, -1)
		s.tenants.touch(tenant)
	}
	if limit == 0 {
		// It is counted all the same, since a reload may bring a limit.
		s.tenants.add(tenant, 1)
		s.tenants.touch(tenant)
		return release, true
	}
	ctx, cancel := context.WithTimeout(context.Background(), reserveTimeout)
	defer cancel()
	var granted []bool
	err := s.tenants.alone(ctx, func() error {
		lease := s.lease.Load()
		statements := lease.guard()
		statements.Queue(lockTenant, tenant)
		statements.Queue(reserveConnection, tenant, lease.ID, s.tenants.add(tenant, 1), limit).Query(collect(&granted, pgx.RowTo[bool]))
		err := s.data.send(ctx, statements)
		if ok = err == nil && len(granted) > 0; !ok {
			release()
		}
		return err
	})
	if err != nil {
		s.options.Log.Debug().Err(err).Str("tenant", tenant).Msg("could not count a connection, so it is refused")
	}
	return release, ok
}

// reportConnections writes the counts that have changed, until ctx ends.
func (s *Store) reportConnections(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.tenants.pending:
		}
		if s.tenants.alone(ctx, func() error { return s.writeStaleConnections(ctx) }) != nil {
			_ = pause.For(ctx, reportRetry) // The loop looks at ctx.
		}
	}
}

func (s *Store) writeStaleConnections(ctx context.Context) error {
	tenants, counts := s.tenants.takeStale()
	if len(tenants) == 0 {
		return nil
	}
	lease := s.lease.Load()
	statements := lease.guard()
	statements.Queue(reportConnections, tenants, lease.ID, counts)
	err := s.data.send(ctx, statements)
	if err != nil {
		s.tenants.touch(tenants...)
	}
	return err
}
