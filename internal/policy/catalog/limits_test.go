package catalog_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog/catalogtest"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// holding returns a catalog that has read so many documents of shop's from its store.
func holding(t *testing.T, kind string, count int, document string) *catalog.Catalog {
	s := catalogtest.Store(t)
	var batch store.Batch
	for i := range count {
		key := store.Key{Space: store.Catalog, Name: fmt.Sprint(kind, "shop\x00", i)}
		batch.Entries = append(batch.Entries, store.EntryWrite{Entry: store.Entry{Key: key, Value: []byte(document)}})
	}
	require.NoError(t, store.Write(t.Context(), s, &batch))
	return catalogtest.Open(t, s)
}

func requireLimit(t *testing.T, code string, err error) {
	t.Helper()
	var limit *catalog.LimitError
	require.ErrorAs(t, err, &limit)
	require.Equal(t, code, limit.Code)
}

func TestTemplatesAndSignaturesHaveALimit(t *testing.T) {
	ctx, c := t.Context(), holding(t, "t", catalog.MaxTemplates, `{"text": "Hi"}`)
	apply := func(tenant, name string) error {
		return errorOf(c.ApplyForTemplate(ctx, catalog.Template{Tenant: tenant, Name: name, Text: "Hello"}))
	}
	requireLimit(t, "too_many_templates", apply("shop", "new"))
	require.NoError(t, apply("shop", "7"))
	require.NoError(t, apply("bank", "new"))
	require.NoError(t, c.DeleteTemplate(ctx, "shop", "shop", "7"))
	require.NoError(t, apply("shop", "new"))

	c = holding(t, "s", catalog.MaxSignatures, `{}`)
	requireLimit(t, "too_many_signatures", errorOf(c.ApplyForSignature(ctx, "shop", "new")))
	require.NoError(t, errorOf(c.ApplyForSignature(ctx, "shop", "7")))
}

func TestOldCampaignsMakeRoomForNewOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, c := t.Context(), holding(t, "c", catalog.MaxCampaigns, `{"state": "running"}`)
		requireLimit(t, "too_many_campaigns", errorOf(c.StartCampaign(ctx, "shop", "new", "")))
		require.NoError(t, errorOf(c.SetCampaignState(ctx, "shop", "shop", "never started", catalog.Paused)))
		time.Sleep(91 * 24 * time.Hour)
		require.NoError(t, errorOf(c.StartCampaign(ctx, "shop", "new", "")))
		require.Equal(t, catalog.Paused, c.Tenant("shop").CampaignState("never started"))
	})
}

func TestPausedCampaignsHaveALimit(t *testing.T) {
	ctx, c := t.Context(), holding(t, "c", catalog.MaxPaused, `{"state": "paused"}`)
	requireLimit(t, "too_many_paused_campaigns", errorOf(c.SetCampaignState(ctx, "shop", "shop", "new", catalog.Paused)))
	require.NoError(t, errorOf(c.SetCampaignState(ctx, "shop", "shop", "7", catalog.Paused)))
	require.NoError(t, errorOf(c.SetCampaignState(ctx, "shop", "shop", "7", catalog.Cancelled)))
	require.NoError(t, errorOf(c.SetCampaignState(ctx, "shop", "shop", "new", catalog.Paused)))
}
