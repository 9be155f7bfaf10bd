package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

type failure struct {
	Code string                  `json:"reason_code"`
	Text struct{ En, Zh string } `json:"reason_text"`
}

// reasonFor returns the reason that the API and the webhook both give to a message with an outcome.
func (w *world) reasonFor(outcome testkit.Outcome) string {
	w.smsc.OnSubmit(always(outcome))
	before, id := len(w.hook.Calls()), w.send("hi")
	var called struct{ Data failure }
	require.NoError(w.t, json.Unmarshal(w.hook.ExpectCalls(w.t, before+1)[before].Body, &called))
	var read failure
	require.NoError(w.t, json.Unmarshal(w.API(shop.key, http.MethodGet, "/v1/messages/"+id, "").Body, &read))
	assert.Equal(w.t, read, called.Data)
	assert.Equal(w.t, read.Code != "", read.Text.En != "" && read.Text.Zh != "")
	return read.Code
}

func TestAFailureHasTheSameReasonInEveryProtocol(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		absent := map[string]testkit.Receipt{
			"smpp": {Word: "UNDELIV", Error: "027"}, "cmpp": {Word: "MK:0024"}, "sgip": {Word: "UNDELIV", Error: "25"}, "smgp": {Word: "EXPIRED", Error: "001"},
		}
		assert.Equal(t, "absent", w.reasonFor(reports(absent[dialect(w.out).Family()])))
		assert.Equal(t, "no_such_number", w.reasonFor(testkit.Outcome{Status: w.code(protocol.BadRecipient)}))
		assert.Equal(t, "carrier_refused", w.reasonFor(testkit.Outcome{Status: 199}))
		assert.Empty(t, w.reasonFor(testkit.Outcome{}))
	})
}

func TestAChannelAddsToTheReasons(t *testing.T) {
	const own = `reasons: {statuses: {0x401: carrier_account}, words: {"xy:31": too_frequent}, errors: {1: handset_full}}`
	story(t, setup{channel: own, top: "messages: {receipt_timeout: 1s}"}, func(t *testing.T, w *world) {
		for want, outcome := range map[string]testkit.Outcome{
			"carrier_account":    {Status: 0x401},
			"too_frequent":       reports(testkit.Receipt{Word: "XY00031"}),
			"handset_full":       reports(testkit.Receipt{Word: "UNDELIV", Error: "001"}),
			"blocked_by_carrier": reports(testkit.Receipt{Word: "DB00141"}),
			"undelivered":        reports(testkit.Receipt{Word: "ZZ:0013", Error: "013"}),
			"carrier_expired":    reports(testkit.Receipt{Word: "EXPIRED"}),
			"no_receipt":         {NoReceipt: true},
		} {
			assert.Equal(t, want, w.reasonFor(outcome))
		}
		w.smsc.OnSubmit(always(testkit.Outcome{Status: 0x401}))
		id := w.send("hi")
		testkit.Advance(time.Second)
		w.RestartWith(setup{}.yaml())
		assert.Contains(t, string(w.API(shop.key, http.MethodGet, "/v1/messages/"+id, "").Body), `"reason_code":"carrier_account"`)
	})
}

func TestTheManualListsEveryReason(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "reasons.md"))
	require.NoError(t, err)
	for _, code := range reason.Codes() {
		assert.Contains(t, string(page), "| `"+string(code)+"` | "+code.Text().English+" |")
	}
}
