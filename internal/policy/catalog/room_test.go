package catalog

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
)

func emptyCatalog(t *testing.T) *Catalog {
	s, err := pebblestore.OpenInMemory()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	c, err := Open(t.Context(), s, zerolog.Nop())
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func TestATenantsOptOutsHaveALimitThatSparesPhonesAndOperators(t *testing.T) {
	ctx, c := t.Context(), emptyCatalog(t)
	add := func(tenant string, numbers ...string) error { return c.AddOwnOptOuts(ctx, tenant, numbers) }
	shop := c.Tenant("shop")
	shop.optOuts.live.Store(c.optOutLimit(shop) - 1)
	require.ErrorContains(t, add("shop", "+441", "+442"), "opt-outs")
	require.False(t, shop.OptedOut("+441"), "a refused list adds nothing")
	require.NoError(t, add("shop", "+441"))
	require.NoError(t, add("shop", "+441"), "a repeat takes no room")
	require.ErrorContains(t, add("shop", "+442"), "opt-outs")
	require.NoError(t, c.RemoveOwnOptOut(ctx, "shop", "+441"))
	require.NoError(t, add("shop", "+442"))

	require.NoError(t, add("bank", "+441"))
	_, err := c.Edit(ctx, "ann", ListEdit{List: OptOuts("shop"), Numbers: []string{"+443"}})
	require.NoError(t, err)
	shop.PhoneOptsOut("+444", time.Now())
	require.True(t, shop.OptedOut("+444"))
}

func TestATenantsChangesHaveARate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, c := t.Context(), emptyCatalog(t)
		c.Tenant("shop").changes.AllowN(time.Now(), changesBurst)
		_, err := c.StartCampaign(ctx, "shop", "sale", "")
		require.ErrorIs(t, err, errTooManyChanges)
		_, err = c.SetCampaignState(ctx, "ann", "shop", "sale", Paused)
		require.NoError(t, err)
		time.Sleep(time.Second)
		require.NoError(t, c.AddOwnOptOuts(ctx, "shop", []string{"+441"}))
	})
}
