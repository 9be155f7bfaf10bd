package admin_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// spellings are the two ways in which a query can carry a value's spaces.
func spellings(value string) []string {
	escaped := url.QueryEscape(value)
	return []string{escaped, strings.ReplaceAll(escaped, "+", "%20")}
}

func (w *world) found(query string) (ids []string) {
	for _, m := range items[shown](w, "/admin/messages?"+query) {
		ids = append(ids, m.ID)
	}
	return ids
}

func TestAPastedNumberIsLookedUpAsItIsSent(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		id := w.send("shop", draft{To: " 13800138000", Text: "hello"})
		w.do("POST /admin/lists/opt-outs/add?tenant=shop", phone)
		for _, pasted := range []string{" 13800138000", "  138 0013 8000 ", "\t13800138000\n", " +8613800138000", " 8613800138000", " 008613800138000"} {
			for _, typed := range spellings(pasted) {
				assert.Equal(t, []string{id}, w.found("phone="+typed), typed)
				assert.Contains(t, string(w.tenant("shop", "GET /v1/messages?phone="+typed, "").Body), id, typed)
				assert.Equal(t, phone, get[struct{ Number string }](w, "/admin/route?to="+typed).Number, typed)
				assert.True(t, get[struct{ Listed bool }](w, "/admin/lists/opt-outs?tenant=shop&number="+typed).Listed, typed)
			}
		}
	})
}

func TestAPlusThatWasNotEscapedStillMarksAForeignNumber(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for _, foreign := range []string{"+447400123456", "+12025550143", "+6581234567"} {
			id := w.send("shop", draft{To: foreign, Text: "hello"})
			assert.Equal(t, []string{id}, w.found("phone="+foreign), foreign)
			assert.Equal(t, foreign, get[struct{ Number string }](w, "/admin/route?to="+foreign).Number)
		}
	})
}

func TestSpaceAroundAnyOtherValueIsIgnored(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		plain := w.send("shop", draft{To: phone, Text: "hello", Reference: "order 1", Campaign: "spring", Label: "news"})
		padded := w.send("shop", draft{To: phone, Text: "hello", Reference: "order 2 ", Campaign: " autumn", Label: "codes "})
		for query, want := range map[string]string{
			"reference=order+1+": plain, "reference=%E2%80%8Border+1%0A": plain, "campaign=+spring&tenant=shop+": plain,
			"carrier_id=" + w.a.Submits()[0].ID + "%20": plain, "reference=order+2": padded, "reference=order+2+": padded, "campaign=autumn": padded,
		} {
			assert.Equal(t, []string{want}, w.found(query), query)
		}
		assert.Equal(t, "delivered", w.status("%20"+plain+"%20"))
		assert.Contains(t, w.export("/admin/usage?format=csv&label=codes", "delivered"), "1")
	})
}

func TestSpaceAroundANameInAPathOrABodyIsIgnored(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for request, body := range map[string]string{
			"GET /admin/tenants/%20shop%20/keys": "", "GET /admin/tenants/shop%E2%80%8B/balance": "", "GET /admin/prices/tenant/shop%20": "",
			"POST /admin/channels/b%20/pause": "", "PUT /admin/routes/%20main/weights/a%20": `{"weight": 2}`,
			"POST /admin/events/replay": `{"tenant": "shop "}`,
		} {
			w.do(request, body)
		}
		assert.Contains(t, w.troubles(), "channel_paused b")
		w.do("POST /admin/channels/%20b/resume", "")
		assert.NotContains(t, w.troubles(), "channel_paused b")
	})
}
