package admin_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	deliveryReport = "/admin/reports/delivery"
	mobilePrefix   = "+8613800"
	unicomPrefix   = "+8618601"
)

func reportedAs(word string, after time.Duration) testkit.Outcome {
	return testkit.Outcome{Receipts: []testkit.Receipt{{Word: word, Delay: after}}}
}

func (w *world) sendToRange(tenant, prefix string, n int) {
	w.t.Helper()
	to := make([]string, n)
	for i := range to {
		to[i] = fmt.Sprintf(`"%s1%05d"`, prefix, i)
	}
	w.tenant(tenant, "POST /v1/messages", `{"text": "hello", "to": [`+strings.Join(to, ",")+`]}`)
}

// table returns some columns of a report's CSV, with a line for each row.
func table(csv []byte, columns ...string) (lines []string) {
	all := strings.Split(strings.TrimSpace(strings.TrimPrefix(string(csv), "\uFEFF")), "\n")
	place := map[string]int{}
	for i, name := range strings.Split(all[0], ",") {
		place[name] = i
	}
	for _, line := range all[1:] {
		var cells []string
		for _, name := range columns {
			cells = append(cells, strings.Split(line, ",")[place[name]])
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	return lines
}

func (w *world) reported(query string, columns ...string) []string {
	w.t.Helper()
	return table(w.do("GET "+deliveryReport+"?format=csv&"+query, "").Body, columns...)
}

func TestADeliveryReportCountsEachAttemptAndItsMoney(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.a.OnSubmit(always(reportedAs("DELIVRD", time.Second)))
		w.sendMany("shop", 7)
		for _, outcome := range []testkit.Outcome{reportedAs("UNDELIV", 0), reroute, {NoReceipt: true}} {
			w.a.OnSubmit(always(outcome))
			w.send("shop", draft{To: unicomPrefix + "100000", Text: "hello", Campaign: "=spring"})
		}

		rows := items[view.DeliveryRow](w, deliveryReport+"?by=channel")
		require.Len(t, rows, 2)
		assert.InEpsilon(t, 1, *rows[0].P95Seconds, 0.05)
		rows[0].P50Seconds, rows[0].P95Seconds = nil, nil
		assert.Equal(t, view.DeliveryRow{DeliverySlice: view.DeliverySlice{Channel: new("a")}, DeliveryFigures: view.DeliveryFigures{
			Attempts: 10, Delivered: 7, Failed: 2, Pending: 1, Retried: new(int64(1)), DeliveryRate: new(0.777778), ChargedParts: 9, BillableParts: new(int64(9)),
			Money: []view.DeliveryMoney{{Currency: "CNY", Revenue: "0.45", Cost: "0.27", Margin: "0.18"}},
		}}, rows[0])
		everything := []string{"tenant", "medium", "account", "route", "country", "network", "network_name", "province", "class", "campaign", "reason", "attempts", "margin"}
		assert.ElementsMatch(t, []string{
			"shop,sms,a/main,main,CN,460-00,mobile,Beijing,transactional,,,7,0.14",
			"shop,sms,a/main,main,CN,460-01,unicom,Beijing,transactional,'=spring,undelivered,1,0.02",
			"shop,sms,a/main,main,CN,460-01,unicom,Beijing,transactional,'=spring,carrier_refused,1,",
			"shop,sms,a/main,main,CN,460-01,unicom,Beijing,transactional,'=spring,,1,0.02",
			"shop,sms,b/main,main,CN,460-01,unicom,Beijing,transactional,'=spring,,1,0.03",
		}, w.reported("by=tenant,medium,account,route,country,network,province,class,template,campaign,reason", everything...))
		for query, want := range map[string]string{
			"network=unicom": "4", "network=46001&channel=%20b": "1", "campaign=(none)": "7", "province=北京&country=cn": "11", "reason=undelivered": "1", "account=a/main": "10",
		} {
			assert.Equal(t, []string{want}, w.reported(query, "attempts"), query)
		}
		assert.Empty(t, w.reported("tenant=bank"))

		// What has had no receipt becomes unknown only when its time is up, and under the day on which it left.
		w.CutPower()
		testkit.Advance(73 * time.Hour)
		assert.Empty(t, w.reported(""))
		assert.Equal(t, []string{"2000-01-01T00:00:00Z,2000-01-02T00:00:00Z,11,8,1,0"},
			w.reported("first_day=2000-01-01&last_day=2000-01-04&step=day", "since", "until", "attempts", "delivered", "unknown", "pending"))
		total := get[view.DeliveryReport](w, deliveryReport+"?first_day=2000-01-01").Total
		var delivered, failed, unknown, charged, billable int64
		for _, row := range items[view.UsageRow](w, "/admin/usage") {
			delivered, failed, unknown = delivered+row.Delivered, failed+row.Failed, unknown+row.Unknown
			charged, billable = charged+row.ChargedParts, billable+row.Supplier.BillableParts
		}
		assert.Equal(t, []int64{delivered, failed, unknown, charged, billable},
			[]int64{total.Delivered, total.Failed - *total.Retried, total.Unknown, total.ChargedParts, *total.BillableParts})
	})
}

func TestATenantsReportShowsNothingOfSuppliers(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.a.OnSubmit(always(reroute))
		w.sendMany("shop", 3)
		w.sendMany("bank", 2)
		own := w.tenant("shop", "GET /v1/reports/delivery?by=reason,network", "")
		report := decode[view.DeliveryReport](t, own)
		require.Len(t, report.Items, 1)
		assert.Equal(t, []int64{3, 3}, []int64{report.Total.Attempts, report.Total.Delivered})
		assert.Equal(t, []view.DeliveryMoney{{Currency: "CNY", Charge: "0.15"}}, report.Total.Money)
		for _, body := range [][]byte{own.Body, w.tenant("shop", "GET /v1/reports/delivery?format=csv", "").Body} {
			assert.NotRegexp(t, "cost|margin|billable|retried|channel|account|route", string(body))
		}
		for _, query := range []string{"by=channel", "by=route", "by=tenant", "channel=a", "account=a/main", "route=main", "tenant=bank"} {
			refused(t, w.API(secret("shop"), http.MethodGet, "/v1/reports/delivery?"+query, ""), http.StatusBadRequest, "bad_request")
		}
		w.Reload(strings.Replace(tokens+business, "{name: shop,", "{name: shop, sees_suppliers: true,", 1))
		assert.Equal(t, []string{"b,3"}, table(w.tenant("shop", "GET /v1/reports/delivery?by=channel&format=csv", "").Body, "channel", "attempts"))
	})
}

func TestReportsFollowRenamesAndNeverAddCurrencies(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.sendMany("shop", 2)
		w.Reload(strings.NewReplacer(
			"{name: shop,", "{name: store,", "{name: a, protocol", "{name: first, currency: USD, protocol", "{name: a,", "{name: first,", "[a,", "[first,",
		).Replace(tokens + business))
		w.sendMany("shop", 1)
		assert.Equal(t, []string{"store,first/main,3,CNY,0.15,0.06,", "store,first/main,,USD,0,0.03,"},
			w.reported("by=tenant,account&channel=first", "tenant", "account", "attempts", "currency", "revenue", "cost", "margin"))
		assert.Empty(t, w.reported("channel=a"))
	})
}

func TestAReportComparesPeriodsInTheBillingZone(t *testing.T) {
	storyWith(t, tokens+business+"billing: {time_zone: Asia/Kolkata}\n", func(t *testing.T, w *world) {
		w.sendMany("shop", 1)
		testkit.Advance(18*time.Hour + 29*time.Minute)
		w.sendMany("shop", 2)
		testkit.Advance(time.Minute)
		w.sendMany("shop", 3)
		w.sendMany("bank", 4)
		assert.Equal(t, []string{"2000-01-02T00:00:00+05:30,bank,4", "2000-01-02T00:00:00+05:30,shop,3", "2000-01-01T05:00:00+05:30,shop,1", "2000-01-01T23:00:00+05:30,shop,2"},
			w.reported("first_day=2000-01-02&step=hour&compare=previous&by=tenant", "since", "tenant", "attempts"))
		top := get[view.DeliveryReport](w, deliveryReport+"?first_day=2000-01-02&compare=previous&by=tenant&limit=1&step=hour")
		assert.Equal(t, []int{24, 1, 1, 7, 0, 3}, []int{len(top.Starts), len(top.Items), top.Omitted, int(top.Total.Attempts), len(top.Previous.Items), int(top.Previous.Total.Attempts)})
	})
}

func TestABadReportNamesItsParameter(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for query, field := range map[string]string{
			"by=carrier": "by", "step=minute&first_day=1999-12-01": "step", "since=2001-01-01T00:00:00Z": "until", "since=1990-01-01T00:00:00Z": "since",
			"since=2000-01-01T00:00:00Z&last_day=2000-01-01": "since", "class=urgent": "class", "medium=fax": "medium", "reason=bad": "reason",
			"province=Kent": "province", "country=China": "country", "account=main": "account", "limit=0": "limit", "compare=1": "compare",
		} {
			answer := w.as("viewer", "GET "+deliveryReport+"?"+query, "")
			refused(t, answer, http.StatusBadRequest, "bad_request")
			assert.Equal(t, field, decode[view.Problem](t, answer).Field, query)
		}
	})
}

func TestANetworkThatFailsOnOneChannelIsRankedFirstAndIsATrouble(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		traffic := func(minutes int) {
			for range minutes / 5 {
				w.sendToRange("bank", mobilePrefix, 40)
				w.sendToRange("bank", unicomPrefix, 40)
				testkit.Advance(5 * time.Minute)
			}
		}
		traffic(30)
		assert.Empty(t, w.troubles())
		w.a.OnSubmit(func(p testkit.Part) testkit.Outcome {
			if strings.Contains(string(p.To[0]), unicomPrefix[3:]) {
				return reportedAs("UNDELIV", time.Second)
			}
			return testkit.Outcome{}
		})
		traffic(15)

		changes := get[view.DeliveryChanges](w, "/admin/reports/changes?since=2000-01-01T00:30:00Z&until=2000-01-01T01:00:00Z")
		require.NotEmpty(t, changes.Items)
		assert.Equal(t, view.DeliverySlice{Channel: new("a"), Network: new("460-01"), NetworkName: "unicom"}, changes.Items[0].Slice)
		assert.InDelta(t, 1, *changes.Items[0].Share, 0.001)
		assert.Equal(t, "undelivered", changes.Reasons[0].Reason)
		assert.Contains(t, w.troubles(), "delivery_fell a 460-01")
		assert.Contains(t, string(w.do("GET /metrics", "").Body), `shortwire_delivery_fall{channel="a",network="460-01"} 0.`)

		w.a.OnSubmit(always(testkit.Outcome{}))
		traffic(50)
		assert.Empty(t, w.troubles())
		assert.NotContains(t, string(w.do("GET /metrics", "").Body), "delivery_fall{")
	})
}
