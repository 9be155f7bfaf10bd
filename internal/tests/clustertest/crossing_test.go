package clustertest

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/sgip"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

// Each route has a prefix, and each account at a carrier a login of its own name.
const (
	toNear, toPaced, toShared, toUnicom = "86138", "86137", "86136", "86130"

	accountRate, tenantRate, quota = 40, 20, 10
)

const crossingYAML = `
listeners:
  - {name: in, protocol: cmpp, listen: "${CMPP}"}
  - {name: balanced, protocol: cmpp, listen: "${BALANCED}", trusted_proxies: [127.0.0.1]}
  - {name: sgip-in, protocol: sgip, listen: "${SGIP}"}
tenants:
  - {name: shop, api_key: ` + shopKey + `, login: "` + shopLogin + `", password: &p ` + password + `, sender: "` + sender + `"}
  - {name: rated, api_key: the-key-of-the-tenant-rated, sender: "10690002", rate: %d}
  - {name: capped, api_key: the-key-of-the-tenant-capped, sender: "10690003", daily_quota: %d}
  - {name: narrow, login: "900004", password: *p, sender: "10690004", max_connections: 2}
  - {name: remote, login: "900005", password: *p, sender: "10690005", allow: [127.0.0.7]}
  - {name: clinic, login: "900006", password: *p, sender: "10690006", dial_back: {address: "%s"}}
channels:
  - {name: near, protocol: smpp, address: &main "%s", accounts: [{name: m, login: near, password: *p, connections: 2, nodes: [a, b]}]}
  - {name: paced, protocol: smpp, address: *main, accounts: [{name: m, login: paced, password: *p, connections: 2, rate: %d}]}
  - {name: left, protocol: smpp, address: &first "%s", accounts: [{name: m, login: left, password: *p, nodes: [a]}]}
  - {name: right, protocol: smpp, address: *first, accounts: [{name: m, login: right, password: *p, nodes: [b]}]}
  - {name: backup, protocol: smpp, address: *main, accounts: [{name: m, login: backup, password: *p, nodes: [c]}]}
  - name: unicom
    protocol: sgip
    address: "%s"
    accounts: [{name: m, login: unicom, password: *p, nodes: [a], dial_back: {listen: "${BACK}"}}]
routes:
  - {match: {prefix: [` + toNear + `]}, channels: [near]}
  - {match: {prefix: [` + toPaced + `]}, channels: [paced]}
  - {match: {prefix: [` + toUnicom + `]}, channels: [unicom]}
  - {match: {prefix: [` + toShared + `]}, channels: [{name: left, weight: 70}, {name: right, weight: 30}, {name: backup, tier: 2}]}
`

// crossing is a cluster in which each channel is tied to some of the nodes.
type crossing struct {
	*site
	// firstTier has the channels left and right, and main all the others of SMPP.
	main, firstTier, unicom *testkit.Carrier
	clinic                  *testkit.Tenant
}

func TestAnyNodeDoesAnything(t *testing.T) {
	t.Parallel()
	x := &crossing{site: newSite(t, "BALANCED", "SGIP", "BACK"), main: newCarrier(t), firstTier: newCarrier(t)}
	x.unicom = testkit.NewCarrier(t, testkit.CarrierConfig{
		Dialect: sgip.Dialect, Accounts: []testkit.Account{{Login: "unicom", Password: password, DialBack: x.c.Env["BACK"]}},
	})
	var err error
	x.clinic, err = testkit.StartTenant(testkit.TenantConfig{
		Dialect: sgip.Dialect, Address: x.c.Env["SGIP"], Login: "900006", Password: password, DialBack: "127.0.0.1:0", Patience: patience,
	})
	require.NoError(t, err)
	t.Cleanup(x.clinic.Close)
	x.start(t, fmt.Sprintf(crossingYAML, tenantRate, quota, x.clinic.DialBackAddress(), x.main.Address(), accountRate, x.firstTier.Address(), x.unicom.Address()))
	x.main.ExpectConnections(t, 5)
	x.firstTier.ExpectConnections(t, 2)

	t.Run("C1 the parts of a long message come to two nodes", x.longMessage)
	t.Run("C4 a balancer names the tenant's address", x.balancer)
	t.Run("a receipt and a reply find the tenant", x.findTenant)
	t.Run("R5 a receipt comes to another node than sent the message", x.strayReceipt)
	t.Run("SGIP dials back to a node without a slot", x.dialBack)
	t.Run("C3 an account's rate, and priority behind it", x.accountRateAndPriority)
	t.Run("a tenant's rate", x.tenantRate)
	t.Run("a tenant's quota", x.quota)
	t.Run("an idempotency key", x.idempotency)
	t.Run("weights, and then the backup", x.weightsAndBackup)
	t.Run("an account stays on its nodes", x.accountNodes)
	t.Run("a tenant's connections, and a dead node's", x.tenantConnections)
}

// arrivals waits for a message to each phone, and returns those parts as they came.
func arrivals(t *testing.T, carrier *testkit.Carrier, phones []string) (parts []testkit.Part) {
	t.Helper()
	eventually(t, "messages to reach the carrier", func() bool {
		parts = slices.DeleteFunc(slices.Clone(carrier.Submits()), func(p testkit.Part) bool { return !slices.Contains(phones, strings.TrimPrefix(p.Recipient(), "+")) })
		return len(parts) >= len(phones)
	})
	return parts
}

func (x *crossing) longMessage(t *testing.T) {
	binds := []*testkit.Tenant{testkit.NewTenant(t, x.a.tenantConfig(shopLogin)), testkit.NewTenant(t, x.c.tenantConfig(shopLogin))}
	to, body := numbers(toNear, 1)[0], strings.Repeat("两个节点", 25)
	parts, err := binds[0].Compose(sender, to, text.Content{Body: body})
	require.NoError(t, err)
	require.Len(t, parts, 2)
	var ids []string
	for i, part := range parts {
		answer, err := binds[i].Submit(part)
		require.NoError(t, err)
		require.Zero(t, answer.Status)
		ids = append(ids, answer.ID)
	}
	whole := x.main.ExpectTexts(t, 1)[0]
	assert.Equal(t, body, whole.Body)
	assert.Equal(t, whole.Parts[0].Connection, whole.Parts[1].Connection)
	assert.NotEqual(t, ids[0], ids[1], "C2")

	var reported []string
	eventually(t, "a receipt for each part", func() bool {
		reported = nil
		for _, report := range append(binds[0].Receipts(), binds[1].Receipts()...) {
			reported = append(reported, report.ID)
		}
		return len(reported) >= len(ids)
	})
	assert.ElementsMatch(t, ids, reported)
	for _, bind := range binds {
		require.NoError(t, bind.Logout())
	}
}

// behindBalancer begins each connection with the PROXY header of a client.
type behindBalancer struct {
	testkit.TCP
	client string
}

func (b behindBalancer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := b.TCP.DialContext(ctx, network, address)
	if err == nil {
		_, err = fmt.Fprintf(conn, "PROXY TCP4 %s 127.0.0.1 40000 7890\r\n", b.client)
	}
	return conn, err
}

func logIn(t *testing.T, config testkit.TenantConfig) (*testkit.Tenant, error) {
	tenant, err := testkit.StartTenant(config)
	require.NoError(t, err)
	t.Cleanup(tenant.Close)
	return tenant, tenant.Connect(t.Context())
}

func (x *crossing) balancer(t *testing.T) {
	for _, n := range x.nodes {
		config := n.tenantConfig("900005")
		config.Address, config.Network = n.Env["BALANCED"], behindBalancer{client: "127.0.0.7"}
		_, err := logIn(t, config)
		require.NoError(t, err)
		config.Network = behindBalancer{client: "127.0.0.8"}
		_, err = logIn(t, config)
		require.Error(t, err)
	}
}

func (x *crossing) findTenant(t *testing.T) {
	to := numbers(toNear, 1)
	x.main.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{NoReceipt: true} })
	defer x.main.OnSubmit(nil)
	first := testkit.NewTenant(t, x.a.tenantConfig(shopLogin))
	answers, err := first.SubmitText(sender, to[0], "Reply Y")
	require.NoError(t, err)
	require.NoError(t, first.Logout())

	// Node c has no link to this carrier.
	later := testkit.NewTenant(t, x.c.tenantConfig(shopLogin))
	require.NoError(t, x.main.SendReceipt(arrivals(t, x.main, to)[0], testkit.Receipt{}))
	require.NoError(t, x.main.SendReply(testkit.Reply{Login: "near", From: to[0], To: sender, Text: strings.Repeat("好", 100)}))
	assert.Equal(t, answers[0].ID, later.ExpectReceipts(t, 1)[0].ID)
	assert.Equal(t, strings.Repeat("好", 100), later.ExpectReplies(t, 1)[0].Body)
}

func (x *crossing) strayReceipt(t *testing.T) {
	defer x.main.OnSubmit(nil)
	for _, early := range []bool{false, true} {
		x.main.OnSubmit(func(testkit.Part) testkit.Outcome {
			return testkit.Outcome{Receipts: []testkit.Receipt{{Elsewhere: true, Early: early}}}
		})
		for _, id := range x.c.send(t, numbers(toNear, 20)...) {
			x.b.awaitStatus(t, id, "delivered")
		}
	}
}

func (x *crossing) dialBack(t *testing.T) {
	require.NoError(t, x.clinic.Connect(t.Context()))
	answers, err := x.clinic.SubmitText("10690006", numbers(toUnicom, 1)[0], "Hello")
	require.NoError(t, err)
	report := x.clinic.ExpectReceipts(t, 1)[0]
	assert.Equal(t, answers[0].ID, report.ID)
	assert.Equal(t, protocol.Delivered, report.State)
}
