package catalog

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// CampaignState says whether a campaign's messages may leave.
type CampaignState string

// Cancelled is final. Finished is never stored: it is how a running campaign is
// shown while all its messages have ended.
const (
	Running   CampaignState = "running"
	Paused    CampaignState = "paused"
	Finished  CampaignState = "finished"
	Cancelled CampaignState = "cancelled"
)

// MaxResumeState is the most bytes in a campaign's ResumeState.
const MaxResumeState = 1024

// Campaign is a group of one tenant's messages that is paused or cancelled together.
type Campaign struct {
	Tenant  string        `json:"tenant"`
	ID      string        `json:"id"`
	Name    string        `json:"name,omitempty"`
	State   CampaignState `json:"state"`
	Created time.Time     `json:"created,omitzero"`
	// ResumeState is the sender's own note of what it has yet to submit.
	ResumeState string `json:"resume_state,omitempty"`
}

// StartCampaign records a running campaign, or returns the one that has the id.
func (c *Catalog) StartCampaign(ctx context.Context, tenant, id, name string) (Campaign, error) {
	if err := checkName("a campaign's id", id); err != nil {
		return Campaign{}, err
	}
	if err := checkName("a campaign's name", name); err != nil && name != "" {
		return Campaign{}, err
	}
	if err := c.makeRoomForCampaign(ctx, tenant, id); err != nil {
		return Campaign{}, err
	}
	act := Act{Who: c.tenantName(tenant), What: "campaign.start", Subject: c.subject(tenant, id)}
	return editOwn(ctx, c, act, campaignKind.name(tenant, id), func(old *Campaign) (*Campaign, error) {
		if old != nil {
			return old, nil
		}
		if c.Tenant(tenant).count(campaignKind) >= MaxCampaigns {
			return nil, c.refuse(tenant, errTooManyCampaigns)
		}
		return &Campaign{Tenant: tenant, ID: id, Name: name, State: Running, Created: now()}, nil
	})
}

// SetResumeState replaces a campaign's ResumeState.
func (c *Catalog) SetResumeState(ctx context.Context, tenant, id, state string) (Campaign, error) {
	act := Act{Who: c.tenantName(tenant), What: "campaign.resume_state", Subject: c.subject(tenant, id)}
	name := campaignKind.name(tenant, id)
	return editOwn(ctx, c, act, name, func(campaign *Campaign) (*Campaign, error) {
		if campaign == nil {
			return nil, notFound(name)
		}
		campaign.ResumeState = state
		return campaign, nil
	})
}

// SetCampaignState pauses, resumes or cancels a campaign. It records one that was never started.
func (c *Catalog) SetCampaignState(ctx context.Context, who, tenant, id string, state CampaignState) (Campaign, error) {
	if state != Running && state != Paused && state != Cancelled {
		return Campaign{}, fmt.Errorf("%w: a campaign is running, paused or cancelled", ErrInvalid)
	}
	if err := c.makeRoomForCampaign(ctx, tenant, id); err != nil {
		return Campaign{}, err
	}
	act := Act{Who: who, What: "campaign.state", Subject: c.subject(tenant, id), Detail: string(state)}
	return editOwn(ctx, c, act, campaignKind.name(tenant, id), func(campaign *Campaign) (*Campaign, error) {
		switch t := c.Tenant(tenant); {
		case campaign == nil && t.count(campaignKind) >= maxCampaignsToStop:
			return nil, c.refuse(tenant, errTooManyCampaigns)
		case state == Paused && t.CampaignState(id) == Running && t.paused() >= MaxPaused:
			return nil, c.refuse(tenant, errTooManyPaused)
		case campaign == nil:
			campaign = &Campaign{Tenant: tenant, ID: id}
		}
		if campaign.State == Cancelled && state != Cancelled {
			return nil, fmt.Errorf("%w: campaign %q is cancelled", ErrConflict, id)
		}
		campaign.State = state
		return campaign, nil
	})
}

// Campaign returns one campaign.
func (c *Catalog) Campaign(ctx context.Context, tenant, id string) (Campaign, error) {
	return get[Campaign](ctx, c, campaignKind.name(tenant, id))
}

// Campaigns returns a tenant's recorded campaigns; for "", every tenant's.
func (c *Catalog) Campaigns(ctx context.Context, tenant string) (all []Campaign, _ error) {
	for q := (Query{Limit: MaxPage}); ; {
		page, err := list(ctx, c, under(campaignKind.within(tenant)), q, document[Campaign])
		if all, q.Cursor = append(all, page.Items...), page.Next; err != nil || page.Next == "" {
			return all, err
		}
	}
}

func (t *Tenant) rememberCampaign(id string, value []byte) error {
	campaign, err := decode[Campaign](value)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if campaign == nil {
		delete(t.campaigns, id)
		return nil
	}
	if campaign.State == Cancelled && t.campaigns[id].state != Cancelled {
		t.catalog.cancelled.note(t.name, id)
	}
	// One that was only paused or cancelled has no date, so its age counts from when this node learnt of it.
	since := cmp.Or(campaign.Created, t.campaigns[id].since, now())
	t.campaigns[id] = campaignStanding{campaign.State, since}
	return nil
}

// campaignStanding is what memory holds of a campaign.
type campaignStanding struct {
	state CampaignState
	since time.Time
}

// CampaignState is Running for an empty id, and for one that was never recorded.
func (t *Tenant) CampaignState(id string) CampaignState {
	if id == "" {
		return Running
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	return cmp.Or(t.campaigns[id].state, Running)
}
