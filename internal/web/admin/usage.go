package admin

import (
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func getUsage(c *call) error {
	zone := c.config.Billing.TimeZone.Location
	first, last := c.params.Days(time.Now().In(zone))
	tenant, label, channel, wantsCSV := c.queriedTenant(), c.params.String("label"), c.channelID(c.params.String("channel")), c.params.WantsCSV()
	if err := c.checked(); err != nil {
		return err
	}
	rows, err := usage.Report(c.ctx, c.Core.Store, tenant, first, last)
	if err != nil {
		return err
	}
	rows = slices.DeleteFunc(rows, func(r usage.Row) bool { return !search.Admits(label, r.Label) || excludes(channel, r.Channel) })
	report := view.OfOperatorUsage(rows, c.config)
	if !wantsCSV {
		return c.answer(report)
	}
	beginCSV(c, attachmentForDays("usage", first, last))
	_ = report.WriteCSV(c.w) // A caller that has gone needs no answer.
	return nil
}

// excludes reports whether a filter is set to another value.
func excludes(filter, value string) bool { return filter != "" && filter != value }
