package admin

import (
	"github.com/shortwire-sms/shortwire/internal/catalog"
	"github.com/shortwire-sms/shortwire/internal/view"
)

func (s *Server) allCampaigns() view.Campaigns {
	return view.Campaigns{Catalog: s.Core.Catalog, Store: s.Core.Store}
}

func (c *call) campaigns() error {
	query := c.params.Campaigns()
	query.Tenant = c.params.String("tenant")
	if err := c.checked(); err != nil {
		return err
	}
	return c.answerUnless(c.allCampaigns().List(c.ctx, query))
}

func setCampaign(state catalog.CampaignState) func(*call) error {
	return func(c *call) error {
		var request struct {
			Tenant string `json:"tenant"`
			ID     string `json:"id"`
		}
		if err := c.decode(&request); err != nil {
			return err
		}
		changed, err := c.allCampaigns().SetState(c.ctx, c.caller.Name, request.Tenant, request.ID, state)
		return c.answerUnless(changed, missing(err, "the tenant %.100q has no campaign %.100q", request.Tenant, request.ID))
	}
}
