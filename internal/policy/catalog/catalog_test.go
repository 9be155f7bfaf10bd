package catalog_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog/catalogtest"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const number = "+8613800138000"

var approve = catalog.Review{Approve: true}

func errorOf[T any](_ T, err error) error { return err }

func numbers(count int) []string {
	all := make([]string, count)
	for i := range all {
		all[i] = fmt.Sprintf("+86139%08d", i)
	}
	return all
}

func changeEverything(t *testing.T, c *catalog.Catalog) {
	ctx := t.Context()
	require.NoError(t, errorOf(c.Edit(ctx, "ann", catalog.ListEdit{List: catalog.BlockList(""), Numbers: numbers(10_050)})))
	require.NoError(t, c.Remove(ctx, "ann", catalog.BlockList(""), numbers(1)))
	require.NoError(t, errorOf(c.Edit(ctx, "ann", catalog.ListEdit{List: catalog.BlockList("shop"), Numbers: []string{number, number}})))
	require.NoError(t, errorOf(c.Edit(ctx, "ann", catalog.ListEdit{List: catalog.Ported(), Numbers: []string{number}, Operator: phone.NewOperator(0, phone.Telecom)})))
	require.NoError(t, c.Pause(ctx, "ann", "a"))
	require.NoError(t, c.SetWeight(ctx, "ann", "default", "b", 7))
	require.NoError(t, errorOf(c.ApplyForTemplate(ctx, catalog.Template{Tenant: "shop", Name: "code", Text: "Code {c}", Class: model.Marketing})))
	require.NoError(t, errorOf(c.ReviewTemplate(ctx, "ann", "shop", "code", approve)))
	require.NoError(t, errorOf(c.ApplyForSignature(ctx, "shop", "【商店】")))
	require.NoError(t, errorOf(c.ReviewSignature(ctx, "ann", "shop", "商店", approve)))
	require.NoError(t, errorOf(c.StartCampaign(ctx, "shop", "sale", "Spring")))
	require.NoError(t, errorOf(c.SetCampaignState(ctx, "ann", "shop", "sale", catalog.Paused)))
}

func assertEverythingChanged(t *testing.T, c *catalog.Catalog) {
	shop, bank := c.Tenant("shop"), c.Tenant("bank")
	assert.True(t, bank.Blocks("+8613900010049"))
	assert.False(t, bank.Blocks("+8613900000000"))
	assert.True(t, shop.Blocks(number))
	assert.False(t, bank.Blocks(number))
	assert.Equal(t, phone.Telecom, c.Operator(number).Carrier)
	assert.True(t, c.Paused("a"))
	assert.False(t, c.Paused("b"))
	weight, _ := c.Weight("default", "b")
	assert.Equal(t, 7, weight)
	assert.Equal(t, model.Marketing, matched(shop, "Code 1").Class)
	assert.Nil(t, bank.Pattern("code"))
	assert.True(t, shop.MaySign("商店"))
	assert.Equal(t, catalog.Paused, shop.CampaignState("sale"))
	assert.Equal(t, catalog.Running, bank.CampaignState("sale"))
}

func TestAnAcknowledgedChangeSurvivesARestart(t *testing.T) {
	s := catalogtest.Store(t)
	c := catalogtest.Open(t, s)
	changeEverything(t, c)
	assertEverythingChanged(t, c)
	assertEverythingChanged(t, catalogtest.Open(t, s))
}

func TestAnEntryThatCannotBeDecodedIsReportedAndCanBeWrittenAgain(t *testing.T) {
	s, ctx := catalogtest.Store(t), t.Context()
	changeEverything(t, catalogtest.Open(t, s))
	cut := store.Entry{Key: store.Key{Space: store.Catalog, Name: "tshop\x00cut"}, Value: []byte(`{"text": "Co`)}
	require.NoError(t, store.Write(ctx, s, &store.Batch{Entries: []store.EntryWrite{{Entry: cut}}}))

	c := catalogtest.Open(t, s)
	assertEverythingChanged(t, c)
	require.Len(t, s.Damage(), 1)
	assert.Equal(t, `catalog entry "tshop\x00cut"`, s.Damage()[0].Where)
	page, err := c.Templates(ctx, "shop", catalog.Query{})
	require.NoError(t, err)
	assert.Len(t, page.Items, 1)
	assert.NoError(t, errorOf(c.ApplyForTemplate(ctx, catalog.Template{Tenant: "shop", Name: "cut", Text: "Hello", Class: model.Marketing})))
}

type fullStore struct{ store.Store }

type fullTx struct{ store.Tx }

func (fullStore) Begin(context.Context) store.Tx { return fullTx{} }
func (fullTx) Commit(*store.Batch) error         { return store.ErrFull }

func TestAChangeThatIsNotStoredHasNoEffect(t *testing.T) {
	c := catalogtest.Open(t, fullStore{catalogtest.Store(t)})
	assert.ErrorIs(t, c.Pause(t.Context(), "ann", "a"), store.ErrFull)
	assert.False(t, c.Paused("a"))
}

func TestOneBadNumberRefusesTheWholeLoad(t *testing.T) {
	c := catalogtest.Open(t, catalogtest.Store(t))
	assert.ErrorIs(t, errorOf(c.Edit(t.Context(), "ann", catalog.ListEdit{List: catalog.BlockList(""), Numbers: []string{number, "138"}})), catalog.ErrInvalid)
	assert.False(t, c.Has(catalog.BlockList(""), number))
}

func TestPagesCoverOneTenantsListOnce(t *testing.T) {
	c, ctx := catalogtest.Open(t, catalogtest.Store(t)), t.Context()
	require.NoError(t, errorOf(c.Edit(ctx, "ann", catalog.ListEdit{List: catalog.OptOuts("shop"), Numbers: numbers(25)})))
	require.NoError(t, errorOf(c.Edit(ctx, "ann", catalog.ListEdit{List: catalog.OptOuts("shop2"), Numbers: []string{number}})))
	var listed []string
	for q := (catalog.Query{Limit: 5}); ; {
		page, err := c.Numbers(ctx, catalog.OptOuts("shop"), q)
		require.NoError(t, err)
		for _, item := range page.Items {
			listed = append(listed, item.Number)
		}
		if q.Cursor = page.Next; q.Cursor == "" {
			break
		}
	}
	assert.Equal(t, numbers(25), listed)
	assert.ErrorIs(t, errorOf(c.Numbers(ctx, catalog.Ported(), catalog.Query{Cursor: "!"})), catalog.ErrInvalid)
}

func TestOverridesAreListedUntilClearedAndAudited(t *testing.T) {
	c, ctx := catalogtest.Open(t, catalogtest.Store(t)), t.Context()
	require.NoError(t, c.Pause(ctx, "ann", "a"))
	require.NoError(t, c.SetWeight(ctx, "bob", "default", "a", 0))
	require.NoError(t, c.Resume(ctx, "ann", "a"))
	assert.ErrorIs(t, c.Resume(ctx, "ann", "a"), catalog.ErrNotFound)
	assert.ErrorIs(t, c.SetWeight(ctx, "bob", "default", "a", -1), catalog.ErrInvalid)

	overrides, err := c.Overrides(ctx, catalog.Query{})
	require.NoError(t, err)
	require.Len(t, overrides.Items, 1)
	assert.Equal(t, "bob", overrides.Items[0].By)

	newest, err := c.Audit(ctx, catalog.Query{Limit: 2})
	require.NoError(t, err)
	oldest, err := c.Audit(ctx, catalog.Query{Cursor: newest.Next})
	require.NoError(t, err)
	var acts []string
	for _, act := range append(newest.Items, oldest.Items...) {
		acts = append(acts, act.Who+" "+act.What+" "+act.Subject)
	}
	assert.Equal(t, []string{"ann channel.resume a", "bob weight.set default/a", "ann channel.pause a"}, acts)
}

func TestATemplateIsUsableOnlyAsTheOperatorApprovedIt(t *testing.T) {
	c, ctx := catalogtest.Open(t, catalogtest.Store(t)), t.Context()
	template := catalog.Template{Tenant: "shop", Name: "code", Text: "Code {c}", Approval: catalog.Approval{State: catalog.Approved}}
	applied, err := c.ApplyForTemplate(ctx, template)
	require.NoError(t, err)
	assert.Equal(t, []string{"c"}, applied.Variables)
	assert.Nil(t, c.Tenant("shop").Pattern("code"), "a tenant cannot approve its own")

	stale := catalog.Review{Approve: true, Applied: applied.Applied.Add(-1)}
	assert.ErrorIs(t, errorOf(c.ReviewTemplate(ctx, "ann", "shop", "code", stale)), catalog.ErrConflict)
	require.NoError(t, errorOf(c.ReviewTemplate(ctx, "ann", "shop", "code", catalog.Review{Approve: true, Applied: applied.Applied})))
	require.NoError(t, errorOf(c.ApplyForTemplate(ctx, template)))
	assert.NotNil(t, c.Tenant("shop").Pattern("code"), "a repeated application keeps the approval")

	require.NoError(t, errorOf(c.ReviewTemplate(ctx, "ann", "shop", "code", catalog.Review{Note: "withdrawn"})))
	assert.Nil(t, matched(c.Tenant("shop"), "Code 1"))
	require.NoError(t, c.DeleteTemplate(ctx, "shop", "shop", "code"))
	assert.ErrorIs(t, errorOf(c.Template(ctx, "shop", "code")), catalog.ErrNotFound)
}

func TestACancelledCampaignStaysCancelled(t *testing.T) {
	c, ctx := catalogtest.Open(t, catalogtest.Store(t)), t.Context()
	require.NoError(t, errorOf(c.StartCampaign(ctx, "shop", "sale", "")))
	require.NoError(t, errorOf(c.SetCampaignState(ctx, "ann", "shop", "sale", catalog.Cancelled)))
	assert.ErrorIs(t, errorOf(c.SetCampaignState(ctx, "ann", "shop", "sale", catalog.Running)), catalog.ErrConflict)
	again, err := c.StartCampaign(ctx, "shop", "sale", "")
	require.NoError(t, err)
	assert.Equal(t, catalog.Cancelled, again.State)
}

func matched(t *catalog.Tenant, text string) *catalog.Pattern {
	pattern, _ := t.Match(text)
	return pattern
}
