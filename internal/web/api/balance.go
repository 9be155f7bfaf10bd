package api

import "github.com/shortwire-sms/shortwire/internal/web/view"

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
	return c.answerTable(query.Attachment(), statement.WriteCSV)
}
