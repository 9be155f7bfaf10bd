package actors

import (
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The states of channels and accounts.
const (
	stateUp        = "up"
	stateDegraded  = "degraded"
	stateDown      = "down"
	stateStandby   = "standby"
	statePaused    = "paused"
	stateListening = "listening"
	stateDraining  = "draining"
)

// channelKey identifies a carrier, towards which we are the client, or a listener,
// whose id is its name.
type channelKey struct {
	id   string
	role protocol.Role
}

// accountKey identifies a login at a carrier, or a tenant on a listener.
type accountKey struct {
	channel channelKey
	id      string
}

// carrierSlots is the key of a carrier account's slots. It has no channel, since the
// limit on connections holds while the account moves to another.
func carrierSlots(id string) accountKey { return accountKey{channelKey{role: protocol.Client}, id} }

// slots returns the key of the account's slots.
func (k accountKey) slots() accountKey {
	if k.isCarrier() {
		return carrierSlots(k.id)
	}
	return k
}

func (k accountKey) isCarrier() bool { return k.channel.role == protocol.Client }

// The messages of a channel, besides retire.
type (
	configureCarrier struct {
		confirmation
		carrier *model.Channel
	}
	configureListener struct {
		confirmation
		listener *model.Listener
		// config has the tenants.
		config *model.Config
	}
	// accountWanted asks for the account that a good login belongs to. The reply is
	// nil if a reload or a drain has just taken that account away.
	accountWanted struct {
		id    string
		reply chan<- *account
	}
	// loginFailed reports a connection that did not become a session.
	loginFailed struct{ why reason }
)

// Discard implements mailbox.Discarder.
func (m accountWanted) Discard() { m.reply <- nil }

// channel is the actor of a carrier or a listener. It starts, configures and
// retires its accounts.
type channel struct {
	parent
	gateway  *Gateway
	key      channelKey
	protocol atomic.Pointer[string]
	// meters are a listener's. Its tenants share them, as they may be very many.
	meters *meters

	// accounts leaves out those that are retiring.
	accounts map[string]*account
	// tenantSettings returns nil for an id that is no tenant of this channel.
	tenantSettings func(id string) *settings
}

func newChannel(g *Gateway, key channelKey, name string) *channel {
	c := &channel{gateway: g, key: key, accounts: map[string]*account{}, tenantSettings: func(string) *settings { return nil }}
	c.log = g.env.Log
	c.protocol.Store(new(string))
	if key.role == protocol.Server {
		c.meters = newMeters(g.env.Metrics.Scope("listener", key.id), "tenant_", new(levels))
	}
	c.record = g.root.record.Add(name, "channel", c)
	return c
}

// Receive implements actor.Actor.
func (c *channel) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case configureCarrier:
		defer m.confirm()
		c.configureCarrier(ctx, m)
	case configureListener:
		defer m.confirm()
		c.configureListener(ctx, m)
	case accountWanted:
		m.reply <- c.account(ctx, m.id)
	case loginFailed:
		if c.key.role == protocol.Server {
			c.meters.loginFailed(m.why)
		}
	case retire:
		c.retiring.Store(true)
		c.retireAccounts(nil, m.why)
	case *actor.Terminated:
		delete(c.children, m.Who.Id)
	case *actor.Stopped:
		c.record.Remove()
		if c.key.role == protocol.Server {
			c.meters.scope.Close()
		}
		return
	}
	c.stopIfRetired(ctx)
}

func (c *channel) configureCarrier(ctx actor.Context, m configureCarrier) {
	c.record.Rename(m.carrier.Name)
	c.protocol.Store(&m.carrier.Protocol)
	wanted := make([]*settings, len(m.carrier.Accounts))
	for i := range wanted {
		wanted[i] = carrierSettings(m.carrier, &m.carrier.Accounts[i])
	}
	c.setAccounts(ctx, wanted, m.change)
}

// configureListener gives an account to each tenant that we dial or that has one
// already. The others get theirs when they first log in.
func (c *channel) configureListener(ctx actor.Context, m configureListener) {
	c.protocol.Store(&m.listener.Protocol)
	c.tenantSettings = func(id string) *settings {
		if tenant := m.config.Tenant(id); tenant != nil {
			return tenantSettings(m.listener, tenant)
		}
		return nil
	}
	var wanted []*settings
	for _, tenant := range m.config.Tenants {
		if c.accounts[tenant.ID] != nil || dialsBack(m.listener, tenant) {
			wanted = append(wanted, c.tenantSettings(tenant.ID))
		}
	}
	c.setAccounts(ctx, wanted, m.change)
}

// setAccounts makes the channel's accounts those that are wanted.
func (c *channel) setAccounts(ctx actor.Context, wanted []*settings, partOf *change) {
	kept := make(map[string]bool, len(wanted))
	for _, next := range wanted {
		kept[next.key.id] = true
		c.configureAccount(ctx, next, partOf)
	}
	c.retireAccounts(kept, removed)
}

// configureAccount starts the account if it is new.
func (c *channel) configureAccount(ctx actor.Context, next *settings, partOf *change) {
	a := c.accounts[next.key.id]
	if a == nil {
		a = newAccount(c, next)
		c.accounts[next.key.id] = a
		c.spawn(ctx, a)
	}
	a.post(configure{partOf.expect(a.record), next})
}

func (c *channel) retireAccounts(except map[string]bool, why reason) {
	for id, a := range c.accounts {
		if !except[id] {
			delete(c.accounts, id)
			a.post(retire{why})
		}
	}
}

// account returns an account, or nil. A tenant's is started at its first login.
func (c *channel) account(ctx actor.Context, id string) *account {
	if c.accounts[id] == nil && !c.retiring.Load() {
		if first := c.tenantSettings(id); first != nil {
			c.configureAccount(ctx, first, nil)
		}
	}
	return c.accounts[id]
}

// State implements status.Subject.
func (c *channel) State() string {
	switch {
	case c.retiring.Load():
		return stateDraining
	case c.key.role == protocol.Server:
		return stateListening
	}
	accounts := map[string]int{}
	for _, record := range c.record.Children() {
		accounts[record.Subject().State()]++
	}
	working := accounts[stateUp] + accounts[stateDegraded]
	broken := accounts[stateDegraded] + accounts[stateDown] + accounts[statePaused]
	return health(working > 0, broken > 0)
}

func health(someWork, someBroken bool) string {
	switch {
	case someWork && someBroken:
		return stateDegraded
	case someWork:
		return stateUp
	case someBroken:
		return stateDown
	default:
		return stateStandby
	}
}

// Inspect implements status.Subject.
func (c *channel) Inspect(shown *status.Node) {
	c.node.Inspect(shown)
	shown.Protocol, shown.Direction = *c.protocol.Load(), "outbound"
	if c.key.role == protocol.Server {
		shown.Direction = "inbound"
	}
}
