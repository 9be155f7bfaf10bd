package admin_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

type application struct{ Name, State, Note, Applied string }

func TestATemplateIsApprovedAsItWasSeen(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		review := func(seen application) int {
			body := fmt.Sprintf(`{"tenant": "shop", "name": "code", "approve": true, "applied": %q}`, seen.Applied)
			return w.as("operator", "POST /admin/templates/review", body).Status
		}
		use := func() int {
			return w.API(secret("shop"), http.MethodPost, "/v1/messages", `{"to": "13800138000", "template": "code", "variables": {"n": "1"}}`).Status
		}
		w.tenant("shop", "POST /v1/templates", `{"name": "code", "text": "Code {n}"}`)
		seen := items[application](w, "/admin/templates?state=pending")[0]
		testkit.Advance(time.Second)
		w.tenant("shop", "POST /v1/templates", `{"name": "code", "text": "Win {n} prizes"}`)
		assert.Equal(t, http.StatusConflict, review(seen))
		assert.Equal(t, http.StatusForbidden, use())

		assert.Equal(t, http.StatusOK, review(items[application](w, "/admin/templates?tenant=shop")[0]))
		assert.Equal(t, http.StatusAccepted, use())
		assert.Empty(t, items[application](w, "/admin/templates?state=pending"))
		assert.Equal(t, "operator template.review shop/code", w.audited()[0])
	})
}

func TestASignatureIsRejectedWithANote(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.tenant("shop", "POST /v1/signatures", `{"name": "AAA"}`)
		w.tenant("shop", "POST /v1/signatures", `{"name": "BBB"}`)
		const review = "POST /admin/signatures/review"
		refused(t, w.as("operator", review, `{"tenant": "shop", "name": "AAA"}`), http.StatusBadRequest, "bad_request")
		refused(t, w.as("operator", review, `{"tenant": "bank", "name": "AAA", "approve": true}`), http.StatusNotFound, "not_found")
		w.do(review, `{"tenant": "shop", "name": "AAA", "approve": false, "note": "not yours"}`)

		told := decode[application](t, w.tenant("shop", "GET /v1/signatures/AAA", ""))
		assert.Equal(t, "rejected: not yours", told.State+": "+told.Note)
		pending := items[application](w, "/admin/signatures?state=pending&limit=1")
		require.Len(t, pending, 1)
		assert.Equal(t, "BBB", pending[0].Name)
	})
}

func TestACampaignIsPausedResumedAndCancelled(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		const spring = `{"tenant": "shop", "id": "spring"}`
		offer := draft{To: phone, Text: "offer", Campaign: "spring"}
		w.tenant("shop", "POST /v1/campaigns", `{"id": "spring"}`)
		for _, step := range [][2]string{{"resume", "delivered"}, {"cancel", "cancelled"}} {
			w.do("POST /admin/campaigns/pause", spring)
			id := w.send("shop", offer)
			assert.Equal(t, "queued", w.status(id))
			w.do("POST /admin/campaigns/"+step[0], spring)
			testkit.Advance(2 * time.Minute)
			assert.Equal(t, step[1], w.status(id))
		}
		type totals struct{ Accepted, Delivered, Cancelled, Pending int }
		assert.Equal(t, []struct{ Totals totals }{{totals{2, 1, 1, 0}}}, items[struct{ Totals totals }](w, "/admin/campaigns"))
		refused(t, w.as("operator", "POST /admin/campaigns/resume", spring), http.StatusConflict, "conflict")
	})
}
