package api

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func TestMessagesAreSearchedInPagesAndOnlyByTheirTenant(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		sent := u.send(`{"to":["+8613800138000","+8613800138001","+8613800138002"],"text":"a"}`).sent().Messages
		page := ok[catalog.Page[view.Message]](u.get("/v1/messages?limit=2"))
		require.Len(t, page.Items, 2)
		require.Equal(t, sent[0].ID, ok[catalog.Page[view.Message]](u.get("/v1/messages?cursor=" + page.Next)).Items[0].ID)

		path, other := "/v1/messages/"+sent[1].ID.String(), u.as(otherKey)
		other.get(path).refused(404, "not_found", "")
		other.post(path+"/cancel", "").refused(404, "not_found", "")
		require.JSONEq(t, `{"items":[],"refusals":{"items":[],"gaps":[],"kept_since":"1999-12-02T00:00:00Z"}}`, other.get("/v1/messages?phone=8613800138001").body)
		other.get("/v1/messages?tenant=shop").refused(400, "bad_request", "tenant")
		require.Equal(t, message.Cancelled, ok[view.Message](u.post(path+"/cancel", "")).Status)
		for _, query := range []string{"status=cancelled", "phone=+8613800138001&since=2000-01-01T07:00:00+08:00&direction=outbound"} {
			found := ok[catalog.Page[view.Message]](u.get("/v1/messages?" + query)).Items
			require.Len(t, found, 1)
			require.Equal(t, sent[1].ID, found[0].ID)
		}
		for _, query := range []string{
			"messages?limit=0", "messages?limit=1001", "messages?cursor=x", "messages?status=x", "messages?since=x", "messages?phone=x",
			"messages?address=ann@example.com&phone=8613800138001", "messages?medium=fax",
			"messages?campaign=a&campaign=b", "templates?cursor=*", "usage?first_day=x", "usage?format=x", "usage?last_day=2001-02-04&first_day=2000-01-01",
		} {
			u.get("/v1/"+query).refused(400, "bad_request", query[strings.Index(query, "?")+1:strings.Index(query, "=")])
		}
	})
}

func TestADryRunQuotesAndSendsNothing(t *testing.T) {
	serve(t, "signature: 商店, rate: 1", func(t *testing.T, u user) {
		run := ok[view.DryRun](u.post("/v1/messages/dry-run", `{"to":["x","+8613800138000","+8613800138001"],"text":"`+strings.Repeat("a", 67)+`"}`))
		require.Equal(t, view.Quote{
			Index: 1, To: phone, From: "10690001", Class: model.Transactional, Encoding: "ucs2", Parts: 2,
			Price: model.Money(100_000).String(), Text: "【商店】" + strings.Repeat("a", 67),
		}, run.Messages[0])
		require.Equal(t, []any{4, model.Money(200_000).String(), "to[0]"}, []any{run.Parts, run.Price, run.Rejected[0].Field})
		brief := ok[view.DryRun](u.post("/v1/messages/dry-run?limit=1", `{"to":["+8613800138000","+8613800138001"],"text":"a"}`))
		require.Equal(t, []int{1, 2}, []int{len(brief.Messages), brief.Parts})
		require.Empty(t, u.stored())
		u.send(hello).sent()
	})
}

func TestTemplatesAndSignaturesAreAppliedFor(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		const templated = `{"to":"+8613800138000","template":"a/码","variables":{"code":"42"}}`
		template := ok[catalog.Template](u.post("/v1/templates", `{"name":"a/码","text":"code {code}"}`))
		require.Equal(t, []any{catalog.Pending, model.Transactional}, []any{template.State, template.Class})
		u.send(templated).refused(403, "template_not_approved", "template")
		_, err := u.Catalog.ReviewTemplate(t.Context(), "operator", "shop", "a/码", catalog.Review{Approve: true})
		require.NoError(t, err)
		require.Equal(t, "code 42", u.message(u.send(templated).sent().Messages[0].ID).Content.Body)
		require.Equal(t, catalog.Pending, ok[catalog.Template](u.post("/v1/templates", `{"name":"a/码","text":"other"}`)).Successor.State)
		require.Equal(t, "a/码", ok[catalog.Signature](u.post("/v1/signatures", `{"name":"【a/码】"}`)).Name)

		for _, list := range []string{"/v1/templates", "/v1/signatures"} {
			path := list + "/" + url.PathEscape("a/码")
			require.Contains(t, u.get(list).body, "a/码")
			require.JSONEq(t, `{"items":[]}`, u.as(otherKey).get(list).body)
			u.as(otherKey).do("DELETE", path, "").refused(404, "not_found", "")
			require.Equal(t, 200, u.get(path).status)
			require.Equal(t, 204, u.do("DELETE", path, "").status)
			u.get(path).refused(404, "not_found", "")
		}
	})
}

func TestAnOptOutStopsOneTenantsMarketing(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		const offer = `{"to":"+8613800138000","text":"sale","class":"marketing"}`
		u.post("/v1/opt-outs", `{"numbers":["+8613800138001","x"]}`).refused(400, "bad_number", "numbers[1]")
		require.Equal(t, 204, u.post("/v1/opt-outs", `{"numbers":["+86 138 0013 8000"]}`).status)
		require.Equal(t, phone, ok[catalog.Page[catalog.Listed]](u.get("/v1/opt-outs")).Items[0].Number)
		u.send(offer).refused(403, "opted_out", "to")
		u.send(hello).sent()
		u.as(otherKey).send(offer).sent()
		require.Equal(t, 204, u.do("DELETE", "/v1/opt-outs/"+phone, "").status)
		u.send(offer).sent()
	})
}

func TestRepliesWaitUntilTheirTenantAcknowledgesThem(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		require.NoError(t, u.Committer.Do(&committer.Work{Replies: []committer.Reply{{
			Account: "mobile/main", From: phone, To: "10690001",
			Segment: text.Segment{Coding: text.UCS2, Body: []byte{4, 0x34, 4, 0x30}},
		}}}))
		page := ok[catalog.Page[view.Reply]](u.get("/v1/replies?limit=1"))
		require.Equal(t, "да", *page.Items[0].Text)
		require.JSONEq(t, `{"items":[]}`, u.get("/v1/replies?cursor="+page.Next).body)
		ack := `{"ids":["` + page.Next + `","` + page.Next + `"]}`
		require.JSONEq(t, `{"items":[]}`, u.as(otherKey).get("/v1/replies").body)
		require.JSONEq(t, `{"acknowledged":0}`, u.as(otherKey).post("/v1/replies/ack", ack).body)
		require.JSONEq(t, `{"acknowledged":1}`, u.post("/v1/replies/ack", ack).body)
		require.JSONEq(t, `{"items":[]}`, u.get("/v1/replies").body)
		require.Equal(t, "inbound", u.stored()[0].Direction)
	})
}

func TestUsageIsTheTenantsOwnLedger(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		u.send(batchOf(2, `{"to":"+8613800138000","text":"a","label":"=1+1"}`)).sent()
		u.as(otherKey).send(hello).sent()
		require.Len(t, u.carry(), 3)
		charge := model.Money(100_000).String()
		require.Equal(t, []view.UsageRow{{
			Day: "2000-01-01", Tenant: "shop", Label: "=1+1", Counts: view.Counts{Accepted: 2, Sent: 2},
			Pending: 2, ChargedParts: 2, Charge: charge, Currency: "CNY",
		}}, ok[view.Usage](u.get("/v1/usage")).Items)
		_, rows, _ := strings.Cut(u.get("/v1/usage?format=csv").body, ",pending,medium\n")
		require.Equal(t, "2000-01-01,shop,'=1+1,2,2,0,0,0,0,0,0,2,"+charge+",CNY,0,2,sms\n", rows)
	})
}

func TestTheClientRunsACampaign(t *testing.T) {
	serve(t, "rate: 1", func(t *testing.T, u user) {
		c, ctx := client.Client{URL: "http://" + address, Key: shopKey, HTTP: u.http}, t.Context()
		must := func(campaign view.Campaign, err error) view.Campaign {
			require.NoError(t, err)
			return campaign
		}
		send := &view.Send{Draft: view.Draft{To: view.Recipients{phone}, Text: "a", Campaign: "spring sale"}}
		start := func(name string) view.Campaign {
			campaign, _, err := c.RecordCampaign(ctx, view.NewCampaign{ID: "spring sale", Name: name})
			return must(campaign, err)
		}
		require.Equal(t, start("One"), start("Two"))
		must(c.PauseCampaign(ctx, "spring sale"))
		for range 2 { // The second waits for the rate.
			_, err := c.Send(ctx, "", send)
			require.NoError(t, err)
		}
		require.Empty(t, u.carry())
		must(c.ResumeCampaign(ctx, "spring sale"))
		require.Len(t, u.carry(), 2)

		sent, err := c.Send(ctx, "", send)
		require.NoError(t, err)
		must(c.CancelCampaign(ctx, "spring sale"))
		require.Empty(t, u.carry())
		m, err := c.Message(ctx, sent.Messages[0].ID)
		require.NoError(t, err)
		require.Equal(t, message.Cancelled, m.Status)
		require.Equal(t, view.Totals{Counts: view.Counts{Accepted: 3, Sent: 2, Cancelled: 1}, Pending: 2},
			ok[view.Campaign](u.get("/v1/campaigns/spring%20sale")).Totals)
		var problem *view.Problem
		_, err = c.Send(ctx, "", send)
		require.ErrorAs(t, err, &problem)
		require.Equal(t, "campaign_cancelled", problem.Code)
		u.post("/v1/campaigns/spring%20sale/resume", "").refused(409, "conflict", "")
		u.as(otherKey).post("/v1/campaigns/spring%20sale/pause", "").refused(404, "not_found", "")
		require.Regexp(t, `"spring sale".*"totals":{"accepted":3,`, u.get("/v1/campaigns").body)
	})
}
