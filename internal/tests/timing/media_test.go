package timing

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/shortwire-sms/shortwire/internal/lab/providers"
)

// BenchmarkMedia sends by email, push and inbox, until the supplier has every message.
func BenchmarkMedia(b *testing.B) {
	atEachSize(b, []string{embedded, postgres}, func(s *site) {
		size := 1000 * s.scale
		supplier := func(protocol string) *providers.Provider {
			p, err := providers.Start(providers.Config{Protocol: protocol, CountOnly: true})
			require.NoError(s, err)
			s.Cleanup(p.Close)
			return p
		}
		mail, push := supplier("smtp"), supplier("fcm")
		s.configure(fmt.Sprintf("tenants: [{name: shop, api_key: %s}]\nchannels: [%s, %s, {name: inbox, protocol: inbox, accounts: [{name: main}]}]\n"+
			"routes: [{match: {medium: email}, channels: [mail]}, {match: {medium: push}, channels: [push]}, {match: {medium: inbox}, channels: [inbox]}]",
			apiKey, mail.Channel("mail", "", ""), push.Channel("push", "", "")), "")
		s.start()
		for _, medium := range []struct {
			name, to string
			arrived  func() int64
		}{
			{"email", "%s@example.com", func() int64 { return mail.Counts().Accepted }},
			{"push", "token:of-%s-0123456789", func() int64 { return push.Counts().Accepted }},
			{"inbox", "ann%.0s", func() int64 {
				return gjson.Get(s.call("GET /v1/reports/delivery?medium=inbox", ""), "items.0.delivered").Int()
			}},
		} {
			s.time(medium.name+"/tenant", size, func() {
				s.send(size, func(i int) string {
					return fmt.Sprintf(`{"medium": %q, "to": %q, "subject": %q, "text": "Order %d has left."}`, medium.name, fmt.Sprintf(medium.to, word(i)), s.pick("Your order", "订单 <已发货>"), i)
				})
				s.await(medium.name, func() bool { return medium.arrived() == int64(size) })
			})
		}
		s.timeAll(size,
			step{"inbox-page/tenant", "GET /v1/inbox/ann", "", "items.#", 100},
			step{"inbox-unread/tenant", "GET /v1/inbox/ann/unread", "", "unread", size},
		)
		s.time("inbox-read-all/tenant", size, func() { s.call("POST /v1/inbox/ann/read", `{"all": true}`) })
		s.check(s.call("GET /v1/inbox/ann/unread", ""), "unread", 0)
	})
}

// BenchmarkReplay delivers again the events that a webhook has failed, until it has them all.
func BenchmarkReplay(b *testing.B) {
	atEachSize(b, []string{embedded, postgres}, func(s *site) {
		size := 1000 * s.scale
		var taken atomic.Int64
		hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { taken.Add(1) }))
		s.Cleanup(hook.Close)
		configure := func(url string) {
			s.stop()
			s.configure(fmt.Sprintf("webhooks: {retry_for: 1ms}\nchannels: [%s]\ntenants: [{name: shop, api_key: %s, webhook: {url: %q, secret: a-secret-for-the-hook}}]", s.channel("main", ""), apiKey, url), "")
			s.start()
		}
		failing := httptest.NewServer(http.NotFoundHandler())
		s.Cleanup(failing.Close)
		for round, replay := range []step{
			{name: "webhook-replay/tenant", request: "POST /v1/webhook/replay", body: `{"all": true}`},
			{name: "webhook-replay/admin", request: "POST /admin/events/replay", body: `{"tenant": "shop"}`},
		} {
			configure(failing.URL)
			s.send(size, func(i int) string { return fmt.Sprintf(`{"to": "+86%s", "text": "Hello"}`, phone(i)) })
			s.await("the failures", func() bool { return s.count("GET /v1/webhook/failures?limit=1000") == size })
			configure(hook.URL)
			s.time(replay.name, size, func() {
				for more := true; more; {
					more = gjson.Get(s.call(replay.request, replay.body), "more").Bool()
				}
				s.await("the events", func() bool { return taken.Load() == int64(size*(round+1)) })
			})
			s.awaitValue("GET /v1/webhook/failures", "items.#", 0)
		}
	})
}

// count reads every page of a list.
func (s *site) count(route string) (items int) {
	for cursor := ""; ; {
		page := gjson.GetMany(s.call(route+cursor, ""), "items.#", "next")
		if items += int(page[0].Int()); !page[1].Exists() {
			return items
		}
		cursor = "&cursor=" + page[1].Str
	}
}
