package migration_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store/released"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	// many messages are more than a page.
	many = released.PageSize + 500
	// releasedFoldDelay is how long after a write the released program adds to its search index. Nothing hastens that.
	releasedFoldDelay = 10 * time.Second
	phone             = "+8613800000001"
	// The codes have no repeats, so compression leaves them as they are in a file.
	endedCode  = "Zq7Xw3Kv9Jm2Bp5Tn8Yd4Hs6Fg1Lc0RaUe"
	queuedCode = "queued code 739184"

	onceRequest       = `"to": "+8613800000002", "text": "once", "campaign": "spring", "once_per": "text"`
	idempotentRequest = `"to": "+8613800000003", "text": "idempotent"`
)

var (
	longText    = strings.Repeat("await all ", 40)
	halfText    = strings.Repeat("half a text ", 20)
	halfReply   = strings.Repeat("half a reply ", 20)
	joinedText  = strings.Repeat("joined ", 30)
	sharedTail  = strings.Repeat(" shared by all", 5)
	manyPerKind = map[string]string{"history": "+861381", "await": "+861382", "queued": "+861391"}
)

// traffic is what the released program was left with.
type traffic struct {
	// ids has the messages by what became of them.
	ids map[string]string
	// seen has the released program's answers to the requests that must get the same afterwards.
	seen map[string]string
	// alias is the short id that an SMPP 3.3 tenant holds, and secondHalf the part that has yet to come.
	alias      string
	secondHalf protocol.Message
	// halfReply has the parts of a reply, of which the first has come.
	halfReply []protocol.Message
	backup    string
}

// answerByText lets a text's first words say what the carrier does with it.
func answerByText(part testkit.Part) testkit.Outcome {
	switch text := part.Text(); {
	case strings.HasPrefix(text, "silent"):
		return testkit.Outcome{Silent: true, NoReceipt: true}
	case strings.HasPrefix(text, "reused"):
		return testkit.Outcome{ID: "00" + strings.Fields(text)[1], NoReceipt: true}
	case strings.Contains(text, "await all"):
		return testkit.Outcome{ID: "A11A11A11", NoReceipt: true}
	case strings.HasPrefix(text, "undelivered"):
		return testkit.Outcome{Receipts: []testkit.Receipt{{Word: "UNDELIV", Error: "034"}}}
	default:
		return testkit.Outcome{NoReceipt: strings.HasPrefix(text, "await")}
	}
}

// fill drives the released program into every state that it stores, and kills it.
func (w *world) fill() *traffic {
	program := releasedProgram(w.t)
	x := &traffic{ids: map[string]string{}, seen: map[string]string{}}
	w.slow.Down()
	w.main.OnSubmit(answerByText)
	w.strict.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{Status: 0x45} })
	w.webhook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Status: http.StatusBadGateway} })

	w.retryFor = "1ms"
	p := w.serve(program)
	x.ids["set aside"] = w.text(phone, "its event is set aside")
	w.await("/admin/events?tenant=shop", x.ids["set aside"])
	p.Stop(syscall.SIGTERM)

	w.retryFor = ""
	p = w.serve(program)
	w.fillMany()
	if w.withIndex {
		time.Sleep(releasedFoldDelay + time.Second)
	}
	w.fillMessages(x)
	w.fillBound(x)
	w.fillReplies(x)
	w.post("shop /v1/opt-outs", `{"numbers": ["+8613800000009"]}`)
	w.post("shop /v1/templates", `{"name": "welcome", "text": "Welcome, {name}", "class": "transactional"}`)
	w.main.ExpectSettled(w.t)
	w.observe(x)
	if w.postgres == "" {
		x.backup = filepath.Join(w.t.TempDir(), "backup")
		w.post("/admin/backup", fmt.Sprintf(`{"dir": %q}`, x.backup))
	}

	// These come after the last report, so their usage and postings stay in the journals.
	x.ids["in flight"] = w.text(phone, "silent")
	w.eventually("the submit", func() bool { return len(submits(w.main, "silent")) == 1 })
	// After a prompt receipt, the next message stays in flight for a moment, with its id in no index.
	w.awaitStatus(w.text(phone, "prompt"), "delivered")
	x.ids["lingering"] = w.text(phone, "reused BBBBBBBB late")
	w.awaitStatus(x.ids["lingering"], "sent")
	p.Kill()
	return x
}

func (w *world) fillMany() {
	for kind, prefix := range manyPerKind {
		w.post("bulk /v1/campaigns", fmt.Sprintf(`{"id": %q}`, kind))
		var to []string
		for i := range many {
			to = append(to, fmt.Sprintf(`"%s%07d"`, prefix, i))
		}
		w.send("bulk", fmt.Sprintf(`"to": [%s], "text": %q, "campaign": %q`, strings.Join(to, ","), kind+sharedTail, kind))
	}
	w.await("/admin/usage?tenant=bulk", fmt.Sprintf(`"sent":%d,"delivered":%d`, 2*many, many))
}

func (w *world) fillMessages(x *traffic) {
	w.post("shop /v1/campaigns", `{"id": "paused", "name": "Paused"}`)
	w.post("shop /v1/campaigns/paused/pause", "")
	for _, each := range []struct{ name, fields, piece string }{
		{"delivered", `"to": "` + phone + `", "text": "你好", "reference": "order 7", "label": "desk", "flash": true`, `"status":"delivered"`},
		{"undelivered", `"to": "` + phone + `", "text": "undelivered"`, `"status":"failed"`},
		{"ended code", `"to": ["` + phone + `", "+8613800000004"], "class": "otp", "text": "` + endedCode + `"`, `"status":"delivered"`},
		{"ended code alone", `"to": "` + phone + `", "class": "otp", "text": "` + endedCode + `"`, `"status":"delivered"`},
		{"once", onceRequest, `"status":"delivered"`},
		{"awaiting", `"to": "` + phone + `", "text": "await one", "valid_for": 5000`, `"status":"sent"`},
		{"one id for all parts", `"to": "` + phone + `", "text": "` + longText + `"`, `"status":"sent"`},
		{"first holder", `"to": "` + phone + `", "text": "reused AAAAAAAA early"`, `"status":"sent"`},
		{"second holder", `"to": "` + phone + `", "text": "reused AAAAAAAA late"`, `"status":"sent"`},
		{"holder before the lingering", `"to": "` + phone + `", "text": "reused BBBBBBBB early"`, `"status":"sent"`},
		{"queued code", `"to": "+8613900000001", "class": "otp", "text": "` + queuedCode + `"`, `"status":"queued"`},
		{"scheduled", `"to": "` + phone + `", "text": "scheduled", "send_at": "` + time.Now().Add(time.Hour).Format(time.RFC3339) + `"`, `"status":"queued"`},
		{"held", `"to": "` + phone + `", "text": "held", "campaign": "paused"`, "campaign_paused"},
		{"banned", `"to": "+8613700000001", "text": "offer", "class": "marketing"`, `"code_number":69`},
	} {
		x.ids[each.name] = w.send("shop", each.fields)
		w.await("/admin/messages/"+x.ids[each.name], each.piece)
	}
	w.await("/admin/holds", "strict")
	w.strict.Down()
	x.ids["idempotent"] = w.send("shop", idempotentRequest, "Idempotency-Key", "key 1")
	w.awaitStatus(x.ids["idempotent"], "delivered")
	require.NoError(w.t, w.main.SendReceipt(testkit.Part{Login: "up"}, testkit.Receipt{ID: "DEADDEADDEAD"}))
}

// fillBound leaves a tenant that has logged out with receipts to get, and with half a message.
func (w *world) fillBound(x *traffic) {
	submit := func(tenant *testkit.Tenant, part protocol.Message) string {
		answer, err := tenant.Submit(part)
		require.NoError(w.t, err)
		require.Zero(w.t, answer.Status)
		return answer.ID
	}
	compose := func(tenant *testkit.Tenant, body string) []protocol.Message {
		parts, err := tenant.Compose("10690002", phone, text.Content{Body: body})
		require.NoError(w.t, err)
		return parts
	}
	old := w.bind(smpp.Version33)
	x.alias = submit(old, compose(old, "await by alias")[0])
	require.NoError(w.t, old.Logout())

	tenant := w.bind(smpp.Version34)
	tenant.OnDelivery(func(*protocol.PDU) testkit.Response { return testkit.Response{Silent: true} })
	joined, half, cancelled := compose(tenant, joinedText), compose(tenant, halfText), compose(tenant, halfText)
	x.ids["joined"], x.ids["joined part"] = submit(tenant, joined[0]), submit(tenant, joined[1])
	x.ids["half"], x.secondHalf = submit(tenant, half[0]), half[1]
	x.ids["cancelled half"] = submit(tenant, cancelled[0])
	_, err := tenant.Cancel(x.ids["cancelled half"], "10690002")
	require.NoError(w.t, err)
	w.awaitStatus(x.ids["joined"], "delivered")
	tenant.Close()
}

func (w *world) fillReplies(x *traffic) {
	for to, body := range map[string]string{"10690002": "a reply that waits", "10699999": "a reply to nobody"} {
		require.NoError(w.t, w.main.SendReply(testkit.Reply{From: phone, To: to, Text: body}))
	}
	var err error
	x.halfReply, err = w.main.Compose(phone, "10690002", text.Content{Body: halfReply})
	require.NoError(w.t, err)
	require.NoError(w.t, w.main.SendReplyParts("up", x.halfReply[0]))
}

func (w *world) observe(x *traffic) {
	carrierID := submits(w.main, "await one")[0].ID
	paths := []string{
		"/admin/unclaimed", "/admin/events?tenant=shop", "/admin/holds", "shop /v1/opt-outs", "shop /v1/templates",
		"bulk /v1/usage", "bulk /v1/campaigns/await", "shop /v1/campaigns/paused",
		"/admin/messages?carrier_id=" + carrierID, "/admin/messages?phone=%2B8613810000007", "/admin/messages?direction=inbound",
		"/admin/messages?tenant=bound", "/admin/messages?tenant=bulk&campaign=await&limit=1000",
	}
	for name, id := range x.ids {
		// The text of a code is no longer shown.
		paths = append(paths, fmt.Sprintf("/admin/messages/%s?reveal=%t", id, !strings.Contains(name, "code")))
	}
	for _, path := range paths {
		x.seen[path] = w.get(path)
		require.NotRegexp(w.t, `"items":\[\]|"status":[45]\d\d`, x.seen[path], path)
	}
}

// requireWithin fails unless after has all that before has. It may have more fields.
func requireWithin(t *testing.T, before, after any, where string) {
	t.Helper()
	switch before := before.(type) {
	case map[string]any:
		require.IsType(t, before, after, where)
		for name, value := range before {
			// A timeline is worded by the program, from fields that are compared.
			if name != "timeline" {
				requireWithin(t, value, after.(map[string]any)[name], where+" "+name)
			}
		}
	case []any:
		require.Len(t, after, len(before), where)
		for i := range before {
			requireWithin(t, before[i], after.([]any)[i], fmt.Sprint(where, " ", i))
		}
	default:
		assert.Equal(t, before, after, where)
	}
}
