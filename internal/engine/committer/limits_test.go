package committer_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/protocol"
)

func shopWith(setting string) string { return strings.Replace(shop, "sender:", setting+", sender:", 1) }

// refusals sends, and returns each recipient's refusal code.
func (w *world) refusals(whole bool, body string, options ...option) []string {
	work, _ := w.work("shop", body, options...)
	work.Whole = whole
	return w.refusalsOf(work)
}

func (w *world) refusalsOf(work *committer.Work) (codes []string) {
	w.do(work)
	for _, submit := range work.Submits {
		if codes = append(codes, ""); submit.Refusal != nil {
			codes[len(codes)-1] = submit.Refusal.Code
		}
	}
	return codes
}

func TestDailyQuotaCountsPartsAndStartsAgainAtMidnightInTheBillingZone(t *testing.T) {
	run(t, shopWith("daily_quota: 7")+oneChannel+"billing: {time_zone: Asia/Shanghai}", func(t *testing.T, w *world) {
		require.Equal(t, []string{"daily_quota", "daily_quota", "daily_quota"}, w.refusals(true, threeParts, to(phones(3)...)))
		require.Equal(t, []string{"", "", "daily_quota"}, w.refusals(false, threeParts, to(phones(3)...)))
		w.Crash()
		require.Equal(t, []string{"", "daily_quota"}, w.refusals(false, "hello", to(phones(2)...)))
		wait(16*time.Hour - time.Second)
		require.Equal(t, []string{"daily_quota"}, w.refusals(false, "hello"))
		wait(time.Second)
		require.Equal(t, []string{""}, w.refusals(false, "hello"))
	})
}

func TestCreditIsGivenBackForWhatIsNotCharged(t *testing.T) {
	run(t, shopWith("credit_limit: 0.1, prices: [{price: 0.05}]")+oneChannel, func(t *testing.T, w *world) {
		carrier := w.carrier("a", 8)
		require.Equal(t, []string{"", "", "credit_limit"}, w.refusals(false, "hello", to(phones(3)...)))
		deliveries := carrier.take()
		carrier.accept(deliveries[0])
		carrier.end(refusal(deliveries[1], 0, protocol.Permanent))
		require.Equal(t, []string{"", "credit_limit"}, w.refusals(false, "hello", to(phones(2)...)))
	})
}

func TestMessagesToOnePhoneAreLimitedOverASlidingPeriod(t *testing.T) {
	run(t, shopWith("per_phone: {messages: 2, period: 1h}")+oneChannel, func(t *testing.T, w *world) {
		w.send("one")
		wait(30 * time.Minute)
		require.Equal(t, []string{"", "per_phone_limit", ""}, w.refusals(false, "two", to(phone, phone, "+8613900000000")))
		wait(30 * time.Minute)
		require.Equal(t, []string{"", "per_phone_limit"}, w.refusals(false, "three", to(phone, phone)))
	})
}

func TestIdempotencyKeyHoldsWithinOneCommitAndAcrossACrashUntilItExpires(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		keyed := func(answer string) *committer.Work {
			work, _ := w.work("shop", answer)
			work.Idempotency = &committer.Idempotency{Tenant: "shop", Key: "k", Answer: func() []byte { return []byte(answer) }}
			return work
		}
		first, second, third := keyed("first"), keyed("second"), keyed("third")
		w.Committer.Post(first)
		w.do(second)
		w.Crash()
		w.do(third)
		require.Nil(t, first.Idempotency.Earlier)
		require.Equal(t, "first", string(second.Idempotency.Earlier))
		require.Equal(t, "first", string(third.Idempotency.Earlier))
		carrier := w.carrier("a", 8)
		carrier.one()
		wait(25 * time.Hour)
		w.do(keyed("fourth"))
		carrier.one()
	})
}

func TestTenantOwesAPartOnceAndTheSupplierMayBillEveryTry(t *testing.T) {
	priced := strings.Replace(oneChannel, "accounts:", "prices: [{price: 0.02}], accounts:", 1)
	for billOn, charged := range map[string]int64{"submit": 4, "delivery": 1} {
		run(t, shopWith("prices: [{price: 0.05}], bill_on: "+billOn)+priced, func(t *testing.T, w *world) {
			w.send(threeParts)
			w.send("hello")
			w.carrier("a", 8).take()
			w.Crash()
			carrier := w.carrier("a", 8)
			deliveries := carrier.take()
			carrier.accept(deliveries[0], "L1", "L2", "L3")
			carrier.accept(deliveries[1], "S")
			w.receipt("a", "L2", protocol.Undeliverable)
			w.receipt("a", "S", protocol.Delivered)
			w.Crash()
			require.Equal(t, usage.Values{
				usage.Accepted: 2, usage.Sent: 2, usage.Delivered: 1, usage.Failed: 1, usage.Finished: 2,
				usage.ChargedParts: charged, usage.Charge: charged * 50_000, usage.BillableParts: 8, usage.Cost: 160_000,
			}, w.usage())
			totals, err := w.Committer.Totals(t.Context(), "shop", time.Now().UTC().Format("20060102"), "")
			require.NoError(t, err)
			require.Equal(t, protocol.DayTotals{Messages: 2, Recipients: 2, Delivered: 1, Failed: 1}, totals)
		})
	}
}

const listener = `listeners: [{name: in, protocol: smpp, listen: "127.0.0.1:2775"}]
`

func TestShortIDsDoNotRepeatAfterACrash(t *testing.T) {
	run(t, shop+oneChannel+listener, func(t *testing.T, w *world) {
		seen := map[uint32]bool{}
		for range 2 {
			for range 5000 {
				id, err := w.Committer.ShortID()
				require.NoError(t, err)
				seen[id] = true
			}
			w.Crash()
		}
		require.Len(t, seen, 10_000)
	})
}
