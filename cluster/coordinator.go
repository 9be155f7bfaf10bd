package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/pause"
)

// Options are what a Coordinator works with.
type Options struct {
	Registry Registry
	Host     Host
	// Renewed, if set, is called once a lost lease has been replaced. The store then
	// has a new Code, and all that it had claimed is abandoned.
	Renewed func()
	// Moved, if set, is called with each change in Elsewhere. It must not block.
	Moved func(elsewhere map[Account]int)
	// NoKillTimer spares a process that runs more than this node, such as a test.
	NoKillTimer bool
	Log         zerolog.Logger
}

// Coordinator is one node's part in the cluster. It is safe for concurrent use.
type Coordinator struct {
	registry Registry
	host     Host
	settings model.Cluster
	log      zerolog.Logger
	fence    *fence
	moved    func(map[Account]int)
	// consul is nil without Consul. Every node with a lease is then a member.
	consul *membership

	demands atomic.Pointer[demands]
	// seen is the latest round's situation.
	seen atomic.Pointer[situation]

	mu   sync.Mutex
	self Member

	ctx         context.Context
	stop, leave context.CancelFunc
	background  sync.WaitGroup
}

// Start joins the cluster, and runs until Close. It does not wait for Consul. Of
// cfg, the node's name and the cluster's settings other than MoveInterval are read
// only now.
func Start(ctx context.Context, cfg *model.Config, options Options) (*Coordinator, error) {
	c, err := newCoordinator(cfg, options)
	if err != nil {
		return nil, err
	}
	keeper := &keeper{registry: c.registry, fence: c.fence, times: c.settings.Lease, renewed: options.Renewed, log: c.log}
	if err := keeper.keep(ctx); err != nil {
		c.fence.close()
		return nil, fmt.Errorf("beating the lease: %w", err)
	}
	c.ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	ctx, c.leave = context.WithCancel(c.ctx)
	c.background.Go(func() { keeper.run(c.ctx) })
	c.background.Go(func() { c.run(c.ctx) })
	if c.consul != nil {
		c.background.Go(func() { c.consul.register(ctx, c.member, c.noteConsulError) })
		c.background.Go(func() { c.consul.watch(ctx) })
	}
	return c, nil
}

func newCoordinator(cfg *model.Config, options Options) (c *Coordinator, err error) {
	settings, name := cfg.Cluster, cfg.Node.Name
	c = &Coordinator{
		registry: options.Registry, host: options.Host, settings: settings, log: options.Log, moved: options.Moved,
		fence: &fence{host: options.Host, times: settings.Lease, log: options.Log},
		// Nodes on one host have the same name by default, but never the same URL.
		self: Member{ID: name + "-" + digest([]byte(settings.Service+settings.Advertise)), Name: name, AdminURL: settings.Advertise},
	}
	c.Apply(cfg)
	c.seen.Store(&situation{})
	if settings.Consul != "" {
		c.consul = &membership{service: settings.Service, id: c.self.ID, beat: settings.Lease.Beat, log: c.log}
		if c.consul.client, err = dialConsul(settings); err != nil {
			return nil, err
		}
	}
	if options.NoKillTimer {
		return c, nil
	}
	if os.Getpid() == 1 {
		c.log.Warn().Msg("as PID 1, a frozen node cannot be killed and keeps its connections: run the container with an init")
	}
	c.fence.kill, err = newKillTimer()
	return c, err
}

// Apply takes up a configuration's accounts. Give it to the Host first.
func (c *Coordinator) Apply(cfg *model.Config) { c.demands.Store(demandsOf(cfg)) }

// Elsewhere returns, for each account that has any, the number of connections
// bound on other nodes. It is refreshed four times a beat, and must not be changed.
func (c *Coordinator) Elsewhere() map[Account]int { return c.seen.Load().elsewhere }

// Members returns the nodes that Consul lists or that hold a lease, this one
// among them, in order of name.
func (c *Coordinator) Members() []Member {
	members := map[string]Member{}
	if c.consul != nil {
		for _, member := range c.consul.list() {
			member.Healthy = false // Unless it turns out to have a lease.
			members[member.ID] = member
		}
	}
	for _, p := range c.seen.Load().peers {
		p.Leased = true
		members[p.ID] = p.Member
	}
	self := c.member()
	self.Healthy = members[self.ID].Healthy
	members[self.ID] = self
	return slices.SortedFunc(maps.Values(members), func(a, b Member) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
}

// ID returns this node's Member.ID.
func (c *Coordinator) ID() string { return c.member().ID }

func (c *Coordinator) member() Member {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.self
}

func (c *Coordinator) update(change func(self *Member)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.self)
}

func (c *Coordinator) noteConsulError(err error) {
	c.update(func(self *Member) {
		if self.ConsulError = ""; err != nil {
			self.ConsulError = err.Error()
		}
	})
}

// Drain hands all slots to other nodes, or closes them where there is no other,
// and then leaves Consul. If ctx ends first, the handing over goes on. The node
// takes no slot again, but keeps its lease so that it can still write.
func (c *Coordinator) Drain(ctx context.Context) error {
	c.update(func(self *Member) { self.Draining = true })
	for !c.seen.Load().drained() {
		if pause.For(ctx, c.roundInterval()/4) != nil {
			return fmt.Errorf("handing over connections: %w", ctx.Err())
		}
	}
	c.leave()
	return nil
}

// Close fences whatever is still open and releases its slots, so that other nodes
// need not wait. Call it just before closing the store: the lease stops beating.
func (c *Coordinator) Close() error {
	c.stop()
	c.background.Wait()
	c.fence.close()
	ctx, cancel := context.WithTimeout(context.Background(), c.settings.Lease.Fence/2)
	defer cancel()
	if err := c.registry.Publish(ctx, nil); err != nil {
		return err
	}
	snapshot, err := c.registry.Read(ctx)
	if err != nil {
		return err
	}
	var changes []Change
	for _, slot := range snapshot.own() {
		changes = append(changes, Change{Slot: slot, From: snapshot.Slots[slot]})
	}
	if len(changes) == 0 {
		return nil
	}
	return c.registry.Swap(ctx, changes)
}

func (c *Coordinator) roundInterval() time.Duration { return c.settings.Lease.Beat / roundsPerBeat }
