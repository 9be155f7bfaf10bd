package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

// The JSON is declared here again, so that a change to the product's types shows.

type draft struct {
	To       []string `json:"to"`
	From     string   `json:"from,omitempty"`
	Text     string   `json:"text,omitempty"`
	Data     string   `json:"data,omitempty"`
	Class    string   `json:"class,omitempty"`
	ValidFor int      `json:"valid_for,omitempty"`
}

type record struct {
	Status, Reason, Class string
	PossibleDuplicate     bool `json:"possible_duplicate"`
	Attempts              []struct {
		Channel string
		Parts   []recordedPart
	}
}

type recordedPart struct {
	CarrierID  string `json:"carrier_id"`
	CodeNumber uint32 `json:"code_number"`
	Receipt    struct{ ID string }
}

func (r record) firstPart() recordedPart { return r.Attempts[0].Parts[0] }

type event struct {
	ID, Status, From, To, Text string
	CarrierStatus              string `json:"carrier_status"`
	CarrierError               string `json:"carrier_error"`
	PossibleDuplicate          bool   `json:"possible_duplicate"`
	Incomplete                 bool
}

// phones returns n different numbers, starting with the first-th.
func phones(first, n int) []string {
	numbers := make([]string, n)
	for i := range numbers {
		numbers[i] = fmt.Sprintf("+86139%08d", first+i)
	}
	return numbers
}

func (w *world) post(c customer, d draft) nodetest.Answer {
	w.t.Helper()
	if d.To == nil {
		d.To = []string{phone}
	}
	body, err := json.Marshal(d)
	require.NoError(w.t, err)
	return w.API(c.key, http.MethodPost, "/v1/messages", string(body))
}

// sendAs posts a draft that must be accepted, and returns its ids.
func (w *world) sendAs(c customer, d draft) (ids []string) {
	w.t.Helper()
	answer := w.post(c, d)
	require.Equal(w.t, http.StatusAccepted, answer.Status, "%s", answer.Body)
	var sent struct{ Messages []struct{ ID string } }
	require.NoError(w.t, json.Unmarshal(answer.Body, &sent))
	for _, m := range sent.Messages {
		ids = append(ids, m.ID)
	}
	require.Len(w.t, ids, max(len(d.To), 1))
	return ids
}

func (w *world) send(body string) (id string) {
	w.t.Helper()
	return w.sendAs(shop, draft{Text: body})[0]
}

func (w *world) sendMany(n int, class string) (ids []string) {
	w.t.Helper()
	return w.sendAs(shop, draft{To: phones(0, n), Text: class, Class: class})
}

func (w *world) record(id string) (r record) {
	w.t.Helper()
	answer := w.API(shop.key, http.MethodGet, "/v1/messages/"+id, "")
	require.Equal(w.t, http.StatusOK, answer.Status, "%s", answer.Body)
	require.NoError(w.t, json.Unmarshal(answer.Body, &r))
	return r
}

// becomes waits until a message has a status.
func (w *world) becomes(id, status string) (r record) {
	w.t.Helper()
	for wait := 10 * time.Millisecond; wait < 5*time.Minute && r.Status != status; wait *= 2 {
		testkit.Advance(wait)
		r = w.record(id)
	}
	require.Equal(w.t, status, r.Status, "%+v", r)
	return r
}

// events waits for exactly n events about messages that a tenant's webhook has taken.
func (w *world) events(tenant string, n int) (events []event) {
	w.t.Helper()
	var taken []testkit.Call
	enough := func() bool {
		taken = taken[:0]
		for _, call := range w.hook.Calls() {
			if call.URL.Path == "/"+tenant && call.Status/100 == 2 && strings.HasPrefix(gjson.GetBytes(call.Body, "type").Str, "message.") {
				taken = append(taken, call)
			}
		}
		return len(taken) >= n
	}
	testkit.Eventually(w.t, 20*time.Minute, fmt.Sprint(n, " webhook events"), enough)
	testkit.Advance(2 * time.Second)
	enough()
	require.Equal(w.t, n, len(taken), "webhook events")
	for _, call := range taken {
		var body struct{ Data event }
		require.NoError(w.t, json.Unmarshal(call.Body, &body))
		events = append(events, body.Data)
	}
	return events
}

// allDelivered waits until the shop has heard, once each, that these were delivered.
func (w *world) allDelivered(ids ...string) []event {
	w.t.Helper()
	events, delivered := w.events("shop", len(ids)), map[string]bool{}
	for _, e := range events {
		delivered[e.ID] = e.Status == "delivered"
	}
	for _, id := range ids {
		require.True(w.t, delivered[id], "%s was not reported as delivered", id)
	}
	return events
}

func (w *world) metrics() string { return string(w.Admin(http.MethodGet, "/metrics", "").Body) }

// metric sums the series of a name that have every label given, written as on the page.
func (w *world) metric(name string, labels ...string) (sum float64) {
	w.t.Helper()
	found := false
	for line := range strings.Lines(w.metrics()) {
		series, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		base, _, _ := strings.Cut(series, "{")
		matches := base == "shortwire_"+name
		for _, label := range labels {
			matches = matches && strings.Contains(series, label)
		}
		if matches {
			n, err := strconv.ParseFloat(value, 64)
			require.NoError(w.t, err)
			sum, found = sum+n, true
		}
	}
	require.True(w.t, found, "no series %s %v", name, labels)
	return sum
}

// compose returns the parts in which a bound shop would send a text.
func (w *world) compose(tenant *testkit.Tenant, body string) []protocol.Message {
	w.t.Helper()
	parts, err := tenant.Compose(shop.sender, phone, text.Content{Body: body})
	require.NoError(w.t, err)
	return parts
}

func (w *world) offer(tenant *testkit.Tenant, part protocol.Message) testkit.Answer {
	w.t.Helper()
	answer, err := tenant.Submit(part)
	require.NoError(w.t, err)
	return answer
}

// submit sends parts that must be accepted, and returns their ids.
func (w *world) submit(tenant *testkit.Tenant, parts ...protocol.Message) (ids []string) {
	w.t.Helper()
	for _, part := range parts {
		answer := w.offer(tenant, part)
		require.Zero(w.t, answer.Status)
		ids = append(ids, answer.ID)
	}
	return ids
}

func (w *world) submitText(tenant *testkit.Tenant, body string) (ids []string) {
	w.t.Helper()
	return w.submit(tenant, w.compose(tenant, body)...)
}

// receipts waits until a bound tenant has one receipt in a state for each id, and no other.
func (w *world) receipts(tenant *testkit.Tenant, state protocol.State, ids ...string) {
	w.t.Helper()
	tenant.ExpectReceipts(w.t, len(ids))
	testkit.Advance(2 * time.Second)
	var got []string
	for _, report := range tenant.Receipts() {
		require.Equal(w.t, state, report.State)
		got = append(got, report.ID)
	}
	require.ElementsMatch(w.t, ids, got)
}
