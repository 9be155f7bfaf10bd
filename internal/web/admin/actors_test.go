package admin_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestASessionIsFoundAndRestarted(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.b.Down()
		testkit.Advance(time.Second)
		for _, filter := range []string{"state=down", "name=b"} {
			found := get[status.Node](w, "/debug/actors?"+filter)
			require.Equal(t, 1, found.ChildTotal, filter)
			waiting := found.Children[0].Children[0].Children[0]
			assert.Equal(t, "backoff", waiting.State)
			assert.True(t, waiting.NextRetry.After(time.Now()))
		}
		path := get[status.Node](w, "/debug/actors?path=a/main&name=127.0.0.1:12000").Children[0].Path
		w.do("POST /admin/sessions/restart", `{"path": "`+path+`"}`)
		w.a.ExpectLogins(t, 2)
		assert.Equal(t, []string{"operator session.restart " + path}, w.audited())
		refused(t, w.as("operator", "POST /admin/sessions/restart", `{"path": "a"}`), http.StatusNotFound, "not_found")
	})
}

func TestATraceHidesSecretsAndEnds(t *testing.T) {
	const trace = "/admin/trace?channel=a&account=main"
	story(t, func(t *testing.T, w *world) {
		lines := func(query string) int { return len(items[struct{}](w, trace+query)) }
		succeeded(t, w.as("support", "POST /admin/trace", `{"channel": "a", "account": "main", "seconds": 20}`))
		w.a.Cut()
		w.a.ExpectLogins(t, 2)
		testkit.Advance(time.Millisecond) // The session has yet to read the login's answer.
		w.send("shop", draft{To: phone, Text: "code 481516"})

		hidden := string(w.do("GET "+trace, "").Body)
		assert.Contains(t, hidden, `"password":"[hidden]"`)
		assert.NotContains(t, hidden, "13800138000")
		assert.NotContains(t, hidden, `"private"`)
		refused(t, w.as("viewer", "GET "+trace+"&reveal=true", ""), http.StatusForbidden, "role_too_low")
		revealed := string(w.as("support", "GET "+trace+"&reveal=true", "").Body)
		assert.Contains(t, revealed, "13800138000")
		assert.NotContains(t, revealed, carrierPassword)
		assert.Equal(t, []string{"support trace.reveal a/main", "support trace.set a/main"}, w.audited())

		testkit.Advance(20 * time.Second)
		recorded := lines("")
		assert.Equal(t, recorded-2, lines("&after=2"))
		w.send("shop", draft{To: phone, Text: "too late"})
		assert.Equal(t, recorded, lines(""))
		w.do("POST /admin/trace", `{"channel": "a", "account": "main", "seconds": 0}`)
		assert.Zero(t, lines(""))

		refused(t, w.as("support", "POST /admin/trace", `{"channel": "a", "account": "main", "seconds": 3601}`), http.StatusBadRequest, "bad_request")
		refused(t, w.as("support", "POST /admin/trace", `{"channel": "a", "account": "other"}`), http.StatusNotFound, "not_found")
	})
}
