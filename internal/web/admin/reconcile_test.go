package admin_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/reconcile"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

const reconcileA = "POST /admin/channels/a/reconcile"

var threeParts = strings.Repeat("long ", 70)

// withKeysOfA gives the channel a more keys.
func withKeysOfA(keys string) string {
	return tokens + strings.Replace(business, "{name: a, protocol", "{name: a, "+keys+", protocol", 1)
}

// answerInTurn has a carrier give its next submits these outcomes.
func answerInTurn(c *testkit.Carrier, outcomes ...testkit.Outcome) {
	c.OnSubmit(func(testkit.Part) (next testkit.Outcome) {
		if len(outcomes) > 0 {
			next, outcomes = outcomes[0], outcomes[1:]
		}
		return next
	})
}

func withIDs(ids string) (outcomes []testkit.Outcome) {
	for id := range strings.FieldsSeq(ids) {
		outcomes = append(outcomes, testkit.Outcome{ID: id})
	}
	return outcomes
}

// reconciled lists the outcomes that occur, and then the total, as "outcome items their-parts/ours their-amount/ours".
func (w *world) reconciled(query, statement string) (totals []string) {
	w.t.Helper()
	report := decode[reconcile.Report](w.t, succeeded(w.t, w.as("viewer", reconcileA+query, statement)))
	for _, each := range append(report.Outcomes, report.Total) {
		if theirParts := "-"; each.Items > 0 {
			if each.Theirs.Parts != nil {
				theirParts = fmt.Sprint(*each.Theirs.Parts)
			}
			totals = append(totals, strings.TrimSpace(fmt.Sprintf("%s %d %s/%d %s/%s", each.Outcome, each.Items, theirParts, *each.Ours.Parts, each.Theirs.Amount, each.Ours.Amount)))
		}
	}
	return totals
}

func TestAStatementIsComparedByMessage(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		answerInTurn(w.a, withIDs("same dear twice ours each1 each2 each3 once1 once2 once3 short1 short2 short3 all all all")...)
		var ids []string
		for _, body := range []string{"a", "b", "c", "d", threeParts, threeParts, threeParts, threeParts} {
			ids = append(ids, w.send("shop", draft{To: phone, Text: body}))
		}
		const period = "?first_day=2000-01-01&last_day=2000-01-01"
		const statement = "id,cost\n00SAME,0.03\ndear,0.05\ntwice,0.03\ntwice,0.03\n=theirs,0.04\neach3,0.03\neach1,0.03\neach2,0.03\nonce2,0.09\nshort1,0.03\nall,0.03\nall,0.03\nall,0.03\n"
		assert.Equal(t, []string{
			"matched 4 10/10 0.3/0.3", "only_theirs 1 1/0 0.04/0", "only_ours 1 0/1 0/0.03", "count_differs 2 3/4 0.09/0.12", "price_differs 1 1/1 0.05/0.03", "9 15/16 0.48/0.48",
		}, w.reconciled(period, statement))
		assert.Equal(t, []string{
			"only_ours,2000-01-01,,ours," + ids[3] + ",0,1,0,0.03,-0.03,CNY,",
			"price_differs,2000-01-01,3,dear," + ids[1] + ",1,1,0.05,0.03,0.02,CNY,",
			"count_differs,2000-01-01,4,twice," + ids[2] + ",2,1,0.06,0.03,0.03,CNY,repeated",
			"only_theirs,,6,'=theirs,,1,0,0.04,0,0.04,CNY,",
			"count_differs,2000-01-01,11,short1," + ids[6] + ",1,3,0.03,0.09,-0.06,CNY,",
		}, strings.Fields(string(w.do(reconcileA+period+"&format=csv", statement).Body))[1:])

		assert.Contains(t, refused(t, w.as("viewer", reconcileA, statement), http.StatusUnprocessableEntity, "ambiguous"), "first_day")
		assert.Contains(t, refused(t, w.as("viewer", reconcileA+period, statement+"1.23E+18,0.03\n"), http.StatusUnprocessableEntity, "bad_lines"), "line 15")
		assert.Contains(t, w.reconciled(period+"&skip_bad=true&account=main", statement+"1.23E+18,0.03\n"), "9 15/16 0.48/0.48")
		assert.Contains(t, refused(t, w.as("viewer", reconcileA+period+"&currency=usd", statement), http.StatusConflict, "other_currency"), "CNY")
		assert.Empty(t, w.audited())
	})
}

func TestTheGatewaysOwnExportsMatchWholly(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		answerInTurn(w.a, testkit.Outcome{Close: true}, testkit.Outcome{}, testkit.Outcome{Close: true})
		w.send("shop", draft{To: phone, Text: "tried twice"})
		testkit.Advance(time.Minute)
		w.send("shop", draft{To: phone, Text: "never answered"})
		testkit.Advance(time.Minute)
		w.sendMany("bank", 40)
		// The parts of this one are answered on both sides of midnight.
		testkit.Advance(time.Until(time.Date(2000, 1, 1, 23, 59, 59, 0, time.UTC)))
		answerInTurn(w.a, testkit.Outcome{}, testkit.Outcome{Delay: 5 * time.Second})
		w.send("shop", draft{To: phone, Text: threeParts})
		testkit.Advance(time.Minute)
		require.Contains(t, w.export("/admin/statement", "channel", "carrier_id"), "a ")
		for _, export := range []string{"statement", "statement?last_day=2000-01-01", "statement?first_day=2000-01-02&channel=a", "usage?format=csv"} {
			totals := w.reconciled("", string(w.do("GET /admin/"+export, "").Body))
			require.Len(t, totals, 2, export)
			assert.Equal(t, "matched "+totals[1], totals[0], export)
		}
	})
}

func TestDailyTotalsFollowTheSuppliersZoneWhileMessagesAreKept(t *testing.T) {
	storyWith(t, tokens+business+"store: {retention: 100h}\n", func(t *testing.T, w *world) {
		for _, n := range []int{1, 2, 4, 8, 16} { // At 00:00 and 20:00 on the 1st, 16:00 on the 2nd, 12:00 on the 3rd and 08:00 on the 4th.
			w.sendMany("shop", n)
			if n < 16 {
				testkit.Advance(20 * time.Hour)
			}
		}
		const inUTC = "date,country,count,amount\n2000-01-01,CN,1,0.03\n2000-01-01,HK,2,0.06\n2000-01-02,CN,5,0.15\n2000-01-04,CN,16,0.5\n2000-01-05,CN,1,0.03\nTotal,,25,0.77\n"
		want := []string{"matched 1 3/3 0.09/0.09", "only_theirs 1 1/0 0.03/0", "only_ours 1 0/8 0/0.24", "count_differs 1 5/4 0.15/0.12", "price_differs 1 16/16 0.5/0.48", "5 25/31 0.77/0.93"}
		assert.Equal(t, want, w.reconciled("", inUTC))
		const inChina = "日期,条数\n2000-01-01,1\n2000-01-02,2\n2000-01-03,12\n"
		assert.Equal(t, []string{"matched 3 15/15 /0.45", "3 15/15 /0.45"}, w.reconciled("?time_zone=Asia/Shanghai", inChina))
		assert.Equal(t, []string{"matched 1 2/2 /0.06", "1 2/2 /0.06"}, w.reconciled("?first_day=2000-01-02&last_day=2000-01-02", "时区：北京时间\n"+inChina))

		testkit.Advance(21 * time.Hour)
		assert.Equal(t, want, w.reconciled("", inUTC))
		assert.Contains(t, refused(t, w.as("viewer", reconcileA+"?time_zone=Asia/Shanghai", inChina), http.StatusConflict, "not_kept"), "2000-01-01")
		refused(t, w.as("viewer", reconcileA, "id,date\nm1,2000-01-01\n"), http.StatusConflict, "not_kept")
	})
}

func TestAStatementMayWriteIDsAsReceiptsDo(t *testing.T) {
	storyWith(t, withKeysOfA("message_ids: {response: hex, receipt: decimal}"), func(t *testing.T, w *world) {
		answerInTurn(w.a, withIDs("1A")...)
		w.send("shop", draft{To: phone, Text: "hello"})
		assert.Contains(t, refused(t, w.as("viewer", reconcileA, "id,date\n26,2000-01-01\n"), http.StatusUnprocessableEntity, "ambiguous"), "ids=decimal")
		assert.Equal(t, "matched 1 1/1 /0.03", w.reconciled("?ids=decimal", "id,date\n26,2000-01-01\n")[0])
		assert.Equal(t, "matched 1 1/1 /0.03", w.reconciled("", "id,date\n0x1a,2000-01-01\n")[0])
	})
}

func TestASupplierThatBillsOnDeliveryIsOwedWhatArrives(t *testing.T) {
	storyWith(t, withKeysOfA("bill_on: delivery"), func(t *testing.T, w *world) {
		answerInTurn(w.a, testkit.Outcome{ID: "prompt"}, testkit.Outcome{ID: "failed", Receipts: []testkit.Receipt{{Word: "UNDELIV"}}},
			testkit.Outcome{ID: "late", Receipts: []testkit.Receipt{{Delay: 30 * time.Hour}}}, testkit.Outcome{ID: "unasked"})
		var ids []string
		for range 3 {
			ids = append(ids, w.send("shop", draft{To: phone, Text: "hello"}))
		}
		tenant := testkit.NewTenant(t, testkit.TenantConfig{Dialect: smpp, Network: w.net, Address: "127.0.0.1:2775", Login: "900001", Password: "shop-pw1"})
		testkit.Advance(time.Second)
		parts, err := tenant.Compose("10690001", phone, text.Content{Body: "no receipt, please"})
		require.NoError(t, err)
		parts[0].Receipt = protocol.NoReceipt
		_, err = tenant.Submit(parts[0])
		require.NoError(t, err)
		testkit.Advance(2 * time.Second)
		assert.Equal(t, []string{"2000-01-01 2 0.06"}, w.export("/admin/usage?format=csv&channel=a", "day", "billable_parts", "cost"))

		w.Reload(withKeysOfA("bill_on: submit"))
		testkit.Advance(31 * time.Hour)
		assert.Equal(t, []string{"2000-01-01 3 0.09"}, w.export("/admin/usage?format=csv&channel=a", "day", "billable_parts", "cost"))
		assert.Equal(t, []string{"3 0.09"}, w.export("/admin/reports/delivery?format=csv&since=2000-01-01T00:00:00Z", "billable_parts", "cost"))
		assert.Equal(t, []string{"2000-01-01 prompt", "2000-01-01 late", "2000-01-01 unasked"}, w.export("/admin/statement", "day", "carrier_id"))
		for i, cost := range []string{"0.03", "", "0.03"} {
			assert.Equal(t, cost, get[struct{ Attempts []struct{ Cost string } }](w, "/admin/messages/"+ids[i]).Attempts[0].Cost)
		}
		const statement = "id,date,parts,cost\nprompt,2000-01-01,1,0.03\nlate,2000-01-02,1,0.03\nunasked,2000-01-01,1,0.03\nfailed,2000-01-01,1,"
		assert.Equal(t, "matched 4 3/3 0.09/0.09", w.reconciled("", statement)[0])
		assert.Contains(t, string(w.do(reconcileA+"?format=csv", statement+"0.03").Body), "count_differs,2000-01-01,5,failed,"+ids[1]+",1,0,0.03,0,0.03,CNY,not_delivered")
	})
}

func TestAStatementsStatusesSayWhatIsBilledOnDelivery(t *testing.T) {
	storyWith(t, withKeysOfA("bill_on: delivery"), func(t *testing.T, w *world) {
		answerInTurn(w.a, testkit.Outcome{ID: "good"}, testkit.Outcome{ID: "bad", Receipts: []testkit.Receipt{{Word: "UNDELIV"}}})
		w.sendMany("shop", 1)
		w.sendMany("shop", 1)
		const period = "?first_day=2000-01-01&last_day=2000-01-01"
		for statement, want := range map[string]string{
			"id,status\ngood,Delivered\nbad,Not delivered\n":                              "matched 2 1/1 /0.03",
			"消息ID,状态,单价\ngood,DELIVRD,0.03\nbad,MK:0012,0.03\n":                           "matched 2 1/1 0.03/0.03",
			"date,status,count,amount\n2000-01-01,billed,1,0.03\n2000-01-01,failed,1,0\n": "matched 1 1/1 0.03/0.03",
			"id,status,amount\ngood,delivered,0.03\nbad,failed,0.03\n":                    "count_differs 1 1/0 0.03/0",
			"id,status\ngood,failed\nbad,failed\n":                                        "count_differs 1 0/1 /0.03",
		} {
			assert.Contains(t, w.reconciled(period, statement), want, statement)
		}
		assert.Equal(t, w.reconciled(period, "id,status\ngood,delivered\n"), w.reconciled(period, "id,status\ngood,delivered\nstranger,failed\n"))
		const inCodes = "id,result\ngood,0\nbad,1\n"
		assert.Contains(t, refused(t, w.as("viewer", reconcileA+period, inCodes), http.StatusUnprocessableEntity, "ambiguous"), "delivered=")
		assert.Equal(t, "matched 2 1/1 /0.03", w.reconciled(period+"&delivered=ok,+0", inCodes)[0])

		w.Reload(withKeysOfA("bill_on: submit"))
		assert.Contains(t, w.reconciled(period, "id,status\ngood,failed\n"), "matched 1 1/1 /0.03", "what is billed on submit is billed whatever follows")
	})
}

func TestCreditsAreSetAgainstCharges(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		answerInTurn(w.a, withIDs("old twice dear free")...)
		w.sendMany("shop", 1)
		testkit.Advance(24 * time.Hour)
		for range 3 {
			w.sendMany("shop", 1)
		}
		const period = "?first_day=2000-01-02&last_day=2000-01-02"
		assert.Equal(t, []string{"matched 2 2/2 0.06/0.06", "only_theirs 2 -1/0 -1.03/0", "count_differs 1 0/1 0/0.03", "5 1/3 -0.97/0.09"},
			w.reconciled(period, "id,amount\ntwice,0.03\ntwice,0.03\ntwice,-0.03\ndear,0.05\ndear,(0.02)\nfree,0.03\nfree,-0.03\nold,-0.03\n,-1\n"))
		assert.Equal(t, "matched 1 3/3 0.09/0.09", w.reconciled("", "date,count,amount\n2000-01-02,3,0.15\n2000-01-02,,-0.06\n")[0])

		const asDebits = "id,price\ntwice,-0.03\ndear,-0.03\nfree,-0.03\n"
		assert.Contains(t, refused(t, w.as("viewer", reconcileA+period, asDebits), http.StatusUnprocessableEntity, "ambiguous"), "negative=charges")
		assert.Equal(t, "matched 3 3/3 0.09/0.09", w.reconciled(period+"&negative=charges", asDebits)[0])
	})
}
