package api

import (
	"context"

	"github.com/shortwire-sms/shortwire/internal/catalog"
	"github.com/shortwire-sms/shortwire/internal/usage"
	"github.com/shortwire-sms/shortwire/internal/view"
)

func (s *Server) startCampaign(c *call) *problem {
	var body view.NewCampaign
	if p := c.decode(&body); p != nil {
		return p
	}
	return s.showCampaign(c, func(ctx context.Context) (catalog.Campaign, error) {
		return s.catalog.StartCampaign(ctx, c.tenant.Name, body.ID, body.Name)
	})
}

func (s *Server) listCampaigns(c *call) *problem {
	return answerPage(c, func(ctx context.Context, tenant string, q catalog.Query) (catalog.Page[view.Campaign], error) {
		page, err := s.catalog.Campaigns(ctx, tenant, q)
		if err != nil {
			return catalog.Page[view.Campaign]{}, err
		}
		return view.CountCampaigns(ctx, s.store, page)
	})
}

func (s *Server) getCampaign(c *call) *problem {
	return s.showCampaign(c, func(ctx context.Context) (catalog.Campaign, error) {
		return s.catalog.Campaign(ctx, c.tenant.Name, c.variable)
	})
}

func setCampaign(state catalog.CampaignState) func(*Server, *call) *problem {
	return func(s *Server, c *call) *problem {
		return s.showCampaign(c, func(ctx context.Context) (catalog.Campaign, error) {
			return s.catalog.SetCampaignState(ctx, c.tenant.Name, c.tenant.Name, c.variable, state)
		})
	}
}

// showCampaign answers with the campaign that find returns, and its totals.
func (s *Server) showCampaign(c *call, find func(context.Context) (catalog.Campaign, error)) *problem {
	ctx := c.reading()
	campaign, err := find(ctx)
	if err != nil {
		return failed(err, "campaign")
	}
	totals, err := usage.OfCampaign(ctx, s.store, campaign.Tenant, campaign.ID)
	return c.result("campaign", view.OfCampaign(campaign, totals), err)
}
