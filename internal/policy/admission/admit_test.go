package admission

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func TestAnAdmittedMessageIsComplete(t *testing.T) {
	f := setUp(t, `
numbers: {default_country: CN}
tenants: [{name: shop, sender: "10690001", prices: [{price: 0.5}, {prefix: "86", price: 0.04}]}]`)
	ids := []string{"7"}
	m := f.accepted("shop", Request{
		FirstID: 7, To: []string{"138 0013 8000"}, Content: body("hi"), Label: "sales", Origin: message.Origin{Via: "smpp", IDs: ids},
	})
	ids[0] = "reused"
	assert.Equal(t, &message.Message{
		ID: 7, Tenant: "shop", Class: model.Transactional, From: "10690001", To: mobile, Content: body("hi"), Parts: 1,
		Price: 40_000, Currency: "CNY", Route: "default", Label: "sales", Screened: 1,
		Origin:  message.Origin{Via: "smpp", IDs: []string{"7"}, To: "138 0013 8000"},
		Created: message.At(noon), ValidUntil: message.At(noon.Add(72 * time.Hour)),
	}, m)
}

func TestIDsRiseAndABadNumberSpoilsNoOther(t *testing.T) {
	f := setUp(t, "tenants: [{name: shop}]")
	to := append([]string{"1.38E+10"}, slices.Repeat([]string{mobile}, 600)...)
	decisions := f.admit("shop", Request{To: to, Content: body(strings.Repeat("x", 32))})
	assert.Equal(t, "damaged_number", decisions[0].Refusal.Code)
	for i, d := range decisions[2:] {
		require.Greater(t, d.Message.ID, decisions[i+1].Message.ID)
	}
	assert.Greater(t, f.accepted("shop", Request{}).ID, decisions[600].Message.ID)
	assert.EqualValues(t, 101, f.admit("shop", Request{To: to[:2], FirstID: 100})[1].Message.ID)

	var page strings.Builder
	f.series.WritePrometheus(&page)
	assert.Contains(t, page.String(), `shortwire_admission_refused_total{code="damaged_number"} 2`)
}

func TestATextOverThePartLimitIsRefusedWithBothNumbers(t *testing.T) {
	f := setUp(t, "tenants: [{name: shop, max_parts: 5}]")
	refusal := f.admit("shop", Request{Content: body(strings.Repeat("x", 800))})[0].Refusal
	assert.EqualError(t, refusal, "text: it needs 6 parts and the limit is 5")
	assert.Equal(t, "too_many_parts", f.code("shop", Request{Fragment: &text.Segment{Concat: text.Concat{Total: 6, Index: 1}}}))
}

func TestPartsAreCountedForEachRecipientsRoute(t *testing.T) {
	f := setUp(t, `
tenants: [{name: shop, rate: 1}]
channels: [{name: a, LINK, signature_length: 8}, {name: b, LINK}]
routes: [{match: {country: [CN]}, channels: [{name: a}]}, {channels: [{name: b}]}]`)
	req := Request{To: []string{mobile, "+447700900123", mobile}, Content: body(strings.Repeat("x", 100))}
	previews := f.Preview(f.config.Tenant("shop"), &req, noon)
	for i, d := range f.admit("shop", req) {
		require.Nil(t, d.Refusal, "a preview uses none of the rate")
		assert.Equal(t, []int{2, 1, 2}[i], d.Message.Parts)
		assert.Equal(t, d.Message.Parts, previews[i].Message.Parts)
		assert.Equal(t, []text.Coding{text.UCS2, text.GSM, text.UCS2}[i], previews[i].Coding)
	}
}

func TestAClassComesFromTheRequestThePriorityOrTheTenantAndIsCapped(t *testing.T) {
	f := setUp(t, "tenants: [{name: shop}, {name: capped, max_class: transactional}]")
	assert.Equal(t, model.Marketing, f.accepted("shop", Request{Class: new(model.Marketing), HasPriority: true, Priority: 3}).Class)
	assert.Equal(t, model.Transactional, f.accepted("capped", Request{Class: new(model.OTP)}).Class)
	code := f.accepted("shop", Request{HasPriority: true, Priority: 200})
	assert.Equal(t, model.OTP, code.Class)
	assert.Equal(t, 10*time.Minute, code.ValidUntil.Sub(code.Created))
}

func TestValidityRunsFromTheScheduledTime(t *testing.T) {
	f := setUp(t, "tenants: [{name: shop}]")
	m := f.accepted("shop", Request{SendAt: noon.Add(100 * time.Hour)})
	assert.Equal(t, message.At(noon.Add(172*time.Hour)), m.ValidUntil)
	assert.Zero(t, f.accepted("shop", Request{SendAt: noon.Add(-time.Hour)}).SendAt)
}

func TestEachRefusalHasItsName(t *testing.T) {
	f := setUp(t, `
tenants: [{name: shop, destinations: [CN, "4477"]}, {name: off, suspended: true}, {name: bank}]
channels: [{name: a, protocol: smpp, address: "127.0.0.1:1", accounts: [
  {name: main, login: u, password: p, classes: [otp, transactional], tenants: [shop]}]}]
routes: [{match: {prefix: ["86"]}, channels: [{name: a}]}]`)
	_, err := f.catalog.Edit(t.Context(), "ann", catalog.ListEdit{List: catalog.BlockList(""), Numbers: []string{"+8613900000000"}})
	require.NoError(t, err)
	for want, req := range map[string]Request{
		"ok":                      {},
		"bad_number":              {To: []string{"abc"}},
		"blocked":                 {To: []string{"0086 139 0000 0000"}},
		"destination_not_allowed": {To: []string{"+33612345678"}},
		"no_route":                {To: []string{"+447700900123"}},
		"no_account":              {Class: new(model.Marketing)},
		"bad_text":                {Content: body("\xff")},
		"bad_label":               {Label: "a\x00b"},
		"bad_sender":              {From: strings.Repeat("1", 22)},
		"bad_schedule":            {SendAt: noon.AddDate(0, 2, 0)},
		"bad_validity":            {SendAt: noon.Add(time.Hour), ValidUntil: noon.Add(time.Minute)},
		"template_not_approved":   {Template: "none"},
	} {
		assert.Equal(t, want, f.code("shop", req))
	}
	assert.Equal(t, "suspended", f.code("off", Request{}))
	assert.Equal(t, "no_account", f.code("bank", Request{}))
}

func TestASessionThatOutlivesAReloadGetsTheNewPolicy(t *testing.T) {
	f := setUp(t, "tenants: [{name: shop}, {name: bank}]")
	f.Apply(parse(t, "tenants: [{name: shop, suspended: true}]"))
	assert.Equal(t, "suspended", f.code("shop", Request{}))
	assert.Equal(t, "unknown_tenant", f.code("bank", Request{}))
}

func TestOverloadIsAskedOnceAndUsesNoneOfTheRate(t *testing.T) {
	f, asked := setUp(t, "tenants: [{name: shop, rate: 1}]"), 0
	f.SetOverload(func(_ string, class model.Class) *message.Refusal {
		if asked++; class == model.Marketing {
			return message.Refuse(protocol.QueueFull, "queue_full", "", "full")
		}
		return nil
	})
	assert.Equal(t, "queue_full", f.code("shop", Request{To: []string{mobile, mobile}, Class: new(model.Marketing)}))
	assert.Equal(t, 1, asked)
	assert.Equal(t, "ok", f.code("shop", Request{}))
}
