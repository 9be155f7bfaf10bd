package admin

import (
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model"
)

// People use names, and all that is stored uses ids. These translate, also for
// what has been removed; an empty value stays empty.

func (c *call) tenantID(name string) string  { return c.config.Names.Tenants.ID(search.Trim(name)) }
func (c *call) channelID(name string) string { return c.config.Names.Channels.ID(search.Trim(name)) }
func (c *call) routeID(name string) string   { return c.config.Names.Routes.ID(search.Trim(name)) }

func (c *call) tenantName(id string) string { return c.config.Names.Tenants.Name(id) }
func (c *call) routeName(id string) string  { return c.config.Names.Routes.Name(id) }

// queriedTenant returns the id of the tenant that the query names.
func (c *call) queriedTenant() string { return c.tenantID(c.params.String("tenant")) }

// refresh has the call see the settings that other nodes have stored by now.
func (c *call) refresh() {
	c.Settings.Refresh(c.ctx)
	c.config = c.Node.Config()
}

// find returns the tenant, channel or route that has a name, even if another node has only just created it.
func find[T any](c *call, kind, name string, named func(*model.Config, string) *T) (*T, error) {
	if name = search.Trim(name); name == "" {
		return nil, required(kind)
	}
	if named(c.config, name) == nil {
		c.refresh()
	}
	if found := named(c.config, name); found != nil {
		return found, nil
	}
	return nil, notFound(kind, "there is no %s %.100q", kind, name)
}

func findTenant(c *call, name string) (*model.Tenant, error) {
	return find(c, "tenant", name, (*model.Config).TenantNamed)
}

func findChannel(c *call, name string) (*model.Channel, error) {
	return find(c, "channel", name, (*model.Config).ChannelNamed)
}

func tenantInPath(c *call) (*model.Tenant, error) { return findTenant(c, c.pathValue("name")) }

// withTenant gives tenantInPath to a handler that takes no parameters.
func withTenant(handle func(*call, *model.Tenant) error) func(*call) error {
	return noParams(func(c *call) error {
		tenant, err := tenantInPath(c)
		if err != nil {
			return err
		}
		return handle(c, tenant)
	})
}
