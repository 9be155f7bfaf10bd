package catalog

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// SetNames gives the names that the audit log records from now on. Everything else
// in the catalog goes by ids.
func (c *Catalog) SetNames(names *model.Identities) { c.names.Store(names) }

func (c *Catalog) identities() *model.Identities {
	if names := c.names.Load(); names != nil {
		return names
	}
	return new(model.Identities)
}

func (c *Catalog) tenantName(id string) string { return c.identities().Tenants.Name(id) }

func (c *Catalog) channelName(id string) string { return c.identities().Channels.Name(id) }

// subject names a tenant's thing in the audit log.
func (c *Catalog) subject(tenant, thing string) string { return c.tenantName(tenant) + "/" + thing }

func (c *Catalog) weightSubject(route, channel string) string {
	return c.identities().Routes.Name(route) + "/" + c.channelName(channel)
}

// Named returns a document, or a page of them, with names in place of its ids, to be shown.
func Named[T any](shown T, names *model.Identities) T {
	if document, ok := any(&shown).(interface{ useNames(*model.Identities) }); ok {
		document.useNames(names)
	}
	return shown
}

func (p *Page[T]) useNames(names *model.Identities) {
	for i := range p.Items {
		p.Items[i] = Named(p.Items[i], names)
	}
}

func (t *Template) useNames(names *model.Identities) {
	t.Tenant, t.Suppliers = names.Tenants.Name(t.Tenant), slices.Clone(t.Suppliers)
	for i := range t.Suppliers {
		t.Suppliers[i].Channel = names.Channels.Name(t.Suppliers[i].Channel)
	}
	if t.Dropped = (VersionMark{}); t.Successor != nil {
		t.Successor = new(Named(*t.Successor, names))
	}
}

func (s *Signature) useNames(names *model.Identities) { s.Tenant = names.Tenants.Name(s.Tenant) }
func (c *Campaign) useNames(names *model.Identities)  { c.Tenant = names.Tenants.Name(c.Tenant) }

func (o *Override) useNames(names *model.Identities) {
	o.Channel, o.Route = names.Channels.Name(o.Channel), names.Routes.Name(o.Route)
}
