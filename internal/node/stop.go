package node

import (
	"context"
	"errors"
	"slices"
	"time"
)

// lastCommit is how long the committer may take to store what the drain has settled,
// even when the drain has used up its time.
const lastCommit = 5 * time.Second

var errDraining = errors.New("the node is draining")

// Ready returns nil when every listener is open and messages can be stored,
// whatever the carriers' state.
func (n *Node) Ready() error {
	switch {
	case n.draining.Err() != nil:
		return errDraining
	case !n.Gateway.Ready():
		return errors.New("a listener is not open")
	}
	return n.Committer.Health()
}

// RequestDrain asks whoever runs the node to stop it.
func (n *Node) RequestDrain() { n.drain() }

// fail has the node stopped, with an error from Stop, so that a service manager starts it again.
func (n *Node) fail(err error) {
	n.log.Error().Err(err).Msg("the node stops")
	n.failure.CompareAndSwap(nil, &err)
	n.drain()
}

// Draining is closed once the node is to be stopped.
func (n *Node) Draining() <-chan struct{} { return n.draining.Done() }

// Stop drains the node: it takes no more messages, answers those in flight, waits
// for the carriers' answers, logs out, and closes the store. What ctx cuts short
// is sent again after the next start.
func (n *Node) Stop(ctx context.Context) error {
	n.drain()
	n.changing.Lock()
	stops := n.stops
	n.stops = nil
	n.changing.Unlock()
	var errs []error
	if failure := n.failure.Swap(nil); failure != nil {
		errs = append(errs, *failure)
	}
	for _, stop := range slices.Backward(stops) {
		errs = append(errs, stop(ctx))
	}
	return errors.Join(errs...)
}

func (n *Node) stopCore(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastCommit)
	defer cancel()
	n.Core.Stop(ctx)
	return nil
}
