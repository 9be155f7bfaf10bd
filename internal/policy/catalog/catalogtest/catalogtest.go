// Package catalogtest gives tests a catalog on a store in memory.
package catalogtest

import (
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
)

// Store returns an empty store that is closed with the test.
func Store(t testing.TB) store.Store {
	s, err := pebblestore.OpenInMemory()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// Shared makes the users of a store behave as nodes of a cluster.
type Shared struct{ store.Store }

// Shared is always true.
func (Shared) Shared() bool { return true }

// Open returns a catalog that is closed with the test.
func Open(t testing.TB, s store.Store) *catalog.Catalog {
	c, err := catalog.Open(t.Context(), s, zerolog.Nop())
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}
