package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRouteGivesTheRefusalThatASendWouldMeet(t *testing.T) {
	u := newUser(t)
	u.write("two.yaml", `numbers: {default_country: CN}
compliance: {forbidden_words: [casino]}
tenants:
- {name: shop, api_key: shop-0123456789abcdef, sender: "10690001", destinations: [CN]}
- {name: bank, api_key: bank-0123456789abcdef, sender: "10690002"}
`+oneCarrier("127.0.0.1:12775"))
	route := func(more ...string) []string {
		return append([]string{"route", "--config", "two.yaml", "--tenant", "shop"}, more...)
	}
	require.Regexp(t, `Outcome +leaves\nNumber +\+8613800138000`, u.succeeds(route("--to", " 13800138000")...))
	u.fails("destination_not_allowed", route("--to", "+447400123456")...)
	u.fails("sender_not_allowed", route("--to", "13800138000", "--from", "10690002")...)
	u.fails("forbidden_word", route("--to", "13800138000", "--text", "casino night")...)
}
