package admin

// People use names, and all that is stored uses ids. These translate, also for
// what has been removed; an empty value stays empty.

func (c *call) tenantID(name string) string  { return c.config.Names.Tenants.ID(name) }
func (c *call) channelID(name string) string { return c.config.Names.Channels.ID(name) }
func (c *call) routeID(name string) string   { return c.config.Names.Routes.ID(name) }

func (c *call) tenantName(id string) string { return c.config.Names.Tenants.Name(id) }
func (c *call) routeName(id string) string  { return c.config.Names.Routes.Name(id) }

// queriedTenant returns the id of the tenant that the query names.
func (c *call) queriedTenant() string { return c.tenantID(c.params.String("tenant")) }
