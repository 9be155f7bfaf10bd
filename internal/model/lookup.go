package model

import (
	"crypto/sha256"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/medium"

	"github.com/shortwire-sms/shortwire/protocol/text"
)

// OperatorID stands for the tenant of a test message that an operator sends as nobody. It
// has no credentials, prices or webhook, and is not among Config.Tenants.
const OperatorID = "~operator"

type index struct {
	tenants                tenantsByID
	claims                 tenantsByClaim
	channels, channelNames map[string]*Channel
	routes, routeNames     map[string]*Route
	plans                  map[string]*Plan
	callbacks              map[[sha256.Size]byte]*Account
}

// indexNames is enough for validation. The other lookups work once there are ids.
// The tenant named subject is at fault in any clash that it has.
func (c *Config) indexNames(subject string) []clash {
	c.index.channelNames = indexBy(c.Channels, func(c *Channel) string { return c.Name })
	return c.index.claims.update(c.Tenants, subject)
}

func (c *Config) reindex() {
	c.indexNames("")
	indexCallbacks(c)
	c.index.plans = indexBy(c.Plans, func(p *Plan) string { return p.Name })
	c.index.tenants.update(c.Tenants)
	c.index.tenants.byID.Set(OperatorID, &Tenant{ID: OperatorID, Name: OperatorID, Class: Transactional, MaxParts: c.Messages.MaxParts, Currency: c.Billing.Currency})
	c.index.channels = indexBy(c.Channels, func(c *Channel) string { return c.ID })
	c.index.routes = indexBy(c.Routes, func(r *Route) string { return r.ID })
	c.index.routeNames = indexBy(c.Routes, func(r *Route) string { return r.Name })
}

func indexBy[T any](items []T, key func(*T) string) map[string]*T {
	byKey := make(map[string]*T, len(items))
	for i := range items {
		byKey[key(&items[i])] = &items[i]
	}
	return byKey
}

// Tenant returns the tenant with an id, or nil. A stored one that has not changed is the same pointer from one Config to the next.
func (c *Config) Tenant(id string) *Tenant { return c.index.tenants.byID.Get(id) }

// TenantNamed returns the tenant with a name, or nil.
func (c *Config) TenantNamed(name string) *Tenant { return c.index.claims.holders[nameClaim].Get(name) }

// TenantNames lists the tenants' names in order.
func (c *Config) TenantNames() []string {
	names := make([]string, len(c.Tenants))
	for i, t := range c.Tenants {
		names[i] = t.Name
	}
	return names
}

// TenantByLogin returns the tenant with a login, or nil.
func (c *Config) TenantByLogin(login string) *Tenant {
	return c.index.claims.holders[loginClaim].Get(login)
}

// TenantByKey returns the tenant whose current or previous API key this is, or nil.
func (c *Config) TenantByKey(key string) *Tenant {
	digest := sha256.Sum256([]byte(key))
	return c.index.claims.holders[keyClaim].Get(string(digest[:]))
}

// Channel returns the channel with an id, or nil.
func (c *Config) Channel(id string) *Channel { return c.index.channels[id] }

// ChannelNamed returns the channel with a name, or nil.
func (c *Config) ChannelNamed(name string) *Channel { return c.index.channelNames[name] }

// Route returns the route with an id, or nil.
func (c *Config) Route(id string) *Route { return c.index.routes[id] }

// RouteNamed returns the route with a name, or nil.
func (c *Config) RouteNamed(name string) *Route { return c.index.routeNames[name] }

// DefaultSender is the sender of a message that names none. It may be empty.
func (t *Tenant) DefaultSender() string {
	if t.Sender == "" && len(t.Senders) > 0 {
		return t.Senders[0]
	}
	return t.Sender
}

// AllSenders returns Sender, if it is set, and Senders.
func (t *Tenant) AllSenders() []string {
	if t.Sender == "" {
		return t.Senders
	}
	return append([]string{t.Sender}, t.Senders...)
}

// Capped lowers a class to the tenant's MaxClass. A more urgent class has a lower value.
func (t *Tenant) Capped(class Class) Class { return max(class, t.MaxClass) }

// Account returns the channel's account with a name, or nil.
func (c *Channel) Account(name string) *Account {
	for i := range c.Accounts {
		if c.Accounts[i].Name == name {
			return &c.Accounts[i]
		}
	}
	return nil
}

// Family is the dialect's family, or the supplier's protocol.
func (c *Channel) Family() string {
	if c.Dialect != nil {
		return c.Dialect.Family()
	}
	return c.Protocol
}

// Media lists those that the channel carries.
func (c *Channel) Media() []medium.Medium {
	if len(c.Accounts) == 0 || len(c.Accounts[0].Traits.Media) == 0 {
		return []medium.Medium{medium.SMS}
	}
	return c.Accounts[0].Traits.Media
}

// NeedsTemplate reports whether the channel takes a medium only by the id of a template that it has registered.
func (c *Channel) NeedsTemplate(in medium.Medium) bool {
	return in == medium.Rich || c.Accounts[0].Traits.TemplatesOnly
}

// Text says how content is coded and split on one of the channel's accounts.
func (c *Channel) Text(account *Account) text.Profile {
	profile := account.Options.Text()
	profile.Reserve = c.SignatureLength
	return profile
}

// Carries reports whether the account may send messages of a class for the tenant with an id.
func (a *Account) Carries(class Class, tenant string) bool {
	return (len(a.Classes) == 0 || slices.Contains(a.Classes, class)) &&
		(len(a.TenantIDs) == 0 || slices.Contains(a.TenantIDs, tenant))
}
