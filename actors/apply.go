package actors

import (
	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Apply moves to a new configuration, touching only what differs. A session
// logs in again only if its address, credentials or dialect options changed.
// When a port cannot be opened, nothing changes.
func (g *Gateway) Apply(cfg *config.Config) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.draining.Load() {
		return ErrDraining
	}
	if err := g.movePorts(doorsOf(cfg)); err != nil {
		return err
	}
	g.config = cfg
	kept := map[channelKey]*channel{}
	for i := range cfg.Channels {
		c := g.applyCarrier(&cfg.Channels[i])
		kept[c.key] = c
	}
	for i := range cfg.Listeners {
		c := g.applyListener(&cfg.Listeners[i])
		kept[c.key] = c
	}
	for key, c := range g.channels {
		if kept[key] == nil {
			c.retire(removed)
		}
	}
	g.channels = kept
	return nil
}

func (g *Gateway) applyCarrier(carrier *config.Channel) *channel {
	c := g.channel(channelKey{carrier.ID, protocol.Client}, carrier.Name, carrier.Protocol)
	wanted := make([]*settings, len(carrier.Accounts))
	for i := range carrier.Accounts {
		wanted[i] = carrierSettings(carrier, &carrier.Accounts[i])
	}
	c.apply(wanted)
	return c
}

// applyListener gives an account to each tenant that we dial or that has one
// already. The others get theirs when they first log in.
func (g *Gateway) applyListener(listener *config.Listener) *channel {
	c := g.channel(channelKey{listener.Name, protocol.Server}, listener.Name, listener.Protocol)
	c.listener = listener
	var wanted []*settings
	for i := range g.config.Tenants {
		if tenant := &g.config.Tenants[i]; c.accounts[tenant.ID] != nil || dialsBack(listener, tenant) {
			wanted = append(wanted, tenantSettings(listener, tenant))
		}
	}
	c.apply(wanted)
	return c
}

func (g *Gateway) channel(key channelKey, name, protocolName string) *channel {
	c := g.channels[key]
	if c == nil {
		c = newChannel(g, key)
		defer g.root.post(adopt{c.group})
	}
	c.group.record.Rename(name)
	c.protocol.Store(&protocolName)
	return c
}

// accountFor returns the account that a login belongs to, or nil if a reload or
// a drain has just taken it away.
func (g *Gateway) accountFor(key accountKey) *account {
	g.mu.Lock()
	defer g.mu.Unlock()
	c := g.channels[key.channel]
	if c == nil || g.draining.Load() {
		return nil
	}
	if tenant := g.config.Tenant(key.id); c.accounts[key.id] == nil && c.listener != nil && tenant != nil {
		c.add(tenantSettings(c.listener, tenant))
	}
	return c.accounts[key.id]
}
