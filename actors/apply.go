package actors

import (
	"slices"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/protocol"
)

// confirmTimeout is how long a change of configuration waits for a stuck actor.
const confirmTimeout = 5 * time.Second

// Apply moves to a new configuration, touching only what differs. A session
// logs in again only if its address, credentials or dialect options changed.
// When a port cannot be opened, nothing changes.
//
// It returns once every channel and account has put the change in force. One that
// is stuck for 5 s is named in the log and by Stuck, and takes the change when it runs again.
func (g *Gateway) Apply(cfg *model.Config) error {
	begun, err := g.beginChange(cfg)
	if err == nil {
		g.await(begun)
	}
	return err
}

// await waits for every confirmation, or logs the actors that gave none in time.
func (g *Gateway) await(c *change) {
	select {
	case <-c.confirmed:
	case <-time.After(confirmTimeout):
	}
	g.awaited.Store(c)
	if stuck := g.Stuck(); len(stuck) > 0 {
		g.env.Log.Error().Strs("actors", stuck).Msg("actors are stuck, and keep the old configuration until they run again")
	}
}

// Stuck returns the paths of the channels and accounts that have yet to take the configuration that was last applied.
func (g *Gateway) Stuck() (paths []string) {
	c := g.awaited.Load()
	c.mu.Lock()
	defer c.mu.Unlock()
	for record := range c.unconfirmed {
		paths = append(paths, record.Path())
	}
	slices.Sort(paths)
	return paths
}

// beginChange moves the ports, and posts the configuration to the channels.
func (g *Gateway) beginChange(cfg *model.Config) (*change, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.draining.Load() {
		return nil, ErrDraining
	}
	if err := g.movePorts(portsOf(cfg)); err != nil {
		return nil, err
	}
	begun := &change{unconfirmed: map[*status.Record]struct{}{}, confirmed: make(chan struct{})}
	// The gateway's own confirmation keeps the change open until every channel has been told.
	defer begun.expect(g.root.record).confirm()

	before := g.channels
	g.config, g.channels = cfg, map[channelKey]*channel{}
	keep := func(key channelKey, name string) *channel {
		c := before[key]
		if c == nil {
			c = newChannel(g, key, name)
			g.root.post(spawnChannel{c})
		}
		delete(before, key)
		g.channels[key] = c
		return c
	}
	for i := range cfg.Channels {
		carrier := &cfg.Channels[i]
		c := keep(channelKey{carrier.ID, protocol.Client}, carrier.Name)
		c.post(configureCarrier{begun.expect(c.record), carrier})
	}
	for i := range cfg.Listeners {
		listener := &cfg.Listeners[i]
		c := keep(channelKey{listener.Name, protocol.Server}, listener.Name)
		c.post(configureListener{begun.expect(c.record), listener, cfg})
	}
	for _, c := range before {
		c.post(retire{removed})
	}
	return begun, nil
}

// change follows a new configuration down the tree, until every actor that was
// sent a part of it has confirmed that part.
type change struct {
	mu          sync.Mutex
	unconfirmed map[*status.Record]struct{}
	confirmed   chan struct{}
}

// expect returns the confirmation that an actor owes. A nil change waits for nobody.
func (c *change) expect(from *status.Record) confirmation {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.unconfirmed[from] = struct{}{}
	}
	return confirmation{c, from}
}

// confirmation travels in a message that configures an actor. The actor confirms after
// it has passed the change on to its children.
type confirmation struct {
	change *change
	from   *status.Record
}

func (c confirmation) confirm() {
	if c.change == nil {
		return
	}
	c.change.mu.Lock()
	defer c.change.mu.Unlock()
	if delete(c.change.unconfirmed, c.from); len(c.change.unconfirmed) == 0 {
		close(c.change.confirmed)
	}
}

// Discard implements mailbox.Discarder: an actor that has stopped has nothing to change.
func (c confirmation) Discard() { c.confirm() }
