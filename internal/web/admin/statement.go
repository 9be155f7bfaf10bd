package admin

import (
	"cmp"
	"strconv"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

var statementHeader = []string{
	"day", "time", "channel", "account", "carrier_id", "billable_tries", "cost", "currency",
	"receipt", "message_id", "part", "tenant",
}

// exportStatement writes the parts that suppliers may bill.
func exportStatement(c *call) error {
	billed := billedAttempts{call: c, tenant: c.queriedTenant(), channel: c.channelID(c.params.String("channel"))}
	billed.first, billed.last = c.params.Days(time.Now().In(c.config.Billing.TimeZone.Location))
	onlyAccount, since := c.params.String("account"), c.params.Time("accepted_since")
	if err := c.checked(); err != nil {
		return err
	}
	rows, err := billed.usage()
	if err == nil && since.IsZero() {
		err = billed.expect(rows, "give accepted_since to list what is left")
	}
	if err != nil {
		return err
	}
	beginCSV(c, attachmentForDays("statement", billed.first, billed.last))
	table, names := view.NewCSV(c.w, statementHeader...), &c.config.Names
	start, end := billed.period()
	billed.visit = func(m *message.Message, a *message.Attempt) {
		account := names.AccountName(a.Account)
		if excludes(onlyAccount, account) {
			return
		}
		for p := range billedParts(a, start, end) {
			part := &a.Parts[p.index]
			table.Row(p.at.Format(time.DateOnly), p.at.Format(time.RFC3339), names.Channels.Name(a.Channel), account, part.CarrierID,
				strconv.Itoa(p.count), (a.Cost * model.Money(p.count)).String(), a.Currency,
				part.Report.Word, m.ID.String(), strconv.Itoa(p.index+1), names.Tenants.Name(m.Tenant))
		}
	}
	return endCSV(c, cmp.Or(billed.read(since), table.Flush()))
}
