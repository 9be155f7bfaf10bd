package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/xuri/excelize/v2"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/residue"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	person       = "+8613912345678"
	personDigits = "3912345678"
	eraseThem    = `{"address": " +86 139-1234-5678 "}`
	intimate     = "the test was positive"
)

func (w *world) files() residue.Files {
	testkit.Advance(time.Second)
	return residue.OfPebble(w.t, w.Disk(), nodetest.DataDir)
}

func (w *world) operator(method, path, body string) gjson.Result {
	w.t.Helper()
	return w.expect(http.StatusOK, w.Admin(method, path, body))
}

func (w *world) sendToPerson(more string) string {
	w.t.Helper()
	return w.sendJSON(fmt.Sprintf(`{"to": %q, "text": %q %s}`, person, intimate, more))
}

// awaitPurge also shows that nobody has to ask for it.
func (w *world) awaitPurge(erasure gjson.Result) {
	w.t.Helper()
	state := func() string {
		return w.operator(http.MethodGet, "/admin/erasures/"+erasure.Get("id").Str, "").Get("state").Str
	}
	require.Equal(w.t, "erased", state())
	testkit.Advance(15 * time.Minute)
	require.Equal(w.t, "purged", state())
}

func TestAnErasedNumberAndItsTextsAreInNoAnswerAndNoFile(t *testing.T) {
	s := setup{top: "messages: {tenant_wait: 1m}", shop: `per_phone: {messages: 100, period: 24h}, prices: [{price: 0.05}]`}
	story(t, s, func(t *testing.T, w *world) {
		w.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Status: 500} })
		w.operator(http.MethodPost, "/admin/trace", `{"channel": "a", "account": "main", "seconds": 3600}`)
		w.api(http.StatusNoContent, http.MethodPost, "/v1/opt-outs", `{"numbers": ["`+person+`"]}`)
		w.refusedJSON(http.StatusForbidden, "opted_out", `{"to": "`+person+`", "text": "Sale", "class": "marketing"}`)
		w.api(http.StatusNoContent, http.MethodDelete, "/v1/opt-outs/"+person, "")
		bystander := w.delivered(w.send("for somebody else"))
		ids := []string{w.delivered(w.sendToPerson(`, "reference": "order-1` + personDigits + `", "campaign": "spring", "once_per": "phone"`))}
		once := func() nodetest.Answer {
			return w.API(shop.key, http.MethodPost, "/v1/messages", `{"to": "`+person+`", "text": "`+intimate+`"}`, "Idempotency-Key", "k")
		}
		ids = append(ids, w.expect(http.StatusAccepted, once()).Get("messages.0.id").Str, w.sendAs(bank, draft{To: []string{person}, Text: intimate})[0])
		for _, reply := range []testkit.Reply{
			{To: shop.sender, Text: intimate}, {To: "10659999", Text: intimate}, {To: shop.sender, Text: intimate + strings.Repeat(" and more", 30), Order: []int{1}},
		} {
			reply.Login, reply.From = carrierLogin, person[1:]
			require.NoError(t, w.smsc.SendReply(reply))
		}
		upload := w.api(http.StatusCreated, http.MethodPost, "/v1/uploads", "phone,text\n"+person+","+intimate+"\n").Get("id").Str
		testkit.Advance(5 * time.Second)

		everything := func() (all map[string]string) {
			all = map[string]string{"upload": string(w.API(shop.key, http.MethodGet, "/v1/uploads/"+upload+"/table", "").Body), "once": string(once().Body)}
			for _, path := range []string{"messages", "unclaimed", "audit", "trace?channel=a&account=main&reveal=true", "messages/" + ids[0] + "?reveal=true", "messages/" + ids[2] + "?reveal=true"} {
				all[path] = w.operator(http.MethodGet, "/admin/"+path, "").Raw
			}
			all["own"] = w.api(http.StatusOK, http.MethodGet, "/v1/messages", "").Raw
			all["export"] = w.operator(http.MethodPost, "/admin/export", eraseThem).Get("messages").Raw
			all["refusals"] = w.operator(http.MethodPost, "/admin/export", eraseThem).Get("refusals").Raw
			return all
		}
		for name, shown := range everything() {
			assert.Contains(t, shown, personDigits, name)
		}
		require.Contains(t, everything()["export"], intimate)
		require.NotEmpty(t, w.files().With(person))
		require.NotEmpty(t, w.files().With(intimate))
		usage := w.operator(http.MethodGet, "/admin/usage", "").Raw

		erasure := w.operator(http.MethodPost, "/admin/erase", eraseThem)
		require.Equal(t, `["erased",6,1]`, erasure.Get("[state,messages,uploads]").Raw)
		for name, shown := range everything() {
			assert.NotContains(t, shown, personDigits, name)
			assert.NotContains(t, shown, intimate, name)
		}
		require.Contains(t, string(once().Body), ids[1], "a repeated request still sends nothing")
		w.shows(ids[0], "[status,erased,to,reference,price]", `["delivered",true,"","order-erased","0.05"]`)
		w.shows(bystander, "[to,text]", `["`+phone+`","for somebody else"]`)
		require.Equal(t, usage, w.operator(http.MethodGet, "/admin/usage", "").Raw)
		require.Equal(t, "address.erase", w.operator(http.MethodGet, "/admin/audit", "").Get(`items.#(detail=="`+erasure.Get("id").Str+`").what`).Str)
		require.Zero(t, w.operator(http.MethodPost, "/admin/erase", eraseThem).Get("messages").Int())

		heard := len(w.hook.Calls())
		w.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{} })
		w.CutPower()
		w.awaitPurge(erasure)
		require.Empty(t, w.files().With(person))
		require.Empty(t, w.files().With(intimate))
		require.NotEmpty(t, w.files().With("for somebody else"))
		require.NotContains(t, w.Log(), personDigits)
		var told string
		for _, call := range w.hook.Calls()[heard:] {
			told += string(call.Body)
		}
		for _, tenant := range []string{"shop", "bank"} {
			w.operator(http.MethodPost, "/admin/events/replay", `{"tenant": "`+tenant+`"}`)
		}
		testkit.Advance(time.Minute)
		for _, call := range w.hook.Calls()[heard:] {
			told += string(call.Body)
		}
		require.Contains(t, told, ids[0], "the tenant still hears the status")
		require.NotContains(t, told, personDigits)
		require.NotContains(t, told, intimate)

		w.shows(w.delivered(w.sendToPerson("")), "[to,text]", fmt.Sprintf("[%q,%q]", person, intimate))
	})
}

func TestErasureCancelsWhatHasNotLeftAndSettlesTheRest(t *testing.T) {
	stories(t, everyDialect, setup{shop: `prepaid: true, bill_on: delivery, prices: [{price: 1}]`}, func(t *testing.T, w *world) {
		w.operator(http.MethodPost, "/admin/tenants/shop/top-ups", `{"amount": "10", "reference": "r"}`)
		late := []testkit.Receipt{{Delay: time.Minute}}
		w.script(testkit.Outcome{Receipts: late}, testkit.Outcome{Receipts: late}, testkit.Outcome{Delay: 10 * time.Second}, testkit.Outcome{Delay: 10 * time.Second, Close: true})
		tenant := w.bind(shop)
		part := w.compose(tenant, intimate)[0]
		part.To[0] = []byte(person[1:])
		bound := w.submit(tenant, part)
		awaiting := w.sendToPerson("")
		testkit.Advance(time.Second)
		inFlight := w.sendToPerson("")
		testkit.Advance(time.Second)
		scheduled := w.sendToPerson(`, "send_at": "` + time.Now().Add(time.Hour).Format(time.RFC3339) + `"`)
		w.api(http.StatusNoContent, http.MethodPost, "/v1/opt-outs", `{"numbers": ["`+person+`"]}`)

		require.Equal(t, `[4,1]`, w.api(http.StatusOK, http.MethodPost, "/v1/erase", eraseThem).Get("[messages,cancelled]").Raw)
		w.shows(scheduled, "[status,reason_code,to]", `["cancelled","address_erased",""]`)
		w.shows(inFlight, "[status,to,text_not_kept]", `["queued","",true]`)
		w.delivered(awaiting)
		w.delivered(inFlight)
		w.receipts(tenant, protocol.Delivered, bound...)
		require.Equal(t, "7", w.api(http.StatusOK, http.MethodGet, "/v1/balance", "").Get("balance").Str)
		w.refusedJSON(http.StatusForbidden, "opted_out", `{"to": "`+person+`", "text": "Sale", "class": "marketing"}`)
		require.Equal(t, `["opt-outs"]`, w.api(http.StatusOK, http.MethodPost, "/v1/export", eraseThem).Get("lists.#.list").Raw)

		// One that is in doubt would be sent again.
		inDoubt := w.sendToPerson("")
		testkit.Advance(time.Second)
		w.api(http.StatusOK, http.MethodPost, "/v1/erase", eraseThem)
		w.becomes(inDoubt, "unknown")
		testkit.Advance(2 * time.Hour)
		require.Len(t, w.smsc.Submits(), 4)
	})
}

func TestATenantErasesOnlyItsOwnAndInEveryMedium(t *testing.T) {
	s := setup{
		top: `routes: [{channels: [a]}, {match: {medium: email}, channels: [mail]}, {match: {medium: inbox}, channels: [inbox]}]
plans: [{name: both, steps: [{medium: inbox, wait: 1h, until: read}, {medium: email}, {medium: sms}]}]`,
		suppliers: []supplied{mailChannel(""), inboxChannel},
	}
	story(t, s, func(t *testing.T, w *world) {
		const email = `{"medium": "email", "to": "Ann@example.com", "subject": "` + intimate + `", "text": "t"}`
		mail, boxed := w.sendJSON(email), w.sendJSON(`{"medium": "inbox", "to": "42", "text": "kept"}`)
		plan := `{"plan": "both", "to": "` + person + `", "addresses": {"email": "ann@example.com", "inbox": "42"}, "subject": "s", "text": "` + intimate + `"}`
		planned := w.expect(http.StatusAccepted, w.API(shop.key, http.MethodPost, "/v1/messages", plan, "Idempotency-Key", "k")).Get("messages.0.id").Str
		banks := w.expect(http.StatusAccepted, w.API(bank.key, http.MethodPost, "/v1/messages", email)).Get("messages.0.id").Str
		testkit.Advance(5 * time.Second)
		inbox := func() string { return w.api(http.StatusOK, http.MethodGet, "/v1/inbox/42", "").Get("items.#.text").Raw }
		require.Contains(t, inbox(), intimate)

		erasure := w.api(http.StatusOK, http.MethodPost, "/v1/erase", `{"address": "Ann <ANN@example.com>"}`)
		require.EqualValues(t, 2, erasure.Get("messages").Int())
		w.shows(mail, "[to,erased,bodies]", `["",true]`)
		w.shows(planned, "[to,steps.#.to]", `["",["","",""]]`)
		require.Equal(t, `["kept"]`, inbox())
		require.Contains(t, string(w.API(bank.key, http.MethodGet, "/v1/messages/"+banks, "").Body), intimate)
		w.expect(http.StatusNotFound, w.API(bank.key, http.MethodGet, "/v1/erasures/"+erasure.Get("id").Str, ""))

		w.operator(http.MethodPost, "/admin/erase", `{"address": "inbox:42"}`)
		require.Equal(t, `[]`, inbox())
		w.shows(boxed, "erased", "true")
		w.awaitPurge(w.operator(http.MethodPost, "/admin/erase", `{"address": "ann@example.com", "tenant": "bank"}`))
		for _, text := range []string{"nn@example.com", person, intimate} {
			require.Empty(t, w.files().With(text), text)
		}
		testkit.Advance(2 * time.Hour)
		require.Len(t, w.requests("mail", 2), 2, "the plan takes no further step")

		for _, body := range []string{`{}`, `{"address": " "}`, `{"address": "ann@"}`, `{"address": "call me"}`} {
			require.Equal(t, "address", w.api(http.StatusBadRequest, http.MethodPost, "/v1/erase", body).Get("field").Str)
		}
		w.expect(http.StatusNotFound, w.Admin(http.MethodPost, "/admin/erase", `{"address": "ann@example.com", "tenant": "nobody"}`))
		w.expect(http.StatusBadRequest, w.Admin(http.MethodPost, "/admin/erase", `{"address": "ann@example.com", "tenant": " "}`))
	})
}

func TestErasureReachesTheNumberAsRulesRewroteIt(t *testing.T) {
	const rewritten = "+8613112345678"
	s := setup{shop: `rewrite: [{prefix: {from: "+86139", to: "+86131"}}]`, channel: `rewrite: [{sender: "10698888"}]`}
	story(t, s, func(t *testing.T, w *world) {
		sent := w.expect(http.StatusAccepted, w.API(shop.key, http.MethodPost, "/v1/messages", `{"to": "`+person+`", "text": "t"}`, "Idempotency-Key", "k"))
		w.delivered(sent.Get("messages.0.id").Str)
		require.NoError(t, w.smsc.SendReply(testkit.Reply{Login: carrierLogin, From: rewritten[1:], To: "10698888", Text: intimate}))
		require.NotEmpty(t, w.files().With(rewritten))

		w.awaitPurge(w.api(http.StatusOK, http.MethodPost, "/v1/erase", eraseThem))
		for _, text := range []string{person, rewritten, intimate} {
			require.Empty(t, w.files().With(text), text)
		}
	})
}

func TestAnErasureThatIsCutShortIsFinishedAfterTheRestart(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		const count = 1200
		w.sendAs(shop, draft{To: strings.Fields(strings.Repeat(person+" ", count)), Text: intimate})
		testkit.Advance(time.Minute)
		var pages atomic.Int32
		w.Faults.OnCommit(func(batch *store.Batch) (bool, error) {
			if len(batch.Changes) > 0 && batch.Changes[0].Redacts && pages.Add(1) > 1 {
				return false, store.ErrFull
			}
			return true, nil
		})
		erasure := w.expect(http.StatusAccepted, w.Admin(http.MethodPost, "/admin/erase", eraseThem))
		require.Equal(t, "erasing", erasure.Get("state").Str)
		erased := w.operator(http.MethodGet, "/admin/messages?limit=1000", "").Get("items.#(erased==true)#|#").Int()
		require.True(t, 0 < erased && erased < 1000, erased)

		afterwards := w.sendAs(shop, draft{To: []string{person}, Text: "afterwards"})[0]
		w.CutPower()
		testkit.Advance(time.Second)
		require.Equal(t, `["`+afterwards+`"]`, w.operator(http.MethodPost, "/admin/export", eraseThem).Get("messages.#.id").Raw)
		w.awaitPurge(erasure)
		require.Empty(t, w.files().With(intimate))
	})
}

func TestAnUploadThatIsBeingSentGoesOnWithoutTheErasedRows(t *testing.T) {
	rows := [][]string{{"phone", "text"}, {"8613900000001", "two\nlines"}}
	for _, number := range phones(2, 37) {
		rows = append(rows, []string{number, "hello"})
	}
	rows = append(rows, []string{"+86 139 1234 5678", intimate}, []string{person, ""}, []string{"+8613900000099", "last"})
	var csv strings.Builder
	book := excelize.NewFile()
	for i, row := range rows {
		fmt.Fprintf(&csv, "%s;\"%s\"\r\n", row[0], row[1])
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	var xlsx bytes.Buffer
	require.NoError(t, book.Write(&xlsx))
	for name, file := range map[string]string{"csv": csv.String(), "xlsx": xlsx.String()} {
		t.Run(name, func(t *testing.T) {
			story(t, setup{shop: "rate: 1"}, func(t *testing.T, w *world) {
				path := "/v1/uploads/" + w.api(http.StatusCreated, http.MethodPost, "/v1/uploads", file).Get("id").Str
				w.api(http.StatusOK, http.MethodPost, path+"/preview", `{}`)
				w.api(http.StatusAccepted, http.MethodPost, path+"/send", `{}`)
				testkit.Advance(5 * time.Second)
				require.Contains(t, w.api(http.StatusOK, http.MethodGet, path+"/skipped", "").Raw, personDigits)

				require.EqualValues(t, 1, w.operator(http.MethodPost, "/admin/erase", eraseThem).Get("uploads").Int())
				require.EqualValues(t, 1, w.operator(http.MethodPost, "/admin/erase", `{"address": "+8613900000038"}`).Get("uploads").Int())
				require.NotContains(t, w.api(http.StatusOK, http.MethodGet, path+"/skipped", "").Raw, personDigits)
				w.expect(http.StatusNoContent, w.Admin(http.MethodPost, "/admin/purge", ""))
				require.Empty(t, w.files().With(intimate))
				testkit.Advance(2 * time.Minute)
				require.Equal(t, "sent", w.api(http.StatusOK, http.MethodGet, path, "").Get("state").Str)
				sent := fmt.Sprint(w.smsc.Texts())
				require.Len(t, w.smsc.Texts(), len(rows)-4)
				require.Contains(t, sent, "last")
				require.NotContains(t, sent, personDigits)
			})
		})
	}
}

func TestAnAddressThatCouldBeAWordOrADateCountsOnlyAsARecipient(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		for _, file := range []string{"phone,customer\n+8613800138000,2027-01-04\n", "phone,customer\n+45 20 27 01 04,Ann\n"} {
			w.api(http.StatusCreated, http.MethodPost, "/v1/uploads", file)
		}
		for address, uploads := range map[string]int64{"inbox:customer": 0, "+4520270104": 1} {
			require.Equal(t, uploads, w.operator(http.MethodPost, "/admin/erase", `{"address": "`+address+`"}`).Get("uploads").Int(), address)
		}
		left := w.api(http.StatusOK, http.MethodGet, "/v1/uploads", "").Get("items.0.id").Str
		require.Contains(t, w.api(http.StatusOK, http.MethodGet, "/v1/uploads/"+left+"/table", "").Raw, "2027-01-04")
	})
}

func TestTextsLeaveBeforeTheirRecords(t *testing.T) {
	s := setup{top: "routes: [{channels: [a]}, {match: {medium: inbox}, channels: [inbox]}]\nstore: {retention: 30d}", suppliers: []supplied{inboxChannel}}
	story(t, s, func(t *testing.T, w *world) {
		w.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Status: 500} })
		old := w.delivered(w.sendToPerson(""))
		w.delivered(w.sendJSON(`{"medium": "inbox", "to": "42", "text": "` + intimate + `"}`))
		require.NoError(t, w.smsc.SendReply(testkit.Reply{Login: carrierLogin, From: person[1:], To: shop.sender, Text: intimate}))
		scheduled := w.sendJSON(`{"to": "` + person + `", "text": "still to be sent", "send_at": "` + time.Now().Add(time.Hour).Format(time.RFC3339) + `"}`)
		testkit.Advance(30 * time.Minute)
		require.NotEmpty(t, w.files().With(intimate))

		// It holds for the texts that are stored already.
		w.Reload(strings.Replace(w.yaml(), "retention: 30d", "retention: 30d, text_retention: 20m", 1))
		recent := w.delivered(w.send("recent"))
		w.shows(old, "[status,to,text,text_not_kept]", `["delivered","`+person+`",true]`)
		testkit.Advance(2 * time.Minute)
		w.shows(recent, "text", `"recent"`)
		require.Equal(t, "[]", w.api(http.StatusOK, http.MethodGet, "/v1/inbox/42", "").Get("items").Raw)

		testkit.Advance(2 * time.Hour)
		w.delivered(scheduled)
		require.Contains(t, fmt.Sprint(w.smsc.Texts()), "still to be sent")
		for _, text := range []string{intimate, "still to be sent"} {
			require.Empty(t, w.files().With(text), text)
		}
		require.EqualValues(t, 3, w.operator(http.MethodPost, "/admin/export", eraseThem).Get("messages.#").Int())
	})
}

func TestATenantsUnfinishedErasuresAreBoundedAndHoldUpNobody(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.delivered(w.sendToPerson(""))
		w.Faults.OnCommit(func(batch *store.Batch) (bool, error) {
			if slices.ContainsFunc(batch.Entries, func(e store.EntryWrite) bool { return e.Delete && strings.HasPrefix(e.Name, "jshop") }) {
				return false, store.ErrFull
			}
			return true, nil
		})
		var requests sync.WaitGroup
		for range 100 {
			requests.Go(func() {
				assert.Equal(t, http.StatusAccepted, w.API(shop.key, http.MethodPost, "/v1/erase", eraseThem).Status)
			})
			testkit.Advance(time.Second)
		}
		require.Equal(t, "too_many_erasures", w.api(http.StatusTooManyRequests, http.MethodPost, "/v1/erase", eraseThem).Get("code").Str)
		w.expect(http.StatusOK, w.API(bank.key, http.MethodPost, "/v1/erase", eraseThem))
		requests.Wait()
		w.Faults.Fail(nil)
		testkit.Advance(time.Minute)
		w.api(http.StatusOK, http.MethodPost, "/v1/erase", eraseThem)
	})
}
