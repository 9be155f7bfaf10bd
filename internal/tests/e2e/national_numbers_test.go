package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

// outcomeOf is the first recipient's number if it was taken, and otherwise the code of the refusal.
func (w *world) outcomeOf(answer nodetest.Answer) string {
	w.t.Helper()
	var body struct {
		Code     string
		Messages []struct{ To string }
		Rejected []struct{ Code string }
	}
	require.NoError(w.t, json.Unmarshal(answer.Body, &body), "%s", answer.Body)
	switch {
	case len(body.Messages) > 0:
		return body.Messages[0].To
	case len(body.Rejected) > 0:
		return body.Rejected[0].Code
	}
	return body.Code
}

// tryV1 makes a dry run and then a send, which must agree, and returns their outcome.
func (w *world) tryV1(c customer, body string) string {
	w.t.Helper()
	dry := w.outcomeOf(w.API(c.key, http.MethodPost, "/v1/messages/dry-run", body))
	sent := w.outcomeOf(w.API(c.key, http.MethodPost, "/v1/messages", body))
	assert.Equal(w.t, sent, dry, "the dry run of %s", body)
	return sent
}

func (w *world) readsAs(typed string) string {
	w.t.Helper()
	return w.tryV1(shop, `{"text": "hi", "to": "`+typed+`"}`)
}

// tryCompat sends through the Kannel and the Jasmin endpoint, and returns how many took it.
func (w *world) tryCompat(c customer, from, to, body string) (taken int) {
	w.t.Helper()
	query := url.Values{"username": {c.login}, "password": {c.password}, "to": {to}}
	if from != "" {
		query.Set("from", from)
	}
	for _, path := range []string{"/cgi-bin/sendsms?coding=2&charset=UTF-8&text=", "/send?content="} {
		if w.API("", http.MethodGet, path+url.QueryEscape(body)+"&"+query.Encode(), "").Status/100 == 2 {
			taken++
		}
	}
	return taken
}

// tryBound submits a text of one part, and reports whether it was taken.
func (w *world) tryBound(tenant *testkit.Tenant, from, to, body string) bool {
	w.t.Helper()
	parts, err := tenant.Compose(from, to, text.Content{Body: body})
	require.NoError(w.t, err)
	return w.offer(tenant, parts[0]).Status == 0
}

func TestBareMobileNumbersAreChineseWhenEveryChannelIs(t *testing.T) {
	stories(t, []string{"cmpp2", "cmpp3", "sgip", "smgp"}, setup{}, func(t *testing.T, w *world) {
		assert.Equal(t, 2, w.tryCompat(shop, "", "13800138000", "hi"))
		assert.True(t, w.tryBound(w.bind(shop), shop.sender, "13800138000", "hi"))
		var found struct{ Items []struct{ To string } }
		testkit.Advance(time.Second)
		require.NoError(t, json.Unmarshal(w.API(shop.key, http.MethodGet, "/v1/messages?phone=13800138000", "").Body, &found))
		assert.Equal(t, []struct{ To string }{{phone}, {phone}, {phone}}, found.Items)

		for typed, want := range map[string]string{
			"13800138000": phone, " 138 0013 8000 ": phone, "8613800138000": phone, "19412345678": "+8619412345678", //nolint:gocritic // The spaces are as pasted.
			"12025550143": "+12025550143", "447700900123": "+447700900123", "+13800138000": "+13800138000",
		} {
			assert.Equal(t, want, w.readsAs(typed), typed)
		}
	})
}

func TestBareMobileNumbersAreAmbiguousWhenOnlySomeChannelsAreInTheirCountry(t *testing.T) {
	s := setup{top: "routes: [{channels: [a, b, c]}]", channels: []channel{{keys: "country: CN"}, {keys: "country: GB"}, {}}}
	story(t, s, func(t *testing.T, w *world) {
		for typed, want := range map[string]string{
			"13800138000": "ambiguous_number", "07700 900123": "ambiguous_number",
			"8613800138000": phone, "447700900123": "+447700900123", "12025550143": "+12025550143",
		} {
			assert.Equal(t, want, w.readsAs(typed), typed)
		}
		assert.Zero(t, w.tryCompat(shop, "", "13800138000", "hi"))
		assert.Equal(t, "ambiguous_number", w.outcomeOf(w.API(shop.key, http.MethodPost, "/v1/opt-outs", `{"numbers": "13800138000"}`)))

		s.top += "\nnumbers: {default_country: CN}"
		w.Reload(s.yaml())
		assert.Equal(t, phone, w.readsAs("13800138000"))
	})
}

func TestRepliesAndListsReadANumberAsASendDoes(t *testing.T) {
	story(t, setup{out: "cmpp3"}, func(t *testing.T, w *world) {
		// No table has this range, and its digits are also a number in Florida.
		require.NoError(t, w.smsc.SendReply(testkit.Reply{From: "19412345678", To: shop.sender, Text: "TD"}))
		assert.Equal(t, "+8619412345678", w.events("shop", 1)[0].From)
		w.API(shop.key, http.MethodPost, "/v1/opt-outs", `{"numbers": "13800138000"}`)
		for _, to := range []string{"19412345678", phone} {
			assert.Equal(t, "opted_out", w.tryV1(shop, `{"text": "sale", "class": "marketing", "to": "`+to+`"}`))
		}
	})
}

func TestAListRefusesALengthThatTheCountryDoesNotHave(t *testing.T) {
	story(t, setup{top: "numbers: {default_country: CN}"}, func(t *testing.T, w *world) {
		for typed, want := range map[string]string{
			"1380013800": "bad_number", "138001380001": "bad_number", "+44770090012": "bad_number", "+1202555014": "bad_number",
			"19412345678": "+8619412345678", "010 6552 9988": "+861065529988", "1440012345678": "+861440012345678", "+9991234": "+9991234",
		} {
			assert.Equal(t, want, w.tryV1(shop, `{"text": "hi", "check_lengths": true, "to": "`+typed+`"}`), typed)
		}
		assert.Equal(t, "bad_number", w.outcomeOf(w.API(shop.key, http.MethodPost, "/v1/opt-outs", `{"numbers": "1380013800"}`)))
	})
}
