package admin_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/testkit"
)

type share struct {
	Configured float64 `json:"configured_share"`
	Effective  float64 `json:"share"`
	Actual     float64 `json:"actual_share"`
}

// shareOfA sends along the route "split", once earlier traffic has been forgotten.
func (w *world) shareOfA() share {
	testkit.Advance(40 * time.Second)
	w.sendMany("bank", 20)
	return items[struct{ Channels []share }](w, "/admin/routes")[0].Channels[0]
}

func TestOverridesSteerTrafficAndOutlastReloadsAndPowerCuts(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		assert.Equal(t, share{0.75, 0.75, 0.75}, w.shareOfA())
		w.do("PUT /admin/routes/split/weights/b", `{"weight": 75}`)
		w.do("POST /admin/channels/a/pause", "")
		w.Reload(tokens + business)
		w.CutPower()

		assert.Equal(t, share{0.75, 0, 0}, w.shareOfA())
		assert.Equal(t, []string{"channel_paused a"}, w.troubles())
		assert.True(t, items[struct{ Paused bool }](w, "/admin/channels")[0].Paused)
		overrides := items[catalog.Override](w, "/admin/overrides")
		if assert.Len(t, overrides, 2) {
			assert.Equal(t, "operator", overrides[0].By)
		}
		w.do("POST /admin/channels/a/resume", "")
		assert.Equal(t, share{0.75, 0.5, 0.5}, w.shareOfA())
		w.do("DELETE /admin/routes/split/weights/b", "")
		assert.Equal(t, share{0.75, 0.75, 0.75}, w.shareOfA())
		assert.Len(t, w.a.Submits(), 15+0+10+15)

		w.do("POST /admin/channels/a/resume", "")
		w.do("DELETE /admin/routes/split/weights/b", "")
		assert.ElementsMatch(t, []string{
			"operator weight.set split/b", "operator channel.pause a", "operator channel.resume a", "operator weight.clear split/b",
		}, w.audited())
	})
}

func TestAnOverrideMustNameWhatExists(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for _, request := range []string{
			"POST /admin/channels/c/pause", "POST /admin/channels/c/resume",
			"PUT /admin/routes/split/weights/c", "PUT /admin/routes/c/weights/a", "DELETE /admin/routes/split/weights/c",
		} {
			assert.Contains(t, refused(t, w.as("operator", request, `{"weight": 1}`), http.StatusNotFound, "not_found"), `"c"`)
		}
		for _, body := range []string{`{}`, `{"weight": -1}`, `{"weight": 1.5}`} {
			refused(t, w.as("operator", "PUT /admin/routes/split/weights/a", body), http.StatusBadRequest, "bad_request")
		}
	})
}

type explanation struct {
	Carrier string
	Ported  bool
	Route   struct{ Name string }
	Skipped []struct{ Route, Condition string }
}

func TestARouteIsExplained(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		assert.Equal(t, "split", get[explanation](w, "/admin/route?tenant=bank&to="+phone).Route.Name)
		other := get[explanation](w, "/admin/route?tenant=shop&class=otp&to=13800138000")
		assert.Equal(t, "main", other.Route.Name)
		assert.Equal(t, []struct{ Route, Condition string }{{"split", "tenant"}}, other.Skipped)
		assert.Contains(t, refused(t, w.as("viewer", "GET /admin/route", ""), http.StatusBadRequest, "bad_request"), "to: it is required")
	})
}

func TestHeldMarketingIsReleased(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.a.OnSubmit(always(banned))
		id := w.send("shop", draft{To: phone, Text: "offer", Class: "marketing"})
		w.a.Down()
		testkit.Advance(10 * time.Second)
		assert.Contains(t, w.troubles(), "marketing_held")
		type hold struct{ Tenant, Route, Channel string }
		assert.Equal(t, []hold{{"shop", "main", "a"}}, items[hold](w, "/admin/holds"))
		assert.Equal(t, "queued", w.status(id))

		const release = `{"tenant": "shop", "route": "main"}`
		w.do("POST /admin/holds/release", release)
		testkit.Advance(10 * time.Second)
		assert.Equal(t, "delivered", w.status(id))
		refused(t, w.as("operator", "POST /admin/holds/release", release), http.StatusNotFound, "not_found")
		assert.Equal(t, []string{"operator hold.release shop/main"}, w.audited())
	})
}
