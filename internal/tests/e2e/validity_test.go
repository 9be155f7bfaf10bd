package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

// compatLogin is the shop's, as Kannel and Jasmin take it.
var compatLogin = "username=" + shop.login + "&password=" + shop.password

func TestTheCarrierIsToldAValidityThatWasAskedFor(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		tenant, query := w.bind(shop), compatLogin+"&to=8613800138000"
		submit := func(body string, validity time.Duration) {
			parts := w.compose(tenant, body)
			for i := range parts {
				parts[i].ValidUntil = time.Now().Add(validity)
			}
			w.submit(tenant, parts...)
		}
		for _, c := range []struct {
			way   string
			send  func()
			parts int
			want  time.Duration
		}{
			{"valid_for", func() { w.sendAs(shop, draft{Text: "hi", ValidFor: 300}) }, 1, 5 * time.Minute},
			{"as long as the default", func() { w.sendAs(shop, draft{Text: "hi", ValidFor: 72 * 3600}) }, 1, 72 * time.Hour},
			{"longer than a network keeps", func() { w.sendAs(shop, draft{Text: "hi", ValidFor: 1 << 30}) }, 1, 63 * 7 * 24 * time.Hour},
			{"an otp", func() { w.sendAs(shop, draft{Text: "1234", Class: "otp"}) }, 1, 10 * time.Minute},
			{"Kannel", func() { w.API("", http.MethodGet, "/cgi-bin/sendsms?text=hi&validity=7&"+query, "") }, 1, 7 * time.Minute},
			{"Jasmin", func() { w.API("", http.MethodGet, "/send?content=hi&validity-period=8&"+query, "") }, 1, 8 * time.Minute},
			{"a submit", func() { submit("hi", time.Hour) }, 1, time.Hour},
			{"a long submit", func() { submit(threeParts, 2*time.Hour) }, 3, 2 * time.Hour},
		} {
			before, until := len(w.smsc.Submits()), time.Now().Add(c.want)
			c.send()
			for _, part := range w.smsc.ExpectSubmits(t, before+c.parts)[before:] {
				assert.WithinDuration(t, until, part.ValidUntil, 2*time.Second, c.way)
			}
		}
	})
}

func TestTimeSpentWaitingIsTakenFromTheValidity(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		w.smsc.Down()
		testkit.Advance(time.Second)
		until := time.Now().Add(10 * time.Minute)
		w.sendAs(shop, draft{Text: "hi", ValidFor: 600})
		testkit.Advance(4 * time.Minute)
		require.NoError(t, w.smsc.Up())
		w.Restart()
		assert.WithinDuration(t, until, w.smsc.ExpectSubmits(t, 1)[0].ValidUntil, time.Second)
	})
}

func TestTheCarrierKeepsItsOwnValidityWhenNoneWasAskedFor(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		w.send("hi")
		assert.Zero(t, w.smsc.ExpectSubmits(t, 1)[0].ValidUntil)
	})
}

func TestAChannelCanBeSetToSendNoValidity(t *testing.T) {
	stories(t, everyDialect, setup{channel: "options: {send_validity: false}"}, func(t *testing.T, w *world) {
		w.sendAs(shop, draft{Text: "1234", Class: "otp", ValidFor: 300})
		assert.Zero(t, w.smsc.ExpectSubmits(t, 1)[0].ValidUntil)
	})
}

func TestAReceiptIsAwaitedForAsLongAsTheValidityThatWasAskedFor(t *testing.T) {
	story(t, setup{top: "messages: {receipt_timeout: 10m}"}, func(t *testing.T, w *world) {
		w.script(reports(testkit.Receipt{Delay: 65 * time.Minute}), noReceipt, noReceipt)
		late, never := w.sendAs(shop, draft{Text: "late", ValidFor: 3600})[0], w.sendAs(shop, draft{Text: "never", ValidFor: 3600})[0]
		unasked := w.send("no validity")
		testkit.Advance(11 * time.Minute)
		assert.Equal(t, "unknown", w.record(unasked).Status)
		testkit.Advance(58 * time.Minute)
		assert.Equal(t, "delivered", w.record(late).Status)
		assert.Equal(t, "sent", w.record(never).Status)
		testkit.Advance(2 * time.Minute)
		assert.Equal(t, "unknown", w.record(never).Status)
	})
}
