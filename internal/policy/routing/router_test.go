package routing

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog/catalogtest"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func parse(t *testing.T, routes string) *model.Config {
	const link = "protocol: smpp, address: '127.0.0.1:1', accounts: [{name: main, login: u, password: p, classes: [otp]}]"
	cfg, err := config.Parse(fmt.Appendf(nil, `
tenants: [{name: shop}, {name: bank}]
channels:
  - {name: a, %[1]s, prices: [{prefix: "86", price: 0.03}, {prefix: "86138", price: 0.05}, {prefix: "86", price: 0.09, from: 2031-01-01}]}
  - {name: b, %[1]s, prices: [{prefix: "86", price: 0.04}]}
  - {name: c, %[1]s}
routes: %s`, link, routes), "")
	require.NoError(t, err)
	return cfg
}

func newRouter(t *testing.T, routes string) *Router {
	return New(parse(t, routes), catalogtest.Open(t, catalogtest.Store(t)))
}

// shares writes tiers like "a=70 b=30 | c=100", in percent.
func shares(r *Router, zone string, now time.Time) string {
	tiers, _ := r.Tiers("default", zone, now)
	var written []string
	for _, tier := range tiers {
		total := 0
		for _, share := range tier {
			total += share.Weight
		}
		for _, share := range tier {
			written = append(written, fmt.Sprintf("%s=%.0f", share.Name, 100*float64(share.Weight)/float64(total)))
		}
		written = append(written, "|")
	}
	return strings.TrimSuffix(strings.Join(written, " "), " |")
}

const manyRoutes = `
  - {name: bank-codes, match: {tenant: [bank], class: [otp]}, channels: [{name: a}]}
  - {name: short, match: {prefix: ["8613"], sender: ["+1069"]}, channels: [{name: a}]}
  - {name: long, match: {prefix: ["861380", "8613801"]}, channels: [{name: a}]}
  - {name: unicom, match: {carrier: [unicom]}, channels: [{name: a}]}
  - {name: south, match: {province: [广东, Hainan]}, channels: [{name: a}]}
  - {name: canada, match: {country: [CA]}, channels: [{name: b}]}`

func TestTheFirstMatchingRouteWins(t *testing.T) {
	r := newRouter(t, manyRoutes)
	_, err := r.catalog.Edit(t.Context(), "ann", catalog.ListEdit{List: catalog.Ported(), Numbers: []string{"+8613910000001"}, Operator: phone.NewOperator(0, phone.Unicom)})
	require.NoError(t, err)
	for q, want := range map[Query]string{
		{Number: "+8613800138000", Tenant: "bank"}:                         "bank-codes",
		{Number: "+8613800138000", Tenant: "bank", Class: model.Marketing}: "long",
		{Number: "+8613800138000", Sender: "10690001"}:                     "short",
		{Number: "+8613010000000"}:                                         "unicom",
		{Number: "+8613910000001"}:                                         "unicom",
		{Number: "+8613922200000"}:                                         "south",
		{Number: "+14165550123"}:                                           "canada",
	} {
		assert.Equal(t, want, r.Find(&q).Name, q)
	}
	assert.Nil(t, r.Find(&Query{Number: "+12125550123"}))
	assert.Nil(t, r.Find(&Query{Number: "+8613910000002"}))
}

func TestRoutesThatShareAPrefixKeepTheirOrder(t *testing.T) {
	r := newRouter(t, `
  - {name: codes, match: {prefix: ["86"], class: [otp]}, channels: [{name: a}]}
  - {name: bank, match: {prefix: ["86"], tenant: [bank]}, channels: [{name: a}]}
  - {name: china, match: {prefix: ["86"]}, channels: [{name: a}]}
  - {name: shadowed, match: {prefix: ["86", "86138", "44"], tenant: [shop]}, channels: [{name: a}]}`)
	assert.Equal(t, "codes", r.Find(&Query{Number: "+86138", Tenant: "bank"}).Name)
	assert.Equal(t, "bank", r.Find(&Query{Number: "+86138", Tenant: "bank", Class: model.Marketing}).Name)
	assert.Equal(t, "china", r.Find(&Query{Number: "+86138", Tenant: "shop", Class: model.Marketing}).Name)
}

func TestAnExplanationSaysWhyEachEarlierRouteWasPassedOver(t *testing.T) {
	e := newRouter(t, manyRoutes).Explain(&Query{Number: "+8613922200000", Tenant: "bank", Class: model.Marketing}, start)
	assert.Equal(t, []Skip{{"bank-codes", "class"}, {"short", "sender"}, {"long", "prefix"}, {"unicom", "carrier"}}, e.Skipped)
	assert.Equal(t, "CN mobile Guangdong south", fmt.Sprint(e.Country, " ", e.Carrier, " ", e.Province, " ", e.Route.Name))
	assert.EqualValues(t, 30_000, *e.Route.Channels[0].Cost)
	assert.Equal(t, []Eligibility{{"a", "main", false}}, e.Accounts)
}

const withBackup = "[{channels: [{name: c, tier: 2}, {name: a, weight: 70}, {name: b, weight: 30}]}]"

func TestOverridesChangeSharesUntilCleared(t *testing.T) {
	r, ctx := newRouter(t, withBackup), t.Context()
	assert.Equal(t, "a=70 b=30 | c=100", shares(r, "", start))

	require.NoError(t, r.catalog.SetWeight(ctx, "ann", "default", "a", 10))
	assert.Equal(t, "a=25 b=75 | c=100", shares(r, "", start))
	listed := r.Routes(start)[0].Channels[1]
	assert.Equal(t, []float64{0.7, 0.25}, []float64{listed.ConfiguredShare, listed.Share})

	require.NoError(t, r.catalog.Pause(ctx, "ann", "b"))
	require.NoError(t, r.catalog.SetWeight(ctx, "ann", "default", "a", 0))
	assert.Equal(t, "c=100", shares(r, "", start))

	require.NoError(t, r.catalog.Resume(ctx, "ann", "b"))
	require.NoError(t, r.catalog.ClearWeight(ctx, "ann", "default", "a"))
	assert.Equal(t, "a=70 b=30 | c=100", shares(r, "", start))
	_, ok := r.Tiers("removed", "", start)
	assert.False(t, ok)
}

const cheapest = "[{strategy: cheapest, channels: [{name: c}, {name: b}, {name: a}]}]"

func TestTheCheapestChannelDependsOnDestinationAndDate(t *testing.T) {
	r := newRouter(t, cheapest)
	zone := func(number string) string { return r.Explain(&Query{Number: number}, start).Zone }
	later := start.AddDate(2, 0, 0)
	assert.Equal(t, "a=100 | b=100 | c=100", shares(r, zone("+8613900000000"), start))
	assert.Equal(t, "b=100 | a=100 | c=100", shares(r, zone("+8613800138000"), start))
	assert.Equal(t, "b=100 | a=100 | c=100", shares(r, r.Explain(&Query{Number: "+8613900000000"}, later).Zone, later))
	assert.Equal(t, "c=33 b=33 a=33", shares(r, zone("+447700900123"), start))
}

func TestAQuestionHasTheSenderAndClassThatAMessageWould(t *testing.T) {
	cfg, err := config.Parse([]byte(`tenants: [{name: shop, senders: ["1069", "1068"], max_class: marketing}]`), "")
	require.NoError(t, err)
	query, fault := Question{To: "8613800138000", Tenant: "shop", Class: "otp"}.Query(cfg)
	require.Nil(t, fault)
	assert.Equal(t, &Query{Number: "+8613800138000", Tenant: "shop", Sender: "1069", Class: model.Marketing}, query)
}

func TestAZoneOfOtherChannelsMovesItsMessage(t *testing.T) {
	r := newRouter(t, cheapest)
	m := &message.Message{To: "+8613900000000", Route: "default", Zone: "86"} // As an earlier release wrote it.
	assert.Equal(t, "c=33 b=33 a=33", shares(r, m.Zone, start))
	for _, routes := range []string{cheapest, "[{strategy: cheapest, channels: [{name: a}, {name: c}, {name: b}]}]"} {
		r.Apply(parse(t, routes))
		cleared := r.Clear(m, "c", start)
		require.True(t, cleared.Moves)
		m.Zone = cleared.Zone
		assert.Equal(t, "a=100 | b=100 | c=100", shares(r, m.Zone, start))
		assert.Equal(t, Clearance{Cost: 30_000, Zone: m.Zone}, r.Clear(m, "a", start))
	}
}
