package identity

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// route is known by what it matches.
type route struct {
	record
	// Match is a digest, in which tenants stand by their ids.
	Match string `json:"match"`
}

func (r *registry) updateRoutes(cfg *model.Config, tenants *model.Names) {
	configured := make([]*route, len(cfg.Routes))
	for i := range cfg.Routes {
		match := cfg.Routes[i].Match
		match.Tenant = slices.Clone(match.Tenant)
		for j, name := range match.Tenant {
			match.Tenant[j] = tenants.ID(name)
		}
		configured[i] = &route{record{Name: cfg.Routes[i].Name}, match.Digest()}
	}
	p := newPairing(r.Routes, configured)
	p.matchAny(func(r *route) []string { return key(r.Name, r.Match) })
	// A route that keeps its name keeps its overrides, whatever another now matches.
	p.match(present, func(r *route) []string { return key(r.Name) })
	p.match(present, func(r *route) []string { return key(r.Match) })
	r.Routes = p.merge(nameOf)
}
