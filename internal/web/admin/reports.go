package admin

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

var reportRoutes = []route{
	{"GET /admin/reports/delivery", viewer, getDeliveryReport},
	{"GET /admin/reports/changes", viewer, getDeliveryChanges},
}

func getDeliveryReport(c *call) error {
	request := c.params.Report(c.config, nil, time.Now())
	if err := c.checked(); err != nil {
		return err
	}
	report, err := request.Answer(c.ctx, c.Core.Committer.Reports, c.Core.Catalog.Networks())
	if err != nil || !request.CSV {
		return c.answerUnless(report, err)
	}
	beginCSV(c, report.Attachment())
	_ = report.WriteCSV(c.w) // A caller that has gone needs no answer.
	return nil
}

func getDeliveryChanges(c *call) error {
	request := c.params.Changes(c.config, nil, time.Now())
	if err := c.checked(); err != nil {
		return err
	}
	return c.answerUnless(request.Explain(c.ctx, c.Core.Committer.Reports, c.Core.Catalog.Networks()))
}

func (f findings) examineFalls(falls []reports.Fall, channels *model.Names) {
	for _, fall := range falls {
		detail := fmt.Sprintf("At most %.0f%% of %d recent attempts are being delivered, against %.0f%% in the day before.", 100*fall.Rate, fall.Attempts, 100*fall.Usual)
		if fall.Overdue {
			detail += " Receipts are overdue."
		}
		f.add("delivery_fell", channels.Name(fall.Channel)+" "+cmp.Or(fall.Network, view.None), int64(math.Round(100*fall.Rate)), detail)
	}
}
