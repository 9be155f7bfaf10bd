package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	priceLists    = 100
	priceNetworks = 3000
	// The prefixes are all those of four digits after 86138, so each recipient has one.
	networkPrefixes = 10_000
)

func init() {
	register(70,
		row{name: "routing/prices", run: pricedRelay(binds)},
		row{name: "routing/prices-spread", run: pricedRelay(priceLists - 1)},
	)
}

// pricedRelay is the relay by the cheapest of some suppliers, each with a list of every network, for a tenant that has
// one too and is refused below cost. Other tenants have the remaining lists. It is compared with equal weights and no prices.
func pricedRelay(suppliers int) func(context.Context, *suite) (measurement, error) {
	relay := func(ctx context.Context, r *rig) (m measurement, err error) {
		if err := r.importPrices(); err != nil {
			return m, err
		}
		if m, err = throughput(ctx, r.gateway, r.newLoad(LoadOptions{}), r.reported); err != nil {
			return m, err
		}
		return m, r.checkSpread(ctx, suppliers)
	}
	return func(ctx context.Context, s *suite) (measurement, error) {
		found, err := s.inTurns(ctx,
			row{name: "no prices", run: loadRow(suppliersSetup(suppliers, false), LoadOptions{})},
			row{name: "price lists", run: onRig(suppliersSetup(suppliers, true), relay)},
		)
		if err != nil {
			return measurement{}, err
		}
		m := found[1]
		m.goals = []goal{share("prices", m.rate, "the rate without", found[0].rate, 90)}
		return m, nil
	}
}

func suppliersSetup(suppliers int, priced bool) setup {
	config, keys, strategy := setup{Connections: 1, otherLogins: channelNames(suppliers)}, "", "weighted"
	if priced {
		config.TenantKeys, keys, strategy = "imported_prices: true\n    refuse_below_cost: true", "imported_prices: true", "cheapest"
	}
	for i := suppliers + 1; i < priceLists; i++ {
		config.OtherTenants += fmt.Sprintf("  - {name: t%d, login: \"8%05[1]d\", password: %s, sender: \"1068%04[1]d\"}\n", i, password)
	}
	config.ending = func(r *rig) string {
		return fmt.Sprintf("%sroutes: [{strategy: %s, channels: [out, %s]}]\n", r.otherChannels(keys), strategy, strings.Join(r.otherLogins, ", "))
	}
	return config
}

// networkOf uses international MCCs, which any prefix may have.
func networkOf(i int) string { return fmt.Sprintf("%d,%d", 901+i%priceNetworks/1000, i%1000) }

func (r *rig) importPrices() error {
	var table strings.Builder
	table.WriteString("prefix,mcc,mnc\n")
	for i := range networkPrefixes {
		fmt.Fprintf(&table, "86138%04d,%s\n", i, networkOf(i))
	}
	if _, err := call(r.Admin+"/admin/networks/import", table.String()); err != nil {
		return err
	}
	owners := []string{"tenant/" + tenantName, "channel/out"}
	for _, name := range r.otherLogins {
		owners = append(owners, "channel/"+name)
	}
	for i := len(owners); i < priceLists; i++ {
		owners = append(owners, fmt.Sprint("tenant/t", i))
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, owner := range owners {
		// Tenants pay more than any supplier charges.
		least := 0.01
		if strings.HasPrefix(owner, "tenant/") {
			least = 0.06
		}
		var list strings.Builder
		list.WriteString("mcc,mnc,price\n")
		for i := range priceNetworks {
			fmt.Fprintf(&list, "%s,%.6f\n", networkOf(i), least+0.04*random.Float64())
		}
		if _, err := call(r.Admin+"/admin/prices/"+owner+"/import", list.String()); err != nil {
			return err
		}
	}
	return nil
}
