package api

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

// probe is a request that succeeds for the shop. Words in capitals stand for the shop's own ids.
type probe struct {
	// variable fills the path's.
	variable, query, body string
	// stranger is the status that another tenant gets. With a 2xx it must be told something else than the shop is.
	stranger int
	// alike is set when both are told the same, since the request names nothing that exists.
	alike bool
}

type routeCase struct {
	scope  catalog.Scope
	probes []probe
}

func reads(probes ...probe) routeCase   { return routeCase{catalog.ScopeRead, probes} }
func sends(probes ...probe) routeCase   { return routeCase{catalog.ScopeSend, probes} }
func manages(probes ...probe) routeCase { return routeCase{catalog.ScopeManage, probes} }

var (
	ownOnly    = probe{stranger: 200}
	byTemplate = `{"to": "+8613800138000", "template": "welcome", "variables": {"name": "Ann"}}`
)

func absent(variable string) probe { return probe{variable: variable, stranger: 404} }
func asking(query string) probe    { return probe{query: query, stranger: 200} }

// routeCases has every route that takes a key. The shop's second page of each list is probed too.
var routeCases = map[string]routeCase{
	"POST /v1/messages": sends(
		probe{body: byTemplate, stranger: 403},
		probe{body: `{"to": "+8613800138000", "text": "a", "from": "10690001"}`, stranger: 400},
		probe{body: `{"to": "+8613800138000", "text": "a", "campaign": "spring", "once_per": "phone"}`, stranger: 202},
	),
	"POST /v1/messages/dry-run": reads(probe{body: byTemplate, stranger: 200}),
	"GET /v1/messages": reads(ownOnly, asking("phone=8613900139000"), asking("address=inbox:ann"), asking("reference=order-1"),
		asking("campaign=spring"), asking("carrier_id=cCARRIED"), asking("direction=inbound"), asking("status=queued")),
	"GET /v1/messages/{id}":               reads(absent("QUEUED"), absent("CARRIED"), absent("INBOUND")),
	"GET /v1/messages/{id}/timeline":      reads(absent("CARRIED"), absent("INBOUND")),
	"POST /v1/messages/{id}/cancel":       sends(absent("QUEUED")),
	"POST /v1/messages/{id}/stop":         sends(absent("QUEUED")),
	"GET /v1/inbox/{user}":                reads(probe{variable: "ann", stranger: 200}),
	"GET /v1/inbox/{user}/unread":         reads(probe{variable: "ann", stranger: 200}),
	"POST /v1/inbox/{user}/read":          sends(probe{variable: "ann", body: `{"ids": ["BOXED"]}`, stranger: 200}, probe{variable: "ann", body: `{"all": true}`, stranger: 200}),
	"GET /v1/dead-addresses":              reads(ownOnly),
	"DELETE /v1/dead-addresses/{address}": manages(probe{variable: "+8613700137001", stranger: 204, alike: true}),
	"GET /v1/replies":                     reads(ownOnly),
	"POST /v1/replies/ack":                sends(probe{body: `{"ids": ["REPLY"]}`, stranger: 200}),

	"POST /v1/templates":           manages(probe{body: `{"name": "welcome", "text": "Changed"}`, stranger: 200}),
	"GET /v1/templates":            reads(ownOnly),
	"GET /v1/templates/{name}":     reads(absent("welcome")),
	"DELETE /v1/templates/{name}":  manages(absent("welcome")),
	"POST /v1/signatures":          manages(probe{body: `{"name": "welcome"}`, stranger: 200}),
	"GET /v1/signatures":           reads(ownOnly),
	"GET /v1/signatures/{name}":    reads(absent("welcome")),
	"DELETE /v1/signatures/{name}": manages(absent("welcome")),
	"POST /v1/opt-outs":            sends(probe{body: `{"numbers": ["+8613700137009"]}`, stranger: 204, alike: true}),
	"GET /v1/opt-outs":             reads(ownOnly, asking("number=8613700137001")),
	"DELETE /v1/opt-outs/{number}": manages(probe{variable: "+8613700137001", stranger: 204, alike: true}),

	"POST /v1/campaigns":             sends(probe{body: `{"id": "spring", "resume_state": "changed"}`, stranger: 200}),
	"GET /v1/campaigns":              reads(ownOnly, asking("search=spring")),
	"GET /v1/campaigns/{id}":         reads(absent("spring")),
	"POST /v1/campaigns/{id}/pause":  sends(probe{variable: "spring", stranger: 200}),
	"POST /v1/campaigns/{id}/resume": sends(probe{variable: "spring", stranger: 200}),
	"POST /v1/campaigns/{id}/cancel": sends(probe{variable: "spring", stranger: 200}),
	"GET /v1/reports/delivery":       reads(ownOnly, asking("by=campaign,template&format=csv"), asking("campaign=spring")),
	"GET /v1/usage":                  reads(ownOnly, asking("format=csv")),

	"GET /v1/balance":          reads(ownOnly),
	"GET /v1/statement":        reads(ownOnly, asking("format=csv")),
	"GET /v1/account":          reads(ownOnly),
	"POST /v1/keys":            manages(probe{body: `{}`, stranger: 200}),
	"GET /v1/keys":             manages(ownOnly),
	"DELETE /v1/keys/{id}":     manages(absent("KEY")),
	"GET /v1/webhook":          reads(ownOnly),
	"POST /v1/webhook/test":    manages(probe{stranger: 409}),
	"GET /v1/webhook/failures": reads(ownOnly),
	"POST /v1/webhook/replay":  manages(probe{body: `{"ids": ["FAILURE"]}`, stranger: 200}, probe{body: `{"all": true}`, stranger: 200}),

	"POST /v1/uploads":              sends(probe{query: "name=other.csv", body: "phone\n+8613800138000\n", stranger: 201}),
	"GET /v1/uploads":               reads(ownOnly),
	"GET /v1/uploads/{id}":          reads(absent("UPLOAD")),
	"GET /v1/uploads/{id}/table":    reads(absent("UPLOAD")),
	"GET /v1/uploads/{id}/skipped":  reads(absent("UPLOAD"), probe{variable: "UPLOAD", query: "format=csv", stranger: 404}),
	"POST /v1/uploads/{id}/preview": sends(probe{variable: "UPLOAD", body: `{"text": "Changed"}`, stranger: 404}),
	"POST /v1/uploads/{id}/send":    sends(absent("UPLOAD")),
	"DELETE /v1/uploads/{id}":       sends(absent("UPLOAD")),

	"POST /v1/erase":        manages(probe{body: `{"address": "+8613900139000"}`, stranger: 200}),
	"GET /v1/erasures/{id}": reads(absent("ERASURE")),
	"POST /v1/export":       manages(probe{body: `{"address": "inbox:ann"}`, stranger: 200}),
}

// Everything that the shop writes has the word "private", and no probe does.
const twoTenants = shortRetry + `
tenants:
  - {name: other, api_key: ` + otherKey + `, sender: "10690002", prepaid: true, prices: [{price: 0.05}]}
  - {name: shop, api_key: ` + shopKey + `, sender: "10690001", prepaid: true, prices: [{price: 0.05}, {medium: inbox, price: 0}]}
channels:
  - {name: mobile, protocol: smpp, address: "127.0.0.1:2775", accounts: [{name: main, login: up, password: secret}]}
  - {name: inbox, protocol: inbox, accounts: [{name: main}]}
routes: [{channels: [mobile]}, {match: {medium: inbox}, channels: [inbox]}]
`

// furnish gives the shop two of everything, and returns its ids by the words that stand for them.
func furnish(u user) map[string]string {
	t, ids := u.t, map[string]string{}
	sent := func(body string) string { return u.send(body).sent().Messages[0].ID.String() }
	answerWith(u.withWebhooks(twoTenants), 500)
	for tenant, reference := range map[string]string{"shop": "private", "other": "plain"} {
		payment := billing.Payment{Tenant: u.Config.Tenant(tenant), Entry: billing.Entry{Kind: billing.TopUp, Amount: 100_000_000, Reference: reference}}
		payment.Audit = u.Catalog.AuditWrite(catalog.Act{Who: "ann"})
		_, err := billing.Pay(t.Context(), u.Store, &payment)
		require.NoError(t, err)
	}
	for _, each := range []struct{ name, number string }{{"private", "+8613700137002"}, {"welcome", "+8613700137001"}} {
		ok[catalog.Template](u.post("/v1/templates", `{"name": "`+each.name+`", "text": "private {name}"}`))
		ok[catalog.Signature](u.post("/v1/signatures", `{"name": "`+each.name+`"}`))
		_, err := u.Catalog.ReviewTemplate(t.Context(), "ann", "shop", each.name, catalog.Review{Approve: true})
		require.NoError(t, err)
		require.NoError(t, u.Catalog.AddOwnOptOuts(t.Context(), "shop", []string{each.number}))
		_, err = u.Catalog.Edit(t.Context(), "ann", catalog.ListEdit{List: catalog.DeadAddresses("shop"), Numbers: []string{each.number}})
		require.NoError(t, err)
		ok[struct{}](u.post("/v1/campaigns", `{"name": "private", "id": "`+strings.Replace(each.name, "welcome", "spring", 1)+`"}`))
		ids["KEY"] = u.newKey(`{"name": "private"}`).ID
		ids["CARRIED"] = sent(`{"to": "+8613900139000", "text": "private", "reference": "order-1", "campaign": "spring", "label": "private"}`)
		ids["BOXED"] = sent(`{"medium": "inbox", "to": "ann", "text": "private"}`)
		u.cancelled(`{"to": "+8613900139000", "text": "private", "callback_url": "http://127.0.0.1:9000/private"}`)
		reply := committer.Reply{Account: "mobile/main", From: "+8613900139000", To: "10690001", Segment: text.Segment{Body: []byte("private")}}
		require.NoError(t, u.Committer.Do(&committer.Work{Replies: []committer.Reply{reply}}))
		ids["UPLOAD"] = ok[struct {
			ID string `json:"id"`
		}](u.post("/v1/uploads?name=private.csv", "phone,note\n+8613900139000,private\nprivate,a\nprivate too,b\n")).ID
		ok[struct{}](u.post("/v1/uploads/"+ids["UPLOAD"]+"/preview", `{"text": "private"}`))
	}
	u.carry()
	u.carryBy("inbox/main")
	testkit.Advance(5 * time.Minute)
	ids["QUEUED"] = sent(`{"to": "+8613900139000", "text": "private"}`)
	ids["FAILURE"] = u.failures()[0].ID.String()
	ids["REPLY"] = ok[catalog.Page[view.Reply]](u.get("/v1/replies?limit=1")).Next
	ids["INBOUND"] = ok[catalog.Page[view.Message]](u.get("/v1/messages?direction=inbound")).Items[0].ID.String()
	ids["ERASURE"] = ok[struct {
		ID string `json:"id"`
	}](u.post("/v1/erase", `{"address": "nobody@example.com"}`)).ID
	// Only the port learns of the webhook, which would otherwise take the replies.
	u.server.Apply(rig.Parse(t, strings.Replace(twoTenants, "name: shop,", "name: shop, "+shopHook+",", 1)))
	return ids
}

// walked is a probe of one route, with the shop's ids filled in.
type walked struct {
	probe
	method, path string
	scope        catalog.Scope
}

func (w walked) by(u user) reply { u.t.Helper(); return u.do(w.method, w.path, w.body) }
func (w walked) String() string  { return w.method + " " + w.path + " " + w.body }

// walk lists the probes of every route: the reads first, and then those of the other methods in turn.
func walk(u user, ids map[string]string, methods ...string) (all []walked) {
	var pairs []string
	for word, id := range ids {
		pairs = append(pairs, word, id)
	}
	fill, probed := strings.NewReplacer(pairs...).Replace, 0
	for _, r := range routes {
		if r.open {
			continue
		}
		c := routeCases[r.method+" "+r.path]
		require.NotEmpty(u.t, c.probes, "routeCases lacks %s %s", r.method, r.path)
		probed++
		before, rest, _ := strings.Cut(r.path, "{")
		_, after, _ := strings.Cut(rest, "}")
		for _, p := range c.probes {
			p.body = fill(p.body)
			all = append(all, walked{p, r.method, strings.TrimSuffix(before+fill(p.variable)+after+"?"+fill(p.query), "?"), c.scope})
		}
		if first := all[len(all)-len(c.probes)]; takesCursor(r) {
			next := ok[catalog.Page[struct{}]](u.get(first.path + "?limit=1")).Next
			require.NotEmpty(u.t, next, "the shop needs a second page of %s", r.path)
			first.path += "?cursor=" + url.QueryEscape(next)
			all = append(all, first)
		}
	}
	require.Len(u.t, routeCases, probed, "a case has no route")
	methods = append([]string{"GET"}, methods...)
	slices.SortStableFunc(all, func(a, b walked) int {
		return cmp.Compare(slices.Index(methods, a.method), slices.Index(methods, b.method))
	})
	return all
}

func takesCursor(r route) bool {
	document, _ := spec()
	parameters, _ := find(document, "paths", r.path, strings.ToLower(r.method), "parameters").([]any)
	return slices.ContainsFunc(parameters, func(parameter any) bool { return find(parameter, "name") == "cursor" })
}

func TestNoRouteShowsOrChangesAnotherTenantsThings(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		ids := furnish(u)
		stranger := u.as(u.as(otherKey).newKey(`{}`).APIKey)
		// The stranger deletes before it creates anything under the same names.
		probes, told := walk(u, ids, "DELETE", "POST"), map[string]string{}
		everything := func() (shown []string) {
			for _, w := range probes {
				if w.method == "GET" {
					shown = append(shown, w.by(u).body)
				}
			}
			return shown
		}
		before := everything()
		for _, w := range probes {
			answer := w.by(stranger)
			told[w.String()] = answer.body
			assert.Equal(t, w.stranger, answer.status, "%v: %s", w, answer.body)
			for _, own := range slices.AppendSeq([]string{"private", "shop", "10690001", "139000", "137002"}, maps.Values(ids)) {
				if !strings.Contains(w.String(), own) {
					assert.NotContains(t, answer.body, own, w)
				}
			}
		}
		testkit.Advance(time.Second)
		require.Equal(t, before, everything())

		// A probe that found nothing for the shop either would prove nothing.
		for _, w := range walk(u, ids, "POST", "DELETE") {
			answer := w.by(u)
			assert.Less(t, answer.status, 300, "%v: %s", w, answer.body)
			assert.Equal(t, w.alike, answer.body == told[w.String()], "%v: %s", w, answer.body)
		}
	})
}

func TestEachRouteNeedsItsScope(t *testing.T) {
	scopes := []catalog.Scope{catalog.ScopeRead, catalog.ScopeSend, catalog.ScopeManage}
	for rank, scope := range scopes {
		serve(t, "", func(t *testing.T, u user) {
			ids := furnish(u)
			holder := u.as(u.newKey(`{"scope": "` + string(scope) + `"}`).APIKey)
			for _, w := range walk(u, ids, "POST", "DELETE") {
				if answer := w.by(holder); rank < slices.Index(scopes, w.scope) {
					answer.refused(403, "scope_too_low", "")
				} else {
					assert.Less(t, answer.status, 300, "%v with %s: %s", w, scope, answer.body)
				}
			}
		})
	}
}
