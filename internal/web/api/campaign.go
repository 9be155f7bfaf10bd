package api

import (
	"context"
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/uploads"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func (s *Server) campaigns() view.Campaigns {
	return view.Campaigns{Catalog: s.catalog, Store: s.store, Unfinished: uploads.Unfinished(s.store)}
}

func startCampaign(s *Server, c *call) *problem {
	var body view.NewCampaign
	if p := c.decode(&body); p != nil {
		return p
	}
	if body.ResumeState != nil && len(*body.ResumeState) > catalog.MaxResumeState {
		return badField("resume_state", "it must be at most %d bytes", catalog.MaxResumeState)
	}
	campaign, err := recordCampaign(c.reading(), s.campaigns(), c.tenant.ID, body)
	if err == nil && c.tenant.Rate > 0 {
		c.Response.Header.Set(view.RateHeader, strconv.FormatFloat(float64(c.tenant.Rate), 'f', -1, 64))
	}
	return c.result("campaign", catalog.Named(campaign, &c.config.Names), err)
}

func recordCampaign(ctx context.Context, campaigns view.Campaigns, tenant string, body view.NewCampaign) (view.Campaign, error) {
	started, err := campaigns.Catalog.StartCampaign(ctx, tenant, body.ID, body.Name)
	if err == nil && body.ResumeState != nil && *body.ResumeState != started.ResumeState {
		_, err = campaigns.Catalog.SetResumeState(ctx, tenant, body.ID, *body.ResumeState)
	}
	if err != nil {
		return view.Campaign{}, err
	}
	return campaigns.Get(ctx, tenant, body.ID)
}

func listCampaigns(s *Server, c *call) *problem {
	var q view.CampaignQuery
	if p := c.query(func(params *view.Params) { q = params.Campaigns() }); p != nil {
		return p
	}
	q.Tenant = c.tenant.ID
	page, err := s.campaigns().List(c.reading(), q)
	return c.result("page", catalog.Named(page, &c.config.Names), err)
}

func getCampaign(s *Server, c *call) *problem {
	campaign, err := s.campaigns().Get(c.reading(), c.tenant.ID, c.variable)
	return c.result("campaign", catalog.Named(campaign, &c.config.Names), err)
}

func setCampaign(state catalog.CampaignState) func(*Server, *call) *problem {
	return func(s *Server, c *call) *problem {
		ctx := c.reading()
		campaign, err := s.campaigns().SetState(ctx, c.tenant.Name, c.tenant.ID, c.variable, state)
		if err == nil {
			err = s.uploads.Follow(ctx, c.tenant.ID, c.variable, state)
		}
		return c.result("campaign", catalog.Named(campaign, &c.config.Names), err)
	}
}
