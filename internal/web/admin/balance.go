package admin

import (
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

var balanceRoutes = []route{
	{"GET /admin/balances", viewer, listBalances},
	{"GET /admin/tenants/{name}/balance", viewer, withTenant(getBalance)},
	{"GET /admin/tenants/{name}/statement", viewer, getBalanceStatement},
	{"POST /admin/tenants/{name}/top-ups", operator, addEntry(billing.TopUp)},
	{"POST /admin/tenants/{name}/corrections", operator, addEntry(billing.Correction)},
}

func listBalances(c *call) error {
	query := c.params.Page()
	if err := c.checked(); err != nil {
		return err
	}
	var tenants []*model.Tenant
	for _, t := range c.config.Tenants {
		if t.Prepaid && t.Name > query.Cursor {
			tenants = append(tenants, t)
		}
	}
	slices.SortFunc(tenants, func(a, b *model.Tenant) int { return strings.Compare(a.Name, b.Name) })
	var page catalog.Page[view.Balance]
	if len(tenants) > query.Limit {
		tenants, page.Next = tenants[:query.Limit], tenants[query.Limit-1].Name
	}
	standings, err := billing.Standings(c.ctx, c.Core.Store, tenants...)
	for i := range standings {
		page.Items = append(page.Items, view.OfBalance(tenants[i], &standings[i]))
	}
	return c.answerUnless(page, err)
}

func getBalance(c *call, tenant *model.Tenant) error {
	return c.answerUnless(view.ReadBalance(c.ctx, c.Core.Store, tenant))
}

func getBalanceStatement(c *call) error {
	query := c.params.Statement(c.config.Billing.TimeZone)
	query.Authors = true
	if err := c.checked(); err != nil {
		return err
	}
	tenant, err := tenantInPath(c)
	if err != nil {
		return err
	}
	statement, err := query.Read(c.ctx, c.Core.Store, tenant)
	if err != nil || !query.CSV {
		return c.answerUnless(statement, err)
	}
	beginCSV(c, query.Attachment())
	_ = statement.WriteCSV(c.w) // A caller that has gone needs no answer.
	return nil
}
