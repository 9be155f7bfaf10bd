package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// routesMatching has one route a line, from line 4 on.
func routesMatching(matches ...string) string {
	text := oneChannel + "tenants: [{name: a}, {name: b}]\nroutes:\n"
	for i, match := range matches {
		text += fmt.Sprintf("  - {name: r%d, match: {%s}, channels: mobile}\n", i, match)
	}
	return text
}

func requireOneFault(t *testing.T, text, path, says string) model.Fault {
	t.Helper()
	faults := faultsOf(t, text)
	require.Len(t, faults, 1, text)
	assert.Equal(t, path, faults[0].Path, text)
	assert.Contains(t, faults[0].Problem, says, text)
	assert.NotEmpty(t, faults[0].Suggestion, text)
	return faults[0]
}

func TestACatchAllRouteAboveOthersIsOneFault(t *testing.T) {
	fault := requireOneFault(t, routesMatching("class: otp", "", "prefix: 86", "prefix: 44"), "routes[1]", "from line 6 on")
	assert.Equal(t, 5, fault.Line)
}

func TestARouteThatEarlierOnesCoverIsAFault(t *testing.T) {
	for _, c := range []struct {
		says    string
		matches []string
	}{
		{"line 4", []string{"prefix: 86", "prefix: 86138"}},
		{"line 4", []string{"prefix: 86", "prefix: 86"}},
		{"line 4", []string{"country: CN", "prefix: 86138, class: otp"}},
		{"line 4", []string{"prefix: 1", "country: [US, CA]"}},
		{"line 4", []string{"country: CN", "carrier: mobile"}},
		{"line 4", []string{"prefix: 86", "province: Guangdong"}},
		{"line 4", []string{"tenant: [a, b]", "tenant: b, prefix: 44"}},
		{"line 4", []string{"sender: '+1069'", "sender: 10690001"}},
		{"line 4", []string{"class: [otp, transactional, marketing]", "prefix: 86"}},
		{"lines 4, 6", []string{"prefix: 44", "prefix: 33", "country: US", "country: [GB, US]"}},
		{"lines 4, 5", []string{"class: otp", "class: [transactional, marketing], prefix: 86", "prefix: 86138"}},
	} {
		t.Run(strings.Join(c.matches, " then "), func(t *testing.T) {
			last := len(c.matches) - 1
			assert.Equal(t, 4+last, requireOneFault(t, routesMatching(c.matches...), fmt.Sprintf("routes[%d]", last), c.says).Line)
		})
	}
}

func TestRoutesThatOnlyOverlapLoad(t *testing.T) {
	for _, matches := range [][]string{
		{"prefix: 86138", "prefix: 86", ""},
		{"prefix: 86", "prefix: [86138, 44]"},
		{"country: US", "prefix: 1"},
		{"prefix: 86, class: otp", "prefix: 86138"},
		{"prefix: 86, tenant: a", "prefix: 44, tenant: b", "prefix: [86, 44], tenant: [a, b]"},
		{"tenant: [a, b]", ""},
		{"carrier: [mobile, unicom, telecom, broadnet]", "country: CN"},
		{"sender: 10690001", "sender: 1069"},
		{"prefix: 8, country: CN", "prefix: 8"},
	} {
		mustParse(t, routesMatching(matches...))
	}
}

func TestSettingsThatCannotWorkAreFaults(t *testing.T) {
	const twoChannels = "channels: [&c {name: c, protocol: smpp, address: 'h:1', accounts: {name: a, login: a}}, {<<: *c, name: d, address: 'h:2'}]\n"
	for _, c := range []struct{ text, path, says string }{
		{routesMatching("prefix: 44, country: CN"), "routes[0].match", "no number"},
		{routesMatching("country: GB, carrier: mobile"), "routes[0].match", "no number"},
		{"tenants: {name: a, credit_limit: 100}", "tenants[0].credit_limit", "no prices"},
		{"tenants: {name: a, credit_limit: 0, prices: [{price: 1}]}", "tenants[0].credit_limit", "that there is no limit"},
		{"tenants: {name: a, credit_limit: '0.00'}", "tenants[0].credit_limit", "nothing to spend"},
		{"tenants: {name: a, prepaid: true, credit_limit: 5, prices: [{price: 1}]}", "tenants[0].credit_limit", "has no credit"},
		{"tenants: {name: a, prepaid: true}", "tenants[0].prepaid", "no prices"},
		{"tenants: {name: a, low_balance: 5, prices: [{price: 1}]}", "tenants[0].low_balance", "only a prepaid"},
		{oneChannel + "listeners: {name: mobile, protocol: smpp, listen: 2775}", "listeners[0].name", "channel on line 1"},
		{twoChannels + "routes: {strategy: cheapest, channels: [c, d]}", "routes[0].strategy", "prices"},
		{"cluster: {token: abc}", "cluster.token", "cluster.consul"},
		{"tenants: {name: a, api_key: 'key '}", "tenants[0].api_key", "space"},
		{`admin: {token: "key\u200b"}`, "admin.token", "invisible"},
		{"admin: {token: key}\ntenants: {name: a, api_key: key}", "tenants[0].api_key", "admin token"},
	} {
		t.Run(c.path, func(t *testing.T) { requireOneFault(t, c.text, c.path, c.says) })
	}
}

const (
	publicAPI      = "api: {listen: '0.0.0.0:8080'}\n"
	publicListener = "listeners: {name: in, protocol: smpp, listen: '192.0.2.7:2775'}\n"
	dialledBack    = "channels: {name: c, protocol: sgip, address: 'h:1', accounts: {name: a, login: up, dial_back: {listen: '0.0.0.0:8801'%s}}}"
)

func TestGuessableSecretsOnPublicPortsAreFaults(t *testing.T) {
	for _, c := range []struct{ text, path, says string }{
		{publicAPI + "tenants: {name: a, api_key: '1'}", "tenants[0].api_key", "api.listen"},
		{publicAPI + "tenants: {name: a, api_key: aaaaaaaaaaaaaaaaaaaaaaaa}", "tenants[0].api_key", "guess"},
		{publicAPI + "tenants: {name: a, api_key: a-long-random-string, previous_api_key: old}", "tenants[0].previous_api_key", "guess"},
		{publicAPI + "tenants: {name: a, login: a, password: b}", "tenants[0].password", "api.listen"},
		{publicListener + "tenants: {name: a, login: 900001, password: 900001}", "tenants[0].password", "listeners[0].listen"},
		{publicListener + "tenants: {name: a, login: a, password: 123456, allow: 0.0.0.0/0}", "tenants[0].password", "guess"},
		{"admin: {listen: '[::]:9090', token: admin}", "admin.token", "admin.listen"},
		{"admin: {listen: '[::]:9090', tokens: {name: desk, token: desk}}", "admin.tokens[0].token", "guess"},
		{fmt.Sprintf(dialledBack, ""), "channels[0].accounts[0].dial_back.password", "guess"},
		{"api: {listen: '0.0.0.0:8080', trusted_proxies: 0.0.0.0/0}\ntenants: {name: a, allow: 192.0.2.7}", "api.trusted_proxies", "allow"},
	} {
		t.Run(c.path, func(t *testing.T) { requireOneFault(t, c.text, c.path, c.says) })
	}
}

func TestSecretsThatAreStrongOrOutOfReachLoad(t *testing.T) {
	for _, text := range []string{
		"admin: {token: t}\ntenants: {name: a, api_key: '1', login: a, password: a}",
		publicAPI + publicListener + "tenants: {name: a, api_key: a-long-random-string, login: 900001, password: secret12}",
		publicListener + "tenants: {name: a, api_key: '1', login: a, password: a, allow: 10.0.0.0/8}",
		fmt.Sprintf(dialledBack, ", allow: 192.0.2.7"),
	} {
		mustParse(t, text)
	}
}
