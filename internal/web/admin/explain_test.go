package admin_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

type forecast struct {
	Outcome, Number string
	Refusal         struct{ Code string }
	Wait            struct{ Cause string }
	Route           struct {
		Name     string
		Channels []struct {
			Channel, Condition string
			Share              float64
		}
	}
}

// String is the outcome with its code or cause, and each channel's condition and share.
func (f forecast) String() string {
	words := []string{f.Outcome, f.Refusal.Code, f.Wait.Cause}
	for _, c := range f.Route.Channels {
		words = append(words, fmt.Sprint(c.Channel, ":", c.Condition, ":", c.Share))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func (w *world) explain(query string) string { return get[forecast](w, "/admin/route?"+query).String() }

func TestExplainFollowsTheChannelsAsTheyAreNow(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		bank, shop := "tenant=bank&to=13800138000", "tenant=shop&to=13800138000"
		assert.Equal(t, "leaves a:active:0.75 b:active:0.25", w.explain(bank))
		assert.Equal(t, "leaves a:active:1 b:standby:0", w.explain(shop))
		w.a.Down()
		testkit.Advance(time.Second)
		assert.Equal(t, "leaves a:down:0 b:active:1", w.explain(bank))
		assert.Equal(t, "leaves a:down:0 b:active:1", w.explain(shop))
		w.do("PUT /admin/routes/split/weights/b", `{"weight": 0}`)
		assert.Equal(t, "waits no_connection a:down:0 b:off:0", w.explain(bank))
		w.do("POST /admin/channels/a/pause", "")
		assert.Equal(t, "waits route_closed a:paused:0 b:off:0", w.explain(bank))
	})
}

func TestExplainSaysThatMarketingIsHeldAfterABan(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.a.OnSubmit(always(banned))
		w.send("shop", draft{To: phone, Text: "offer", Class: "marketing"})
		w.a.Down()
		testkit.Advance(10 * time.Second)
		assert.Equal(t, "waits marketing_held a:down:0 b:held:0", w.explain("tenant=shop&class=marketing&to=13800138000"))
		assert.Equal(t, "leaves a:down:0 b:active:1", w.explain("tenant=shop&to=13800138000"))
	})
}

func TestExplainWithNoTenantAppliesWhatHoldsForAll(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.do("POST /admin/lists/blocked/add", phone)
		w.do("POST /admin/lists/blocked/add?tenant=shop", otherPhone)
		assert.Equal(t, "refused blocked", w.explain("to=13800138000"))
		assert.Equal(t, "refused bad_number", w.explain("to=12x"))
		assert.Equal(t, "leaves a:active:1 b:standby:0", w.explain("to=13900139000"))
		refused(t, w.as("viewer", "GET /admin/route?to=13900139000&tenant=shpo", ""), http.StatusNotFound, "not_found")
	})
}

func TestARouteWithNoWayOutIsATroubleAtOnce(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.do("PUT /admin/routes/split/weights/a", `{"weight": 0}`)
		assert.Empty(t, w.troubles())
		w.do("PUT /admin/routes/split/weights/b", `{"weight": 0}`)
		assert.Equal(t, []string{"route_closed split"}, w.troubles())
		w.do("DELETE /admin/routes/split/weights/b", "")
		assert.Empty(t, w.troubles())
		w.do("POST /admin/channels/b/pause", "")
		assert.Equal(t, []string{"route_closed split", "channel_paused b"}, w.troubles())
	})
}

func TestARouteWithNoWayOutForOneClassIsATrouble(t *testing.T) {
	codesOnly := strings.Replace(business, "0.02}], accounts: [{name: main,", "0.02}], accounts: [{name: main, classes: [otp],", 1)
	storyWith(t, tokens+codesOnly, func(t *testing.T, w *world) {
		assert.Empty(t, w.troubles())
		w.do("PUT /admin/routes/split/weights/a", `{"weight": 0}`)
		assert.Equal(t, []string{"route_closed split"}, w.troubles())
	})
}

// A bubble's clock starts at midnight UTC, within the bank's quiet hours.
const manyRules = `
numbers: {default_country: CN}
compliance: {forbidden_words: [casino]}
tenants:
- {name: shop, api_key: shop-0123456789abcdef, sender: 10690001, destinations: [CN], per_phone: {messages: 4, period: 24h}}
- {name: bank, api_key: bank-0123456789abcdef, sender: 10690002, quiet_hours: {from: "23:00", until: "06:00", time_zone: UTC}}
- {name: club, api_key: club-0123456789abcdef, sender: 10690003, max_class: transactional, daily_quota: 12}
channels:
- {name: a, protocol: smpp, address: "127.0.0.1:12000", accounts: [{name: main, login: up, password: pw}]}
- {name: b, protocol: smpp, address: "127.0.0.1:12001", accounts: [{name: main, login: up, password: pw, classes: [otp, transactional]}]}
routes:
- {name: abroad, match: {country: [GB]}, channels: [b]}
- {name: split, match: {prefix: ["86138"]}, channels: [{name: a, weight: 70}, {name: b, weight: 30}]}
- {name: home, match: {country: [CN]}, channels: [a, {name: b, tier: 2}]}
`

type dice struct{ *rand.Rand }

func (d dice) among(choices ...string) string { return choices[d.IntN(len(choices))] }

// disturb changes one thing that decides a message's fate.
func (w *world) disturb(d dice) {
	switch d.IntN(5) {
	case 0:
		list := d.among("blocked/%s", "blocked/%s?tenant=shop", "opt-outs/%s?tenant=shop", "opt-outs/%s?tenant=club")
		w.do("POST /admin/lists/"+fmt.Sprintf(list, d.among("add", "remove")), d.among(phone, otherPhone))
	case 1:
		w.do("POST /admin/channels/"+d.among("a", "b")+d.among("/pause", "/resume", "/resume"), "")
	case 2:
		w.do("PUT /admin/routes/split/weights/"+d.among("a", "b"), `{"weight": `+d.among("0", "50")+`}`)
	case 3:
		w.do("POST /admin/campaigns/"+d.among("pause", "resume"), `{"tenant": "shop", "id": "spring"}`)
	default:
		carrier := []*testkit.Carrier{w.a, w.b}[d.IntN(2)]
		if carrier.Down(); d.IntN(3) > 0 {
			require.NoError(w.t, carrier.Up())
		}
	}
	testkit.Advance(5 * time.Minute) // Longer than any wait to reconnect.
}

func TestExplainAgreesWithASend(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			storyWith(t, tokens+manyRules, func(t *testing.T, w *world) {
				w.tenant("shop", "POST /v1/campaigns", `{"id": "spring"}`)
				d, seen := dice{rand.New(rand.NewPCG(seed, 1))}, map[string]bool{}
				for i := range 150 {
					if i%6 == 5 {
						w.disturb(d)
					}
					f := w.explainAndSend(d.among("shop", "bank", "club"), map[string]string{
						"to":       d.among(phone, " 13800138000", "139 0013 9000", otherPhone, "13800138001", "13700137000", "+447400123456", "+12025550143", "12x"),
						"class":    d.among("", "otp", "transactional", "marketing"),
						"from":     d.among("", "", "", "", "", "", "10690001", "1069000277"),
						"text":     d.among("hello", "hello", "hello", "hello", "你好", "你好", "你好", "casino"),
						"campaign": d.among("", "spring"),
					})
					seen[cmp.Or(f.Refusal.Code, f.Wait.Cause, f.Outcome)] = true
				}
				assert.GreaterOrEqual(t, len(seen), 10, "too few kinds of case: %v", seen)
			})
		})
	}
}

// explainAndSend requires that a message meets the fate that was foretold for it.
func (w *world) explainAndSend(tenant string, fields map[string]string) forecast {
	query := url.Values{"tenant": {tenant}}
	for name, value := range fields {
		if query.Set(name, value); value == "" {
			delete(fields, name)
		}
	}
	f := get[forecast](w, "/admin/route?"+query.Encode())
	body, err := json.Marshal(fields)
	require.NoError(w.t, err)
	about := fmt.Sprintf("%s sends %s, explained as %s", tenant, body, f)
	answer := w.API(secret(tenant), http.MethodPost, "/v1/messages", string(body))
	result := decode[struct {
		Code     string
		Messages []struct{ ID string }
	}](w.t, answer)
	require.Equal(w.t, result.Code, f.Refusal.Code, about)
	if answer.Status != http.StatusAccepted {
		require.Equal(w.t, "refused", f.Outcome, about)
		return f
	}
	testkit.Advance(2 * time.Second)
	m := get[struct {
		To, Route, Status string
		Attempts          []struct{ Channel string }
	}](w, "/admin/messages/"+result.Messages[0].ID)
	require.Equal(w.t, m.To+" "+m.Route, f.Number+" "+f.Route.Name, about)
	require.Equal(w.t, map[string]string{"queued": "waits", "delivered": "leaves"}[m.Status], f.Outcome, about)
	for _, c := range f.Route.Channels {
		if len(m.Attempts) == 0 {
			require.Zero(w.t, c.Share, about)
		} else if m.Attempts[0].Channel == c.Channel {
			require.Positive(w.t, c.Share, about)
		}
	}
	return f
}
