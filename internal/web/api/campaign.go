package api

import (
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func (s *Server) campaigns() view.Campaigns {
	return view.Campaigns{Catalog: s.catalog, Store: s.store}
}

func (s *Server) startCampaign(c *call) *problem {
	var body view.NewCampaign
	if p := c.decode(&body); p != nil {
		return p
	}
	if body.ResumeState != nil && len(*body.ResumeState) > catalog.MaxResumeState {
		return badField("resume_state", "it must be at most %d bytes", catalog.MaxResumeState)
	}
	ctx := c.reading()
	started, err := s.catalog.StartCampaign(ctx, c.tenant.ID, body.ID, body.Name)
	if err == nil && body.ResumeState != nil && *body.ResumeState != started.ResumeState {
		_, err = s.catalog.SetResumeState(ctx, c.tenant.ID, body.ID, *body.ResumeState)
	}
	if err != nil {
		return failed(err, "campaign")
	}
	if c.tenant.Rate > 0 {
		c.Response.Header.Set(view.RateHeader, strconv.FormatFloat(float64(c.tenant.Rate), 'f', -1, 64))
	}
	campaign, err := s.campaigns().Get(ctx, c.tenant.ID, body.ID)
	return c.result("campaign", catalog.Named(campaign, &c.config.Names), err)
}

func (s *Server) listCampaigns(c *call) *problem {
	var q view.CampaignQuery
	if p := c.query(func(params *view.Params) { q = params.Campaigns() }); p != nil {
		return p
	}
	q.Tenant = c.tenant.ID
	page, err := s.campaigns().List(c.reading(), q)
	return c.result("page", catalog.Named(page, &c.config.Names), err)
}

func (s *Server) getCampaign(c *call) *problem {
	campaign, err := s.campaigns().Get(c.reading(), c.tenant.ID, c.variable)
	return c.result("campaign", catalog.Named(campaign, &c.config.Names), err)
}

func setCampaign(state catalog.CampaignState) func(*Server, *call) *problem {
	return func(s *Server, c *call) *problem {
		campaign, err := s.campaigns().SetState(c.reading(), c.tenant.Name, c.tenant.ID, c.variable, state)
		return c.result("campaign", catalog.Named(campaign, &c.config.Names), err)
	}
}
