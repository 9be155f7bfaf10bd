package admin

import (
	"context"

	"github.com/shortwire-sms/shortwire/internal/catalog"
	"github.com/shortwire-sms/shortwire/internal/view"
)

func (c *call) campaigns() error {
	list := ofTenant(c, c.Core.Catalog.Campaigns)
	return answerPage(c, func(ctx context.Context, query catalog.Query) (catalog.Page[view.Campaign], error) {
		page, err := list(ctx, query)
		if err != nil {
			return catalog.Page[view.Campaign]{}, err
		}
		return view.CountCampaigns(ctx, c.Core.Store, page)
	})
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
		changed, err := c.Core.Catalog.SetCampaignState(c.ctx, c.caller.Name, request.Tenant, request.ID, state)
		return c.answerUnless(changed, missing(err, "the tenant %.100q has no campaign %.100q", request.Tenant, request.ID))
	}
}
