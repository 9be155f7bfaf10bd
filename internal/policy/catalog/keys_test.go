package catalog_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog/catalogtest"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
)

var ann = catalog.KeyManager{Operator: "ann"}

func newKey(t *testing.T, c *catalog.Catalog, tenant string) (id, secret string) {
	t.Helper()
	key, secret, err := c.Keys.Create(t.Context(), ann, tenant, catalog.KeyRequest{})
	require.NoError(t, err)
	return key.ID, secret
}

func findKey(t *testing.T, c *catalog.Catalog, secret string) *catalog.HeldKey {
	t.Helper()
	held, err := c.Keys.Find(secret)
	require.NoError(t, err)
	return held
}

func lastUse(t *testing.T, c *catalog.Catalog) time.Time {
	t.Helper()
	page, err := c.Keys.List(t.Context(), "shop")
	require.NoError(t, err)
	return page.Items[0].LastUsedAt
}

func TestAKeyWorksOnAnotherNodeAtOnceAndIsRevokedThereWithinASecond(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *catalog.Catalog, toB *link) {
		// The rest of the catalog is stuck on the other node, as behind a large import.
		stuck := make(chan struct{})
		defer close(stuck)
		id, secret := newKey(t, a, "shop")
		held := findKey(t, b, secret)
		toB.scanning.Store(new(func() { <-stuck }))
		time.Sleep(time.Second)

		require.NoError(t, a.Keys.Revoke(t.Context(), ann, "shop", id))
		assert.ErrorIs(t, errorOf(a.Keys.Find(secret)), catalog.ErrUnknownKey)
		time.Sleep(time.Second)
		assert.ErrorIs(t, b.Keys.Confirm(held), catalog.ErrUnknownKey)
		assert.ErrorIs(t, errorOf(b.Keys.Find(secret)), catalog.ErrUnknownKey)
	})
}

func TestANodeThatIsCutOffHonoursNoKeyUntilItHasCaughtUp(t *testing.T) {
	for _, changes := range []int{1, 300} {
		twoNodes(t, func(t *testing.T, a, b *catalog.Catalog, toB *link) {
			id, revoked := newKey(t, a, "shop")
			_, kept := newKey(t, a, "shop")
			findKey(t, b, kept)
			toB.cut.Store(true)
			require.NoError(t, a.Keys.Revoke(t.Context(), ann, "shop", id))
			var latest string
			for i := range changes {
				_, latest = newKey(t, a, string(rune('a'+i%26)))
			}
			time.Sleep(time.Second + time.Millisecond)
			assert.ErrorIs(t, errorOf(b.Keys.Find(revoked)), catalog.ErrKeysUnconfirmed)
			asked := time.Now()
			assert.ErrorIs(t, errorOf(b.Keys.Find(kept)), catalog.ErrKeysUnconfirmed)
			assert.Zero(t, time.Since(asked), "a long outage makes nobody wait")

			toB.cut.Store(false)
			time.Sleep(time.Second)
			assert.ErrorIs(t, errorOf(b.Keys.Find(revoked)), catalog.ErrUnknownKey)
			findKey(t, b, kept)
			findKey(t, b, latest)
		})
	}
}

func TestAShortOutageOnlyDelaysAKey(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *catalog.Catalog, toB *link) {
		_, secret := newKey(t, a, "shop")
		findKey(t, b, secret)
		toB.cut.Store(true)
		time.AfterFunc(3*time.Second, func() { toB.cut.Store(false) })
		time.Sleep(2 * time.Second)
		findKey(t, b, secret)
		assert.False(t, toB.cut.Load())
	})
}

func TestARevokedKeyMakesNoOtherThoughItsNodeHasYetToHear(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *catalog.Catalog, _ *link) {
		id, secret := newKey(t, a, "shop")
		held := findKey(t, b, secret)
		require.NoError(t, a.Keys.Revoke(t.Context(), ann, "shop", id))
		_, _, err := b.Keys.Create(t.Context(), catalog.KeyManager{Key: held}, "shop", catalog.KeyRequest{})
		assert.ErrorIs(t, err, catalog.ErrUnknownKey)
	})
}

func TestAKeyMakesNoneThatOutranksIt(t *testing.T) {
	c := catalogtest.Open(t, catalogtest.Store(t))
	_, secret, err := c.Keys.Create(t.Context(), ann, "shop", catalog.KeyRequest{Scope: catalog.ScopeSend})
	require.NoError(t, err)
	_, _, err = c.Keys.Create(t.Context(), catalog.KeyManager{Key: findKey(t, c, secret)}, "shop", catalog.KeyRequest{Scope: catalog.ScopeManage})
	assert.ErrorIs(t, err, catalog.ErrInvalid)
}

func TestUsesAreSavedOnceAMinuteAndAtAStopAndNoSecretIsStored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, commits := &rig.FaultyStore{Store: catalogtest.Store(t)}, 0
		c := catalogtest.Open(t, s)
		id, secret := newKey(t, c, "shop")
		s.OnCommit(func(*store.Batch) (bool, error) { commits++; return true, nil })
		for range 100 {
			time.Sleep(700 * time.Millisecond)
			findKey(t, c, secret).NoteUse()
		}
		c.Close()
		assert.Equal(t, 2, commits)

		c = catalogtest.Open(t, s)
		assert.Equal(t, time.Now().UTC(), lastUse(t, c))
		findKey(t, c, secret)
		for _, space := range []store.Space{store.Catalog, store.Audit} {
			entries, err := s.ScanEntries(t.Context(), store.EntryRange{Space: space, Limit: 100})
			require.NoError(t, err)
			require.NotEmpty(t, entries)
			for _, entry := range entries {
				assert.NotContains(t, entry.Name+string(entry.Value), secret[len("sw_"+id+"_"):])
			}
		}
	})
}

func TestSavingAUseNeitherBringsBackAKeyNorHidesALaterUse(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *catalog.Catalog, toB *link) {
		_, kept := newKey(t, a, "shop")
		id, revoked := newKey(t, a, "shop")
		findKey(t, b, revoked).NoteUse()
		findKey(t, b, kept).NoteUse()
		time.Sleep(5 * time.Second)
		findKey(t, a, kept).NoteUse()
		later := time.Now().UTC().Truncate(time.Second)
		require.NoError(t, a.Keys.Revoke(t.Context(), ann, "shop", id))
		a.Close()
		b.Close()

		fresh := catalogtest.Open(t, toB.Store)
		assert.Equal(t, later, lastUse(t, fresh))
		assert.ErrorIs(t, errorOf(fresh.Keys.Find(revoked)), catalog.ErrUnknownKey)
	})
}

func TestARevocationWhoseAnswerWasLostHoldsOnceItIsRepeated(t *testing.T) {
	s := &rig.FaultyStore{Store: catalogtest.Store(t)}
	c := catalogtest.Open(t, s)
	id, secret := newKey(t, c, "shop")
	s.OnCommit(func(*store.Batch) (bool, error) { return true, errors.New("timed out") })
	require.Error(t, c.Keys.Revoke(t.Context(), ann, "shop", id))
	s.OnCommit(nil)
	assert.ErrorIs(t, c.Keys.Revoke(t.Context(), ann, "shop", id), catalog.ErrNotFound)
	assert.ErrorIs(t, errorOf(c.Keys.Find(secret)), catalog.ErrUnknownKey)
}
