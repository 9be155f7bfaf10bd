package actors

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

// loseReceipts has n messages accepted with no receipt, and then cuts the link.
func (w *world) loseReceipts(n int64, answer testkit.QueryOutcome) *testkit.Tenant {
	tenant := w.tenant()
	w.refuseFirst(n, testkit.Outcome{NoReceipt: true})
	w.stream(tenant, int(n))
	w.carrier.OnQuery(func(string) testkit.QueryOutcome { return answer })
	testkit.Advance(12 * time.Second)
	w.carrier.Cut()
	return tenant
}

func TestAfterABreakTheCarrierIsAskedAtALimitedRate(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant := w.loseReceipts(40, testkit.QueryOutcome{State: protocol.Delivered})
		testkit.Advance(1950 * time.Millisecond)
		require.InDelta(w, 19, w.carrier.Counts().Queries, 1)
		w.expectDelivered(tenant, 40)
	})
}

func TestS11AQueryThatTeachesNothingResendsNothing(t *testing.T) {
	for answer, queries := range map[testkit.QueryOutcome]int64{
		{Response: testkit.Response{Nack: true, Status: 0x03}}: 1,
		{Response: testkit.Response{Status: 0x67}}:             5,
		{Response: testkit.Response{Status: 0x0C}}:             5,
		{State: protocol.Unknown}:                              5,
	} {
		run(t, setup{}, func(w *world) {
			tenant := w.loseReceipts(5, answer)
			testkit.Advance(time.Minute)
			counts := w.carrier.Counts()
			require.Equal(w, []int64{queries, 5, 2}, []int64{counts.Queries, counts.Submits, counts.Logins})
			require.Empty(w, tenant.Receipts())
		})
	}
}

func TestAForgottenIDIsSentAgainWhenAskedFor(t *testing.T) {
	run(t, setup{account: "query: {resend: true}"}, func(w *world) {
		w.expectDelivered(w.loseReceipts(2, testkit.QueryOutcome{Response: testkit.Response{Status: 0x0C}}), 2)
	})
}
