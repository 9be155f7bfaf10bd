package view

import (
	"context"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/refusals"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model"
)

// Refusals is what is known of the refused messages to one address.
type Refusals struct {
	Items []Refusal `json:"items"`
	// More is set when there are older ones.
	More bool `json:"more,omitzero"`
	// Gaps are the times in which one may have left no record.
	Gaps      []RefusalGap `json:"gaps"`
	KeptSince time.Time    `json:"kept_since"`
}

// Refusal stands for all that were alike within one hour.
type Refusal struct {
	Tenant  string    `json:"tenant"`
	To      string    `json:"to"`
	Via     string    `json:"via"`
	Code    string    `json:"code"`
	Count   int64     `json:"count"`
	FirstAt time.Time `json:"first_at"`
	LastAt  time.Time `json:"last_at"`
}

// RefusalGap counts a tenant's refusals of one day whose recipients are not known.
type RefusalGap struct {
	Tenant  string    `json:"tenant"`
	Since   time.Time `json:"since"`
	Until   time.Time `json:"until"`
	Dropped int64     `json:"dropped"`
	Unread  int64     `json:"unread"`
}

// FindRefusals returns the view of an address's refusals.
func FindRefusals(ctx context.Context, log *refusals.Log, q refusals.Query, cfg *model.Config) (*Refusals, error) {
	found, err := log.Find(ctx, q)
	if err != nil {
		return nil, err
	}
	view := &Refusals{More: found.More, KeptSince: found.KeptSince.UTC()}
	for _, r := range found.Records {
		view.Items = append(view.Items, Refusal{cfg.Names.Tenants.Name(r.Tenant), q.Address, r.Via, r.Code, r.Count, r.First, r.Last})
	}
	for _, g := range found.Gaps {
		view.Gaps = append(view.Gaps, RefusalGap{cfg.Names.Tenants.Name(g.Tenant), g.First, g.Last, g.Dropped, g.Unread})
	}
	return view, nil
}

// RefusalsBeside returns those that go with the first page of a search by address, and nil for any other page.
func RefusalsBeside(ctx context.Context, log *refusals.Log, q *search.Query, cfg *model.Config) (*Refusals, error) {
	if q.Phone == "" || q.Cursor != 0 || q.Direction == search.Inbound {
		return nil, nil
	}
	return FindRefusals(ctx, log, refusals.Query{Tenant: q.Tenant, Address: q.Phone, From: q.From, To: q.To, Limit: search.DefaultLimit}, cfg)
}
