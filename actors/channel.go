package actors

import (
	"sync/atomic"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/config"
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

// channel is a carrier or a listener.
type channel struct {
	gateway  *Gateway
	key      channelKey
	group    *group
	protocol atomic.Pointer[string]
	// meters are a listener's. Its tenants share them, as they may be very many.
	meters *meters

	// These are guarded by the gateway's lock.
	listener *config.Listener
	accounts map[string]*account
}

func newChannel(g *Gateway, key channelKey) *channel {
	c := &channel{gateway: g, key: key}
	c.protocol.Store(new(string))
	if key.role == protocol.Server {
		c.meters = newMeters(g.env.Metrics.Scope("listener", key.id), "tenant_", new(levels))
	}
	c.group = newGroup(g.root.record, key.id, "channel", g.env.Log, c)
	return c
}

// apply makes the channel's accounts those that are wanted.
func (c *channel) apply(wanted []*settings) {
	before := c.accounts
	c.accounts = make(map[string]*account, len(wanted))
	for _, next := range wanted {
		if a := before[next.key.id]; a != nil {
			delete(before, next.key.id)
			c.accounts[next.key.id] = a
			a.configure(next)
		} else {
			c.add(next)
		}
	}
	for _, a := range before {
		a.post(retire{removed})
	}
}

func (c *channel) add(initial *settings) {
	a := newAccount(c, initial)
	c.accounts[initial.key.id] = a
	c.group.post(adopt{a})
}

func (c *channel) retire(why reason) {
	for _, a := range c.accounts {
		a.post(retire{why})
	}
	c.group.post(retire{why})
}

func (c *channel) stopped() {
	if c.meters != nil {
		c.meters.scope.Close()
	}
}

func (c *channel) state() string {
	if c.key.role == protocol.Server {
		return stateListening
	}
	accounts := map[string]int{}
	for _, record := range c.group.record.Children() {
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

func (c *channel) inspect(shown *status.Node) {
	shown.Protocol, shown.Direction = *c.protocol.Load(), "outbound"
	if c.key.role == protocol.Server {
		shown.Direction = "inbound"
	}
}
