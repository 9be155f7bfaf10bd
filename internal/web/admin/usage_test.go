package admin_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/testkit"
)

// export returns some columns of each row of a CSV export, joined by spaces.
func (w *world) export(path string, columns ...string) (rows []string) {
	answer := w.do("GET "+path, "")
	require.Contains(w.t, answer.Header.Get("Content-Disposition"), "attachment")
	table, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(answer.Body, []byte("\uFEFF")))).ReadAll()
	require.NoError(w.t, err)
	place := map[string]int{}
	for i, name := range table[0] {
		place[name] = i
	}
	for _, row := range table[1:] {
		var cells []string
		for _, name := range columns {
			require.Contains(w.t, place, name)
			cells = append(cells, row[place[name]])
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	return rows
}

func TestUsageAndTheStatementAgree(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		long := w.send("shop", draft{To: phone, Text: strings.Repeat("a", 200), Label: "news"})
		testkit.Advance(24 * time.Hour)
		w.do("POST /admin/channels/a/pause", "")
		short := w.send("shop", draft{To: phone, Text: "hello", Label: "codes"})

		all := []string{
			"2000-01-01 news 1 1 2 0.1 a 2 0.06", "2000-01-02 codes 1 1 1 0.05 b 1 0.02",
		}
		columns := strings.Fields("day label accepted delivered charged_parts charge channel billable_parts cost")
		for query, want := range map[string][]string{
			"": all, "channel=b": all[1:], "label=news": all[:1], "first_day=2000-01-02": all[1:], "tenant=bank": nil,
		} {
			assert.Equal(t, want, w.export("/admin/usage?format=csv&"+query, columns...), query)
			assert.Len(t, get[view.Usage](w, "/admin/usage?"+query).Items, len(want), query)
		}

		parts := []string{
			"a " + w.a.Submits()[0].ID + " 0.03 DELIVRD " + long + " 1",
			"a " + w.a.Submits()[1].ID + " 0.03 DELIVRD " + long + " 2",
			"b " + w.b.Submits()[0].ID + " 0.02 DELIVRD " + short + " 1",
		}
		for query, want := range map[string][]string{
			"": parts, "channel=b": parts[2:], "last_day=2000-01-01": parts[:2], "first_day=2000-01-02": parts[2:],
			"account=other": nil, "tenant=bank": nil,
		} {
			assert.Equal(t, want, w.export("/admin/statement?"+query, strings.Fields("channel carrier_id cost receipt message_id part")...), query)
		}
		refused(t, w.as("viewer", "GET /admin/usage?first_day=2000-02-01", ""), http.StatusBadRequest, "bad_request")
	})
}

func TestOthersTextStaysTextInCellsLogsAndMetrics(t *testing.T) {
	const formula, breakout = `=SUM(1,"2")`, "\"} 1\nforged 1"
	story(t, func(t *testing.T, w *world) {
		w.a.OnSubmit(always(testkit.Outcome{ID: "@1+1"}))
		w.send("shop", draft{To: phone, Text: breakout, Label: formula})
		assert.Equal(t, []string{"'" + formula}, w.export("/admin/usage?format=csv&channel=a", "label"))
		assert.Equal(t, []string{"'@1+1"}, w.export("/admin/statement", "carrier_id"))

		w.a.OnSubmit(always(testkit.Outcome{Receipts: []testkit.Receipt{{Word: `"}forged`}}}))
		w.send("shop", draft{To: phone, Text: "hello"})
		stranger, err := testkit.StartTenant(testkit.TenantConfig{Dialect: smpp, Network: w.net, Address: "127.0.0.1:2775", Login: breakout, Password: "x"})
		require.NoError(t, err)
		defer stranger.Close()
		require.Error(t, stranger.Connect(t.Context()))
		testkit.Advance(time.Second)

		page := w.do("GET /metrics", "").Body
		assert.NotContains(t, string(page), "forged")
		assert.NotContains(t, string(page), "SUM")
		parser := expfmt.NewTextParser(model.LegacyValidation)
		families, err := parser.TextToMetricFamilies(bytes.NewReader(page))
		require.NoError(t, err)
		assert.Contains(t, families, "shortwire_go_goroutines")
		assert.Contains(t, w.Log(), "credentials_refused")
		for line := range strings.Lines(w.Log()) {
			assert.True(t, json.Valid([]byte(line)), line)
		}
	})
}
