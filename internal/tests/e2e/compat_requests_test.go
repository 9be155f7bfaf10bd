package e2e

import (
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestJasminTakesItsFieldsFromAnywhere(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		const asJSON = "application/json"
		fields := `"username": "900001", "password": "shop-pw1", "to": 8613800138000, "content": "hi"`
		var form strings.Builder
		parts := multipart.NewWriter(&form)
		require.NoError(t, parts.WriteField("to", "8613800138000"))
		require.NoError(t, parts.WriteField("content", "hi"))
		require.NoError(t, parts.Close())

		for name, c := range map[string]struct{ method, query, contentType, body string }{
			"multipart":               {http.MethodPost, compatLogin, parts.FormDataContentType(), form.String()},
			"a login in the query":    {http.MethodPost, compatLogin, asJSON, `{"to": "8613800138000", "content": "hi"}`},
			"JSON replaces the query": {http.MethodPost, "content=other", asJSON, "{" + fields + "}"},
			"GET with JSON":           {http.MethodGet, "", asJSON, "{" + fields + "}"},
			"GET with no body":        {http.MethodGet, compatLogin + "&to=8613800138000&content=hi", asJSON, ""},
			"JSON with a charset":     {http.MethodPost, "", asJSON + "; charset=utf-8", "{" + fields + "}"},
			"an empty list of TLVs":   {http.MethodPost, "", asJSON, "{" + fields + `, "custom_tlvs": [ ]}`},
			"no TLVs in a query":      {http.MethodGet, compatLogin + "&to=8613800138000&content=hi&custom_tlvs=%7B%7D", "", ""},
			"nulls":                   {http.MethodPost, "", asJSON, "{" + fields + `, "from": null, "hex-content": null, "custom_tlvs": null}`},
		} {
			before := len(w.smsc.Texts())
			answer := w.API("", c.method, "/send?"+c.query, c.body, "Content-Type", c.contentType)
			if assert.Equal(t, http.StatusOK, answer.Status, "%s: %s", name, answer.Body) {
				sent := w.smsc.ExpectTexts(t, before+1)[before]
				assert.Equal(t, []string{shop.sender, phone, "hi"}, []string{sent.From, sent.To, sent.Body}, name)
			}
		}

		for body, want := range map[string]string{
			`"content": null`:  "content or hex-content not present.",
			`"content": ["a"]`: `Argument [content] has an invalid value: [["a"]].`,
			`"from": false`:    "Argument [from] has an invalid value: [false].",
		} {
			answer := w.API("", http.MethodPost, "/send?to=8613800138000&"+compatLogin, "{"+body+"}")
			assert.Equal(t, `Error "`+want+`"`, string(answer.Body))
		}
	})
}

func TestKannelNamesAMalformedNumber(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		sendsms := "/cgi-bin/sendsms?text=hi&" + compatLogin + "&to="
		answer := w.API("", http.MethodGet, sendsms+"%2B86138001380001234567", "")
		assert.Equal(t, http.StatusBadRequest, answer.Status)
		assert.Contains(t, string(answer.Body), "+86138001380001234567")
		assert.NotContains(t, string(answer.Body), "lists")

		answer = w.API("", http.MethodGet, sendsms+"%2B8613800138000+%2B1+a,b", "")
		assert.Equal(t, "0: Accepted for delivery", string(answer.Body))
		assert.Equal(t, "2", answer.Header.Get("Shortwire-Skipped-Count"))
		assert.Equal(t, "%2B1 a%2Cb", answer.Header.Get("Shortwire-Skipped"))
	})
}

func TestCompatibleCallbacksNameTheChannelOnlyToATenantThatSeesSuppliers(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string]string{"": "shortwire", "sees_suppliers: true": "a"} {
		inWorld(t, setup{top: "webhooks: {allow_networks: [127.0.0.1/32]}", shop: keys}, func(t *testing.T, w *world) {
			w.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Body: "ACK/Jasmin"} })
			query := compatLogin + "&to=8613800138000&dlr-url=" + url.QueryEscape("http://"+hookAddress+"/dlr")
			w.API("", http.MethodGet, "/cgi-bin/sendsms?text=hi&dlr-mask=1&"+query+url.QueryEscape("?connector=%i"), "")
			w.API("", http.MethodGet, "/send?content=hi&dlr-level=3&dlr-method=GET&"+query, "")
			for _, call := range w.hook.ExpectCalls(t, 3) {
				assert.Equal(t, want, call.URL.Query().Get("connector"))
			}
		})
	}
}

func TestKannelNamesADestinationThatHasNoPrice(t *testing.T) {
	story(t, setup{shop: `prices: [{prefix: "86", price: "0.05"}]`}, func(t *testing.T, w *world) {
		answer := w.API("", http.MethodGet, "/cgi-bin/sendsms?text=hi&to=%2B447700900123&"+compatLogin, "")
		assert.Equal(t, http.StatusForbidden, answer.Status)
		assert.Contains(t, string(answer.Body), "no price for +447700900123")
	})
}
