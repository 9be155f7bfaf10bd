package actors

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	carrierAddress  = "127.0.0.1:12775"
	listenerAddress = "127.0.0.1:2775"
	carrierBack     = "127.0.0.1:18801"
	tenantBack      = "127.0.0.1:28801"
	firstSession    = "mobile/main/1"
	shortCode       = "10690001"
	phone           = "8613800138000"
)

// setup describes a gateway with one listener, one tenant and one carrier account.
type setup struct {
	// otherLogins are known to the carrier too.
	otherLogins []testkit.Account
	// in and out are protocols. Default smpp.
	in, out string
	// These are further keys, in YAML's flow style.
	listener, tenant, account string
	// more follows the tenant in the list of tenants.
	more string
	// prepare runs before the gateway starts.
	prepare func(*world, *Env)
}

func (s setup) yaml() string {
	in, out := cmp.Or(s.in, "smpp"), cmp.Or(s.out, "smpp")
	keys := func(given string, defaults ...string) string {
		all := slices.DeleteFunc(defaults, func(d string) bool {
			key, _, _ := strings.Cut(d, ":")
			return d == "" || strings.Contains(" "+given, " "+key+":")
		})
		return strings.TrimSuffix(strings.Join(append(all, given), ", "), ", ")
	}
	back := map[string]string{"sgip": "dial_back: {address: '" + tenantBack + "'}"}[in]
	listen := map[string]string{"sgip": "dial_back: {listen: '" + carrierBack + "'}"}[out]
	return fmt.Sprintf("listeners: [{%s}]\ntenants: [{%s}%s]\nchannels: [{name: mobile, protocol: %s, address: '%s', accounts: [{%s}]}]\n",
		keys(s.listener, "name: in", "protocol: "+strings.TrimRight(in, "23"), "listen: '"+listenerAddress+"'"),
		keys(s.tenant, "name: shop", "login: '900001'", "password: secret12", "sender: '"+shortCode+"'", back), s.more,
		out, carrierAddress, keys(s.account, "name: main", "login: '800001'", "password: secret", listen))
}

// world is a running gateway with its peers, in virtual time.
type world struct {
	*testing.T
	*Gateway
	setup   setup
	rig     *rig.Rig
	network *testkit.Network
	carrier *testkit.Carrier
	logged  lockedBuffer
}

type lockedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func dialectNamed(t testing.TB, name string) protocol.Dialect {
	cfg := rig.Parse(t, setup{out: name}.yaml())
	return cfg.Channels[0].Dialect
}

func run(t *testing.T, s setup, test func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, setup: s, rig: rig.New(t, s.yaml()), network: testkit.NewNetwork()}
		w.carrier = testkit.NewCarrier(t, testkit.CarrierConfig{
			Dialect: dialectNamed(t, s.out), Network: w.network, Address: carrierAddress, Patience: 5 * time.Minute,
			Accounts: append(s.otherLogins, testkit.Account{Login: "800001", Password: "secret", DialBack: carrierBack}),
		})
		env := Env{
			Committer: w.rig.Committer, Admission: w.rig.Admission, IDs: w.rig.IDs, Network: w.network,
			Metrics: w.rig.Metrics, Log: zerolog.New(&w.logged),
		}
		if s.prepare != nil {
			s.prepare(w, &env)
		}
		var err error
		w.Gateway, err = Start(env, w.rig.Config)
		require.NoError(t, err)
		t.Cleanup(func() {
			_ = w.drain(time.Minute) // A test may leave a peer that never answers.
			testkit.Advance(2 * time.Second)
			if logged := w.logged.String(); t.Failed() {
				t.Log(logged[max(len(logged)-3000, 0):])
			}
		})
		synctest.Wait()
		test(w)
	})
}

func (w *world) drain(limit time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	return w.Drain(ctx)
}

func (w *world) reload(s setup) {
	w.Helper()
	require.NoError(w, w.Apply(w.rig.Reload(s.yaml())))
	testkit.Advance(time.Second)
}

func (w *world) tenantConfig() testkit.TenantConfig {
	return testkit.TenantConfig{
		Dialect: dialectNamed(w, w.setup.in), Network: w.network, Address: listenerAddress,
		Login: "900001", Password: "secret12", Patience: 5 * time.Minute,
		DialBack: map[string]string{"sgip": tenantBack}[w.setup.in],
	}
}

func (w *world) tenant() *testkit.Tenant { return testkit.NewTenant(w.T, w.tenantConfig()) }

// connect tries a login, with changes to the usual one.
func (w *world) connect(change func(*testkit.TenantConfig)) (*testkit.Tenant, error) {
	settings := w.tenantConfig()
	change(&settings)
	tenant, err := testkit.StartTenant(settings)
	require.NoError(w, err)
	w.Cleanup(tenant.Close)
	return tenant, tenant.Connect(w.Context())
}

func (w *world) compose(tenant *testkit.Tenant, body string) protocol.Message {
	parts, err := tenant.Compose(shortCode, phone, text.Content{Body: body})
	require.NoError(w, err)
	return parts[0]
}

// submit sends one text that must be accepted, and returns its first id.
func (w *world) submit(tenant *testkit.Tenant, body string) string {
	w.Helper()
	answers, err := tenant.SubmitText(shortCode, phone, body)
	require.NoError(w, err)
	for _, answer := range answers {
		require.Zero(w, answer.Status)
	}
	return answers[0].ID
}

// stream writes n numbered texts, without waiting for the last answers.
func (w *world) stream(tenant *testkit.Tenant, n int) {
	m := w.compose(tenant, "0")
	require.NoError(w, tenant.Stream(w.Context(), func() *protocol.Message {
		if n--; n < 0 {
			return nil
		}
		m.Segment.Body = strconv.AppendInt(m.Segment.Body[:0], int64(n), 10)
		return &m
	}))
	synctest.Wait()
}

// expectDelivered waits for exactly n receipts, each for a different message.
func (w *world) expectDelivered(tenant *testkit.Tenant, n int) {
	w.Helper()
	ids := map[string]bool{}
	for _, receipt := range tenant.ExpectReceipts(w.T, n) {
		require.Equal(w, protocol.Delivered, receipt.State)
		ids[receipt.ID] = true
	}
	require.Len(w, ids, n)
}

// refuseFirst has the carrier treat the first n submits in one way, and accept the rest.
func (w *world) refuseFirst(n int64, outcome testkit.Outcome) {
	w.carrier.OnSubmit(func(testkit.Part) testkit.Outcome {
		if n--; n >= 0 {
			return outcome
		}
		return testkit.Outcome{}
	})
}

func (w *world) node(path string) status.Node {
	w.Helper()
	synctest.Wait()
	node, err := w.Tree(status.Query{Path: path})
	require.NoError(w, err)
	return node
}

func (w *world) awaitState(path, state string) {
	w.Helper()
	testkit.Eventually(w.T, 5*time.Minute, path+" is "+state, func() bool { return w.node(path).State == state })
}

func (w *world) requireEnded(why reason) {
	w.Helper()
	history := w.node(firstSession).History
	require.NotEmpty(w, history)
	require.Equal(w, string(why), history[len(history)-1].Reason)
}

func (w *world) metrics() string {
	synctest.Wait()
	var page strings.Builder
	w.rig.Metrics.WritePrometheus(&page)
	return page.String()
}

// rawSMPP returns a frame.
func rawSMPP(command, code, seq uint32, body string) []byte {
	var frame []byte
	for _, field := range []uint32{uint32(16 + len(body)), command, code, seq} {
		frame = binary.BigEndian.AppendUint32(frame, field)
	}
	return append(frame, body...)
}

// busiestSecond returns the most times, which are in order, that fall within one second.
func busiestSecond(times []time.Time) (most int) {
	first := 0
	for last, at := range times {
		for at.Sub(times[first]) >= time.Second {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

func (w *world) submitTimes() (times []time.Time) {
	for _, part := range w.carrier.Submits() {
		times = append(times, part.Time)
	}
	return times
}
