package testkit_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	login, password = "900001", "secret12"
	sender, phone   = "10690001", "8613800138000"
	carrierAddress  = "carrier:2775"
)

// pair is a carrier and a tenant that has logged in to it.
type pair struct {
	dialect protocol.Dialect
	network *testkit.Network
	carrier *testkit.Carrier
	tenant  *testkit.Tenant
	config  testkit.TenantConfig
}

func newPair(t testing.TB, dialect protocol.Dialect, countOnly bool) pair {
	p := pair{dialect: dialect, network: testkit.NewNetwork()}
	p.carrier = testkit.NewCarrier(t, testkit.CarrierConfig{
		Dialect: dialect, Network: p.network, Address: carrierAddress, CountOnly: countOnly,
		Accounts: []testkit.Account{{Login: login, Password: password, MaxConnections: 2, DialBack: "tenant:8801"}},
	})
	p.config = testkit.TenantConfig{
		Dialect: dialect, Network: p.network, Address: carrierAddress, Login: login, Password: password, DialBack: "tenant:8801", CountOnly: countOnly,
	}
	p.tenant = testkit.NewTenant(t, p.config)
	p.config.DialBack = ""
	return p
}

// eachDialect runs a test in virtual time for the dialects that want accepts, or all.
func eachDialect(t *testing.T, want func(protocol.Traits) bool, test func(*testing.T, pair)) {
	for _, dialect := range dialects.All() {
		if want != nil && !want(dialect.Traits()) {
			continue
		}
		t.Run(dialect.Name(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := newPair(t, dialect, false)
				test(t, p)
				require.NoError(t, p.carrier.Err())
				require.NoError(t, p.tenant.Err())
			})
		})
	}
}

func oneWay(traits protocol.Traits) bool { return !traits.DialBack }

func (p pair) script(outcome testkit.Outcome) {
	p.carrier.OnSubmit(func(testkit.Part) testkit.Outcome { return outcome })
}

func (p pair) submit(t *testing.T) testkit.Answer {
	t.Helper()
	answers, err := p.tenant.SubmitText(sender, phone, "hello")
	require.NoError(t, err)
	return answers[0]
}

func (p pair) stream(t testing.TB, n int) {
	t.Helper()
	parts, err := p.tenant.Compose(sender, phone, text.Content{Body: "hello"})
	require.NoError(t, err)
	require.NoError(t, p.tenant.Stream(t.Context(), func() *protocol.Message {
		if n--; n < 0 {
			return nil
		}
		return &parts[0]
	}))
	require.NoError(t, p.tenant.Drain(t.Context()))
}
