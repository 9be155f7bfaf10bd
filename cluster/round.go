package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	roundsPerBeat = 4
	patienceBeats = 2
	// promptRounds bounds the rounds that follow one another with no pause.
	promptRounds = 4
)

func (c *Coordinator) run(ctx context.Context) {
	observer := &observer{times: c.settings.Lease}
	planner := &planner{host: c.host, patience: patienceBeats * c.settings.Lease.Beat}
	failures := failureLog{log: c.log, task: "sharing out connections"}
	for ok := true; ok; ok = pause.For(ctx, c.roundInterval()) == nil {
		for range promptRounds {
			wrote, err := c.round(ctx, observer, planner)
			if errors.Is(err, store.ErrConflict) {
				break // Another node was quicker.
			}
			if failures.note(ctx, err); err != nil || !wrote {
				break
			}
		}
	}
}

// round reads the registry, makes the host match it, and takes one step.
func (c *Coordinator) round(ctx context.Context, observer *observer, planner *planner) (wrote bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.settings.Lease.Fence/2)
	defer cancel()
	s := &situation{demands: c.demands.Load()}
	if s.Snapshot, err = c.registry.Read(ctx); err != nil {
		return false, err
	}
	now := time.Now()
	if err := c.publish(ctx, s); err != nil {
		return false, err
	}
	var silent []Lease
	s.peers, silent = observer.observe(s.Snapshot, now)
	s.elsewhere = boundElsewhere(s.peers, s.Self)
	if before := c.seen.Swap(s); c.moved != nil && !maps.Equal(before.elsewhere, s.elsewhere) {
		c.moved(s.elsewhere)
	}
	if !s.live(s.Self) || !c.fence.hold(s.Self, s.holdings()) {
		return false, nil // The keeper is at work.
	}
	changes := planner.plan(s, now)
	for _, lease := range silent {
		c.log.Warn().Int64("lease", int64(lease.ID)).Msg("taking over from a silent node")
		err = errors.Join(err, c.registry.Expire(ctx, lease))
	}
	if len(changes) > 0 {
		err = errors.Join(err, c.registry.Swap(ctx, changes))
	}
	return len(silent)+len(changes) > 0, err
}

// publish brings this node's report up to date, in the registry and in s.
func (c *Coordinator) publish(ctx context.Context, s *situation) error {
	own := report{Member: c.member(), Demands: s.demands.digest}
	if own.Healthy = true; c.consul != nil {
		own.Healthy, own.Failing = c.consul.verdict()
	}
	for _, account := range s.demands.accounts {
		if count := c.host.Bound(account.Channel, account.Name); count > 0 {
			own.Bound = append(own.Bound, boundCount{account.Account, count})
		}
	}
	text, err := json.Marshal(own)
	at := slices.IndexFunc(s.Leases, func(l Lease) bool { return l.ID == s.Self })
	if err != nil || at < 0 || bytes.Equal(text, s.Leases[at].Report) {
		return err
	}
	s.Leases[at].Report = text
	return c.registry.Publish(ctx, text)
}

// own returns the slots that name this process's lease, in order.
func (s *Snapshot) own() (slots []Slot) {
	for slot, tenure := range s.Slots {
		if tenure.Holder == s.Self {
			slots = append(slots, slot)
		}
	}
	slices.SortFunc(slots, Slot.compare)
	return slots
}

// drained reports whether this node has said that it drains, and has no slot left.
func (s *situation) drained() bool {
	self := s.position(s.Self)
	return self != Nobody && s.peers[self].Draining && len(s.own()) == 0
}
