package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
)

// composer adds the stored items to a declared configuration. It completes each item
// once, so that a change costs only the checks between items.
type composer struct {
	vault *vault
	// declared is the configuration that the items below were completed for.
	declared *model.Config
	// latest is the last that was composed, whether or not it came to run.
	latest   *model.Config
	tenants  completed[model.Tenant]
	channels completed[model.Channel]
	routes   completed[model.Route]
	plans    completed[model.Plan]
}

// completed has the items of one kind, in order of name.
type completed[T model.Item] struct {
	records []*record
	items   []*T
}

// draft is an item that is not stored yet, and its record, whose content is only a stand-in.
type draft struct {
	record *record
	item   *config.Item
}

// compose returns a configuration without ids. If the two do not fit together, the error is model.Faults.
func (c *composer) compose(ctx context.Context, declared *model.Config, s *state, d draft) (*model.Config, error) {
	if declared != c.declared {
		*c = composer{vault: c.vault, declared: declared}
	}
	failures := []error{
		collisions(declared, s),
		c.tenants.update(ctx, c, s, config.Tenants, d), c.channels.update(ctx, c, s, config.Channels, d),
		c.routes.update(ctx, c, s, config.Routes, d), c.plans.update(ctx, c, s, config.Plans, d),
	}
	if err := joinFaults(failures); err != nil {
		return nil, err
	}
	more := &model.Additions{
		Tenants: c.tenants.items, Channels: c.channels.items, Plans: c.plans.items,
		Routes: inOrder(declared.WrittenRoutes(), c.routes.items, s.routing.Order), Fallback: s.fallback(declared), Earlier: c.latest,
	}
	if d.record != nil && d.record.Kind == config.Tenants {
		more.Subject = d.record.Name
	}
	next, err := declared.Extend(more)
	if err == nil {
		c.latest = next
	}
	return next, err
}

// fallback names the channel that keeps the implied route, if any.
func (s *state) fallback(declared *model.Config) string {
	name := s.routing.Fallback
	switch {
	case name == "" || len(declared.WrittenRoutes()) > 0: // Routes in the file say where all traffic goes.
		return ""
	case s.record(config.Channels, name).Content.exists():
		return name
	}
	// It was the file's only channel, which may have been renamed since.
	return cmp.Or(impliedChannel(declared), name)
}

// joinFaults returns the first error that is not Faults, or else all the faults.
func joinFaults(failures []error) error {
	var all model.Faults
	for _, err := range failures {
		faults, ok := errors.AsType[model.Faults](err)
		if !ok && err != nil {
			return err
		}
		all = append(all, faults...)
	}
	if all == nil {
		return nil
	}
	return all
}

// update completes the records that are new to it. After an error it is as it was.
func (done *completed[T]) update(ctx context.Context, c *composer, s *state, kind config.Kind, d draft) error {
	next := completed[T]{make([]*record, 0, len(done.records)+1), make([]*T, 0, len(done.records)+1)}
	var failures []error
	known := 0
	for _, r := range s.records[kind] {
		for known < len(done.records) && done.records[known] != r && done.records[known].Name < r.Name {
			known++
		}
		if known < len(done.records) && done.records[known] == r {
			next.records, next.items = append(next.records, r), append(next.items, done.items[known])
			known++
			continue
		}
		if !r.Content.exists() {
			continue
		}
		item := d.item
		if r != d.record {
			var err error
			if item, err = c.vault.reveal(ctx, r, &r.Content); err != nil {
				return err
			}
		}
		whole, err := config.Complete[T](c.declared, item)
		if tenant, ok := any(whole).(*model.Tenant); ok {
			// Each change compares every tenant's id with its name, which is quick when they are one string.
			if tenant.ID = r.Content.Tenant.ID; tenant.ID == tenant.Name {
				tenant.ID = tenant.Name
			}
		}
		next.records, next.items = append(next.records, r), append(next.items, whole)
		failures = append(failures, within(r, err))
	}
	err := joinFaults(failures)
	if err == nil {
		*done = next
	}
	return err
}

// declaredNames lists the items of a kind that a file declares, in its order.
func declaredNames(declared *model.Config, kind config.Kind) []string {
	switch kind {
	case config.Tenants:
		return declared.TenantNames()
	case config.Channels:
		return namesOf(declared.Channels, func(c *model.Channel) string { return c.Name })
	case config.Routes:
		return routeNames(declared.WrittenRoutes())
	}
	return namesOf(declared.Plans, func(p *model.Plan) string { return p.Name })
}

func routeNames(routes []model.Route) []string {
	return namesOf(routes, func(r *model.Route) string { return r.Name })
}

func namesOf[T any](items []T, name func(*T) string) []string {
	names := make([]string, len(items))
	for i := range items {
		names[i] = name(&items[i])
	}
	return names
}

// collisions reports the names that are both declared and stored.
func collisions(declared *model.Config, s *state) error {
	var failures []error
	for _, kind := range config.Kinds {
		for _, name := range declaredNames(declared, kind) {
			if r := s.record(kind, name); r.Content.exists() {
				failures = append(failures, invalidField(r.faultPath(), fmt.Sprintf("the file declares a %s of this name, and so does the store", kind.Singular()),
					"rename or remove the file's, or let it take the stored one's place with `shortwire config adopt`"))
			}
		}
	}
	return joinFaults(failures)
}

// inOrder merges the stored routes with the file's, which keep their own order. A stored
// route goes before the first of the file's that followed it in order and is still there.
func inOrder(declared []model.Route, stored []*model.Route, order []string) []*model.Route {
	position := make(map[string]int, len(declared))
	for i := range declared {
		position[declared[i].Name] = i
	}
	groups := make([][]*model.Route, len(declared))
	var rest []*model.Route
	for _, name := range order {
		if i, found := slices.BinarySearchFunc(stored, name, func(r *model.Route, name string) int { return strings.Compare(r.Name, name) }); found {
			rest = append(rest, stored[i])
		} else if i, found := position[name]; found {
			groups[i], rest = append(groups[i], rest...), nil
		}
	}
	var all []*model.Route
	for i := range declared {
		all = append(all, groups[i]...)
		// A route that matches everything may have been added to the file since.
		rest = slices.DeleteFunc(rest, func(r *model.Route) bool {
			if hides(&declared[i], r) {
				all = append(all, r)
			}
			return hides(&declared[i], r)
		})
		all = append(all, &declared[i])
	}
	return append(all, rest...)
}

// hides reports whether a route takes everything in a medium of which another takes only a part.
func hides(wide, narrow *model.Route) bool {
	return wide.Match.TakesAll() && !narrow.Match.TakesAll() && slices.ContainsFunc(narrow.Match.Media(), wide.Match.Has)
}
