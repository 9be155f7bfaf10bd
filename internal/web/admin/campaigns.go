package admin

import (
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/uploads"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func (s *Server) allCampaigns() view.Campaigns {
	return view.Campaigns{Catalog: s.Core.Catalog, Store: s.Core.Store, Unfinished: uploads.Unfinished(s.Core.Store)}
}

func listCampaigns(c *call) error {
	query := c.params.Campaigns()
	query.Tenant = c.queriedTenant()
	if err := c.checked(); err != nil {
		return err
	}
	page, err := c.allCampaigns().List(c.ctx, query)
	return c.answerUnless(catalog.Named(page, &c.config.Names), err)
}

type campaignChoice struct {
	Tenant string `json:"tenant"`
	ID     string `json:"id"`
}

func setCampaign(state catalog.CampaignState) func(*call) error {
	return func(c *call) error {
		var request campaignChoice
		if err := c.decode(&request); err != nil {
			return err
		}
		tenant := c.tenantID(request.Tenant)
		changed, err := c.allCampaigns().SetState(c.ctx, c.caller.Name, tenant, request.ID, state)
		if err == nil {
			err = uploads.Follow(c.ctx, c.Core.Store, tenant, request.ID, state)
		}
		return c.answerUnless(catalog.Named(changed, &c.config.Names), missing(err, "the tenant %.100q has no campaign %.100q", request.Tenant, request.ID))
	}
}
