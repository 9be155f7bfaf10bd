package testenv

import (
	"errors"
	"io"
	"log"
	"sync"
	"testing"

	"github.com/shortwire-sms/shortwire/internal/lab/localservice"
)

// Postgres starts a PostgreSQL server that ends with the test.
func Postgres(t testing.TB) *localservice.Postgres {
	t.Helper()
	server, err := localservice.StartPostgres()
	adopt(t, "PostgreSQL", server, err)
	return server
}

// Standby starts a synchronous standby of primary that ends with the test.
func Standby(t testing.TB, primary *localservice.Postgres) *localservice.Postgres {
	t.Helper()
	server, err := primary.StartStandby()
	adopt(t, "PostgreSQL", server, err)
	return server
}

// PgBouncer starts a pooler before server that ends with the test.
func PgBouncer(t testing.TB, server *localservice.Postgres, mode string) *localservice.PgBouncer {
	t.Helper()
	pooler, err := server.StartPgBouncer(mode)
	adopt(t, "pgbouncer", pooler, err)
	return pooler
}

// SharedPostgres is one server for those tests of a package that leave it
// running. It starts on first use; TestMain closes it.
type SharedPostgres struct {
	once   sync.Once
	server *localservice.Postgres
	err    error
}

// Database returns the URL of a new, empty database.
func (p *SharedPostgres) Database(t testing.TB) string {
	t.Helper()
	p.once.Do(func() { p.server, p.err = localservice.StartPostgres() })
	started(t, "PostgreSQL", p.err)
	return Database(t, p.server)
}

// Close ends the server, if a test started it.
func (p *SharedPostgres) Close() {
	if p.server == nil {
		return
	}
	if err := p.server.Close(); err != nil {
		log.Print(err)
	}
}

// Database returns the URL of a new, empty database on server.
func Database(t testing.TB, server *localservice.Postgres) string {
	t.Helper()
	url, err := server.NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	return url
}

func started(t testing.TB, name string, err error) {
	t.Helper()
	if errors.Is(err, localservice.ErrNotInstalled) {
		Missing(t, name)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// adopt ties a server that has just been started to the test.
func adopt(t testing.TB, name string, server io.Closer, err error) {
	t.Helper()
	started(t, name, err)
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
}
