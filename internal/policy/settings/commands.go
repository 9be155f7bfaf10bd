package settings

import (
	"context"
	"errors"
	"slices"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/identity"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Declaration is a file that a command gives to the nodes of a store.
type Declaration struct {
	Config *model.Config
	// Adopt has the file's items take the place of the stored ones of their names. AuditWrite records that.
	Adopt      bool
	AuditWrite func(catalog.Act) store.EntryWrite
	// Writes are stored with the rest, or not at all.
	Writes []store.EntryWrite
}

// Publish checks a file against the stored items and records its ids, in the order of the admin
// API's writes, so that none is checked against the file before. It returns the paths of what was adopted.
func (m *Manager) Publish(ctx context.Context, d *Declaration) (adopted []string, _ error) {
	for {
		if err := m.catchUp(ctx); err != nil {
			return nil, err
		}
		adopted, err := m.publish(ctx, d, m.state.Load())
		if !errors.Is(err, store.ErrConflict) {
			return adopted, err
		}
	}
}

func (m *Manager) publish(ctx context.Context, d *Declaration, base *state) (adopted []string, _ error) {
	var c change
	var tenants []identity.Former
	writes := slices.Clone(d.Writes)
	for _, kind := range config.Kinds {
		for _, name := range declaredNames(d.Config, kind) {
			if old := base.record(kind, name); d.Adopt && old.Content.exists() {
				next := old.succeededBy(content{})
				latest := &revision{Version: versionOf(next, "command line", Adopt, nil)}
				writes = append(append(writes, next.revisionWrites(latest)...), d.AuditWrite(actOf(next, &latest.Version)))
				if c.Records, adopted = append(c.Records, next), append(adopted, next.path()); kind == config.Tenants {
					tenants = append(tenants, old.Content.Tenant)
				}
			}
		}
	}
	next := base.with(c)
	cfg, err := m.composer.compose(ctx, d.Config, next, draft{})
	if err != nil {
		return nil, explainMisfit(err)
	}
	stored := next.formerTenants()
	stored.Adopted = tenants
	planned, err := m.identities.Plan(ctx, cfg, stored)
	if err != nil {
		return nil, err
	}
	// Composing has shown that no item needs a key that is lost. Giving it up lets a new one be made.
	if d.Adopt {
		if _, _, err := m.vault.unlock(ctx, false); errors.Is(err, ErrNoKey) {
			writes = append(writes, store.EntryWrite{Entry: store.Entry{Key: key(dataKeyName)}, Delete: true})
		}
	}
	return adopted, store.Write(ctx, m.journal.store, &store.Batch{Entries: slices.Concat(writes, c.writes(base), planned.Writes)})
}

// Exported is the whole configuration as one file.
type Exported struct {
	YAML string `json:"yaml"`
	// Variables are those that the file refers to for the secrets that could not be sealed.
	Variables []string `json:"variables"`
}

// Export writes a declared configuration and the stored items as one file, with its secrets sealed.
func (m *Manager) Export(ctx context.Context, declared *model.Config) (Exported, error) {
	s, out := m.state.Load(), m.declarations.get(declared).Export(declared)
	routes, items := []*model.Route(nil), map[*model.Route]*config.Item{}
	fallback := declared.ChannelNamed(s.fallback(declared))
	for _, kind := range config.Kinds {
		for r := range s.live(kind) {
			item, err := m.vault.reveal(ctx, r, &r.Content)
			if errors.Is(err, ErrNoKey) {
				item, err = config.ParseItem(kind, r.Content.Concealed)
			}
			if err != nil {
				return Exported{}, err
			}
			if kind == config.Channels && r.Name == s.fallback(declared) {
				fallback, _ = config.Complete[model.Channel](declared, item) // Only its media are needed.
			}
			if kind != config.Routes {
				out.Add(item)
				continue
			}
			route, _ := config.Complete[model.Route](declared, item) // Only its name and match are needed.
			routes, items[route] = append(routes, route), item
		}
	}
	routes = inOrder(declared.WrittenRoutes(), routes, s.routing.Order)
	if err := exportRoutes(out, routes, items, fallback); err != nil {
		return Exported{}, err
	}
	file, variables, err := out.YAML(func() (secret.Key, error) {
		master, _, err := m.vault.unlock(ctx, true)
		if errors.Is(err, ErrNoKey) {
			return "", nil
		}
		return master, err
	})
	return Exported{string(file), variables}, err
}

// exportRoutes adds the routes in order. Those that have no item are the file's. It
// writes the implied route out, since a file would not imply it beside others.
func exportRoutes(out *config.Export, routes []*model.Route, items map[*model.Route]*config.Item, fallback *model.Channel) error {
	declared := 0
	for _, route := range routes {
		if item := items[route]; item != nil {
			out.Add(item)
		} else {
			out.AddDeclaredRoute(declared)
			declared++
		}
	}
	if fallback == nil {
		return nil
	}
	implied := model.RouteImpliedTo(fallback, routes)
	if implied == nil {
		return nil
	}
	item, err := impliedItem(implied)
	if err == nil {
		out.Add(item)
	}
	return err
}
