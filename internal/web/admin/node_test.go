package admin_test

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestTheOverviewCountsAndSaysWhatIsWrong(t *testing.T) {
	type overview struct {
		Totals struct {
			Connection struct{ Bound, Configured, Disconnects int }
			Reconnect  struct{ Succeeded int }
			Keepalive  struct{ Answered int }
			Messages   struct{ Accepted int }
		}
		Tenants  struct{ Accepted, Delivered int }
		Queued   int
		Troubles []trouble
	}
	story(t, func(t *testing.T, w *world) {
		assert.Empty(t, w.troubles())
		w.a.Down()
		w.b.Down()
		w.sendMany("shop", 3)
		testkit.Advance(70 * time.Second)
		assert.Equal(t, []string{"account_down a/main", "account_down b/main", "queue_slow main"}, w.troubles())
		during := get[overview](w, "/admin/overview")
		assert.Contains(t, during.Troubles[0].Detail, "refused")
		assert.Equal(t, 3, during.Queued)
		succeeded(t, w.Admin(http.MethodGet, "/readyz", ""))

		assert.NoError(t, w.a.Up())
		testkit.Advance(3 * time.Minute)
		assert.Equal(t, []string{"account_down b/main"}, w.troubles())
		after := get[overview](w, "/admin/overview")
		assert.Equal(t, struct{ Bound, Configured, Disconnects int }{1, 2, 2}, after.Totals.Connection)
		assert.Equal(t, 1, after.Totals.Reconnect.Succeeded)
		assert.Positive(t, after.Totals.Keepalive.Answered)
		assert.Equal(t, 3, after.Totals.Messages.Accepted)
		assert.Equal(t, struct{ Accepted, Delivered int }{3, 3}, after.Tenants)
	})
}

func TestANodeWithAFailingStoreSaysSoAndCanBeDrained(t *testing.T) {
	type node struct{ Healthy, Draining bool }
	story(t, func(t *testing.T, w *world) {
		nodes := func() []node { return get[struct{ Nodes []node }](w, "/admin/nodes").Nodes }
		assert.Equal(t, []node{{Healthy: true}}, nodes())
		w.Faults.Fail(io.ErrClosedPipe)
		defer w.Faults.Fail(nil)
		w.offer("shop", draft{To: phone, Text: "hello"})
		assert.Equal(t, []string{"not_ready solo"}, w.troubles())
		assert.NotContains(t, refused(t, w.Admin(http.MethodGet, "/readyz", ""), http.StatusServiceUnavailable, "not_ready"), io.ErrClosedPipe.Error())
		refused(t, w.as("operator", "POST /admin/channels/a/pause", ""), http.StatusServiceUnavailable, "store_unavailable")

		assert.Equal(t, http.StatusAccepted, w.do("POST /admin/drain", "").Status)
		assert.Equal(t, []node{{Draining: true}}, nodes())
		assert.Contains(t, w.Log(), `"who":"operator","what":"node.drain"`)
	})
}

func TestTenantsProfilesAndBackups(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{"shop", "bank"}, items[string](w, "/admin/tenants"))
		assert.Contains(t, string(w.do("GET /debug/pprof/goroutine?debug=1", "").Body), "internal/engine/committer")
		assert.Contains(t, refused(t, w.as("operator", "POST /admin/backup", `{"dir": "copy"}`), http.StatusBadRequest, "bad_request"), "absolute")
	})
}
