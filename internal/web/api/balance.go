package api

import (
	"bytes"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

var balanceRoutes = []route{
	{method: "GET", path: "/v1/balance", handle: getBalance},
	{method: "GET", path: "/v1/statement", handle: getStatement, query: true, work: searching},
}

func getBalance(s *Server, c *call) *problem {
	balance, err := view.ReadBalance(c.reading(), s.store, c.tenant)
	return c.result("balance", balance, err)
}

func getStatement(s *Server, c *call) *problem {
	var query view.StatementQuery
	if p := c.query(func(params *view.Params) { query = params.Statement(c.config.Billing.TimeZone) }); p != nil {
		return p
	}
	statement, err := query.Read(c.reading(), s.store, c.tenant)
	if err != nil || !query.CSV {
		return c.result("statement", statement, err)
	}
	var table bytes.Buffer
	_ = statement.WriteCSV(&table) // Writing to memory cannot fail.
	c.SetContentType(view.CSVType)
	c.Response.Header.Set("Content-Disposition", query.Attachment())
	c.Response.SetBodyRaw(table.Bytes())
	return nil
}
