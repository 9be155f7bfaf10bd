package admission

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

const neighbours = `
tenants:
  - {name: shop, sender: "10690001", senders: [Acme-Shop, "+447700900123"], extension: "1"}
  - {name: bank, sender: "106900012", extension: "12"}
  - {name: plain, sender: "1065"}
  - {name: free}
channels:
  - {name: open, LINK, country: GB, number_format: national}
  - {name: wide, LINK, base_number: "106555", country: CN, number_format: national}
  - {name: narrow, LINK, base_number: "106777", max_extension: 2, number_format: "00"}
  - {name: none, LINK, base_number: "106888", max_extension: 0, number_format: digits}
routes:
  - {match: {prefix: ["44"]}, channels: [{name: narrow}, {name: none}]}
  - {channels: [{name: open}, {name: wide}]}`

func TestNoTenantCanSendAsAnother(t *testing.T) {
	f := setUp(t, neighbours)
	for _, c := range []struct{ tenant, allowed, refused string }{
		{"shop", "10690001|+10690001|1069000134|Acme-Shop|447700900123|106555134", "106900012|1069000123|10655512|1069|Other|1069-0001"},
		{"plain", "1065|106599", "1065551|10655512|10690001"},
		{"free", "12345|Other|106777", "10690001|+106900019|1067771|ACME-SHOP|1069 0001|+8610690001|008610690001|07700900123"},
	} {
		for from := range strings.SplitSeq(c.allowed, "|") {
			assert.Equal(t, "ok", f.code(c.tenant, Request{From: from}), "%s as %s", c.tenant, from)
		}
		for from := range strings.SplitSeq(c.refused, "|") {
			assert.Equal(t, "sender_not_allowed", f.code(c.tenant, Request{From: from}), "%s as %s", c.tenant, from)
		}
	}
	assert.Empty(t, f.accepted("free", Request{}).From)
}

func TestAddedDigitsThatNoChannelCarriesAreRefused(t *testing.T) {
	f, to := setUp(t, neighbours), []string{"+447700900456"}
	assert.Equal(t, "ok", f.code("shop", Request{From: "106900013", To: to}))
	assert.Equal(t, "sender_not_carried", f.code("shop", Request{From: "1069000134", To: to}))
	assert.Equal(t, "sender_not_carried", f.code("shop", Request{From: "4477009001232", To: to}), "1 and 2 make the bank's 12")
}

func TestEachChannelGetsTheAddressesItWants(t *testing.T) {
	f := setUp(t, neighbours)
	for _, c := range []struct{ tenant, from, channel, want string }{
		{"shop", "Acme-Shop", "open", "Acme-Shop +8613800138000 false"},
		{"shop", "+447700900123", "open", "+447700900123 +8613800138000 false"},
		{"shop", "1069000134", "wide", "106555134 13800138000 false"},
		{"shop", "Acme-Shop", "wide", "1065551 13800138000 false"},
		{"shop", "4477009001232", "wide", "1065551 13800138000 false"},
		{"shop", "1069000134", "narrow", "1067771 008613800138000 false"},
		{"shop", "", "none", "106888 8613800138000 true"},
		{"free", "", "wide", "106555 13800138000 true"},
		{"free", "12345", "open", "12345 +8613800138000 true"},
	} {
		out := f.Rules().Depart(f.accepted(c.tenant, Request{From: c.from}), f.config.Channel(c.channel), &text.Standard)
		assert.Equal(t, c.want, fmt.Sprint(out.From, " ", out.To, " ", out.Remember), c)
	}
}

func TestAReplyGoesToTheLongestMatchingNumber(t *testing.T) {
	f := setUp(t, neighbours)
	for _, c := range []struct{ channel, number, want string }{
		{"wide", "106555134", "shop 1069000134"},
		{"wide", "+86106555134", "shop 1069000134"},
		{"wide", "106555129", "bank 1069000129"},
		{"wide", "106555", " "},
		{"open", "1069000129", "bank 1069000129"},
		{"open", "07700900123", "shop +447700900123"},
		{"open", "1067771", " "},
		{"open", "", " "},
	} {
		tenant, known := f.policy.Load().usualTenant(f.config.Channel(c.channel), c.number, store.Conversation{})
		assert.Equal(t, c.want, tenant+" "+known, c)
	}
}

func TestTheOnlyTenantOwnsEveryReply(t *testing.T) {
	f := setUp(t, "tenants: [{name: shop}]")
	assert.False(t, f.Rules().Depart(f.accepted("shop", Request{From: "123"}), f.config.Channel("a"), &text.Standard).Remember)
	tenant, known := f.policy.Load().usualTenant(f.config.Channel("a"), "999", store.Conversation{})
	assert.Equal(t, "shop 999", tenant+" "+known)
}
