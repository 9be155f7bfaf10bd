package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
)

const oneChannel = "channels: [{name: mobile, protocol: smpp, address: 'h:1', accounts: [{name: main, login: up}]}]\n"

func mustParse(t *testing.T, text string) *model.Config {
	t.Helper()
	c, err := Parse([]byte(text), "")
	require.NoError(t, err)
	return c
}

func faultsOf(t *testing.T, text string) model.Faults {
	t.Helper()
	_, err := Parse([]byte(text), "")
	var faults model.Faults
	require.ErrorAs(t, err, &faults)
	return faults
}

func TestStarterLoadsWithDefaults(t *testing.T) {
	c := mustParse(t, Starter)
	assert.Equal(t, []model.Route{{ID: "default", Name: "default", Implied: true, Channels: []model.Share{{ID: "carrier", Name: "carrier", Weight: 1, Tier: 1}}}}, c.Routes)
	assert.Equal(t, 256, c.Listeners[0].Window)
	assert.Equal(t, time.Minute, c.Channel("carrier").Account("main").ResponseTimeout)
	assert.Equal(t, "http://127.0.0.1:9090", c.Cluster.Advertise)
	assert.Equal(t, []model.Class{model.Transactional, model.Transactional, model.OTP, model.OTP}, c.Tenant("shop").PriorityClasses)
	assert.Equal(t, 20, c.Tenant("shop").MaxParts)
	assert.Equal(t, "CNY", c.Tenant("shop").Currency)
	assert.Nil(t, c.TenantByKey(""))
	assert.Nil(t, c.TenantByLogin(""))
}

func TestScalarsAreTheCharactersTyped(t *testing.T) {
	c := mustParse(t, oneChannel+`
api: {listen: 8081}
tenants:
  - {name: 商店, login: 012345, password: no, sender: 10690001, api_key: null, previous_api_key: 1e3, rate: 010, allow: 192.0.2.7}
routes: {match: {prefix: [+86138], country: cn}, channels: mobile}
store: {retention: 1d12h}
overload: {min_free_disk: 2GiB}
`)
	tenant := c.TenantByLogin("012345")
	assert.Equal(t, model.Secret("no"), tenant.Password)
	assert.Equal(t, "10690001", tenant.Sender)
	assert.Same(t, tenant, c.TenantByKey("null"))
	assert.Same(t, tenant, c.TenantByKey("1e3"))
	assert.EqualValues(t, 10, tenant.Rate)
	assert.Equal(t, "192.0.2.7/32", tenant.Allow[0].String())
	assert.Equal(t, model.Match{Prefix: []string{"86138"}, Country: []string{"CN"}}, c.Routes[0].Match)
	assert.Equal(t, "127.0.0.1:8081", c.API.Listen)
	assert.Equal(t, 36*time.Hour, c.Store.Retention)
	assert.Equal(t, model.Size(2<<30), c.Overload.MinFreeDisk)
}

func TestReferences(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "key"), []byte("a: b ${RATE}\r\n"), 0o600))
	t.Setenv("RATE", "50")
	c, err := Parse([]byte(`tenants: {name: a, api_key: "${file:key}", rate: "${RATE}0", signature: "$${RATE}$"}`), dir)
	require.NoError(t, err)
	assert.Equal(t, model.Secret("a: b ${RATE}"), c.Tenants[0].APIKey)
	assert.EqualValues(t, 500, c.Tenants[0].Rate)
	assert.Equal(t, "${RATE}$", c.Tenants[0].Signature)
	assert.Equal(t, filepath.Join(dir, "data"), c.Node.DataDir)
}

func TestAccountsInheritKeyByKey(t *testing.T) {
	channel := mustParse(t, `
channels:
  - accounts:
      - &first {name: a, login: a, classes: otp}
      - <<: *first
        name: b
        keepalive: {interval: 20s}
        tls: {server_name: other}
        results: {0x46: retry}
        options: {service_type: B}
      - {name: c, login: c, tls: false}
    name: mobile
    protocol: smpp
    address: h:1
    signature_length: 6
    keepalive: {interval: 5s, misses: 4}
    tls: true
    results: {0x45: throttle}
    options: {system_type: S, service_type: A}
`).Channel("mobile")
	a, b := channel.Account("a"), channel.Account("b")
	assert.Equal(t, model.Keepalive{Interval: 5 * time.Second, BusyInterval: 5 * time.Second, BusyRate: 100, Timeout: 10 * time.Second, Misses: 4}, a.Keepalive)
	assert.Equal(t, model.Keepalive{Interval: 20 * time.Second, BusyInterval: 15 * time.Second, BusyRate: 100, Timeout: 10 * time.Second, Misses: 4}, b.Keepalive)
	assert.Equal(t, &model.ClientTLS{}, a.TLS)
	assert.Equal(t, &model.ClientTLS{ServerName: "other"}, b.TLS)
	assert.Nil(t, channel.Account("c").TLS)
	assert.Equal(t, map[uint32]protocol.Result{0x45: protocol.Throttle}, a.Results)
	assert.Equal(t, map[uint32]protocol.Result{0x45: protocol.Throttle, 0x46: protocol.Retry}, b.Results)
	assert.NotSame(t, channel.Options, a.Options)
	assert.Equal(t, "A", a.Options.(*smpp.Options).ServiceType)
	assert.Equal(t, "B", b.Options.(*smpp.Options).ServiceType)
	assert.Equal(t, "S", b.Options.(*smpp.Options).SystemType)
	assert.Equal(t, 6, channel.Text(a).Reserve)
	assert.True(t, b.Carries(model.OTP, "shop"))
	assert.False(t, b.Carries(model.Marketing, "shop"))
}

func TestTenantDefaults(t *testing.T) {
	c := mustParse(t, `
compliance: {quiet_hours: {from: 21:00, until: 8:00, time_zone: Asia/Shanghai}}
tenants:
  - {name: a, max_class: marketing, options: {smpp: {system_type: X}}}
  - {name: b, class: transactional, quiet_hours: false, login: l, password: p, dial_back: {address: 'h:1'}}
`)
	assert.Equal(t, []model.Class{model.Marketing, model.Marketing, model.Marketing, model.Marketing}, c.Tenant("a").PriorityClasses)
	assert.Equal(t, model.Transactional, c.Tenant("b").PriorityClasses[3])
	assert.Same(t, c.Compliance.QuietHours, c.Tenant("a").QuietHours)
	assert.Nil(t, c.Tenant("b").QuietHours)
	assert.Equal(t, "X", c.Tenant("a").Options["smpp"].(*smpp.Options).SystemType)
	assert.Equal(t, &model.DialBackTarget{Address: "h:1", Login: "l", Password: "p"}, c.Tenant("b").DialBack)
}

func TestRouteNamesIgnoreOrder(t *testing.T) {
	name := func(match string) string {
		return mustParse(t, oneChannel+"routes: {channels: mobile, match: "+match+"}").Routes[0].Name
	}
	assert.Equal(t, name("{prefix: [1, 2]}"), name("{prefix: [+2, 1]}"))
	assert.NotEqual(t, name("{prefix: 1}"), name("{sender: 1}"))
	assert.Equal(t, "default", name("{}"))
}

func BenchmarkParseLargeFile(b *testing.B) {
	var text strings.Builder
	text.WriteString("tenants:\n")
	for i := range 1000 {
		fmt.Fprintf(&text, "  - {name: t%d, api_key: k%[1]d, login: l%[1]d, password: p, sender: 106%[1]d}\n", i)
	}
	text.WriteString("channels:\n")
	for i := range 100 {
		fmt.Fprintf(&text, "  - {name: c%d, protocol: smpp, address: 'h:1', accounts: [{name: a, login: up}]}\n", i)
	}
	text.WriteString("routes:\n  - channels: c0\n    match:\n      prefix:\n")
	for i := range 100_000 {
		fmt.Fprintf(&text, "        - 8613%05d\n", i)
	}
	for b.Loop() {
		_, err := Parse([]byte(text.String()), "")
		require.NoError(b, err)
	}
}

func TestEveryDialectLoadsInEveryPlace(t *testing.T) {
	for _, dialect := range dialects.All() {
		c := mustParse(t, fmt.Sprintf(`
listeners: {name: in, protocol: %s, listen: 1}
channels: {name: out, protocol: %[1]s, address: 'h:1', accounts: {name: a, login: 900001}}
tenants: {name: shop, options: {%s: {}}}
`, dialect.Name(), dialect.Family()))
		account := c.Channel("out").Account("a")
		assert.Equal(t, dialect.NewOptions(), account.Options)
		assert.Equal(t, dialect.NewOptions(), c.Listeners[0].Options)
		assert.IsType(t, dialect.NewOptions(), c.Tenant("shop").Options[dialect.Family()])
		assert.Equal(t, dialect.Traits().Probes, account.IdleTimeout == 0)
		assert.Equal(t, dialect.Family() == "smpp", c.Channel("out").Country == "")
	}
}
