package api

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func getDeliveryReport(s *Server, c *call) *problem {
	var request *view.ReportRequest
	if p := c.query(func(params *view.Params) { request = params.Report(c.config, c.tenant, time.Now()) }); p != nil {
		return p
	}
	report, err := request.Answer(c.reading(), s.committer.Reports, s.catalog.Networks())
	if err != nil || !request.CSV {
		return c.result("report", report, err)
	}
	return c.answerTable(report.Attachment(), report.WriteCSV)
}
