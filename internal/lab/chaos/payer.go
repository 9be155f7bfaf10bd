package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/chaos/check"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	topUpInterval = time.Second
	// scheduledLabel keeps the messages that are only there to hold money out of the other rules' usage.
	scheduledLabel = "tomorrow"
)

// funding is how a tenant pays.
type funding uint8

const (
	postpaid funding = iota
	// ample never runs out.
	ample
	// scarce is topped up only once it has run out, so the nodes race for its last money again and again.
	scarce
)

// Prepaid is for the configuration.
func (f funding) Prepaid() bool { return f != postpaid }

// payer tops up one prepaid tenant, and keeps its own record of that. One goroutine at a time uses it.
type payer struct {
	*customer
	wallet check.Wallet
	// unsure are the references that were never answered.
	unsure []string
	// unpaid is the world's count at the last top-up.
	unpaid int64
}

func newPayers(customers []*customer) (payers []*payer) {
	for _, c := range customers {
		if c.Funding.Prepaid() {
			payers = append(payers, &payer{customer: c, wallet: check.Wallet{Tenant: c.Name, TopUps: map[string]model.Money{}}})
		}
	}
	return payers
}

// offered is the price of one part for each message that the tenant tries in some time.
func (p *payer) offered(in time.Duration) model.Money {
	return model.Money(in.Seconds()*float64(p.world.rate)/float64(len(p.world.customers))+1) * p.Price
}

// open pays in the first money, and ties some of it up in a message that will not leave during the run.
func (p *payer) open(ctx context.Context) {
	w, first := p.world, 10*p.Price
	if p.Funding == ample {
		first += 10 * p.offered(w.duration)
	}
	p.wallet.TopUps["first"] = first
	p.retryOnEachNode(ctx, func(node int) error { return p.post(node, "first") })
	later := &view.Send{Draft: view.Draft{
		To: []string{w.nextPhone()}, Text: "Later", Label: scheduledLabel, SendAt: time.Now().Add(w.duration + 24*time.Hour),
	}}
	p.retryOnEachNode(ctx, func(node int) error {
		_, err := p.api(node).Send(ctx, scheduledLabel, later)
		return err
	})
	p.wallet.Scheduled++
}

// topUp sends a new reference to two nodes, as an operator does who is not sure that the first took it.
func (p *payer) topUp(random *rand.Rand) {
	unpaid := p.world.unpaid.Load()
	if p.Funding == scarce && unpaid == p.unpaid {
		return
	}
	p.unpaid = unpaid
	reference, node := fmt.Sprint("invoice-", len(p.wallet.TopUps)), random.IntN(p.world.nodes)
	p.wallet.TopUps[reference] = p.offered(3*topUpInterval) + model.Money(random.Int64N(int64(p.Price)))
	if first, second := p.post(node, reference), p.post(node+1, reference); first != nil && second != nil {
		p.unsure = append(p.unsure, reference)
	}
}

func (p *payer) post(node int, reference string) error {
	err := p.read(node, "/balance", "", &p.wallet.Balance)
	if err == nil {
		p.wallet.Seen = append(p.wallet.Seen, p.wallet.Balance.Balance)
	}
	return p.read(node, "/top-ups", fmt.Sprintf(`{"amount": "%s", "reference": %q}`, p.wallet.TopUps[reference], reference), new(view.Entry))
}

func (p *payer) read(node int, path, body string, into any) error {
	w := p.world
	answer, err := w.askAdmin(w.sites[node%len(w.sites)], "/admin/tenants/"+p.Name+path, body)
	if err != nil {
		return err
	}
	return json.Unmarshal(answer, into)
}

// close settles the top-ups that are in doubt, and reads what the gateway makes of it all.
func (p *payer) close(ctx context.Context) check.Wallet {
	for _, reference := range p.unsure {
		p.retryOnEachNode(ctx, func(node int) error { return p.post(node, reference) })
	}
	p.retryOnEachNode(ctx, func(node int) error { return p.read(node, "/balance", "", &p.wallet.Balance) })
	p.retryOnEachNode(ctx, func(node int) error {
		return p.read(node+1, "/statement?first_day="+p.world.firstDay(), "", &p.wallet.Statement)
	})
	return p.wallet
}

// retryOnEachNode goes from node to node until one does it.
func (p *payer) retryOnEachNode(ctx context.Context, do func(node int) error) {
	ctx, cancel := context.WithTimeout(ctx, lookUpPatience)
	defer cancel()
	err := do(0)
	for node := 1; err != nil && pause.For(ctx, retryPause) == nil; node++ {
		err = do(node)
	}
	require.NoError(p.world.t, err)
}
