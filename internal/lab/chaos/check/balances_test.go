package check

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func TestABalanceIsTopUpsLessChargesAndReservations(t *testing.T) {
	for name, change := range map[string]func(*Wallet){
		"":                          func(*Wallet) {},
		"a top-up is lost":          func(w *Wallet) { w.TopUps["c"] = 1 },
		"a top-up is entered twice": func(w *Wallet) { w.Statement.Entries = make([]view.Entry, 3) },
		"a reservation is lost":     func(w *Wallet) { w.Scheduled++ },
		"a reservation is kept":     func(w *Wallet) { w.Balance.Reserved = "0.000004" },
		"a charge is not taken":     func(w *Wallet) { w.Balance.Balance = "0.000008" },
		"the statement differs":     func(w *Wallet) { w.Statement.Charged = "0.000002" },
		"it was overspent once":     func(w *Wallet) { w.Seen = append(w.Seen, "-0.000001") },
	} {
		h := sound()
		h.Wallets = []Wallet{{
			Tenant: "shop", TopUps: map[string]model.Money{"a": 7, "b": 3}, Scheduled: 1, Seen: []string{"0"},
			Balance: view.Balance{Funds: view.Funds{Balance: "0.000004", Reserved: "0.000002"}},
			Statement: view.Statement{
				Entries: make([]view.Entry, 2), TopUps: "0.00001", Charged: "0.000004", Reserved: "0.000002", ClosingBalance: "0.000004",
			},
		}}
		change(&h.Wallets[0])
		found := Check(h)
		require.Equal(t, name == "", len(found) == 0, "%s: %v", name, found)
		for _, violation := range found {
			require.Equal(t, Balances, violation.Rule, name)
		}
	}
}
