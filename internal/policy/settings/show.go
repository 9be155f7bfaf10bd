package settings

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
)

// Source is where an item comes from.
type Source string

// The sources.
const (
	File    Source = "file"
	Stored  Source = "stored"
	Implied Source = "implied"
)

// Heading is what is known of an item without reading it.
type Heading struct {
	Name   string `json:"name"`
	Source Source `json:"source"`
	// Version is 0 for an item that is not stored.
	Version int `json:"version"`
	// position is that of one of the file's items in its list.
	position int
}

// Shown is an item without its secrets.
type Shown struct {
	Heading
	// Item is nil for one that has been deleted.
	Item *config.Item
	// Secrets are the fields that are left out.
	Secrets []string
	// Before is the route that follows a route.
	Before string
}

// declarationCache parses the text of the running configuration only when it is asked for, and once.
type declarationCache struct {
	mu     sync.Mutex
	of     *model.Config
	parsed *config.Declarations
}

func (c *declarationCache) get(declared *model.Config) *config.Declarations {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.of != declared {
		c.of, c.parsed = declared, config.DeclarationsOf(declared)
	}
	return c.parsed
}

func (m *Manager) declaredInFile(declared *model.Config, kind config.Kind, position int) error {
	_, line := m.declarations.get(declared).Item(kind, position)
	where := "the configuration file of node " + declared.Node.Name
	if declared.Source.Shared != "" {
		where = "the file that `shortwire config push` published"
	}
	return refuse(DeclaredInFile, "this %s is declared on line %d of %s; change it there", kind.Singular(), line, where)
}

// Get returns an item, be it the file's or stored.
func (m *Manager) Get(kind config.Kind, name string) (*Shown, error) {
	running := m.host.Config()
	if r := m.state.Load().record(kind, name); r.Content.exists() {
		return m.showStored(r)
	}
	if position := slices.Index(declaredNames(running.Declared(), kind), name); position >= 0 {
		return m.Show(running, kind, Heading{Name: name, Source: File, position: position})
	}
	if kind == config.Routes && name == model.DefaultRoute && running.ImpliedRoute() != nil {
		return m.Show(running, kind, m.impliedHeading())
	}
	return nil, notFound(kind, name)
}

func (m *Manager) impliedHeading() Heading {
	return Heading{Name: model.DefaultRoute, Source: Implied, Version: m.state.Load().record(config.Routes, model.DefaultRoute).Version}
}

func (m *Manager) showStored(r *record) (*Shown, error) {
	return m.Show(m.host.Config(), r.Kind, Heading{Name: r.Name, Source: Stored, Version: r.Version})
}

// Show reads the item under a heading that was listed for a running configuration.
func (m *Manager) Show(running *model.Config, kind config.Kind, h Heading) (_ *Shown, err error) {
	shown := &Shown{Heading: h}
	var item *config.Item
	switch h.Source {
	case File:
		item, _ = m.declarations.get(running.Declared()).Item(kind, h.position)
	case Implied:
		item, err = impliedItem(running.ImpliedRoute())
	case Stored:
		r := m.state.Load().record(kind, h.Name)
		if shown.Version = r.Version; !r.Content.exists() {
			return shown, nil
		}
		item, err = config.ParseItem(kind, r.Content.Concealed)
	}
	if err != nil {
		return nil, err
	}
	shown.Item, shown.Secrets = item.Public()
	shown.Item.Take("name")
	if at := slices.IndexFunc(running.Routes, func(r model.Route) bool { return kind == config.Routes && r.Name == h.Name }); at >= 0 && at+1 < len(running.Routes) {
		shown.Before = running.Routes[at+1].Name
	}
	return shown, nil
}

func impliedItem(route *model.Route) (*config.Item, error) {
	type match struct {
		Medium []medium.Medium `json:"medium"`
	}
	body, err := json.Marshal(struct {
		Name     string   `json:"name"`
		Match    match    `json:"match,omitzero"`
		Channels []string `json:"channels"`
	}{route.Name, match{route.Match.Medium}, []string{route.Channels[0].Name}})
	if err != nil {
		return nil, fmt.Errorf("describing the implied route: %w", err)
	}
	return config.ParseItem(config.Routes, body)
}

// List returns the routes in their order, and the items of another kind by name.
func (m *Manager) List(running *model.Config, kind config.Kind) (all []Heading) {
	for i, name := range declaredNames(running.Declared(), kind) {
		all = append(all, Heading{Name: name, Source: File, position: i})
	}
	for r := range m.state.Load().live(kind) {
		all = append(all, Heading{Name: r.Name, Source: Stored, Version: r.Version})
	}
	if kind != config.Routes {
		slices.SortFunc(all, func(a, b Heading) int { return strings.Compare(a.Name, b.Name) })
		return all
	}
	order := map[string]int{}
	for i := range running.Routes {
		order[running.Routes[i].Name] = i
	}
	slices.SortStableFunc(all, func(a, b Heading) int { return order[a.Name] - order[b.Name] })
	if running.ImpliedRoute() != nil {
		all = append(all, m.impliedHeading())
	}
	return all
}

// ListDeleted returns the items that were stored and are no longer, by name.
func (m *Manager) ListDeleted(running *model.Config, kind config.Kind) (all []Heading) {
	declared := declaredNames(running.Declared(), kind)
	slices.Sort(declared)
	for _, r := range m.state.Load().records[kind] {
		if _, inFile := slices.BinarySearch(declared, r.Name); !r.Content.exists() && !inFile {
			all = append(all, Heading{Name: r.Name, Source: Stored, Version: r.Version})
		}
	}
	return all
}

// Versions lists up to limit changes of an item, newest first. below, unless 0, is the version that they precede.
func (m *Manager) Versions(ctx context.Context, kind config.Kind, name string, below, limit int) ([]Version, error) {
	r := m.state.Load().record(kind, name)
	if r.Version == 0 {
		_, err := m.Get(kind, name)
		return nil, err
	}
	if below == 0 {
		below = r.Version + 1
	}
	return m.journal.versions(ctx, r, below, limit)
}
