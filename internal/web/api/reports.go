package api

import (
	"bytes"
	"errors"
	"time"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

var reportRoutes = []route{
	{method: "GET", path: "/v1/reports/delivery", handle: getDeliveryReport, query: true, work: searching},
}

func getDeliveryReport(s *Server, c *call) *problem {
	var request *view.ReportRequest
	if p := c.query(func(params *view.Params) { request = params.Report(c.config, c.tenant, time.Now()) }); p != nil {
		return p
	}
	report, err := request.Answer(c.reading(), s.committer.Reports, s.catalog.Networks())
	if refusal, refused := errors.AsType[*view.Problem](err); refused {
		return (*problem)(refusal)
	}
	if err != nil || !request.CSV {
		return c.result("report", report, err)
	}
	c.SetContentType(view.CSVType)
	c.Response.Header.Set("Content-Disposition", report.Attachment())
	var table bytes.Buffer
	_ = report.WriteCSV(&table) // Writing to memory cannot fail.
	c.Response.SetBodyRaw(table.Bytes())
	return nil
}
