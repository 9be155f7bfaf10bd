// Package identity tells which stored tenant, channel, account and route each
// name in a configuration stands for, so that names can change and be reused.
package identity

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

var registryKey = store.Key{Space: store.Cluster, Name: "identities"}

// registry is the stored record of all that any configuration has named.
type registry struct {
	// Salt is part of every digest of a secret.
	Salt     string     `json:"salt"`
	Tenants  []*tenant  `json:"tenants"`
	Channels []*channel `json:"channels"`
	Accounts []*account `json:"accounts"`
	Routes   []*route   `json:"routes"`
}

// Assigner gives configurations their ids. Calls must not overlap.
type Assigner struct {
	store store.Store
	// last is the registry as this node last read or wrote it.
	last []byte
}

// NewAssigner does no I/O.
func NewAssigner(s store.Store) *Assigner { return &Assigner{store: s} }

// Assign returns cfg with its stored ids, having recorded what it changes. It refuses
// a change in which it cannot tell one thing from another.
func (a *Assigner) Assign(ctx context.Context, cfg *model.Config) (*model.Config, error) {
	// A reload that changes no identity must work while the store is failing.
	if a.last != nil {
		if ids, after, err := update(a.last, cfg, false); err == nil && bytes.Equal(after, a.last) {
			return cfg.WithIdentities(ids), nil
		}
	}
	for {
		ids, err := a.record(ctx, cfg)
		if err == nil {
			return cfg.WithIdentities(ids), nil
		}
		if !errors.Is(err, store.ErrConflict) {
			return nil, err
		}
	}
}

func (a *Assigner) record(ctx context.Context, cfg *model.Config) (ids model.Identities, _ error) {
	entries, err := a.store.Entries(ctx, []store.Key{registryKey})
	if err != nil {
		return ids, fmt.Errorf("reading the stored identities: %w", err)
	}
	entry, inUse := entries[0], false
	before := entry.Value
	if entry.Version == 0 {
		if before, inUse, err = a.firstRegistry(ctx, cfg); err != nil {
			return ids, err
		}
	}
	if ids, entry.Value, err = update(before, cfg, inUse); err != nil {
		return ids, err
	}
	if entry.Version == 0 || !bytes.Equal(before, entry.Value) {
		if err := store.Write(ctx, a.store, &store.Batch{Entries: []store.EntryWrite{{Entry: entry, Checked: true}}}); err != nil {
			return ids, fmt.Errorf("recording the tenants, channels and routes: %w", err)
		}
	}
	a.last = entry.Value
	return ids, nil
}

// firstRegistry lists the tenants that a store with no registry has usage of, and cfg lacks.
func (a *Assigner) firstRegistry(ctx context.Context, cfg *model.Config) (stored []byte, inUse bool, _ error) {
	names, err := usage.Tenants(ctx, a.store)
	if err != nil {
		return nil, false, err
	}
	r := registry{Salt: rand.Text()}
	for _, name := range names {
		if cfg.TenantNamed(name) == nil {
			r.Tenants = append(r.Tenants, &tenant{record: record{ID: name, Name: name, Removed: true}})
		}
	}
	stored, err = json.Marshal(r)
	return stored, len(names) > 0, err
}

// update applies a configuration to a stored registry. keepScopes is for a store
// that has carrier ids from before it had a registry.
func update(stored []byte, cfg *model.Config, keepScopes bool) (ids model.Identities, after []byte, _ error) {
	var r registry
	if err := json.Unmarshal(stored, &r); err != nil {
		return ids, nil, fmt.Errorf("the stored identities are damaged: %w", err)
	}
	if err := errors.Join(r.updateTenants(cfg), r.updateChannels(cfg, keepScopes)); err != nil {
		return ids, nil, err
	}
	ids.Tenants, ids.Channels, ids.Accounts = namesOf(r.Tenants), namesOf(r.Channels), namesOf(r.Accounts)
	for _, t := range r.Tenants {
		if t.Removed {
			ids.RemovedTenants = append(ids.RemovedTenants, model.Tenant{ID: t.ID, Senders: t.Senders, Extension: t.Extension})
		}
	}
	r.updateRoutes(cfg, &ids.Tenants)
	ids.Salt = r.Salt
	ids.Routes, ids.ReceiptScopes = namesOf(r.Routes), map[string]string{}
	for _, a := range r.Accounts {
		ids.ReceiptScopes[a.ID] = a.ReceiptScope
	}
	after, err := json.Marshal(r)
	return ids, after, err
}
