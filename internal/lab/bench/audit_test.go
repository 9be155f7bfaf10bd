package bench

import (
	"cmp"
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
)

func TestTheAuditNoticesEveryWrongReceipt(t *testing.T) {
	hear := func(a *audit, message int64, id string, state protocol.State) {
		to := []byte(firstRecipient)
		setRecipient(to, message)
		a.heard(to, []byte(id), state)
	}
	right := func(a *audit, message int64, id string) { hear(a, message, id, a.state(message)) }
	for name, c := range map[string]struct {
		receipts func(*audit)
		want     string
	}{
		"right":    {func(a *audit) { right(a, 1, "b"); right(a, 0, "a") }, ""},
		"swapped":  {func(a *audit) { right(a, 0, "b"); right(a, 1, "a") }, "do not name"},
		"missing":  {func(a *audit) { right(a, 0, "a") }, "do not name"},
		"repeated": {func(a *audit) { right(a, 0, "a"); right(a, 1, "b"); right(a, 1, "b") }, "do not name"},
		"status":   {func(a *audit) { hear(a, 0, "a", protocol.Expired) }, "and the carrier said"},
		"stranger": {func(a *audit) { right(a, 2, "c") }, "the carrier sent none"},
	} {
		ctx, a := newAudit(t.Context(), 2)
		a.accepted(0, []byte("a"))
		a.accepted(1, []byte("b"))
		c.receipts(a)
		if err := cmp.Or(context.Cause(ctx), a.verify()); c.want == "" {
			require.NoError(t, err, name)
		} else {
			require.ErrorContains(t, err, c.want, name)
		}
	}
}

func TestTheMixHasItsStatedShares(t *testing.T) {
	const messages = 100_000
	_, a := newAudit(t.Context(), 0)
	a.unreportedPercent = mixedUnreportedPercent
	mix := newMix(a)
	counts, ids := map[string]float64{}, map[string]bool{}
	for message := range int64(messages) {
		ids[a.carrierID(partKey{message: message})] = true
		for name, has := range map[string]bool{
			"long": mix.textOf(message)&longText != 0, "chinese": mix.textOf(message)&inChinese != 0,
			"unreported": !a.reported(message), "failed": a.state(message) != protocol.Delivered,
			"http": mix.tenantOf(message).overHTTP, "largest": mix.tenantOf(message) == mix.tenants[0],
			"within 4 s": receiptDelay() < medianReceiptDelay,
		} {
			if has {
				counts[name] += 100.0 / messages
			}
		}
	}
	require.Len(t, ids, messages)
	require.InDeltaMapValues(t, map[string]float64{
		"long": 15, "chinese": 40, "unreported": 3, "failed": 10, "http": 14.6, "largest": 17, "within 4 s": 50,
	}, counts, 1)
}
