package model

import (
	"slices"
	"strings"
)

// Names gives the stored ids of one kind of thing their present names, and
// includes the things that have been removed. A name that has not been added is its own id.
type Names struct{ byID, byName map[string]string }

// Has reports whether a name has been added.
func (n *Names) Has(name string) bool { return n.byName[name] != "" }

// HasID reports whether an id has been added.
func (n *Names) HasID(id string) bool { return n.byID[id] != "" }

// Add records a name, which must not have been added before.
func (n *Names) Add(id, name string) {
	if n.byID == nil {
		n.byID, n.byName = map[string]string{}, map[string]string{}
	}
	n.byID[id], n.byName[name] = name, id
}

// Name returns what a thing is called now. An id that is not known is its own name.
func (n *Names) Name(id string) string {
	if name, known := n.byID[id]; known {
		return name
	}
	return id
}

// ID is the reverse of Name. For a name that has been given up, it returns an id that nothing has.
func (n *Names) ID(name string) string {
	if id, known := n.byName[name]; known {
		return id
	}
	if _, renamed := n.byID[name]; renamed {
		return name + "~0"
	}
	return name
}

// Identities say which stored thing each name of a configuration stands for. All
// that is stored uses the ids, so that a name can change.
type Identities struct {
	// An account's name here is its AccountPath.
	Tenants, Channels, Accounts, Routes Names
	// ReceiptScopes has each account's ReceiptScope, by id.
	ReceiptScopes map[string]string
	// Salt is the store's own random secret.
	Salt string
	// RemovedTenants have only their ID, Senders and Extension.
	RemovedTenants []Tenant
}

// AccountPath joins a channel's name and an account's. An account's id is its first path.
func AccountPath(channel, account string) string { return channel + "/" + account }

// SplitAccountPath is the reverse of AccountPath.
func SplitAccountPath(path string) (channel, account string) {
	channel, account, _ = strings.Cut(path, "/")
	return channel, account
}

// AccountName returns the present name of an account within its channel.
func (i *Identities) AccountName(id string) string {
	path := i.Accounts.Name(id)
	return path[strings.IndexByte(path, '/')+1:]
}

// WithIdentities returns a copy of c in which everything has its stored id.
func (c *Config) WithIdentities(ids Identities) *Config {
	next := *c
	next.Channels, next.Routes = slices.Clone(c.Channels), slices.Clone(c.Routes)
	next.SetIdentities(ids)
	return &next
}

// SetIdentities is WithIdentities in place, for what Extend has just returned.
func (c *Config) SetIdentities(ids Identities) {
	c.Names = ids
	for i := range c.Channels {
		c.Channels[i].Accounts = slices.Clone(c.Channels[i].Accounts)
	}
	for i := range c.Routes {
		c.Routes[i].Channels = slices.Clone(c.Routes[i].Channels)
	}
	c.setIDs()
}

func (c *Config) setIDs() {
	ids := &c.Names
	tenantIDs := func(names []string) (list []string) {
		for _, name := range names {
			list = append(list, ids.Tenants.ID(name))
		}
		return list
	}
	// Other Configs share the tenants and their list. An added tenant comes with its id, unless it is new.
	declared := len(c.Declared().Tenants)
	c.Tenants = slices.Clone(c.Tenants)
	for i, t := range c.Tenants {
		if i >= declared && t.ID != "" {
			continue
		}
		if id := ids.Tenants.ID(t.Name); id != t.ID {
			c.Tenants[i] = new(*t)
			c.Tenants[i].ID = id
		}
	}
	for i := range c.Channels {
		channel := &c.Channels[i]
		channel.ID = ids.Channels.ID(channel.Name)
		for j := range channel.Accounts {
			a := &channel.Accounts[j]
			a.ID, a.TenantIDs = ids.Accounts.ID(AccountPath(channel.Name, a.Name)), tenantIDs(a.Tenants)
			if a.ReceiptScope = ids.ReceiptScopes[a.ID]; a.ReceiptScope == "" {
				a.ReceiptScope, _ = SplitAccountPath(a.ID)
			}
		}
	}
	for i := range c.Routes {
		route := &c.Routes[i]
		route.ID, route.Match.TenantIDs = ids.Routes.ID(route.Name), tenantIDs(route.Match.Tenant)
		for j := range route.Channels {
			route.Channels[j].ID = ids.Channels.ID(route.Channels[j].Name)
		}
	}
	c.reindex()
}
