package testenv

import (
	"errors"
	"io"
	"testing"

	"github.com/shortwire-sms/shortwire/internal/localservice"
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

// Database returns the URL of a new, empty database on server.
func Database(t testing.TB, server *localservice.Postgres) string {
	t.Helper()
	url, err := server.NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	return url
}

// adopt ties a server that has just been started to the test.
func adopt(t testing.TB, name string, server io.Closer, err error) {
	t.Helper()
	if errors.Is(err, localservice.ErrNotInstalled) {
		Missing(t, name)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
}
