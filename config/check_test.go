package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func withAccount(keys string) string {
	return "channels: {name: c, protocol: smpp, address: 'h:1', accounts: {name: a, login: up, " + keys + "}}"
}

func TestOneMistakeIsOneFault(t *testing.T) {
	const account = "channels[0].accounts[0]."
	for _, c := range []struct{ text, path, says string }{
		{"tenats: []", "tenats", `did you mean "tenants"?`},
		{"log: {level: info, level: warn}", "log.level", "already on line 1"},
		{"log: {level: inof}", "log.level", `"info"`},
		{"node: {drain_timeout: 30}", "node.drain_timeout", "a unit"},
		{"node: {drain_timeout: 0s}", "node.drain_timeout", "cannot be zero"},
		{"node: {name: a/b}", "node.name", "letters, digits"},
		{"node: {name: '${SHORTWIRE_UNSET}'}", "node.name", "SHORTWIRE_UNSET is not set"},
		{"node: &a {<<: *a}", "node.<<", "its own anchor"},
		{"admin: {listen: '0.0.0.0:9090'}", "admin.token", "not loopback"},
		{"api: {listen: 99999}", "api.listen", "up to 65535"},
		{"api: {tls: {cert: absent.pem, key: starter.yaml}}", "api.tls.cert", "absent.pem"},
		{"api: {tls: {cert: starter.yaml, key: starter.yaml}}", "api.tls.cert", "PEM"},
		{"listeners: {name: a, protocol: smpp, listen: '0.0.0.0:8080'}", "listeners[0].listen", "api.listen already"},
		{"listeners: {name: a, protocol: smp, listen: 1}", "listeners[0].protocol", "smpp"},
		{"cluster: {consul: 'h:8500'}", "cluster", "store.postgres"},
		{"cluster: {lease: {fence: 7s}}", "cluster.lease.kill", "beat < fence"},
		{"numbers: {default_country: UK}", "numbers.default_country", "GB"},
		{"compliance: {quiet_hours: {from: 21:00, until: 8:00}}", "compliance.quiet_hours.time_zone", "required"},
		{"compliance: {forbidden_words: ['']}", "compliance.forbidden_words[0]", "blank"},
		{"tenants: [shop]", "tenants[0]", "{name: …}"},
		{"tenants: [{name: a}, {name: a}]", "tenants[1].name", "tenants[0] on line 1"},
		{"tenants: [{name: a, api_key: k}, {name: b, previous_api_key: k}]", "tenants[1].previous_api_key", "same value"},
		{"tenants: [{name: a, sender: 1}, {name: b, senders: [+1]}]", "tenants[1].senders[0]", "same value"},
		{"tenants: [{name: a, extension: 1}, {name: b, extension: 1}]", "tenants[1].extension", "same value"},
		{"tenants: {name: a, login: a}", "tenants[0].password", "required"},
		{"tenants: {name: a, rate: -1}", "tenants[0].rate", "from 0"},
		{"tenants: {name: a, class: urgent}", "tenants[0].class", "otp, transactional, marketing"},
		{"tenants: {name: a, class: otp, max_class: marketing}", "tenants[0].class", "max_class"},
		{"tenants: {name: a, webhook: {url: 'http://h'}}", "tenants[0].webhook.secret", "required"},
		{"tenants: {name: a, webhook: {url: 'http://h', secret: whsec_a-b}}", "tenants[0].webhook.secret", "Base64"},
		{"tenants: {name: a, credit_limit: 0.0000001}", "tenants[0].credit_limit", "6 after"},
		{"tenants: {name: a, prices: [{price: 1}, {price: 2}]}", "tenants[0].prices[1].prefix", "same prefix"},
		{"tenants: {name: a, options: {smppp: {}}}", "tenants[0].options.smppp", `"smpp"`},
		{withAccount("window: 0"), account + "window", "from 1"},
		{withAccount("password: " + strings.Repeat("x", 200)), account + "password", "at most"},
		{withAccount("idle_timeout: 20s"), account + "idle_timeout", "interval: 10s"},
		{withAccount("receivers: 1"), account + "receivers", "more than 1"},
		{withAccount("tenants: shop"), account + "tenants[0]", `no tenant named "shop" is defined`},
		{withAccount("dial_back: {listen: 1}"), account + "dial_back", "does not dial back"},
		{withAccount("options: {system_typ: a}"), account + "options.system_typ", `"system_type"`},
		{withAccount("options: {system_type: " + strings.Repeat("x", 50) + "}"), account + "options.system_type", "system_type"},
		{withAccount("results: {1: slow}"), account + "results.1", "throttle"},
		{"channels: {name: c, protocol: smpp, adress: 'h:1', accounts: {name: a, login: a}}", "channels[0].adress", `"address"`},
		{"channels: {name: c, protocol: smpp, address: h, accounts: [{name: a, login: a}, {name: b, login: b}]}", "channels[0].address", "a port"},
		{"channels: [&c {name: c, protocol: smpp, address: 'h:1', accounts: {name: a, login: a}}, {<<: *c, name: d}]", "routes", "several channels"},
		{oneChannel + "routes: {channels: mobil}", "routes[0].channels[0].name", `"mobile"`},
		{oneChannel + "routes: [{channels: mobile}, {channels: mobile}]", "routes[1]", "same match"},
		{oneChannel + "routes: {channels: mobile, match: {prefix: 0086}}", "routes[0].match.prefix[0]", "country code"},
	} {
		t.Run(c.path, func(t *testing.T) {
			faults := faultsOf(t, c.text)
			require.Len(t, faults, 1)
			assert.Equal(t, c.path, faults[0].Path)
			assert.Contains(t, faults[0].String(), c.says)
		})
	}
}

func TestEveryFaultHasItsLine(t *testing.T) {
	var lines []int
	for _, fault := range faultsOf(t, "tenants:\n  - name: a\n    rate: x\n  - name: a\nlog:\n  colour: red\nadmin:\n  listen: 0.0.0.0:1\n") {
		lines = append(lines, fault.Line)
		assert.NotEmpty(t, fault.Suggestion)
	}
	assert.Equal(t, []int{3, 4, 6, 8}, lines)
}

func TestFaultsQuoteNoSecret(t *testing.T) {
	t.Setenv("SECRET", "hunter2")
	for _, text := range []string{
		withAccount("password: a,hunter2"),
		withAccount("password:hunter2"),
		withAccount("password hunter2"),
		withAccount("password：hunter2"),
		withAccount("password: *hunter2"),
		withAccount("password: !hunter2 "),
		withAccount("password: &hunter2 "),
		withAccount("password: [hunter2]"),
		withAccount("password: '${hunter2'"),
		withAccount("proxy: 'ftp://u:hunter2@h'"),
		withAccount("rate: '${SECRET}'"),
		"store: 'postgres://u:hunter2@h'",
		"store: {postgres: 'mysql://u:hunter2@h'}",
		"tenants: [{name: a, api_key: hunter2}, {name: b, api_key: hunter2}]",
	} {
		assert.NotContains(t, faultsOf(t, text).Error(), "hunter2", text)
	}
}
