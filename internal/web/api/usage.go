package api

import (
	"bytes"
	"fmt"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func (s *Server) getUsage(c *call) *problem {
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
	c.SetContentType(view.CSVType)
	c.Response.Header.Set("Content-Disposition", fmt.Sprintf(`attachment; filename="usage-%d-%d.csv"`, first, last))
	var table bytes.Buffer
	_ = report.WriteCSV(&table) // Writing to memory cannot fail.
	c.Response.SetBodyRaw(table.Bytes())
	return nil
}
