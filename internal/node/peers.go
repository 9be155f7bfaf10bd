package node

import (
	"context"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pgstore"
)

// peers is a node's part in a cluster. Every node on PostgreSQL has one, even
// alone, since only a lease keeps a second process off its connections.
type peers struct {
	store *pgstore.Store
	// stopKeeping ends the beats that keep the lease until there is a coordinator.
	stopKeeping func()
	coordinator *cluster.Coordinator
}

// meetPeers keeps a shared store's lease alive while the node loads, and returns
// the configuration to start with.
func (n *Node) meetPeers(ctx context.Context, s store.Store) (*model.Config, error) {
	shared, ok := s.(*pgstore.Store)
	if !ok {
		return n.local, nil
	}
	p := &peers{store: shared, stopKeeping: keepLease(ctx, shared, n.local.Cluster.Lease)}
	n.peers = p
	n.onStop(func(context.Context) error {
		p.stopKeeping()
		if p.coordinator == nil {
			return nil
		}
		return p.coordinator.Close()
	})
	return n.loadShared(ctx, s)
}

func keepLease(ctx context.Context, s *pgstore.Store, times model.Lease) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	keeping.Go(func() { cluster.Keep(ctx, cluster.NewRegistry(s), times) })
	return func() {
		cancel()
		keeping.Wait()
	}
}

func (p *peers) connectionCounter() func(tenant string, limit int) (release func(), ok bool) {
	if p == nil {
		return nil
	}
	return p.store.ReserveConnection
}

// joinPeers begins to take this node's share of the carriers' connections.
func (n *Node) joinPeers(ctx context.Context, ownsProcess bool) (err error) {
	p := n.peers
	if p == nil {
		return nil
	}
	defer p.stopKeeping()
	p.coordinator, err = cluster.Start(ctx, n.Config(), cluster.Options{
		Registry: cluster.NewRegistry(p.store), Host: n.Gateway, NoKillTimer: !ownsProcess, Log: n.log,
		Renewed: func() { n.IDs.SetCode(p.store.Code()) },
		Moved:   n.noteElsewhere,
	})
	return err
}

func (n *Node) noteElsewhere(bound map[cluster.Account]int) {
	accounts := make([]string, 0, len(bound))
	for account := range bound {
		accounts = append(accounts, model.AccountPath(account.Channel, account.Name))
	}
	n.Committer.SetElsewhere(accounts)
}

// BoundElsewhere reports whether the account with an id has a connection on another node.
func (n *Node) BoundElsewhere(id string) bool {
	if n.peers == nil {
		return false
	}
	channel, name := model.SplitAccountPath(id)
	return n.peers.coordinator.Elsewhere()[cluster.Account{Channel: channel, Name: name}] > 0
}

// followPeers is the last step of starting, so handing over is the first of a
// drain: balancers see the node unready while it still serves.
func (n *Node) followPeers() {
	if n.peers != nil {
		n.onStop(n.handOver)
		n.peers.coordinator.Follow(n.Store, n.applyShared)
	}
}

// handOver leaves a third of the drain's time for the sessions that remain.
func (n *Node) handOver(ctx context.Context) error {
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)*2/3)
		defer cancel()
	}
	if err := n.peers.coordinator.Drain(ctx); err != nil {
		n.log.Warn().Err(err).Msg("the connections that remain are closed without being handed over")
	}
	return nil
}

// Members returns the cluster's nodes in order of name, and this one's id among them.
func (n *Node) Members() (members []cluster.Member, self string) {
	if n.peers != nil {
		return n.peers.coordinator.Members(), n.peers.coordinator.ID()
	}
	cfg := n.Config()
	return []cluster.Member{{ID: cfg.Node.Name, Name: cfg.Node.Name, AdminURL: cfg.Cluster.Advertise, Healthy: true}}, cfg.Node.Name
}
