package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func (w *world) down(carrier int) {
	w.carriers[carrier].Down()
	testkit.Advance(time.Second)
}

// shares sends n messages, and returns the percentage that each carrier accepted.
func (w *world) shares(n int) []float64 {
	w.t.Helper()
	shares, total := make([]float64, len(w.carriers)), 0.0
	for i, carrier := range w.carriers {
		shares[i] = -float64(carrier.Counts().Accepted)
	}
	for range n / 10 {
		w.sendMany(10, "transactional")
		testkit.Advance(100 * time.Millisecond)
	}
	testkit.Advance(time.Second)
	for i, carrier := range w.carriers {
		accepted := shares[i] + float64(carrier.Counts().Accepted)
		shares[i], total = 100*accepted/float64(n), total+accepted
	}
	require.EqualValues(w.t, n, total)
	return shares
}

func twoChannels(route string, channels ...channel) setup {
	return setup{channels: append(channels, channel{}, channel{})[:2], top: "routes: [{name: all, " + route + "}]", shop: "sees_suppliers: true"}
}

const seventyThirty = "channels: [{name: a, weight: 70}, {name: b, weight: 30}]"

func TestSharesHoldThroughAFailoverAndReturn(t *testing.T) {
	story(t, twoChannels(seventyThirty), func(t *testing.T, w *world) {
		assert.InDelta(t, 70, w.shares(200)[0], 2)
		w.down(0)
		assert.Equal(t, []float64{0, 100}, w.shares(100))
		require.NoError(t, w.smsc.Up())
		w.smsc.ExpectConnections(t, 1)
		assert.InDelta(t, 70, w.shares(200)[0], 3)
		w.events("shop", 500)
	})
}

func TestAnOpenBreakerMovesTrafficUntilTheChannelRecovers(t *testing.T) {
	story(t, twoChannels(seventyThirty), func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(testkit.Outcome{Status: w.meaning(protocol.Retry)}))
		ids := w.sendMany(100, "transactional")
		testkit.Advance(time.Second)
		tried := len(w.smsc.Submits())
		later := w.sendMany(50, "transactional")
		testkit.Advance(2 * time.Second)
		for _, id := range later {
			assert.Equal(t, "delivered", w.record(id).Status)
		}
		assert.Len(t, w.smsc.Submits(), tried)

		w.smsc.OnSubmit(nil)
		testkit.Advance(10 * time.Second)
		for _, id := range ids {
			assert.Equal(t, "delivered", w.record(id).Status)
		}
		assert.InDelta(t, 70, w.shares(200)[0], 3)
	})
}

func TestABacklogMovesWhenItsChannelFails(t *testing.T) {
	stories(t, everyDialect, twoChannels(seventyThirty, channel{account: "rate: 70"}, channel{account: "rate: 30"}), func(t *testing.T, w *world) {
		ids := w.sendAs(shop, draft{To: phones(0, 40), Text: threeParts})
		w.smsc.OnSubmit(always(testkit.Outcome{Silent: true}))
		w.smsc.ExpectSubmits(t, 10)
		w.down(0)
		testkit.Advance(2 * time.Minute)
		for _, id := range ids {
			assert.Equal(t, "delivered", w.record(id).Status)
		}
	})
}

func TestTheCheapestChannelTakesAllWhileItIsUp(t *testing.T) {
	s := twoChannels("strategy: cheapest, channels: [a, b]",
		channel{keys: "prices: [{price: 0.05}]"}, channel{keys: "prices: [{price: 0.09}, {prefix: '86139', price: 0.03}]"})
	story(t, s, func(t *testing.T, w *world) {
		assert.Equal(t, []float64{0, 100}, w.shares(20))
		assert.Equal(t, "a", w.becomes(w.send("another prefix"), "delivered").Attempts[0].Channel)
		w.down(1)
		assert.Equal(t, []float64{100, 0}, w.shares(20))
	})
}

func TestAChannelThatStopsDeliveringIsDemotedAndEarnsItsShareBack(t *testing.T) {
	t.Parallel()
	for _, strategy := range []string{"weighted", "quality"} {
		t.Run(strategy, func(t *testing.T) {
			story(t, twoChannels("strategy: "+strategy+", "+seventyThirty), func(t *testing.T, w *world) {
				w.smsc.OnSubmit(always(reports(testkit.Receipt{Word: "UNDELIV"})))
				w.shares(100)
				testkit.Advance(10 * time.Second)
				assert.InDelta(t, 4, w.shares(100)[0], 3, "only probes")

				w.smsc.OnSubmit(nil)
				w.carriers[1].OnSubmit(always(reports(testkit.Receipt{Word: "UNDELIV"})))
				share := 0.0
				for round := 0; round < 15 && share < 60; round++ {
					testkit.Advance(10 * time.Second)
					share = w.shares(100)[0]
				}
				assert.GreaterOrEqual(t, share, 60.0)
			})
		})
	}
}

func TestMarketingNeverLeavesByAnAccountReservedForCodes(t *testing.T) {
	story(t, twoChannels("channels: [a, b]", channel{}, channel{account: "classes: [otp]"}), func(t *testing.T, w *world) {
		w.down(0)
		offer := w.sendMany(1, "marketing")[0]
		w.allDelivered(w.sendMany(1, "otp")...)
		assert.Equal(t, "queued", w.record(offer).Status)
		require.NoError(t, w.smsc.Up())
		assert.Equal(t, "a", w.becomes(offer, "delivered").Attempts[0].Channel)
	})
}

func TestTheMarketingOfABannedAccountIsHeldUntilReleased(t *testing.T) {
	stories(t, everyDialect, twoChannels("channels: [a, {name: b, tier: 2}]"), func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(testkit.Outcome{Status: w.meaning(protocol.AccountFatal)}))
		offers := w.sendMany(50, "marketing")
		testkit.Advance(time.Second)
		codes := w.sendMany(5, "otp")
		testkit.Advance(time.Minute)
		w.allDelivered(codes...)
		assert.Len(t, w.carriers[1].Submits(), 5)
		assert.Equal(t, 1.0, w.metric("marketing_holds"))

		holds, err := w.Committer.Holds(t.Context())
		require.NoError(t, err)
		w.down(0)
		require.NoError(t, w.Committer.Release(t.Context(), dispatch.Stream{Tenant: holds[0].Tenant, Route: holds[0].Route}))
		w.allDelivered(append(codes, offers...)...)
	})
}

func TestMarketingWaitsOutQuietHours(t *testing.T) {
	// Virtual time begins at midnight UTC, which is 08:00 in Shanghai.
	story(t, setup{top: "compliance: {quiet_hours: {from: '21:00', until: '08:02', time_zone: Asia/Shanghai}}"}, func(t *testing.T, w *world) {
		w.sendMany(1, "marketing")
		w.allDelivered(w.send("not marketing"))
		w.events("shop", 2)
		assert.Equal(t, "00:02", w.smsc.Submits()[1].Time.UTC().Format("15:04"))
	})
}

func TestExtensionsKeepTenantsApart(t *testing.T) {
	s := setup{in: "smpp", channel: "base_number: 106555, max_extension: 4", shop: "extension: '01'", bank: "extension: '012'"}
	stories(t, everyDialect, s, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(noReceipt))
		w.sendAs(shop, draft{From: shop.sender + "77", Text: "hello"})
		assert.Equal(t, "1065550177", w.smsc.ExpectSubmits(t, 1)[0].Sender())
		for _, from := range []string{bank.sender, "106555012", shop.sender + "2", shop.sender + "777"} {
			assert.Equal(t, 4, w.post(shop, draft{From: from, Text: "hello"}).Status/100, from)
		}

		for _, to := range []string{"1065550177", "1065550129", "10655509"} {
			w.reply(to, "to "+to)
		}
		e := w.events("shop", 1)[0]
		assert.Equal(t, []string{phone, shop.sender + "77", "to 1065550177"}, []string{e.From, e.To, e.Text})
		assert.Equal(t, "to 1065550129", w.events("bank", 1)[0].Text)
		assert.Equal(t, 1.0, w.metric("unclaimed_replies_total"))
		assert.Equal(t, http.StatusNotFound, w.API(bank.key, http.MethodGet, "/v1/messages/"+e.ID, "").Status)
	})
}

func TestAReplyToASharedNumberGoesToWhoeverWroteLast(t *testing.T) {
	s := setup{in: "smpp", channel: "base_number: 106555, max_extension: 0", shop: "extension: '01'", bank: "extension: '02'"}
	stories(t, everyDialect, s, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(noReceipt))
		for i, c := range []customer{shop, bank} {
			w.sendAs(c, draft{Text: "hello"})
			assert.Equal(t, "106555", w.smsc.ExpectSubmits(t, i+1)[i].Sender())
			testkit.Advance(time.Second)
			w.reply("106555", c.login)
			testkit.Advance(time.Second)
		}
		assert.Equal(t, shop.login, w.events("shop", 1)[0].Text)
		assert.Equal(t, bank.login, w.events("bank", 1)[0].Text)
	})
}
