package check

import (
	"maps"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// figures are what both usage and the delivery report say of one tenant.
type figures struct {
	Delivered, Unconfirmed, NotDelivered, ChargedParts, BillableParts int64
	Charge, Cost                                                      model.Money
}

func (c *checker) reports() {
	both := map[string]*[2]figures{}
	of := func(tenant string) *[2]figures {
		if both[tenant] == nil {
			both[tenant] = new([2]figures)
		}
		return both[tenant]
	}
	for i := range c.Books.Usage {
		row := &c.Books.Usage[i]
		f := &of(row.Tenant)[0]
		f.Delivered, f.Unconfirmed, f.NotDelivered = f.Delivered+row.Delivered, f.Unconfirmed+row.Unconfirmed, f.NotDelivered+row.Failed+row.Expired+row.Cancelled+row.Unknown
		f.ChargedParts, f.BillableParts = f.ChargedParts+row.ChargedParts, f.BillableParts+row.Supplier.BillableParts
		f.Charge, f.Cost = f.Charge+c.money(Reports, row.Charge), f.Cost+c.money(Reports, row.Supplier.Cost)
	}
	for i := range c.Books.Delivery {
		row := &c.Books.Delivery[i]
		f := &of(*row.Tenant)[1]
		f.Delivered, f.Unconfirmed, f.NotDelivered = row.Delivered, row.Unconfirmed, row.Failed+row.Expired+row.Cancelled+row.Unknown-*row.Retried
		f.ChargedParts, f.BillableParts = row.ChargedParts, *row.BillableParts
		for _, money := range row.Money {
			f.Charge, f.Cost = f.Charge+c.money(Reports, money.Revenue), f.Cost+c.money(Reports, money.Cost)
		}
	}
	for _, tenant := range slices.Sorted(maps.Keys(both)) {
		if usage, report := both[tenant][0], both[tenant][1]; usage != report {
			c.fail(Reports, "", "%s has %+v in usage, and %+v in the delivery report", tenant, usage, report)
		}
	}
}
