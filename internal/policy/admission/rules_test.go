package admission

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

var marketing = Request{Class: new(model.Marketing)}

func TestAnOptOutStopsOnlyThatTenantsMarketingEvenIfQueued(t *testing.T) {
	f := setUp(t, "tenants: [{name: shop}, {name: bank}]")
	queued := f.accepted("shop", marketing)
	reply := func(said string) int {
		m := &message.Message{Inbound: true, From: mobile, Content: body(said)}
		return len(f.Rules().Receive(m, f.config.Channel("a"), store.Conversation{Tenant: "shop"}).Writes)
	}
	assert.Zero(t, reply("do not stop"))
	assert.Equal(t, "ok", f.code("shop", marketing))
	for _, text := range []string{" Stop.\n", "ｔｄ", "退订", "r"} {
		assert.Equal(t, 1, reply(text), text)
	}
	assert.Equal(t, "opted_out", f.code("shop", marketing))
	assert.Equal(t, "ok", f.code("shop", Request{}))
	assert.Equal(t, "ok", f.code("bank", marketing))
	assert.Equal(t, lifecycle.Verdict{End: message.Failed, Reason: "opted_out"}, f.Rules().Release(queued, queued.Created))
}

func TestOnlyMarketingWaitsOutQuietHours(t *testing.T) {
	f := setUp(t, `
compliance: {quiet_hours: {from: "21:00", until: "08:00", time_zone: Asia/Shanghai}}
tenants: [{name: shop}]`)
	night, offer := message.At(noon.Add(2*time.Hour)), f.accepted("shop", marketing)
	assert.Zero(t, f.Rules().Release(offer, message.At(noon)))
	assert.Equal(t, message.At(noon.Add(12*time.Hour)), f.Rules().Release(offer, night).Until)
	assert.Zero(t, f.Rules().Release(f.accepted("shop", Request{}), night))
}

func TestACampaignIsHeldWhilePausedAndEndsWhenCancelled(t *testing.T) {
	f := setUp(t, "tenants: [{name: shop}]")
	_, err := f.catalog.StartCampaign(t.Context(), "shop", "sale", "")
	require.NoError(t, err)
	m := f.accepted("shop", Request{Campaign: "sale"})
	verdict := func(state catalog.CampaignState) lifecycle.Verdict {
		_, err := f.catalog.SetCampaignState(t.Context(), "ann", "shop", "sale", state)
		require.NoError(t, err)
		return f.Rules().Release(m, m.Created)
	}
	assert.Equal(t, "campaign:sale", verdict(catalog.Paused).Hold)
	assert.Zero(t, verdict(catalog.Running))
	assert.Equal(t, message.Cancelled, verdict(catalog.Cancelled).End)
	assert.Equal(t, "campaign_cancelled", f.code("shop", Request{Campaign: "sale"}))
}

func TestAQueuedMessageOutlivesItsRouteAndItsTenant(t *testing.T) {
	f := setUp(t, "tenants: [{name: shop}]")
	m := f.accepted("shop", Request{From: "123"})
	next := parse(t, `
channels: [{name: b, LINK, prices: [{prefix: "86", price: 0.03}]}]
routes: [{name: china, match: {country: [CN]}, channels: [{name: b}]}]`)
	f.Apply(next)
	require.Nil(t, f.Rules().Route(m))
	assert.Equal(t, "china", m.Route)
	assert.Zero(t, f.Rules().Release(m, m.Created))
	assert.EqualValues(t, 30_000, f.Rules().Clear(m, next.Channel("b"), m.Created).Cost)
	assert.Equal(t, "123", f.Rules().Depart(m, next.Channel("b"), &text.Standard).From)
}
