package config

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

func TestFaultsInRulesAndKeywordsAreNamedWithTheirLines(t *testing.T) {
	const file = `tenants:
- {name: shop, %s}
channels:
- {name: a, protocol: cmpp3, address: "127.0.0.1:1", accounts: [{name: m, login: "1", password: p}], %s}
routes:
- {channels: [a], %s}
keywords:
- {tenant: shop, words: [JOIN], numbers: ["123"]}
- {%s}
`
	const tenant, channel, route, keyword = 0, 1, 2, 3
	for _, c := range []struct {
		where      int
		keys, want string
	}{
		{tenant, `rewrite: [{match: {prefix: 44}}]`, `line 2: tenants[0].rewrite[0]: the rule changes nothing`},
		{tenant, `rewrite: [{sender: ["+1", "1"]}]`, `line 2: tenants[0].rewrite[0].sender[1]: tenants[0].rewrite[0].sender[0] on line 2 has the same`},
		{tenant, `rewrite: [{sender: " "}]`, `cannot be a sender`},
		{tenant, `rewrite: [{sendr: A}]`, `did you mean "sender"`},
		{tenant, `rewrite: [{prefix: {from: "0"}}]`, `prefix.to: a value is required`},
		{tenant, `rewrite: [{prefix: {from: "0", to: "+0x"}}]`, `is not the beginning of a number`},
		{tenant, `channels: [b]`, `line 2: tenants[0].channels[0]: no channel named "b"`},
		{channel, `rewrite: [{tlvs: [{tag: 0x1400, text: a}]}]`, `line 4: channels[0].rewrite[0].tlvs: TLVs are added only in SMPP`},
		{channel, `rewrite: [{match: {tenant: shopp}, sender: A}]`, `did you mean "shop"`},
		{route, `rewrite: [{prefix: {from: "44", to: "0"}}]`, `line 6: routes[0].rewrite[0].prefix.from[0]: the number is in international form`},
		{route, `rewrite: [{tlvs: [{tag: 0x0424, text: a}]}]`, `message_payload`},
		{route, `rewrite: [{tlvs: [{tag: 0x1400, hex: 1}]}]`, `is not hexadecimal`},
		{route, `rewrite: [{tlvs: [{tag: 0x1400}]}]`, `a TLV has one value`},
		{keyword, `tenant: shop, words: [go, " join"], numbers: ["+123"]`, `line 9: keywords[1].words[1]: keywords[0] on line 8 takes these replies first`},
		{keyword, `tenant: bank`, `no tenant named "bank"`},
		{keyword, `tenant: shop, text_pattern: "("`, `line 9: keywords[1].text_pattern: error parsing regexp`},
		{keyword, `tenant: shop, answer: {from_url: true}`, `there is no URL to call`},
		{keyword, `tenant: shop, answer: {max_parts: 2}`, `an answer has one source`},
		{keyword, `tenant: shop, answer: {text: Hi, limit: {messages: 0}}`, `for ever`},
		{keyword, `tenant: shop, webhook: {url: "ftp://x", format: kannel}`, `keywords[1].webhook.url`},
	} {
		keys := []any{"", "", "", "tenant: shop"}
		keys[c.where] = c.keys
		_, err := Parse(fmt.Appendf(nil, file, keys...), "")
		var faults model.Faults
		require.ErrorAs(t, err, &faults, c.keys)
		assert.Len(t, faults, 1, c.keys)
		assert.ErrorContains(t, err, c.want)
	}
}
