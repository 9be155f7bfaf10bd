package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog/catalogtest"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// link is one node's way to the store, which can be cut.
type link struct {
	store.Store
	cut atomic.Bool
	// scanning, if set, is called before each scan.
	scanning atomic.Pointer[func()]
}

func (l *link) ScanEntries(ctx context.Context, r store.EntryRange) ([]store.Entry, error) {
	if before := l.scanning.Load(); before != nil {
		(*before)()
	}
	return l.Store.ScanEntries(ctx, r)
}

func (l *link) Entries(ctx context.Context, keys []store.Key) ([]store.Entry, error) {
	if l.cut.Load() {
		return nil, errors.New("cut off")
	}
	return l.Store.Entries(ctx, keys)
}

func twoNodes(t *testing.T, test func(t *testing.T, a, b *catalog.Catalog, toB *link)) {
	synctest.Test(t, func(t *testing.T) {
		toB := &link{Store: catalogtest.Shared{Store: catalogtest.Store(t)}}
		test(t, catalogtest.Open(t, toB.Store), catalogtest.Open(t, toB), toB)
	})
}

func TestAChangeReachesAnotherNodeWithinASecond(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *catalog.Catalog, _ *link) {
		changeEverything(t, a)
		time.Sleep(time.Second)
		assertEverythingChanged(t, b)

		require.NoError(t, errorOf(a.SetCampaignState(t.Context(), "ann", "shop", "sale", catalog.Running)))
		time.Sleep(time.Second)
		assert.Equal(t, catalog.Running, b.Tenant("shop").CampaignState("sale"))
	})
}

func TestAnOptOutThatTheLedgerStoredReachesAnotherNode(t *testing.T) {
	twoNodes(t, func(t *testing.T, _, b *catalog.Catalog, s *link) {
		// The node that took the reply ends before it can tell anyone.
		dying := catalogtest.Open(t, s)
		dying.Close()
		writes := dying.Tenant("shop").PhoneOptsOut(number, time.Now())
		require.NoError(t, store.Write(t.Context(), s, &store.Batch{Entries: writes}))
		time.Sleep(time.Second)
		assert.True(t, b.Tenant("shop").OptedOut(number))
	})
}

func TestNodesThatWriteTogetherLoseNothing(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *catalog.Catalog, _ *link) {
		var writers sync.WaitGroup
		for i := range 40 {
			writers.Go(func() { assert.NoError(t, []*catalog.Catalog{a, b}[i%2].Pause(t.Context(), "ann", fmt.Sprint(i))) })
		}
		writers.Wait()
		time.Sleep(time.Second)
		for i := range 40 {
			assert.True(t, a.Paused(fmt.Sprint(i)) && b.Paused(fmt.Sprint(i)), i)
		}
	})
}

func TestANodeCutOffForLongerThanTheLogCatchesUp(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *catalog.Catalog, toB *link) {
		require.NoError(t, b.Pause(t.Context(), "ann", "b"))
		const optedOut = "+8613700000001"
		require.NoError(t, store.Write(t.Context(), toB, &store.Batch{Entries: b.Tenant("bank").PhoneOptsOut(optedOut, time.Now())}))
		toB.scanning.Store(new(func() { assert.True(t, b.Tenant("bank").OptedOut(optedOut), "a list lapsed while it was read") }))
		toB.cut.Store(true)
		require.NoError(t, a.Resume(t.Context(), "ann", "b"))
		changeEverything(t, a)
		require.NoError(t, toB.Sweep(t.Context(), time.Now().AddDate(0, 1, 0), time.Unix(0, 0)))
		time.Sleep(time.Second)
		assert.True(t, b.Paused("b"), "it goes on with what it last read")
		toB.cut.Store(false)
		time.Sleep(time.Second)
		assertEverythingChanged(t, b)
	})
}
