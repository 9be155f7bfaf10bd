package catalog

import (
	"context"
	"fmt"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// The most that one tenant may have. Every node reads them all when it starts.
const (
	MaxTemplates  = 5000
	MaxSignatures = 5000
	// MaxOptOuts stops only the tenant from adding more, never a phone or an operator.
	MaxOptOuts = 2_000_000
	// MaxCampaigns counts those that were started, paused or cancelled.
	MaxCampaigns = 20_000
	// MaxPaused is lower, since the committer watches a queue for each.
	MaxPaused = 1000
)

const (
	// maxCampaignsToStop leaves room to pause or cancel an id that was never started.
	maxCampaignsToStop = MaxCampaigns + 2*MaxPaused
	// A campaign this old is forgotten when its place is needed.
	campaignLife = 90 * 24 * time.Hour

	// All tenants' opt-outs together may take about an eighth of the memory, at up to 32 bytes each.
	memoryPerOptOut = 256

	// Each change is a commit and a line of the audit log. A list of numbers counts as several.
	changesPerSecond, changesBurst = 50, 30_000
	numbersPerChange               = 100
)

// LimitError refuses a change that would take a tenant past a limit. It is an ErrConflict.
type LimitError struct {
	// Code is a stable name for programs.
	Code string
	// Passing is set when the same change will be taken later.
	Passing bool
	detail  string
}

func (e *LimitError) Error() string { return e.detail }

// Unwrap returns ErrConflict.
func (e *LimitError) Unwrap() error { return ErrConflict }

func tooMany(code string, limit int64, things string) *LimitError {
	return &LimitError{Code: "too_many_" + code, detail: fmt.Sprintf("the limit is %d %s", limit, things)}
}

var (
	errTooManyTemplates  = tooMany("templates", MaxTemplates, "templates; delete one first")
	errTooManySignatures = tooMany("signatures", MaxSignatures, "signatures; delete one first")
	errTooManyCampaigns  = tooMany("campaigns", MaxCampaigns, "campaigns in 90 days; use the id of an earlier one")
	errTooManyPaused     = tooMany("paused_campaigns", MaxPaused, "paused campaigns; resume or cancel one first")
	errTooManyChanges    = &LimitError{"too_many_changes", true, fmt.Sprintf("the limit is %d changes a second; try again later", changesPerSecond)}
)

// Report has the limits shown in the metrics. The use that is shown is that of opt-outs, which take the most memory.
func (c *Catalog) Report(m *telemetry.Metrics) {
	c.bound.Store(m.Bound("catalog_entries", func() (used, limit int64) {
		used, _ = c.allOptOuts()
		return used, optOutRoom()
	}))
}

func (c *Catalog) refuse(tenant string, limit *LimitError) error {
	if bound := c.bound.Load(); bound != nil {
		bound.Refuse(c.tenantName(tenant))
	}
	return limit
}

// change runs one of the tenant's own changes, which counts as size against its rate.
func (t *Tenant) change(ctx context.Context, size int, run func() error) error {
	if !t.changes.AllowN(time.Now(), min(size, changesBurst)) {
		return t.catalog.refuse(t.name, errTooManyChanges)
	}
	if err := t.changing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer t.changing.Release(1)
	return run()
}

// editOwn is edit, in the turn of the tenant whose document it is. Only the tenant itself is held to its rate.
func editOwn[T any](ctx context.Context, c *Catalog, act Act, name string, change func(*T) (*T, error)) (result T, err error) {
	_, tenant, _ := splitName(name)
	if act.Who != c.tenantName(tenant) {
		return edit(ctx, c, act, name, change)
	}
	err = c.Tenant(tenant).change(ctx, 1, func() (err error) {
		result, err = edit(ctx, c, act, name, change)
		return err
	})
	return result, err
}

func (t *Tenant) count(k kind) int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	switch k {
	case templateKind:
		return len(t.templates)
	case signatureKind:
		return len(t.signatures)
	}
	return len(t.campaigns)
}

func (t *Tenant) paused() (n int) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, campaign := range t.campaigns {
		if campaign.state == Paused {
			n++
		}
	}
	return n
}

func optOutRoom() int64 { return telemetry.Machine().Memory / memoryPerOptOut }

func (c *Catalog) allOptOuts() (numbers, tenants int64) {
	for _, t := range c.tenants.Range {
		numbers, tenants = numbers+t.(*Tenant).optOuts.live.Load(), tenants+1
	}
	return numbers, tenants
}

// optOutLimit lets a tenant have the room that is left, and always its equal part.
func (c *Catalog) optOutLimit(t *Tenant) int64 {
	all, tenants := c.allOptOuts()
	return min(MaxOptOuts, max(optOutRoom()-all+t.optOuts.live.Load(), optOutRoom()/tenants))
}

// makeRoomForCampaign forgets old campaigns if a new one needs the place. Their totals stay in the usage.
func (c *Catalog) makeRoomForCampaign(ctx context.Context, tenant, id string) error {
	t := c.Tenant(tenant)
	if t.count(campaignKind) < MaxCampaigns {
		return nil
	}
	return c.commit(ctx, nil, func() (writes []store.EntryWrite, _ error) {
		t.mu.RLock()
		defer t.mu.RUnlock()
		if _, known := t.campaigns[id]; known {
			return nil, nil
		}
		oldest := now().Add(-campaignLife)
		for old, campaign := range t.campaigns {
			if campaign.state != Paused && campaign.since.Before(oldest) && len(writes) < chunk {
				writes = append(writes, set(campaignKind.name(tenant, old), nil))
			}
		}
		return writes, nil
	})
}
