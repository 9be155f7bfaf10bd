package model

import (
	"cmp"
	"iter"
	"slices"
)

// Item is one of the things that can be added to a complete Config.
type Item interface {
	Tenant | Channel | Route | Plan
}

// CompleteItem is Complete for one item that was decoded from the whole of input, and is
// meant to extend c. It checks the item by itself, and Extend checks it against the others.
// The item may name no file outside c's folder of certificates.
func CompleteItem[T Item](c *Config, item *T, input Input, report *Report) {
	v, at := newValidator(input, report), &Path{}
	v.certificates = c.Node.Certificates
	switch item := any(item).(type) {
	case *Tenant:
		v.tenant(at, item, c)
	case *Channel:
		v.channel(at, item, c)
	case *Route:
		v.route(at, item)
	case *Plan:
		v.nameForm(at, item.Name)
	}
}

// Additions are items that CompleteItem has completed. They are never changed.
type Additions struct {
	Tenants  []*Tenant
	Channels []*Channel
	Plans    []*Plan
	// Routes are all the routes in order, with those of the Config that is extended but not its implied one.
	Routes []*Route
	// Fallback names the channel that keeps the implied route beside other channels and routes.
	Fallback string
	// Subject names the tenant that is at fault if it clashes with another.
	Subject string
	// Earlier is what Extend last returned, if anything. The work goes by the tenants that differ from its own.
	Earlier *Config
}

// Extend returns c with more items, or Faults, whose paths begin with an ItemPath. The
// result has no ids, and can be run only after SetIdentities.
func (c *Config) Extend(more *Additions) (*Config, error) {
	next := *c
	earlier := cmp.Or(more.Earlier, c)
	next.declared, next.index = c, index{tenants: earlier.index.tenants, claims: earlier.index.claims}
	next.Tenants, next.Channels = slices.Concat(c.Tenants, more.Tenants), appendCopies(c.Channels, more.Channels)
	next.Routes, next.Plans = appendCopies(nil, more.Routes), appendCopies(c.Plans, more.Plans)
	var report Report
	v := &validator{input: noInput{}, report: &report, byName: true, subject: more.Subject}
	v.relations(&Path{}, &next, more.Fallback)
	if err := report.Err(); err != nil {
		return nil, err
	}
	return &next, nil
}

// Declared returns the Config that c extends, or else c itself.
func (c *Config) Declared() *Config { return cmp.Or(c.declared, c) }

// ImpliedRoute returns the route that nobody wrote, or nil.
func (c *Config) ImpliedRoute() *Route {
	if last := len(c.Routes) - 1; last >= 0 && c.Routes[last].Implied {
		return &c.Routes[last]
	}
	return nil
}

// WrittenRoutes returns the routes without the implied one.
func (c *Config) WrittenRoutes() []Route {
	if c.ImpliedRoute() != nil {
		return c.Routes[:len(c.Routes)-1]
	}
	return c.Routes
}

func appendCopies[T any](list []T, more []*T) []T {
	all := append(slices.Grow([]T(nil), len(list)+len(more)), list...)
	for _, item := range more {
		all = append(all, *item)
	}
	return all
}

// noInput is the Input of items that are complete already.
type noInput struct{}

func (noInput) Stated(*Path) bool          { return false }
func (noInput) Line(*Path) int             { return 0 }
func (noInput) Len(*Path) int              { return 0 }
func (noInput) Read(*Path, any)            {}
func (noInput) Resolve(file string) string { return file }
func (noInput) Keys(*Path, []string, string) iter.Seq[string] {
	return slices.Values([]string(nil))
}
