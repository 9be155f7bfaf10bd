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

// Refusal is the error for a configuration in which one thing cannot be told from another.
type Refusal struct{ error }

// Assigner gives configurations their ids. Calls must not overlap.
type Assigner struct {
	store store.Store
	// last is the registry as this node last read or wrote it.
	last []byte
}

// NewAssigner does no I/O.
func NewAssigner(s store.Store) *Assigner { return &Assigner{store: s} }

// Assignment is the ids of a configuration, and what must be stored for them to hold.
type Assignment struct {
	IDs model.Identities
	// Writes conflict if another node has changed the registry since it was read.
	Writes   []store.EntryWrite
	registry []byte
}

// Assign returns cfg with its stored ids, having recorded what it changes. It refuses
// a change in which it cannot tell one thing from another.
func (a *Assigner) Assign(ctx context.Context, cfg *model.Config) (*model.Config, error) {
	ids, err := a.Record(ctx, cfg, Stored{})
	if err != nil {
		return nil, err
	}
	return cfg.WithIdentities(ids), nil
}

// Record is Assign for a configuration that has stored tenants too.
func (a *Assigner) Record(ctx context.Context, cfg *model.Config, stored Stored) (model.Identities, error) {
	// A reload that changes no identity must work while the store is failing.
	if a.last != nil {
		if ids, after, err := update(a.last, cfg, stored, false); err == nil && bytes.Equal(after, a.last) {
			return ids, nil
		}
	}
	for {
		planned, err := a.Plan(ctx, cfg, stored)
		if err != nil {
			return planned.IDs, err
		}
		if len(planned.Writes) > 0 {
			if err := store.Write(ctx, a.store, &store.Batch{Entries: planned.Writes}); errors.Is(err, store.ErrConflict) {
				continue
			} else if err != nil {
				return planned.IDs, fmt.Errorf("recording the tenants, channels and routes: %w", err)
			}
		}
		a.Recorded(planned)
		return planned.IDs, nil
	}
}

// Plan works out a configuration's ids from the store, and writes nothing.
func (a *Assigner) Plan(ctx context.Context, cfg *model.Config, stored Stored) (planned Assignment, _ error) {
	entries, err := a.store.Entries(ctx, []store.Key{registryKey})
	if err != nil {
		return planned, fmt.Errorf("reading the stored identities: %w", err)
	}
	entry, inUse := entries[0], false
	before := entry.Value
	if entry.Version == 0 {
		if before, inUse, err = a.firstRegistry(ctx, cfg); err != nil {
			return planned, err
		}
	}
	if planned.IDs, planned.registry, err = update(before, cfg, stored, inUse); err != nil {
		return planned, err
	}
	if entry.Value = planned.registry; entry.Version == 0 || !bytes.Equal(before, entry.Value) {
		planned.Writes = []store.EntryWrite{{Entry: entry, Checked: true}}
	}
	return planned, nil
}

// Recorded notes that an assignment's writes have been stored.
func (a *Assigner) Recorded(planned Assignment) { a.last = planned.registry }

// Forget has the next Record read the store, for when another node may have changed it.
func (a *Assigner) Forget() { a.last = nil }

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
func update(before []byte, cfg *model.Config, stored Stored, keepScopes bool) (ids model.Identities, after []byte, _ error) {
	var r registry
	if err := json.Unmarshal(before, &r); err != nil {
		return ids, nil, fmt.Errorf("the stored identities are damaged: %w", err)
	}
	r.takeOver(cfg, stored)
	if err := errors.Join(r.updateTenants(cfg, stored), r.updateChannels(cfg, keepScopes)); err != nil {
		return ids, nil, Refusal{err}
	}
	if err := r.nameTenants(&ids, cfg, stored); err != nil {
		return ids, nil, Refusal{err}
	}
	ids.Channels, ids.Accounts = namesOf(r.Channels), namesOf(r.Accounts)
	r.updateRoutes(cfg, &ids.Tenants)
	ids.Salt = r.Salt
	ids.Routes, ids.ReceiptScopes = namesOf(r.Routes), map[string]string{}
	for _, a := range r.Accounts {
		ids.ReceiptScopes[a.ID] = a.ReceiptScope
	}
	after, err := json.Marshal(r)
	return ids, after, err
}
