package config

import (
	"crypto/sha256"
	"slices"

	"github.com/shortwire-sms/shortwire/protocol/text"
)

type index struct {
	tenants, logins map[string]*Tenant
	// keys is by digest, so that the time of a lookup says nothing about a key.
	keys     map[[sha256.Size]byte]*Tenant
	channels map[string]*Channel
}

func indexTenants(c *Config) {
	c.index.tenants = make(map[string]*Tenant, len(c.Tenants))
	c.index.logins = make(map[string]*Tenant, len(c.Tenants))
	c.index.keys = make(map[[sha256.Size]byte]*Tenant, len(c.Tenants))
	for i := range c.Tenants {
		tenant := &c.Tenants[i]
		c.index.tenants[tenant.Name] = tenant
		if tenant.Login != "" {
			c.index.logins[tenant.Login] = tenant
		}
		for _, key := range []Secret{tenant.APIKey, tenant.PreviousAPIKey} {
			if key != "" {
				c.index.keys[sha256.Sum256([]byte(key))] = tenant
			}
		}
	}
}

// Tenant returns the tenant with a name, or nil.
func (c *Config) Tenant(name string) *Tenant { return c.index.tenants[name] }

// TenantByLogin returns the tenant with a login, or nil.
func (c *Config) TenantByLogin(login string) *Tenant { return c.index.logins[login] }

// TenantByKey returns the tenant whose current or previous API key this is, or nil.
func (c *Config) TenantByKey(key string) *Tenant { return c.index.keys[sha256.Sum256([]byte(key))] }

// Channel returns the channel with a name, or nil.
func (c *Config) Channel(name string) *Channel { return c.index.channels[name] }

// Route returns the route with a name, or nil.
func (c *Config) Route(name string) *Route {
	if i := slices.IndexFunc(c.Routes, func(r Route) bool { return r.Name == name }); i >= 0 {
		return &c.Routes[i]
	}
	return nil
}

// DefaultSender is the sender of a message that names none. It may be empty.
func (t *Tenant) DefaultSender() string {
	if t.Sender == "" && len(t.Senders) > 0 {
		return t.Senders[0]
	}
	return t.Sender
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

// Text says how content is coded and split on one of the channel's accounts.
func (c *Channel) Text(account *Account) text.Profile {
	profile := account.Options.Text()
	profile.Reserve = c.SignatureLength
	return profile
}

// Carries reports whether the account may send a tenant's messages of a class.
func (a *Account) Carries(class Class, tenant string) bool {
	return (len(a.Classes) == 0 || slices.Contains(a.Classes, class)) &&
		(len(a.Tenants) == 0 || slices.Contains(a.Tenants, tenant))
}
