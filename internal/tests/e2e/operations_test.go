package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestO1AnAcknowledgedChangeIsDurable(t *testing.T) {
	both := setup{channels: []channel{{}, {}}, top: "routes: [{channels: [a, b]}]"}
	story(t, both, func(t *testing.T, w *world) {
		w.Reload(setup{}.yaml())
		w.carriers[1].ExpectConnections(t, 0)
		w.hook.OnCall(func(c testkit.Call) (o testkit.CallOutcome) {
			o.Close = c.URL.Path == "/shop"
			return o
		})
		w.send("its event waits for the new URL")
		w.hook.ExpectCalls(t, 1)

		w.Reload(strings.Replace(both.yaml(), "/shop", "/moved", 1))
		require.NoError(t, w.Catalog.Pause(t.Context(), "operator", "a"))
		w.CutPower()
		w.sendMany(10, "otp")
		w.events("moved", 11)
		assert.Len(t, w.carriers[1].Submits(), 10)
	})
}

func TestO2LogsHoldNoSecrets(t *testing.T) {
	const body, wrongPassword = "Your code is 481516", "guess-42"
	stories(t, everyDialect, setup{top: "messages: {orphan_timeout: 5s, assembly_timeout: 5s}\nwebhooks: {retry_for: 5s}"}, func(t *testing.T, w *world) {
		_, err := w.tryBind(shop, noDialBack, func(c *testkit.TenantConfig) { c.Password = wrongPassword })
		require.Error(t, err)
		_, err = w.tryBind(shop, noDialBack, func(c *testkit.TenantConfig) { c.Login, c.Password = "guess", shop.password })
		require.Error(t, err)
		w.hook.OnCall(func(c testkit.Call) testkit.CallOutcome {
			return testkit.CallOutcome{Status: 500, Body: string(c.Body)}
		})
		w.script(testkit.Outcome{}, testkit.Outcome{Status: 0xD2}, w.throttle())

		tenant := w.bind(shop)
		w.submitText(tenant, body)
		w.submit(tenant, w.compose(tenant, strings.Repeat(body, 20))[0])
		w.send(body)
		w.send(body)
		w.post(shop, draft{To: []string{phone + "x"}, Text: body})
		w.API(wrongPassword, http.MethodGet, "/cgi-bin/sendsms?username=900001&password="+wrongPassword+"&to=8613800138000&text=481516", "")
		w.reply(bank.sender, body)
		w.reply("555", body)
		testkit.Advance(time.Second)

		// In the other dialects these are sound frames that make no sense.
		w.inject(receiptPDU(4, "id:404 stat:DELIVRD text:"+body, "") + receiptPDU(4, "text:"+body, ""))
		for _, command := range []uint32{2, 3, 4, 5} {
			w.inject(u32(uint32(12+len(phone+body))) + u32(command) + u32(9) + phone + body)
			require.NoError(t, w.bind(bank).SendRaw([]byte(smppPDU(command, 0, 9, phone+bank.password+body))))
			testkit.Advance(20 * time.Second)
		}
		require.NoError(t, w.bind(bank, noLogin).SendRaw([]byte("481516 "+bank.password)))
		testkit.Advance(20 * time.Second)

		assert.Contains(t, w.Log(), "credentials_refused")
		for _, secret := range []string{"481516", "13800138000", wrongPassword, shop.password, bank.password, carrierPassword, shop.key, "hook-secret"} {
			assert.NotContains(t, w.Log(), secret)
			assert.NotContains(t, string(w.Admin(http.MethodGet, "/debug/actors", "").Body), secret)
		}
	})
}

func TestO3OnlyBoundCarriersAreUsed(t *testing.T) {
	stories(t, everyDialect, setup{channels: []channel{{}, {}, {}}, top: "routes: [{channels: [a, b, {name: c, tier: 2}]}]"}, func(t *testing.T, w *world) {
		assert.Equal(t, []float64{50, 50, 0}, w.shares(20))
		w.down(0)
		assert.Equal(t, []float64{0, 100, 0}, w.shares(20))
		w.down(1)
		assert.Equal(t, []float64{0, 0, 100}, w.shares(20))
		w.down(2)
		w.sendMany(20, "otp")
		testkit.Advance(10 * time.Second)
		assert.Equal(t, 20.0, w.metric("queue_depth", `"send"`))
		assert.Regexp(t, `"state": ?"down"(?s:.*)"last_error"`, string(w.Admin(http.MethodGet, "/debug/actors", "").Body))
		assert.Equal(t, http.StatusOK, w.Admin(http.MethodGet, "/readyz", "").Status)
		require.NoError(t, w.carriers[1].Up())
		w.events("shop", 80)
	})
}

func TestAHundredReloadsUnderLoadLoseNothingAndRebindNobody(t *testing.T) {
	s := setup{in: "cmpp3", channels: []channel{{account: "rate: 100"}, {}}, top: "routes: [{channels: [a, b]}]"}
	story(t, s, func(t *testing.T, w *world) {
		variants := []setup{s, s, s, s}
		variants[1].top = "routes: [{name: renamed, channels: [{name: a, weight: 9}, b]}]"
		variants[2].channels, variants[2].top = []channel{{account: "rate: 50, window: 4"}}, ""
		variants[3].shop, variants[3].channels = "rate: 5000", []channel{{}, {account: "connections: 3"}}
		for _, carrier := range w.carriers {
			carrier.OnSubmit(always(testkit.Outcome{Delay: 30 * time.Millisecond}))
		}
		tenant := w.bind(shop)
		var ids []string
		for i := range 100 {
			part := w.compose(tenant, "hello")[0]
			ids = append(ids, w.submit(tenant, part, part, part, part)...)
			w.Reload(variants[(i+1)%4].yaml())
			testkit.Advance(20 * time.Millisecond)
		}
		w.receipts(tenant, protocol.Delivered, ids...)
		assert.Equal(t, len(ids), len(w.smsc.Submits())+len(w.carriers[1].Submits()))
		assert.True(t, tenant.Connected())
		w.neverRebound()
	})
}

func TestABadReloadChangesNothing(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		tenant, changed := w.bind(shop), setup{shop: "suspended: true", channel: "options: {system_type: NEW}"}.yaml()
		for cause, yaml := range map[string]string{
			"api.listen": changed + "api: {listen: 127.0.0.1:8081}",
			hookAddress:  strings.Replace(changed, listeners["smgp"], hookAddress, 1),
		} {
			assert.ErrorContains(t, w.Apply(rig.Parse(t, yaml)), cause)
		}
		w.receipts(tenant, protocol.Delivered, w.submitText(tenant, "as before")...)
		w.bind(bank, func(c *testkit.TenantConfig) { c.Dialect, c.Address = dialect("smgp"), listeners["smgp"] })
		w.neverRebound()
	})
}
