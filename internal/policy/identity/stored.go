package identity

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// A tenant that the admin API wrote is not in the registry, and is not known by its
// credentials. It comes with its id, or with none if it is being created.

// Former is a tenant that was stored, and is no longer.
type Former struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Senders and Extension tell which replies are its own.
	Senders   []string `json:"senders,omitempty"`
	Extension string   `json:"extension,omitempty"`
}

// Stored is what a configuration does not say of the stored tenants.
type Stored struct {
	// Deleted has those of one name newest first.
	Deleted []Former
	// Adopted are passing to the file's tenants of their names.
	Adopted []Former
}

func storedTenants(cfg *model.Config) []*model.Tenant {
	return cfg.Tenants[len(cfg.Declared().Tenants):]
}

func (s Stored) ids(cfg *model.Config) (ids []string) {
	live := storedTenants(cfg)
	for i := range live {
		ids = append(ids, live[i].ID)
	}
	for _, t := range s.Deleted {
		ids = append(ids, t.ID)
	}
	return ids
}

// takeOver registers the stored tenants that the file's are to be: those that
// are adopted, and a deleted one that a `formerly` names.
func (r *registry) takeOver(cfg *model.Config, stored Stored) {
	for _, t := range stored.Adopted {
		r.Tenants = slices.DeleteFunc(r.Tenants, func(known *tenant) bool { return known.ID == t.ID })
		r.Tenants = append(r.Tenants, &tenant{record: record{ID: t.ID, Name: t.Name}})
	}
	declared := cfg.Declared().Tenants
	for i := range declared {
		if declared[i].Formerly == "" {
			continue
		}
		j := slices.IndexFunc(stored.Deleted, func(t Former) bool { return t.Name == declared[i].Formerly })
		if j >= 0 && !slices.ContainsFunc(r.Tenants, func(known *tenant) bool { return known.ID == stored.Deleted[j].ID }) {
			t := stored.Deleted[j]
			r.Tenants = append(r.Tenants, &tenant{record: record{ID: t.ID, Name: t.Name, Removed: true}, Senders: t.Senders, Extension: t.Extension})
		}
	}
}

// tenantNames leaves out the stored tenants whose id is their name, which are most.
type tenantNames struct {
	model.Names
	cfg *model.Config
}

// omits reports whether a text is both the id and the name of a stored tenant.
func (n *tenantNames) omits(text string) bool {
	t := n.cfg.TenantNamed(text)
	return t != nil && t.ID == text && n.cfg.Declared().TenantNamed(text) == nil
}

func (n *tenantNames) hasID(id string) bool     { return n.HasID(id) || n.omits(id) }
func (n *tenantNames) hasName(name string) bool { return n.Has(name) || n.omits(name) }

// addPresent refuses an id that another tenant has.
func (n *tenantNames) addPresent(id, name string) error {
	if n.hasID(id) {
		return fmt.Errorf("tenants %q and %q would be one and the same, with one history and balance; remove one of them", n.Name(id), name)
	}
	n.Add(id, name)
	return nil
}

// nameTenants names the file's tenants, the stored ones, and then those that have been removed from either.
func (r *registry) nameTenants(ids *model.Identities, cfg *model.Config, stored Stored) error {
	names, gone := &tenantNames{cfg: cfg}, slices.Clone(stored.Deleted)
	for _, t := range r.Tenants {
		if t.Removed {
			gone = append(gone, Former{t.ID, t.Name, t.Senders, t.Extension})
		} else if err := names.addPresent(t.ID, t.Name); err != nil {
			return err
		}
	}
	var created *model.Tenant
	for _, t := range storedTenants(cfg) {
		if t.ID == "" {
			created = t
		} else if t.ID != t.Name {
			if err := names.addPresent(t.ID, t.Name); err != nil {
				return err
			}
		}
	}
	if created != nil {
		id, err := idOfCreated(created, names, gone, cfg)
		if err != nil {
			return err
		}
		names.Add(id, created.Name)
	}
	for _, t := range gone {
		if !names.hasID(t.ID) {
			names.Add(t.ID, numbered(t.Name, 1, names.hasName))
			ids.RemovedTenants = append(ids.RemovedTenants, model.Tenant{ID: t.ID, Senders: t.Senders, Extension: t.Extension})
		}
	}
	ids.Tenants = names.Names
	return nil
}

// idOfCreated returns an id that no tenant has had, unless `formerly` asks for a removed one's.
func idOfCreated(t *model.Tenant, present *tenantNames, gone []Former, cfg *model.Config) (string, error) {
	if t.Formerly == "" {
		return numbered(t.Name, 2, func(id string) bool {
			return present.hasID(id) || slices.ContainsFunc(gone, func(f Former) bool { return f.ID == id })
		}), nil
	}
	if t.Formerly != t.Name && cfg.TenantNamed(t.Formerly) != nil {
		return "", fmt.Errorf("formerly: tenant %q still exists; delete it, or remove it from the file, first", t.Formerly)
	}
	for _, f := range gone {
		if f.Name == t.Formerly && !present.hasID(f.ID) {
			return f.ID, nil
		}
	}
	return "", fmt.Errorf("formerly: no tenant named %q has been removed", t.Formerly)
}

// numbered adds a number to a name that is taken. No configured name has a tilde.
func numbered(name string, number int, taken func(string) bool) string {
	free := name
	for ; taken(free); number++ {
		free = name + "~" + strconv.Itoa(number)
	}
	return free
}
