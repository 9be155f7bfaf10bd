package check

import (
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// Wallet is what a prepaid tenant paid, and what the gateway said of its money.
type Wallet struct {
	Tenant string
	// TopUps has the amount of each reference, however often it was sent.
	TopUps map[string]model.Money
	// Scheduled is the parts of the messages that were accepted for after the run.
	Scheduled int
	// Seen are the balances that were read during the run.
	Seen []string
	// Balance and Statement were read after it.
	Balance   view.Balance
	Statement view.Statement
}

// money is a wallet's figures, as the gateway writes them.
type money struct {
	TopUps, Charged, Reserved, Balance string
	Entries                            int
}

func (c *checker) balances() {
	for _, tenant := range c.Tenants {
		for i := range c.Wallets {
			if w := &c.Wallets[i]; w.Tenant == tenant.Name {
				c.judgeWallet(w, tenant)
			}
		}
	}
}

func (c *checker) judgeWallet(w *Wallet, tenant Tenant) {
	var paid, charged model.Money
	for _, amount := range w.TopUps {
		paid += amount
	}
	for i := range c.Messages {
		if m := &c.Messages[i]; m.Tenant == w.Tenant && c.Records[m.Phone].Charged {
			charged += model.Money(c.Records[m.Phone].Parts) * tenant.Price
		}
	}
	reserved, s := model.Money(w.Scheduled)*tenant.Price, &w.Statement
	want := money{paid.String(), charged.String(), reserved.String(), (paid - charged - reserved).String(), len(w.TopUps)}
	if got := (money{s.TopUps, s.Charged, s.Reserved, s.ClosingBalance, len(s.Entries)}); got != want {
		c.fail(Balances, "", "%s should have %+v, and its statement says %+v", w.Tenant, want, got)
	}
	if b := &w.Balance; b.Balance != want.Balance || b.Reserved != want.Reserved {
		c.fail(Balances, "", "%s should have %+v, and has %s with %s reserved", w.Tenant, want, b.Balance, b.Reserved)
	}
	for _, seen := range append(w.Seen, want.Balance) {
		if strings.HasPrefix(seen, "-") {
			c.fail(Balances, "", "%s overspent, to a balance of %s", w.Tenant, seen)
		}
	}
}
