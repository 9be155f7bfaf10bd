package check

import (
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// statement is one tenant's totals.
type statement struct {
	Accepted, Delivered, Failed, Unknown, Parts int64
	Charge                                      model.Money
}

func (c *checker) charges() {
	for _, tenant := range c.Tenants {
		if seen, reported := c.seenBy(tenant), c.reportedFor(tenant); seen != reported {
			c.fail(Charges, "", "%s saw %+v, and the report says %+v", tenant.Name, seen, reported)
		}
	}
}

func (c *checker) seenBy(tenant Tenant) (s statement) {
	for i := range c.Messages {
		m := &c.Messages[i]
		record, stored := c.Records[m.Phone]
		if m.Tenant != tenant.Name || !stored {
			continue
		}
		c.judgeCharge(m, record, tenant)
		s.Accepted++
		switch record.Status {
		case message.Delivered:
			s.Delivered++
		case message.Failed:
			s.Failed++
		case message.Unknown:
			s.Unknown++
		}
		if record.Charged {
			s.Parts += int64(record.Parts)
		}
	}
	s.Charge = model.Money(s.Parts) * tenant.Price
	return s
}

// judgeCharge leaves one case to the record: a long message that failed on one part's
// receipt, perhaps before the gateway knew that the others were taken.
func (c *checker) judgeCharge(m *Message, record Record, tenant Tenant) {
	may := record.Status == message.Delivered
	must := may
	if tenant.BillOn == model.OnSubmit {
		may = c.arrivedWhole(m, (*Submit).taken)
		must = may && (record.Status != message.Failed || record.Parts == 1)
	}
	switch {
	case record.Charged && !may:
		c.fail(Charges, m.Phone, "ended as %s, and was charged without cause", record.Status)
	case !record.Charged && must:
		c.fail(Charges, m.Phone, "ended as %s, and was not charged", record.Status)
	case m.Whole && record.Parts != m.Parts:
		c.fail(Charges, m.Phone, "was acknowledged as %d parts, and counts as %d", m.Parts, record.Parts)
	}
}

func (c *checker) reportedFor(tenant Tenant) (s statement) {
	for i := range c.Usage {
		if row := &c.Usage[i]; row.Tenant == tenant.Name {
			s = statement{
				s.Accepted + row.Accepted, s.Delivered + row.Delivered, s.Failed + row.Failed, s.Unknown + row.Unknown,
				s.Parts + row.ChargedParts, s.Charge + c.money(Charges, row.Charge),
			}
		}
	}
	return s
}

func (c *checker) costs() {
	type totals struct {
		taken, inDoubt, billable int64
		price, cost              model.Money
	}
	channels := map[string]*totals{"": {}} // What never left has no channel, and must cost nothing.
	for _, account := range c.Accounts {
		channels[account.Channel] = &totals{price: account.Price}
	}
	for i := range c.Submits {
		if s := &c.Submits[i]; s.taken() {
			channels[c.accounts[s.Login].Channel].taken++
		}
	}
	for _, record := range c.Records {
		for _, channel := range record.InDoubt {
			channels[channel].inDoubt++
		}
	}
	for i := range c.Usage {
		supplier := c.Usage[i].Supplier
		channels[supplier.Channel].billable += supplier.BillableParts
		channels[supplier.Channel].cost += c.money(Costs, supplier.Cost)
	}
	for name, t := range channels {
		if t.billable < t.taken || t.billable > t.taken+t.inDoubt || t.cost != model.Money(t.billable)*t.price {
			c.fail(Costs, "", "channel %q took %d parts at %s, with %d in doubt, and the report has %d for %s",
				name, t.taken, t.price, t.inDoubt, t.billable, t.cost)
		}
	}
}

func (c *checker) money(rule Rule, text string) model.Money {
	amount, err := model.ParseMoney(text)
	if err != nil {
		c.fail(rule, "", "the report has a bad amount: %v", err)
	}
	return amount
}
