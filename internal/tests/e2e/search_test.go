package e2e

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func (w *world) idsFound(answer nodetest.Answer) (ids []string) {
	w.t.Helper()
	require.Equal(w.t, http.StatusOK, answer.Status, "%s", answer.Body)
	var page struct{ Items []struct{ ID string } }
	require.NoError(w.t, json.Unmarshal(answer.Body, &page))
	for _, m := range page.Items {
		ids = append(ids, m.ID)
	}
	return ids
}

func TestEachRowOfAReportLeadsToItsMessages(t *testing.T) {
	routes := "routes: [{name: china, match: {country: CN}, channels: [a]}, {name: rest, channels: [b]}]"
	story(t, setup{top: routes, channels: []channel{{}, {}}}, func(t *testing.T, w *world) {
		w.script(reports(testkit.Receipt{State: protocol.Undeliverable}))
		for _, c := range []customer{shop, bank} {
			for _, extra := range []string{``, `,"class":"otp"`, `,"campaign":"spring"`} {
				body := `{"to":["+8613800138000","+8613000130000","+447400123456"],"text":"hi"` + extra + `}`
				require.Equal(t, http.StatusAccepted, w.API(c.key, http.MethodPost, "/v1/messages", body).Status)
			}
		}
		testkit.Advance(time.Minute)
		check := func(get func(path string) nodetest.Answer, messages int, dimensions ...string) {
			for _, by := range append(dimensions, strings.Join(dimensions, ",")) {
				var report struct {
					Since, Until string
					Items        []map[string]any
				}
				require.NoError(t, json.Unmarshal(get("/reports/delivery?by="+by).Body, &report))
				var all []string
				for _, row := range report.Items {
					query := url.Values{"attempt_since": {report.Since}, "attempt_until": {report.Until}}
					for d := range strings.SplitSeq(by, ",") {
						if query.Set(d, fmt.Sprint(row[d])); row[d] == "" {
							query.Set(d, "(none)")
						}
					}
					ids := w.idsFound(get("/messages?" + query.Encode()))
					require.EqualValues(t, row["attempts"], len(ids), query)
					all = append(all, ids...)
					query.Set("outcome", "failed")
					require.EqualValues(t, row["failed"], len(w.idsFound(get("/messages?"+query.Encode()))), query)
				}
				require.Len(t, all, messages, by)
			}
		}
		own := []string{"medium", "country", "network", "province", "class", "template", "campaign", "reason"}
		check(func(path string) nodetest.Answer { return w.API(shop.key, http.MethodGet, "/v1"+path, "") }, 9, own...)
		check(func(path string) nodetest.Answer { return w.Admin(http.MethodGet, "/admin"+path, "") }, 18, append(own, "tenant", "channel", "account", "route")...)

		for _, hidden := range []string{"channel=a", "account=a/main", "route=china", "tenant=bank"} {
			require.Equal(t, http.StatusBadRequest, w.API(shop.key, http.MethodGet, "/v1/messages?"+hidden, "").Status, hidden)
		}
	})
}

func TestFiltersFindMessagesThatAreStillQueued(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		later := time.Now().Add(time.Hour).Format(time.RFC3339)
		w.API(shop.key, http.MethodPost, "/v1/messages", `{"to":"`+phone+`","text":"hi","class":"marketing","send_at":"`+later+`"}`)
		for query, want := range map[string]int{
			"class=marketing&country=CN": 1, "campaign=(none)": 1, "class=otp": 0, "channel=a": 0, "class=marketing&outcome=pending": 0,
		} {
			require.Len(t, w.idsFound(w.Admin(http.MethodGet, "/admin/messages?"+query, "")), want, query)
		}
	})
}

// table reads an export, with each row's cells under the header's names.
func (w *world) table(answer nodetest.Answer) (rows []map[string]string) {
	w.t.Helper()
	require.Equal(w.t, http.StatusOK, answer.Status, "%s", answer.Body)
	lines, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(answer.Body, []byte("\uFEFF")))).ReadAll()
	require.NoError(w.t, err)
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, name := range lines[0] {
			row[name] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestASearchAsCSV(t *testing.T) {
	story(t, setup{top: viewerAndSupport}, func(t *testing.T, w *world) {
		const formula, many = "=SUM(1,2)\n\"你好\"", 2100
		own := func(query string) []map[string]string {
			return w.table(w.API(shop.key, http.MethodGet, "/v1/messages?format=csv"+query, ""))
		}
		require.Empty(t, own(""))
		to, err := json.Marshal(phones(0, many))
		require.NoError(t, err)
		w.API(shop.key, http.MethodPost, "/v1/messages", fmt.Sprintf(`{"to":%s,"text":"hi","send_at":%q}`, to, time.Now().Add(time.Hour).Format(time.RFC3339)))
		w.sendAs(bank, draft{Text: "the bank's"})
		id := w.send(formula)
		w.becomes(id, "delivered")

		rows, ids := own(""), map[string]bool{}
		for _, row := range rows {
			ids[row["id"]] = true
		}
		require.Len(t, rows, many+1)
		require.Len(t, ids, many+1)
		require.Subset(t, rows[0], map[string]string{"id": id, "text": "'" + formula, "to": "'" + phone, "status": "delivered", "country": "CN"})
		require.NotContains(t, rows[0], "channel")
		require.Len(t, own("&limit=7"), 7)
		require.Len(t, own("&status=delivered"), 1)

		rows = w.table(w.searchAs("support", "format=csv"))
		require.Len(t, rows, many+2)
		require.Subset(t, rows[0], map[string]string{"tenant": "shop", "to": "'" + phone, "channel": "a"})
		require.NotContains(t, rows[0], "text")
		masked := w.searchAs("viewer", "format=csv&phone=8613800138000")
		require.Len(t, w.table(masked), 2)
		require.NotContains(t, string(masked.Body), "13800138000")
	})
}
