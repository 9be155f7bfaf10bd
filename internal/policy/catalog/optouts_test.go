package catalog_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog/catalogtest"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const optingOut = "+8613800138000"

// interrupted is a store that calls a function before each write.
type interrupted struct {
	store.Store
	beforeWrite func()
}

func (s *interrupted) Begin(ctx context.Context) store.Tx {
	s.beforeWrite()
	return s.Store.Begin(ctx)
}

func TestAPhonesOptOutSurvivesARemovalThatIsUnderWay(t *testing.T) {
	s := &interrupted{catalogtest.Store(t), func() {}}
	c := catalogtest.Open(t, s)
	require.NoError(t, c.AddOwnOptOuts(t.Context(), "shop", []string{optingOut}))
	s.beforeWrite = func() { c.Tenant("shop").PhoneOptsOut(optingOut, time.Now()) }
	require.NoError(t, c.RemoveOwnOptOut(t.Context(), "shop", optingOut))
	assert.True(t, c.Tenant("shop").OptedOut(optingOut))
}

func TestAnOptOutStoredWithoutItsMakerHoldsAndOnlyThePhoneOrAnOperatorUndoesIt(t *testing.T) {
	s := catalogtest.Store(t)
	stored := store.Entry{Key: store.Key{Space: store.Catalog, Name: "oshop\x00" + optingOut}, Value: []byte{1, 2}}
	require.NoError(t, store.Write(t.Context(), s, &store.Batch{Entries: []store.EntryWrite{{Entry: stored}}}))
	c := catalogtest.Open(t, s)
	assert.ErrorIs(t, c.RemoveOwnOptOut(t.Context(), "shop", optingOut), catalog.ErrNotTenants)
	assert.True(t, c.Tenant("shop").OptedOut(optingOut))
	c.Tenant("shop").PhoneOptsIn(optingOut)
	assert.False(t, c.Tenant("shop").OptedOut(optingOut))
}
