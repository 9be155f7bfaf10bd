package admin_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

type figures struct{ Accepted, Pending, Delivered, Failed, Expired, Cancelled, Unknown, Unconfirmed int }

func (f figures) accountedFor() int {
	return f.Pending + f.Delivered + f.Failed + f.Expired + f.Cancelled + f.Unknown + f.Unconfirmed
}

func TestUsageAddsUpUnderEachChannel(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for _, outcome := range []testkit.Outcome{
			{}, permanent, reroute, {NoReceipt: true},
			{Receipts: []testkit.Receipt{{State: protocol.Undeliverable}}},
			{Receipts: []testkit.Receipt{{State: protocol.Expired}}},
			{Receipts: []testkit.Receipt{{State: protocol.Unknown}}},
		} {
			w.a.OnSubmit(always(outcome))
			w.send("shop", draft{To: phone, Text: "hello"})
		}
		w.a.OnSubmit(always(testkit.Outcome{}))
		succeeded(t, w.API("", http.MethodGet, "/cgi-bin/sendsms?username=900001&password=shop-pw1&text=hi&to=13800138000", ""))
		testkit.Advance(2 * time.Second)
		w.do("POST /admin/channels/a/pause", "")
		w.do("POST /admin/channels/b/pause", "")
		w.tenant("shop", "POST /v1/messages/"+w.send("shop", draft{To: phone, Text: "withdrawn"})+"/cancel", "")
		w.send("shop", draft{To: phone, Text: "waiting"})

		byChannel := map[string]figures{}
		for _, row := range items[struct {
			figures
			Supplier struct{ Channel string }
		}](w, "/admin/usage") {
			byChannel[row.Supplier.Channel] = row.figures
		}
		assert.Equal(t, map[string]figures{
			"":  {Accepted: 2, Pending: 1, Cancelled: 1},
			"a": {Accepted: 7, Pending: 1, Delivered: 1, Failed: 2, Expired: 1, Unknown: 1, Unconfirmed: 1},
			"b": {Accepted: 1, Delivered: 1},
		}, byChannel)
		assert.Equal(t, []string{"7 1 1"}, w.export("/admin/usage?format=csv&channel=a", "accepted", "pending", "unconfirmed"))

		own := decode[struct{ Items []figures }](t, w.tenant("shop", "GET /v1/usage", "")).Items
		require.Len(t, own, 1)
		assert.Equal(t, 10, own[0].Accepted)
		assert.Equal(t, 10, own[0].accountedFor())
	})
}

type campaignRow struct {
	Tenant, ID, State string
	Created           time.Time
	Totals            figures
}

type campaignPage struct {
	Items []campaignRow
	Next  string
}

// campaigns follows a listing one campaign at a time, and gives each as "tenant/id state".
func (w *world) campaigns(query string) (found []string) {
	for cursor := ""; ; {
		page := get[campaignPage](w, "/admin/campaigns?limit=1&cursor="+cursor+"&"+query)
		for _, c := range page.Items {
			assert.Equal(w.t, c.Totals.Accepted, c.Totals.accountedFor(), c.ID)
			found = append(found, fmt.Sprint(c.Tenant, "/", c.ID, " ", c.State))
		}
		if cursor = page.Next; cursor == "" {
			return found
		}
	}
}

func TestEveryCampaignIsListedWithLiveOnesFirst(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.tenant("shop", "POST /v1/campaigns", `{"id": "paused", "name": "Spring Sale"}`)
		w.tenant("shop", "POST /v1/campaigns/paused/pause", "")
		w.send("shop", draft{To: phone, Text: "offer", Campaign: "paused"})
		w.a.OnSubmit(always(testkit.Outcome{NoReceipt: true}))
		w.send("shop", draft{To: phone, Text: "offer", Campaign: "under-way"})
		w.a.OnSubmit(always(testkit.Outcome{}))
		w.tenant("shop", "POST /v1/campaigns", `{"id": "a-sale"}`)
		w.send("shop", draft{To: phone, Text: "offer", Campaign: "a-sale"})
		began := time.Now()
		w.send("bank", draft{To: phone, Text: "offer", Campaign: "a-sale"})

		all := []string{"shop/under-way running", "shop/paused paused", "bank/a-sale finished", "shop/a-sale finished"}
		assert.Equal(t, all, w.campaigns(""))
		w.Restart()
		for query, want := range map[string][]string{
			"": all, "state=finished": all[2:], "state=running": all[:1], "tenant=bank": all[2:3], "search=+SALE": all[1:], "search=winter": nil,
		} {
			assert.Equal(t, want, w.campaigns(query), query)
		}
		own := decode[campaignPage](t, w.tenant("bank", "GET /v1/campaigns", "")).Items
		require.Len(t, own, 1)
		assert.WithinDuration(t, began, own[0].Created, time.Second)
		assert.Empty(t, decode[campaignPage](t, w.tenant("bank", "GET /v1/campaigns?state=paused", "")).Items)
		refused(t, w.as("viewer", "GET /admin/campaigns?cursor=*", ""), http.StatusBadRequest, "bad_request")
	})
}

func TestACampaignThatWasNeverStartedCanBePausedAndCancelled(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		offer := draft{To: phone, Text: "offer", Campaign: "spring"}
		w.send("shop", offer)
		created := decode[campaignRow](t, w.tenant("shop", "GET /v1/campaigns/spring", "")).Created
		refused(t, w.API(secret("bank"), http.MethodGet, "/v1/campaigns/spring", ""), http.StatusNotFound, "not_found")
		refused(t, w.as("operator", "POST /admin/campaigns/pause", `{"tenant": "bank", "id": "spring"}`), http.StatusNotFound, "not_found")

		w.do("POST /admin/campaigns/pause", `{"tenant": "shop", "id": "spring"}`)
		assert.Equal(t, "queued", w.status(w.send("shop", offer)))
		w.tenant("shop", "POST /v1/campaigns/spring/cancel", "")
		testkit.Advance(5 * time.Second)
		assert.Equal(t, []campaignRow{{"shop", "spring", "cancelled", created, figures{Accepted: 2, Delivered: 1, Cancelled: 1}}},
			items[campaignRow](w, "/admin/campaigns"))
	})
}

func TestACampaignKeepsItsSendersResumeState(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		start := func(body string) string {
			return decode[struct {
				Name        string
				ResumeState string `json:"resume_state"`
			}](t, w.tenant("shop", "POST /v1/campaigns", body)).ResumeState
		}
		assert.Equal(t, "row 7", start(`{"id": "spring", "resume_state": "row 7"}`))
		assert.Equal(t, "row 7", start(`{"id": "spring"}`))
		assert.Empty(t, start(`{"id": "spring", "resume_state": ""}`))
		tooLong := `{"id": "spring", "resume_state": "` + strings.Repeat("x", 1025) + `"}`
		refused(t, w.API(secret("shop"), http.MethodPost, "/v1/campaigns", tooLong), http.StatusBadRequest, "bad_request")
	})
}
