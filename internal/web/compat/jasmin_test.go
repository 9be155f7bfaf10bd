package compat_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

const hi = valid + "&content=hi"

func acknowledge(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Body: " ACK/Jasmin\n"} }

// uuid returns the id in a reply that must be a success.
func uuid(t *testing.T, reply string) string {
	t.Helper()
	require.Regexp(t, `^200 Success "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}"$`, reply)
	return strings.Split(reply, `"`)[1]
}

func TestJasminRefusals(t *testing.T) {
	run(t, "max_parts: 1", func(t *testing.T, w *world) {
		for query, want := range map[string]string{
			"":                              `400 Error "Mandatory argument [to] is not found."`,
			"x=1&to=a":                      `400 Error "Argument [x] is unknown."`,
			"to=a&x=1":                      `400 Error "Argument [to] has an invalid value: [a]."`,
			"to=1&coding=11":                `400 Error "Argument [coding] has an invalid value: [11]."`,
			"to=1&x=1":                      `400 Error "Mandatory argument [username] is not found."`,
			hi + "&x=1":                     `400 Error "Argument [x] is unknown."`,
			hi + "&tags=a_b":                `400 Error "Argument [tags] has an invalid value: [a_b]."`,
			hi + "&sdt=991301000000000%2B":  `400 Error "Argument [sdt] has an invalid value: [991301000000000+]."`,
			valid:                           `400 Error "content or hex-content not present."`,
			hi + "&hex-content=00":          `400 Error "content and hex-content cannot be used both in same request."`,
			valid + "&hex-content=0g":       `400 Error "Invalid hex-content data: 'b'0g''"`,
			valid + "&coding=8&content=abc": `400 Error "Argument [content] has an invalid value: [abc]."`,
			"password=wrong&" + hi:          `403 Error "Authentication failure for username:shop"`,
			hi + strings.Repeat("x", 160):   `400 Error "Authorization failed for user [shop] (Long content not authorized)."`,
			hi + "&from=Other":              `400 Error "Value filter failed for user [shop] (source_address filter mismatch)."`,
			"to=447700900123&" + hi:         `412 Error "No route found"`,
			hi + "&dlr-url=http://127.0.0.2/&dlr-level=1": `400 Error "Authorization failed for user [shop] (a callback may not reach`,
		} {
			assert.Contains(t, w.get("/send?"+query), want, query)
		}
		assert.Contains(t, w.post("/send", "application/json", `{"to": `), `500 Error "Unknown error: `)
		assert.Empty(t, w.sent())
	})
}

func TestJasminContent(t *testing.T) {
	run(t, "", func(t *testing.T, w *world) {
		for query, want := range map[string]string{
			"&content=":                    "",
			"&content=%40":                 "\x00",
			"&content=%E4%BD%A0":           "\x4f\x60",
			"&coding=8&content=%4F%60":     "\x4f\x60",
			"&coding=3&content=%E9":        "\x05",
			"&hex-content=0041":            "\x00A",
			"&coding=4&hex-content=00ff80": "\x00\xff\x80",
		} {
			uuid(t, w.get("/send?"+valid+query))
			delivery := w.only()
			assert.Equal(t, want, string(delivery.Parts[0].Segment.Body), query)
			assert.Equal(t, protocol.NoReceipt, delivery.Receipt)
		}
	})
}

func TestJasminPostsAndIDs(t *testing.T) {
	run(t, "", func(t *testing.T, w *world) {
		id := uuid(t, w.post("/send", "application/x-www-form-urlencoded", hi+"&dlr=yes"))
		delivery := w.only()
		assert.Equal(t, delivery.ID.String(), id[:8]+id[28:])
		assert.Equal(t, protocol.Always, delivery.Receipt)

		uuid(t, w.post("/send", "application/json",
			`{"username": "shop", "password": "secret", "to": 8613800138000, "content": "\u0041", "priority": 2, "sdt": "000000000100000R"}`))
		assert.Empty(t, w.sent())
		time.Sleep(2 * time.Minute)
		delivery = w.only()
		assert.Equal(t, "A", string(delivery.Parts[0].Segment.Body))
		assert.EqualValues(t, 2, delivery.Priority)
	})
}

func TestJasminLimitsAndPrices(t *testing.T) {
	run(t, "rate: 1, daily_quota: 2, credit_limit: 10, prices: [{price: 2.5}]", func(t *testing.T, w *world) {
		assert.Equal(t, `200 {"unit_rate": 2.5, "submit_sm_count": 2}`, w.get("/rate?"+hi+strings.Repeat("x", 160)))
		assert.Equal(t, `400 "Argument [dlr] is unknown."`, w.get("/rate?"+valid+"&dlr=yes"))
		assert.Equal(t, `403 "Authentication failure for username:\""`, w.get("/balance?username=%22&password=x"))
		assert.Equal(t, `200 {"balance": 10.0, "sms_count": 2}`, w.get("/balance?"+login))
		uuid(t, w.get("/send?"+hi))
		assert.Equal(t, `403 Error "User throughput exceeded"`, w.get("/send?"+hi))
		assert.Equal(t, `200 {"balance": 7.5, "sms_count": 1}`, w.get("/balance?"+login))
		time.Sleep(time.Second)
		uuid(t, w.get("/send?"+hi))
		time.Sleep(time.Second)
		assert.Contains(t, w.get("/send?"+hi), `403 Error "Cannot charge submit_sm`)
		w.Reload(configWith(""))
		assert.Equal(t, `200 {"balance": "ND", "sms_count": "ND"}`, w.get("/balance?"+login))
	})
}

func TestTheLevelChoosesTheCallbacks(t *testing.T) {
	for level, want := range map[string][2]string{
		// Delivered, refused.
		"":             {"1 ESME_ROK", "1 ESME_RINVDSTADR"},
		"&dlr-level=2": {"2 DELIVRD", ""},
		"&dlr-level=3": {"1 ESME_ROK 2 DELIVRD", "1 ESME_RINVDSTADR"},
	} {
		for i, states := range [][]protocol.State{{protocol.Delivered}, nil} {
			run(t, "", func(t *testing.T, w *world) {
				w.hook.OnCall(acknowledge)
				uuid(t, w.get("/send?"+hi+"&dlr-url="+hookURL+level))
				w.play(states == nil, states...)
				time.Sleep(time.Minute)
				assert.Equal(t, want[i], w.told("level", "message_status"), level)
			})
		}
	}
}

func TestAJasminCallbackIsRepeatedUntilAcknowledged(t *testing.T) {
	run(t, "", func(t *testing.T, w *world) {
		id := uuid(t, w.get("/send?"+hi+"&dlr-level=2&dlr-method=get&dlr-url="+url.QueryEscape(hookURL+"/?own=a b")))
		w.play(false, protocol.Undeliverable)
		w.hook.OnCall(acknowledge)
		time.Sleep(time.Minute)
		want := url.Values{
			"own": {"a b"}, "id": {id}, "level": {"2"}, "message_status": {"UNDELIV"}, "connector": {"shortwire"}, "id_smsc": {"AB"},
			"sub": {"001"}, "dlvrd": {"000"}, "subdate": {"0001010000"}, "donedate": {"0001010000"}, "err": {"000"}, "text": {""},
		}
		assert.Equal(t, []url.Values{want, want}, w.callbacks())
		assert.Equal(t, "GET", w.hook.Calls()[0].Method)
	})
}

func TestRepliesTakeTheTenantsFormat(t *testing.T) {
	reply := func(w *world) {
		w.hook.OnCall(acknowledge)
		w.do(&committer.Work{Replies: []committer.Reply{{Account: "a/main", From: "+8613800138000", To: "10690001",
			Segment: text.Segment{Coding: text.UCS2, Body: []byte("\x4f\x60")}}}})
	}
	run(t, `webhook: {format: jasmin, url: "`+hookURL+`"}`, func(t *testing.T, w *world) {
		reply(w)
		assert.Equal(t, "8613800138000 10690001 shortwire \x08 \x4f\x60 4f60", w.told("from", "to", "origin-connector", "coding", "content", "binary"))
	})
	run(t, `webhook: {format: kannel, url: "`+hookURL+`/?p=%p&C=%C&a=%a"}`, func(t *testing.T, w *world) {
		reply(w)
		assert.Equal(t, "+8613800138000 UTF-16BE \x4f\x60", w.told("p", "C", "a"))
	})
}
