package e2e

import (
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

const shortLogin = "ab12"

// loginLayouts give the size of a login and of its account field, the zeros hashed
// after the account, and how far the timestamp lies from the end.
var loginLayouts = map[string]struct{ size, width, gap, stamp int }{
	"cmpp2": {39, 6, 9, 4}, "cmpp3": {39, 6, 9, 4}, "smgp": {42, 8, 7, 5},
}

// withStrictCarrier runs a gateway against a carrier that hashes a short login in one way only.
func withStrictCarrier(t *testing.T, name string, padded bool, keys string, test func(*world)) {
	nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
		s, layout := setup{out: name, channel: keys}, loginLayouts[name]
		w := &world{setup: s.withDefaults(), t: t, net: network, wire: &tap{Transport: network}}
		w.smsc = testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: dialect(name), Network: w.wire, Address: carrierAddress(0)})
		w.smsc.OnLogin(func(testkit.Login) (r testkit.Response) {
			read := w.wire.String()
			login, account := read[len(read)-layout.size:], shortLogin
			if padded {
				account = login[12:][:layout.width]
			}
			stamp := binary.BigEndian.Uint32([]byte(login[layout.size-layout.stamp:]))
			proof := md5.Sum(fmt.Appendf(nil, "%s%s%s%010d", account, make([]byte, layout.gap), carrierPassword, stamp))
			if !strings.Contains(login, string(proof[:])) {
				r.Status = dialect(name).Status(protocol.Login, protocol.BadCredentials)
			}
			return r
		})
		w.Node = nodetest.Start(t, network, strings.ReplaceAll(s.yaml(), carrierLogin, shortLogin))
		testkit.Advance(time.Second)
		test(w)
	})
}

func TestAShortLoginIsHashedAsTheCarrierWantsIt(t *testing.T) {
	t.Parallel()
	for name := range loginLayouts {
		for _, padded := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " padded ", padded), func(t *testing.T) {
				withStrictCarrier(t, name, padded, "", func(w *world) {
					require.Equal(w.t, 1, w.smsc.Counts().Connections)
					assert.NotContains(w.t, w.Log(), "credentials_refused")

					before := len(w.smsc.Logins())
					w.smsc.Cut()
					testkit.Advance(5 * time.Second)
					assert.Equal(w.t, 1, w.smsc.Counts().Connections)
					assert.Len(w.t, w.smsc.Logins(), before+1, "the form that worked is remembered")
				})
			})
		}
	}
}

func TestALoginFormThatIsSetIsTheOnlyOneTried(t *testing.T) {
	t.Parallel()
	for name := range loginLayouts {
		withStrictCarrier(t, name, false, "options: {account_hash: padded}", func(w *world) {
			testkit.Advance(time.Minute)
			assert.Zero(w.t, w.smsc.Counts().Connections)
			assert.Contains(w.t, w.Log(), "credentials_refused")
		})
	}
}

func TestRepeatedBindFailuresHoldMarketing(t *testing.T) {
	const bindFailed = 0x0D
	story(t, twoChannels("channels: [a, {name: b, tier: 2}]"), func(t *testing.T, w *world) {
		w.allDelivered(w.sendMany(1, "marketing")...)
		w.smsc.OnLogin(func(testkit.Login) testkit.Response { return testkit.Response{Status: bindFailed} })
		w.smsc.Cut()
		testkit.Advance(20 * time.Second)
		held := w.sendMany(1, "marketing")[0]
		w.becomes(w.send("hello"), "delivered")
		assert.Equal(t, "queued", w.record(held).Status)

		w.smsc.OnLogin(nil)
		assert.Equal(t, "a", w.becomes(held, "delivered").Attempts[0].Channel)
	})
}

func TestABindFailureBesideAWorkingConnectionHoldsNothing(t *testing.T) {
	story(t, setup{account: "connections: 2"}, func(t *testing.T, w *world) {
		w.allDelivered(w.sendMany(1, "marketing")...)
		w.smsc.OnLogin(func(testkit.Login) testkit.Response { return testkit.Response{Status: 0x0D} })
		w.smsc.CutConnection(1)
		testkit.Advance(time.Minute)
		assert.Zero(t, w.metric("marketing_holds"))
	})
}
