package bench

import (
	"cmp"
	"context"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	prepaidRow = "prepaid"

	prepaidPrice model.Money = 50_000
	// prepaidMessages is for each turn, so that the turns of one kind add up to the row late.
	prepaidMessages = lateMessages / turns
)

func init() { register(5, row{name: prepaidRow, run: prepaid}) }

// prepaid is late for a tenant that pays from a balance, in turns with late itself.
func prepaid(ctx context.Context, s *suite) (measurement, error) {
	found, err := s.inTurns(ctx,
		row{name: "postpaid", run: onRig(setup{}, func(ctx context.Context, r *rig) (measurement, error) { return r.relayLate(ctx, prepaidMessages, nil) })},
		row{name: prepaidRow, run: onRig(setup{TenantKeys: fmt.Sprintf("prepaid: true\n    low_balance: 10\n    prices: [{price: %s}]", prepaidPrice)}, spendAll)},
	)
	if err != nil {
		return measurement{}, err
	}
	m := found[1]
	m.goals = []goal{share(prepaidRow, m.rate, lateRow, found[0].rate, 85)}
	m.note = fmt.Sprintf("%s in the same turns: %.0f/s at %s", lateRow, found[0].rate, micros(found[0].cpu))
	return m, nil
}

// spendAll pays in exactly the price of the messages, and fails unless every one is accepted and nothing is left.
func spendAll(ctx context.Context, r *rig) (m measurement, err error) {
	amount := prepaidPrice * model.Money(cmp.Or(r.suite.Messages, prepaidMessages))
	if _, err := call(r.Admin+"/admin/tenants/"+tenantName+"/top-ups", fmt.Sprintf(`{"amount": "%s", "reference": "bench"}`, amount)); err != nil {
		return m, err
	}
	if m, err = r.relayLate(ctx, prepaidMessages, nil); err != nil {
		return m, err
	}
	var left view.Funds
	answer, err := call(r.API+"/v1/balance", "")
	if err = cmp.Or(err, json.Unmarshal(answer, &left)); err == nil && (left.Balance != "0" || left.Reserved != "0") {
		err = fmt.Errorf("the messages cost all of %s, yet %s is left and %s reserved", amount, left.Balance, left.Reserved)
	}
	return m, err
}
