package api

import (
	"fmt"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func getUsage(s *Server, c *call) *problem {
	var first, last usage.Day
	var csv bool
	zone := c.config.Billing.TimeZone.Location
	if p := c.query(func(params *view.Params) {
		first, last = params.Days(time.Now().In(zone))
		csv = params.WantsCSV()
	}); p != nil {
		return p
	}
	rows, err := usage.Report(c.reading(), s.store, c.tenant.ID, first, last)
	report := view.OfTenantUsage(rows, c.config)
	if err != nil || !csv {
		return c.result("report", report, err)
	}
	return c.answerTable(fmt.Sprintf(`attachment; filename="usage-%d-%d.csv"`, first, last), report.WriteCSV)
}
