package view

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Campaign is a campaign with its delivery totals.
type Campaign struct {
	catalog.Campaign `json:",inline"`
	Totals           Totals `json:"totals"`
}

// ofCampaign takes a zero record for a campaign that was never started.
func ofCampaign(record catalog.Campaign, counted *usage.Campaign) Campaign {
	c := Campaign{record, Totals{ofCounts(&counted.Values), counted.Pending()}}
	c.Tenant, c.ID, c.State = counted.Tenant, counted.ID, cmp.Or(c.State, catalog.Running)
	if c.Created.IsZero() {
		c.Created = counted.Started
	}
	if c.State == catalog.Running && c.Totals.Accepted > 0 && c.Totals.Pending == 0 {
		c.State = catalog.Finished
	}
	return c
}

// sortKey orders campaigns: those that are running or paused first, and then the newest.
func (c *Campaign) sortKey() string {
	ended := 0
	if c.State == catalog.Finished || c.State == catalog.Cancelled {
		ended = 1
	}
	return fmt.Sprintf("%d%016x%s\x00%s", ended, math.MaxInt64-max(c.Created.UnixMilli(), 0), c.Tenant, c.ID)
}

// Campaigns joins the campaigns that were started with the ids that messages have had.
type Campaigns struct {
	Catalog *catalog.Catalog
	Store   store.Store
	// Unfinished lists a tenant's campaigns that have rows of an upload still to come; for "", every tenant's.
	Unfinished func(ctx context.Context, tenant string) ([]CampaignRef, error)
}

// CampaignRef names a campaign among all tenants'. Tenant is an id.
type CampaignRef struct{ Tenant, ID string }

// keepRunning shows a campaign as running while more of it is to come, though all its messages have ended.
func (cs Campaigns) keepRunning(ctx context.Context, tenant string, campaigns []Campaign) error {
	unfinished, err := cs.Unfinished(ctx, tenant)
	for i := range campaigns {
		if c := &campaigns[i]; c.State == catalog.Finished && slices.Contains(unfinished, CampaignRef{c.Tenant, c.ID}) {
			c.State = catalog.Running
		}
	}
	return err
}

// Get returns a campaign, or catalog.ErrNotFound if its id was neither started nor used.
func (cs Campaigns) Get(ctx context.Context, tenant, id string) (Campaign, error) {
	counted, err := usage.OfCampaign(ctx, cs.Store, tenant, id)
	if err != nil {
		return Campaign{}, err
	}
	record, err := cs.Catalog.Campaign(ctx, tenant, id)
	if errors.Is(err, catalog.ErrNotFound) && counted.Values[usage.Accepted] > 0 {
		err = nil
	}
	one := []Campaign{ofCampaign(record, &counted)}
	if err == nil {
		err = cs.keepRunning(ctx, tenant, one)
	}
	return one[0], err
}

// SetState pauses, resumes or cancels a campaign that Get finds.
func (cs Campaigns) SetState(ctx context.Context, who, tenant, id string, state catalog.CampaignState) (Campaign, error) {
	_, err := cs.Get(ctx, tenant, id)
	if err == nil {
		_, err = cs.Catalog.SetCampaignState(ctx, who, tenant, id, state)
	}
	if err != nil {
		return Campaign{}, err
	}
	return cs.Get(ctx, tenant, id)
}

// CampaignStates are the states that a campaign is shown in.
var CampaignStates = []string{string(catalog.Running), string(catalog.Paused), string(catalog.Finished), string(catalog.Cancelled)}

// CampaignFilter chooses campaigns. The zero value takes all.
type CampaignFilter struct {
	state catalog.CampaignState
	// part is in lower case.
	part string
}

// NewCampaignFilter takes a state and a part of an id or a name. Either may be empty.
func NewCampaignFilter(state, part string) CampaignFilter {
	return CampaignFilter{catalog.CampaignState(state), strings.ToLower(search.Trim(part))}
}

// Matches reports whether a campaign is chosen.
func (f CampaignFilter) Matches(c *Campaign) bool {
	return (f.state == "" || f.state == c.State) && strings.Contains(strings.ToLower(c.ID+"\x00"+c.Name), f.part)
}

// CampaignQuery asks for a page of a tenant's campaigns; for "", of every tenant's.
type CampaignQuery struct {
	Tenant string
	filter CampaignFilter
	// after is the sortKey of the last campaign of the page before.
	after string
	limit int
}

// Campaigns reads every field of a CampaignQuery but its tenant.
func (p *Params) Campaigns() CampaignQuery {
	var state string
	if i := p.Choice("state", CampaignStates...); i >= 0 {
		state = CampaignStates[i]
	}
	after, err := base64.RawURLEncoding.DecodeString(p.String("cursor"))
	if err != nil {
		p.Refuse("cursor", "it must be the next of the page before")
	}
	return CampaignQuery{filter: NewCampaignFilter(state, p.String("search")), after: string(after), limit: p.Limit()}
}

// List returns a page of campaigns. It reads them all, as their order depends on their totals.
func (cs Campaigns) List(ctx context.Context, q CampaignQuery) (page catalog.Page[Campaign], _ error) {
	all, err := cs.all(ctx, q.Tenant)
	if err == nil {
		err = cs.keepRunning(ctx, q.Tenant, all)
	}
	if err != nil {
		return page, err
	}
	byKey := map[string]*Campaign{}
	for i := range all {
		if key := all[i].sortKey(); key > q.after && q.filter.Matches(&all[i]) {
			byKey[key] = &all[i]
		}
	}
	keys := slices.Sorted(maps.Keys(byKey))
	if len(keys) > q.limit {
		keys = keys[:q.limit]
		page.Next = base64.RawURLEncoding.EncodeToString([]byte(keys[q.limit-1]))
	}
	for _, key := range keys {
		page.Items = append(page.Items, *byKey[key])
	}
	return page, nil
}

func (cs Campaigns) all(ctx context.Context, tenant string) (all []Campaign, _ error) {
	started, err := cs.Catalog.Campaigns(ctx, tenant)
	if err != nil {
		return nil, err
	}
	records := make(map[CampaignRef]catalog.Campaign, len(started))
	for _, record := range started {
		records[CampaignRef{record.Tenant, record.ID}] = record
	}
	used, err := usage.Campaigns(ctx, cs.Store, tenant)
	for i := range used {
		ref := CampaignRef{used[i].Tenant, used[i].ID}
		all = append(all, ofCampaign(records[ref], &used[i]))
		delete(records, ref)
	}
	for _, unused := range records {
		all = append(all, Campaign{Campaign: unused})
	}
	return all, err
}
