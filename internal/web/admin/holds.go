package admin

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
)

type stream struct {
	Route  string `json:"route"`
	Tenant string `json:"tenant"`
}

// hold is marketing that waits because Account, which carried it, was banned.
type hold struct {
	stream
	Channel string    `json:"channel"`
	Account string    `json:"account"`
	Since   time.Time `json:"since"`
}

func listHolds(c *call) error {
	holds, err := c.Core.Committer.Holds(c.ctx)
	var page catalog.Page[hold]
	for _, h := range holds {
		channel, account := model.SplitAccountPath(c.config.Names.Accounts.Name(h.Account))
		page.Items = append(page.Items, hold{stream{c.routeName(h.Route), c.tenantName(h.Tenant)}, channel, account, h.Since.Time()})
	}
	return c.answerUnless(page, err)
}

func releaseHold(c *call) error {
	var request stream
	if err := c.decode(&request); err != nil {
		return err
	}
	if err := c.Core.Committer.Release(c.unstoppable(), dispatch.Stream{Route: c.routeID(request.Route), Tenant: c.tenantID(request.Tenant)}); err != nil {
		return missing(err, "no marketing of the tenant %.100q is held on the route %.100q", request.Tenant, request.Route)
	}
	c.auditOrLog("hold.release", request.Tenant+"/"+request.Route, "")
	return c.done(nil)
}
