package admin_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestMessagesAreFoundByEachKey(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		first := w.send("shop", draft{To: phone, Text: "one", Reference: "order-1"})
		between := url.QueryEscape(time.Now().Format(time.RFC3339))
		second := w.send("bank", draft{To: phone, Text: "two"})
		w.a.OnSubmit(always(permanent))
		third := w.send("shop", draft{To: otherPhone, Text: "three"})

		for query, want := range map[string][]string{
			"":                                  {third, second, first},
			"phone=" + phone:                    {second, first},
			"phone=138-0013-8000&tenant=shop":   {first},
			"carrier_id=" + w.a.Submits()[0].ID: {first},
			"tenant=shop":                       {third, first},
			"since=" + between:                  {third, second},
			"until=" + between:                  {first},
			"status=failed":                     {third},
			"tenant=shop&reference=order-1":     {first},
			"phone=13700137000":                 nil,
		} {
			var found []string
			for cursor, more := "", true; more; more = cursor != "" {
				page := get[catalog.Page[shown]](w, "/admin/messages?limit=2&cursor="+cursor+"&"+query)
				for _, m := range page.Items {
					found = append(found, m.ID)
				}
				cursor = page.Next
			}
			assert.Equal(t, want, found, query)
		}
		assert.Contains(t, refused(t, w.as("viewer", "GET /admin/messages?since=yesterday", ""), 400, "bad_request"), "since")
		refused(t, w.as("viewer", "GET /admin/messages/6b37d2a000100000", ""), http.StatusNotFound, "not_found")
	})
}

func TestATimelineTellsEachStep(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.a.OnSubmit(always(reroute))
		var steps []string
		for _, step := range get[shown](w, "/admin/messages/"+w.send("shop", draft{To: phone, Text: "hello"})).Timeline {
			steps = append(steps, strings.TrimSpace(step.What+" "+step.Account))
		}
		assert.Equal(t, []string{
			"accepted", "attempt a/main", "carrier_refused a/main",
			"attempt b/main", "carrier_accepted b/main", "receipt b/main", "delivered",
		}, steps)
	})
}

func TestTextIsShownOnlyOnRecord(t *testing.T) {
	const text = "Your code is 481516"
	story(t, func(t *testing.T, w *world) {
		one := "/admin/messages/" + w.send("shop", draft{To: phone, Text: text, Reference: "for " + phone})
		require.NoError(t, w.a.SendReply(testkit.Reply{From: otherPhone, To: "555", Text: text}))
		testkit.Advance(2 * time.Second)
		reply := "/admin/messages/" + items[shown](w, "/admin/unclaimed")[0].ID

		for _, path := range []string{one, reply, "/admin/messages", "/admin/unclaimed"} {
			assert.NotContains(t, string(w.do("GET "+path, "").Body), text, path)
			assert.Regexp(t, `13[89]0013[89]000`, string(w.as("support", "GET "+path, "").Body), path)
			assert.NotRegexp(t, `13[89]0013[89]000`, string(succeeded(t, w.as("viewer", "GET "+path, "")).Body), path)
		}
		refused(t, w.as("viewer", "GET "+one+"?reveal=true", ""), http.StatusForbidden, "role_too_low")
		assert.Empty(t, w.audited())

		for _, path := range []string{one, reply} {
			m := decode[shown](t, w.as("support", "GET "+path+"?reveal=true", ""))
			assert.Equal(t, new(text), m.Text)
			assert.Equal(t, "support message.reveal "+m.ID, w.audited()[0])
		}
		w.Faults.Fail(io.ErrClosedPipe)
		refused(t, w.as("support", "GET "+one+"?reveal=true", ""), http.StatusServiceUnavailable, "store_unavailable")
		w.Faults.Fail(nil)
	})
}

func TestFailedWebhooksAreReplayed(t *testing.T) {
	type event struct {
		ID, Message string
		LastError   string `json:"last_error"`
	}
	story(t, func(t *testing.T, w *world) {
		w.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Status: http.StatusBadGateway} })
		w.sendMany("shop", 3)
		testkit.Advance(5 * time.Minute)
		assert.Equal(t, []string{"events_set_aside shop"}, w.troubles())
		page := get[catalog.Page[event]](w, "/admin/events?tenant=shop&limit=2")
		require.Len(t, page.Items, 2)
		assert.Contains(t, page.Items[0].LastError, "502")
		assert.Len(t, items[event](w, "/admin/events?tenant=shop&cursor="+page.Next), 1)

		w.hook.OnCall(nil)
		before := len(w.hook.Calls())
		assert.JSONEq(t, `{"replayed": 1}`, string(w.do("POST /admin/events/replay", `{"ids": ["`+page.Items[1].ID+`"]}`).Body))
		assert.Contains(t, string(w.hook.ExpectCalls(t, before+1)[before].Body), page.Items[1].Message)
		assert.JSONEq(t, `{"replayed": 2}`, string(w.do("POST /admin/events/replay", `{"tenant": "shop"}`).Body))
		testkit.Advance(time.Minute)
		assert.Len(t, w.hook.Calls(), before+3)
		assert.Empty(t, w.troubles())
		assert.Equal(t, []string{"operator events.replay shop", "operator events.replay"}, w.audited())
		refused(t, w.as("support", "POST /admin/events/replay", `{}`), http.StatusBadRequest, "bad_request")
	})
}
