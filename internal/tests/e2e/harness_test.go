package e2e

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	phone           = "+8613800138000"
	carrierLogin    = "800001"
	carrierPassword = "up-pw-77"
	hookAddress     = "127.0.0.1:9000"
	tenantDialBack  = "127.0.0.1:8802"
)

// customer is one of the two tenants that every world has.
type customer struct{ key, login, password, sender string }

var (
	shop = customer{"shop-key-0123456789abcdef", "900001", "shop-pw1", "10690001"}
	bank = customer{"bank-key-0123456789abcdef", "900002", "bank-pw2", "10690002"}

	everyDialect = []string{"smpp", "cmpp2", "cmpp3", "sgip", "smgp"}
	// carrierIDs are the dialects in which the carrier chooses a message's id.
	carrierIDs = []string{"smpp", "cmpp2", "cmpp3", "smgp"}
	// probing are the dialects with a keepalive.
	probing = carrierIDs
	// Both versions of CMPP share a listener.
	listeners = map[string]string{
		"smpp": "127.0.0.1:2775", "cmpp2": "127.0.0.1:7890", "cmpp3": "127.0.0.1:7890",
		"sgip": "127.0.0.1:8801", "smgp": "127.0.0.1:8890",
	}
)

// setup is how a world differs from the plainest one. Its YAML is added to the
// section that each field names.
type setup struct {
	// in and out are the dialects of bound tenants and of carriers; default smpp.
	in, out string
	// channels defaults to one, which takes channel and account.
	channels         []channel
	channel, account string

	top, listener, shop, bank string
	carrier                   testkit.CarrierConfig
	// suppliers are channels after the carriers'.
	suppliers []supplied
}

// channel is one carrier, named a, b, c and so on, with one account.
type channel struct{ keys, account string }

func (s setup) withDefaults() setup {
	s.in, s.out = cmp.Or(s.in, "smpp"), cmp.Or(s.out, "smpp")
	if s.channels == nil {
		s.channels = []channel{{s.channel, s.account}}
	}
	return s
}

func carrierAddress(i int) string  { return fmt.Sprintf("127.0.0.1:%d", 12000+i) }
func dialBackAddress(i int) string { return fmt.Sprintf("127.0.0.1:%d", 13000+i) }

func (s setup) yaml() string {
	s = s.withDefaults()
	var y strings.Builder
	fmt.Fprintf(&y, "log: {level: debug}\n%s\nlisteners:\n", s.top)
	for _, name := range []string{"smpp", "cmpp3", "sgip", "smgp"} {
		fmt.Fprintf(&y, "- {name: %s-in, protocol: %[1]s, listen: %q, %s}\n", dialect(name).Family(), listeners[name], s.listener)
	}
	if dialect(s.in).Traits().DialBack {
		s.shop = fmt.Sprintf("dial_back: {address: %q}, %s", tenantDialBack, s.shop)
	}
	y.WriteString("tenants:\n" + shop.yaml("shop", s.shop) + bank.yaml("bank", s.bank) + "channels:\n")
	for i, c := range s.channels {
		if dialect(s.out).Traits().DialBack {
			c.account = fmt.Sprintf("dial_back: {listen: %q}, %s", dialBackAddress(i), c.account)
		}
		fmt.Fprintf(&y, "- {name: %c, protocol: %s, address: %q, accounts: [{name: main, login: %s, password: %s, %s}], %s}\n",
			'a'+i, s.out, carrierAddress(i), carrierLogin, carrierPassword, c.account, c.keys)
	}
	for _, one := range s.suppliers {
		y.WriteString("- " + one.channel + "\n")
	}
	return strings.ReplaceAll(y.String(), ", }", "}")
}

func (c customer) yaml(name, keys string) string {
	return fmt.Sprintf("- {name: %s, api_key: %s, login: %s, password: %s, sender: %s, webhook: {url: 'http://%s/%[1]s', secret: hook-secret-0123456789}, %[7]s}\n",
		name, c.key, c.login, c.password, c.sender, hookAddress, keys)
}

func dialect(name string) protocol.Dialect {
	d, _ := dialects.ByName(name)
	return d
}

// world is a running node with all that surrounds it.
type world struct {
	*nodetest.Node
	setup
	t        *testing.T
	net      *testkit.Network
	hook     *testkit.Webhook
	carriers []*testkit.Carrier
	// smsc is the first carrier, and wire is all that the carriers have read.
	smsc *testkit.Carrier
	wire *tap
	// providers are the suppliers', by their channels' names.
	providers map[string]*provider
}

// story runs a test in a world of its own, beside other stories.
func story(t *testing.T, s setup, test func(t *testing.T, w *world)) {
	t.Parallel()
	inWorld(t, s, test)
}

// inWorld begins a test once every carrier is bound.
func inWorld(t *testing.T, s setup, test func(t *testing.T, w *world)) {
	nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
		w := &world{setup: s.withDefaults(), t: t, net: network, wire: &tap{Transport: network}}
		w.hook = testkit.NewWebhook(t, network, hookAddress)
		for i := range w.channels {
			c := s.carrier
			c.Dialect, c.Network, c.Address = dialect(w.out), w.wire, carrierAddress(i)
			c.Accounts = []testkit.Account{{Login: carrierLogin, Password: carrierPassword, DialBack: dialBackAddress(i)}}
			w.carriers = append(w.carriers, testkit.NewCarrier(t, c))
		}
		w.smsc = w.carriers[0]
		w.startProviders()
		w.Node = nodetest.Start(t, network, w.yaml())
		testkit.Advance(time.Second)
		test(t, w)
	})
}

// stories runs a story in each of some dialects, spoken on both sides.
func stories(t *testing.T, names []string, s setup, test func(t *testing.T, w *world)) {
	t.Helper()
	t.Parallel()
	for _, name := range names {
		s := s
		s.in, s.out = cmp.Or(s.in, name), cmp.Or(s.out, name)
		t.Run(name, func(t *testing.T) { story(t, s, test) })
	}
}

func (w *world) tenantConfig(c customer) testkit.TenantConfig {
	config := testkit.TenantConfig{Dialect: dialect(w.in), Network: w.net, Address: listeners[w.in], Login: c.login, Password: c.password}
	if c == shop && config.Dialect.Traits().DialBack {
		config.DialBack = tenantDialBack
	}
	return config
}

// bind logs a customer in.
func (w *world) bind(c customer, changes ...func(*testkit.TenantConfig)) *testkit.Tenant {
	w.t.Helper()
	tenant, err := w.tryBind(c, changes...)
	require.NoError(w.t, err)
	return tenant
}

func (w *world) tryBind(c customer, changes ...func(*testkit.TenantConfig)) (*testkit.Tenant, error) {
	w.t.Helper()
	config := w.tenantConfig(c)
	for _, change := range changes {
		change(&config)
	}
	tenant, err := testkit.StartTenant(config)
	require.NoError(w.t, err)
	w.t.Cleanup(tenant.Close)
	return tenant, tenant.Connect(w.t.Context())
}

func as(mode protocol.Mode) func(*testkit.TenantConfig) {
	return func(c *testkit.TenantConfig) { c.Mode = mode }
}

func noDialBack(c *testkit.TenantConfig) { c.DialBack = "" }
func noLogin(c *testkit.TenantConfig)    { c.NoLogin, c.DialBack = true, "" }

// script gives the first carrier's next submits these outcomes, and accepts the rest.
func (w *world) script(outcomes ...testkit.Outcome) {
	w.smsc.OnSubmit(func(testkit.Part) (next testkit.Outcome) {
		if len(outcomes) > 0 {
			next, outcomes = outcomes[0], outcomes[1:]
		}
		return next
	})
}

func always(outcome testkit.Outcome) func(testkit.Part) testkit.Outcome {
	return func(testkit.Part) testkit.Outcome { return outcome }
}

func reports(receipts ...testkit.Receipt) testkit.Outcome { return testkit.Outcome{Receipts: receipts} }

var noReceipt = testkit.Outcome{NoReceipt: true}

// code is how the carrier refuses a submit for a reason.
func (w *world) code(why protocol.Refusal) uint32 { return dialect(w.out).Status(protocol.Submit, why) }

// meaning is the first submit status of the carrier's dialect that has a result.
func (w *world) meaning(result protocol.Result) uint32 {
	for status := range uint32(256) {
		if dialect(w.out).Classify(protocol.Submit, status) == result {
			return status
		}
	}
	w.t.Fatalf("%s has no status that means %s", w.out, result)
	return 0
}

func (w *world) reply(to, body string) {
	w.t.Helper()
	require.NoError(w.t, w.smsc.SendReply(testkit.Reply{From: phone, To: to, Text: body}))
}

// neverRebound fails unless the first carrier's first connection is still its only one.
func (w *world) neverRebound() {
	w.t.Helper()
	testkit.Advance(time.Second)
	require.Len(w.t, w.smsc.Logins(), 1)
	require.Equal(w.t, 1, w.smsc.Counts().Connections)
}
