package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	onVodafone, onO2, onTelekom, onNoNetwork = "+447700900123", "+447701900123", "+4915112345678", "+447702900123"

	networkTable = "prefix,mcc,mnc,operator\n447700,234,15,Vodafone\n447701,234,10,O2\n49151,262,01,Telekom\n"
)

func (w *world) upload(path, file string) string {
	w.t.Helper()
	answer := w.Admin(http.MethodPost, path, file)
	require.Equal(w.t, http.StatusOK, answer.Status, "%s", answer.Body)
	return string(answer.Body)
}

// importPrices takes rows like "234-15,0.04".
func (w *world) importPrices(owner, query string, rows ...string) (report pricefile.PricesReport) {
	w.t.Helper()
	answer := w.upload("/admin/prices/"+owner+"/import?"+query, "mccmnc,price\n"+strings.Join(rows, "\n"))
	require.NoError(w.t, json.Unmarshal([]byte(answer), &report))
	return report
}

// carriedBy returns the channel that delivers the shop's message to a number.
func (w *world) carriedBy(to string) string {
	w.t.Helper()
	return w.lastChannel(w.sendAs(shop, draft{To: []string{to}, Text: "hi"})[0])
}

func (w *world) lastChannel(id string) string {
	w.t.Helper()
	attempts := w.becomes(id, "delivered").Attempts
	return attempts[len(attempts)-1].Channel
}

// priceTo returns what a customer is charged for a message, or the code of its refusal.
func (w *world) priceTo(c customer, to string) string {
	w.t.Helper()
	answer := w.post(c, draft{To: []string{to}, Text: "hi"})
	if outcome := w.outcomeOf(answer); outcome != to {
		return outcome
	}
	var sent struct{ Messages []struct{ ID string } }
	require.NoError(w.t, json.Unmarshal(answer.Body, &sent))
	testkit.Advance(time.Second)
	var shown struct{ Price string }
	require.NoError(w.t, json.Unmarshal(w.API(c.key, http.MethodGet, "/v1/messages/"+sent.Messages[0].ID, "").Body, &shown))
	return shown.Price
}

// suppliers has a route over some channels whose prices are imported.
func suppliers(n int, strategy string) setup {
	s, names := setup{shop: "sees_suppliers: true"}, strings.Split("abcdef"[:n], "")
	for range n {
		s.channels = append(s.channels, channel{keys: "imported_prices: true"})
	}
	s.top = fmt.Sprintf("routes: [{name: all, strategy: %s, channels: [%s]}]", strategy, strings.Join(names, ", "))
	return s
}

func TestRoutesFollowTheTableOfNetworksUnderThePortedNumbers(t *testing.T) {
	s := setup{channels: make([]channel, 4), shop: "sees_suppliers: true", top: `routes:
- {name: by-code, match: {network: [234-15]}, channels: [a]}
- {name: by-name, match: {carrier: [o-2, TELEKOM]}, channels: [b]}
- {name: by-mcc, match: {network: ["234"]}, channels: [c]}
- {name: rest, channels: [d]}`}
	story(t, s, func(t *testing.T, w *world) {
		const toO2, toVodafone, toThree = "+447700900001", "+447701900002", "+447700900003"
		assert.Equal(t, []string{"c", "d"}, []string{w.carriedBy(onVodafone), w.carriedBy(onTelekom)})
		assert.Contains(t, w.adminText("/admin/overview"), `"detail":"o-2, TELEKOM"`)

		w.upload("/admin/networks/import", networkTable)
		ported := toO2 + ",O2\n" + toVodafone + ",23415\n" + toThree + ",234-20\n"
		assert.Contains(t, w.upload("/admin/lists/ported/add", ported), `"applied":3`)
		for range 2 {
			for to, want := range map[string]string{onVodafone: "a", onO2: "b", onTelekom: "b", onNoNetwork: "c", phone: "d", toO2: "b", toVodafone: "a", toThree: "c"} {
				assert.Equal(t, want, w.carriedBy(to), to)
			}
			w.Restart()
		}
		assert.Contains(t, w.upload("/admin/lists/ported/add", ported), `"applied":0,"unchanged":3`)
		assert.Contains(t, w.adminText("/admin/route?to="+url.QueryEscape(toVodafone)), `"network":"234-15","carrier":"Vodafone","ported":true`)
		assert.NotContains(t, w.adminText("/admin/overview"), "network_unknown")
		assert.Contains(t, string(w.Admin(http.MethodPost, "/admin/lists/ported/add", toO2+",Telekom").Body), "not a carrier that is known in GB")

		w.upload("/admin/networks/import?partial=true", "prefix,mccmnc\n447702,23415")
		assert.Equal(t, []string{"a", "b"}, []string{w.carriedBy(onNoNetwork), w.carriedBy(onO2)})
		for range 2 {
			assert.Equal(t, http.StatusNoContent, w.Admin(http.MethodDelete, "/admin/networks", "").Status)
		}
		assert.Equal(t, "c", w.carriedBy(onVodafone))
	})
}

func TestATenantPaysByItsDatedLists(t *testing.T) {
	story(t, setup{bank: "prices: [{price: 0.5}, {country: GB, carrier: O2, price: 0.4}]"}, func(t *testing.T, w *world) {
		prices := func(c customer) []string {
			return []string{w.priceTo(c, onVodafone), w.priceTo(c, onO2), w.priceTo(c, onTelekom)}
		}
		inHours := func(n time.Duration) string { return "from=" + time.Now().Add(n*time.Hour).UTC().Format(time.RFC3339) }
		w.upload("/admin/networks/import", networkTable)
		w.importPrices("tenant/bank", "", "234-15,0.07")
		w.importPrices("tenant/shop", inHours(1), "234-15,0.04", "234,0.05", "262-01,0.08")
		second := w.importPrices("tenant/shop", inHours(2), "234-15,0.045", "234,0.05")
		assert.Equal(t, []int{1, 1, 1}, []int{second.Raised, second.Removed, second.Unchanged})
		assert.Equal(t, []string{"0", "0", "0"}, prices(shop), "no list has begun")

		testkit.Advance(time.Hour)
		w.Restart()
		assert.Equal(t, []string{"0.04", "0.05", "0.08"}, prices(shop))
		assert.Equal(t, []string{"0.07", "0.4", "0.5"}, prices(bank))
		testkit.Advance(time.Hour)
		assert.Equal(t, []string{"0.045", "0.05", "no_price"}, prices(shop))

		stale := w.Admin(http.MethodPost, "/admin/prices/tenant/shop/import?"+inHours(-5), "mccmnc,price\n23415,1")
		assert.Contains(t, string(stale.Body), "from=now")
		w.importPrices("tenant/shop", "partial=true", "234-10,0.01")
		assert.Equal(t, []string{"0.045", "0.01", "no_price"}, prices(shop))
		assert.Equal(t, http.StatusNoContent, w.Admin(http.MethodDelete, "/admin/prices/tenant/shop/lists/"+second.List.ID, "").Status)
		assert.Equal(t, []string{"0.04", "0.01", "0.08"}, prices(shop))

		w.Reload(strings.Replace(w.yaml(), "name: shop", "name: store", 1))
		assert.Equal(t, "0.04", w.priceTo(shop, onVodafone))
		w.Reload(strings.Replace(w.yaml(), "name: shop", "name: store, currency: USD", 1))
		assert.Equal(t, "no_price", w.priceTo(shop, onVodafone), "yuan are not taken for dollars, nor is it free")
		assert.Contains(t, w.adminText("/admin/overview"), "prices_missing")
	})
}

func TestAPreviewChangesNothingAndAnImportIsMadeOnce(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		const path, file = "/admin/prices/tenant/shop/", "MCC;Price\n234;0,05\n"
		post := func(verb, file string) string { return string(w.Admin(http.MethodPost, path+verb, file).Body) }
		var preview pricefile.PricesReport
		require.NoError(t, json.Unmarshal([]byte(post("preview", file+"262;free\n")), &preview))
		assert.Equal(t, []int{1, 1, 3}, []int{preview.Added, preview.BadCount, preview.Bad[0].Line})
		assert.Contains(t, post("import", file+"262;free\n"), `"bad_lines"`)
		assert.Contains(t, post("import?skip_bad=true", "MCC;Price\n262;free\n"), `"bad_lines"`)
		assert.Contains(t, post("import", "MCC;Price\n234;1,234\n"), `"code":"ambiguous"`)
		assert.Equal(t, "0", w.priceTo(shop, onO2))

		assert.Contains(t, post("import?version="+preview.Version, file), `"applied":true`)
		assert.Contains(t, post("import?version="+preview.Version, file), `"applied":false`)
		assert.Contains(t, post("import?version="+preview.Version, "MCC;Price\n234;0,06\n"), `"conflict"`)
		assert.Equal(t, "0.05", w.priceTo(shop, onO2))
		assert.Equal(t, 1, strings.Count(w.adminText("/admin/audit"), `"what":"prices.import","subject":"tenant shop"`))
	})
}

func TestCheapestComparesCurrenciesByNetworkAndFailsOverInOrder(t *testing.T) {
	s := suppliers(5, "cheapest")
	s.top, s.channels[1].keys = s.top+"\nbilling: {currency: EUR, exchange_rates: {USD: 0.5}}", "imported_prices: true, currency: USD"
	story(t, s, func(t *testing.T, w *world) {
		w.upload("/admin/networks/import", networkTable)
		w.importPrices("channel/a", "", "234-15,0.05", "234-10,0.01")
		w.importPrices("channel/b", "", "234,0.06")
		w.importPrices("channel/d", "", "234,0.07")
		w.importPrices("channel/e", "", "234-15,0.04")
		assert.Equal(t, "a", w.carriedBy(onO2))
		for _, want := range []string{"b", "e", "a", "d", "c"} {
			for range 4 {
				assert.Equal(t, want, w.carriedBy(onVodafone))
			}
			w.down(int(want[0] - 'a'))
		}
		assert.Contains(t, w.adminText("/admin/usage?channel=b"), `"cost":"0.24"`, "four parts at six US cents")
	})
}

func TestAWaitingMessageFollowsThePricesOfWhenItLeaves(t *testing.T) {
	story(t, suppliers(2, "cheapest"), func(t *testing.T, w *world) {
		w.importPrices("channel/a", "", "234,0.01")
		w.importPrices("channel/b", "", "234,0.02")
		id := w.sendLater(onO2)
		w.importPrices("channel/a", "", "234,0.03")
		w.Restart()
		testkit.Advance(time.Hour)
		assert.Equal(t, "b", w.lastChannel(id))
	})
}

func (w *world) sendLater(to string) (id string) {
	w.t.Helper()
	answer := w.API(shop.key, http.MethodPost, "/v1/messages", fmt.Sprintf(`{"to": %q, "text": "hi", "send_at": %q}`, to, time.Now().Add(time.Hour).Format(time.RFC3339)))
	var sent struct{ Messages []struct{ ID string } }
	require.NoError(w.t, json.Unmarshal(answer.Body, &sent))
	require.NotEmpty(w.t, sent.Messages, "%s", answer.Body)
	return sent.Messages[0].ID
}

func TestAListThatCouldNotBeComparedIsRefused(t *testing.T) {
	s := suppliers(2, "cheapest")
	s.channels[1].keys = "currency: USD"
	story(t, s, func(t *testing.T, w *world) {
		assert.Contains(t, string(w.Admin(http.MethodPost, "/admin/prices/channel/b/import", "mcc,price\n234,1").Body), "billing.exchange_rates")
	})
}

func TestATenantIsKeptFromChannelsThatCostMoreThanItPays(t *testing.T) {
	t.Parallel()
	for _, strategy := range []string{"weighted", "cheapest"} {
		s := suppliers(4, strategy)
		s.shop, s.bank = s.shop+", refuse_below_cost: true, channels: [b], prices: [{price: 0.05}]", "prices: [{price: 0.05}]"
		s.channels[0].keys += ", results: {0x45: reroute}"
		t.Run(strategy, func(t *testing.T) {
			story(t, s, func(t *testing.T, w *world) {
				w.upload("/admin/networks/import", networkTable)
				w.importPrices("channel/a", "", "234-15,0.05", "234-10,0.050001", "262,0.01")
				w.importPrices("channel/b", "", "234,0.06", "262,0.02")
				w.importPrices("channel/c", "", "234,0.07")
				assert.Equal(t, []string{"below_cost", "0.05"}, []string{w.priceTo(shop, onO2), w.priceTo(bank, onO2)})
				assert.Zero(t, w.tryCompat(shop, "", onO2, "hi"))
				assert.False(t, w.tryBound(w.bind(shop), shop.sender, onO2, "hi"))
				assert.Equal(t, "below_cost", w.tryV1(shop, `{"text": "hi", "channel": "b", "to": "`+onVodafone+`"}`))
				for range 4 {
					assert.Equal(t, "a", w.carriedBy(onVodafone))
				}
				assert.Equal(t, 3, strings.Count(w.adminText("/admin/route?tenant=shop&to="+url.QueryEscape(onVodafone)), `"too_dear"`))

				w.script(testkit.Outcome{Status: 0x45})
				refused := w.becomes(w.sendAs(shop, draft{To: []string{onVodafone}, Text: "hi"})[0], "failed")
				assert.Len(t, refused.Attempts, 1, "no dearer channel is tried")

				w.down(0)
				waiting := w.sendAs(shop, draft{To: []string{onVodafone}, Text: "hi"})[0]
				assert.Equal(t, "b", w.carriedBy(onTelekom))
				testkit.Advance(time.Minute)
				assert.Empty(t, w.record(waiting).Attempts)
				require.NoError(t, w.smsc.Up())
				testkit.Advance(2 * time.Minute)
				assert.Equal(t, "a", w.lastChannel(waiting))

				later := w.sendLater(onVodafone)
				w.importPrices("channel/a", "partial=true", "234-15,0.09")
				testkit.Advance(time.Hour)
				assert.Empty(t, w.becomes(later, "failed").Attempts)
				assert.Contains(t, string(w.API(shop.key, http.MethodGet, "/v1/messages/"+later, "").Body), `"reason_code":"below_cost"`)
			})
		})
	}
}
