package admission

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	leaseInterval = 50 * time.Millisecond
	// leaseTries bounds the repeats when nodes draw on one bucket together.
	leaseTries = 4
	ratePrefix = "rate/"

	countsInterval = time.Second
	// A counter's name is this, a letter of countKinds, and a channel.
	countsPrefix = "delivery/"
	countKinds   = "adu"
)

// peers does what admission shares with other nodes, through the store.
type peers struct {
	store  store.Store
	router *routing.Router
	log    zerolog.Logger
	// wake asks for leases to be renewed before the next interval.
	wake chan struct{}

	mu       sync.Mutex
	unshared map[string]routing.Counts
}

func newPeers(s store.Store, router *routing.Router, log zerolog.Logger) *peers {
	return &peers{store: s, router: router, log: log, wake: make(chan struct{}, 1), unshared: map[string]routing.Counts{}}
}

// repeat calls step until ctx ends, and logs the first of a run of failures.
func (p *peers) repeat(ctx context.Context, interval time.Duration, wake <-chan struct{}, failure string, step func() error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		err := step()
		if err != nil && !failing && ctx.Err() == nil {
			p.log.Warn().Err(err).Msg(failure)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-wake:
		}
	}
}

func (p *peers) leaseRates(ctx context.Context, current *atomic.Pointer[policy]) {
	p.repeat(ctx, leaseInterval, p.wake, "cannot renew tenants' rates", func() error {
		for range leaseTries {
			if err := p.renew(ctx, current.Load()); !errors.Is(err, store.ErrConflict) {
				return err
			}
		}
		return nil
	})
}

// renewal tops up one tenant's leases.
type renewal [laneCount]struct {
	lease  *lease
	need   need
	tokens int
}

// renewalOf returns nil when no lease is short.
func renewalOf(l *limiter) *renewal {
	var r renewal
	short := false
	for i, lane := range l.lanes {
		r[i].lease = lane.(*lease)
		r[i].need = r[i].lease.need()
		short = short || r[i].need != need{}
	}
	if !short {
		return nil
	}
	return new(r)
}

// draw changes the tenant's entry, which has the time at which each lane's bucket will
// be full again. It reports whether anything was drawn.
func (r *renewal) draw(entry *store.Entry, now time.Time) (drawn bool) {
	stored := bytes.NewReader(entry.Value)
	entry.Value = nil
	for i := range r {
		was, _ := binary.ReadVarint(stored) // A new entry's buckets are full.
		var full time.Time
		full, r[i].tokens = r[i].lease.draw(r[i].need, time.Unix(0, was), now)
		entry.Value, entry.Expires = binary.AppendVarint(entry.Value, full.UnixNano()), max(entry.Expires, full.Add(time.Hour).Unix())
		drawn = drawn || r[i].tokens+r[i].need.advanced > 0
	}
	return drawn
}

// renew tops up every lease that is short, in one read and one write.
func (p *peers) renew(ctx context.Context, current *policy) error {
	var renewals []*renewal
	var keys []store.Key
	for t := range current.tenants.Values {
		if t.limiter == nil {
			continue
		}
		if r := renewalOf(t.limiter); r != nil {
			renewals, keys = append(renewals, r), append(keys, store.Key{Space: store.Cluster, Name: ratePrefix + t.ID})
		}
	}
	if len(keys) == 0 {
		return nil
	}
	entries, err := p.store.Entries(ctx, keys)
	if err != nil {
		return err
	}
	var batch store.Batch
	for i, entry := range entries {
		if entry.Key = keys[i]; renewals[i].draw(&entry, time.Now()) {
			batch.Entries = append(batch.Entries, store.EntryWrite{Entry: entry, Checked: true})
		}
	}
	if err := p.write(ctx, &batch); err != nil {
		return err
	}
	for _, r := range renewals {
		for _, lane := range r {
			lane.lease.credit(lane.tokens)
		}
	}
	return nil
}

func (p *peers) write(ctx context.Context, batch *store.Batch) error {
	if batch.Empty() {
		return nil
	}
	return store.Write(ctx, p.store, batch)
}

// A part's receipt may reach another node than its response did, so channels are
// measured by the sums of all nodes' counts.
func (p *peers) observe(channel string, counts routing.Counts) {
	p.mu.Lock()
	defer p.mu.Unlock()
	sum := p.unshared[channel]
	for i, field := range fields(&counts) {
		*fields(&sum)[i] += *field
	}
	p.unshared[channel] = sum
}

// fields is in the order of countKinds.
func fields(c *routing.Counts) [3]*int { return [...]*int{&c.Accepted, &c.Delivered, &c.Undelivered} }

func (p *peers) shareCounts(ctx context.Context) {
	var seen map[string]routing.Counts
	p.repeat(ctx, countsInterval, nil, "cannot share channels' delivery counts", func() error {
		totals, err := p.readCounts(ctx)
		if err != nil {
			return err
		}
		for channel, total := range totals {
			if before := seen[channel]; seen != nil {
				p.router.Observe(channel, routing.Counts{
					Accepted: total.Accepted - before.Accepted, Delivered: total.Delivered - before.Delivered,
					Undelivered: total.Undelivered - before.Undelivered,
				}, time.Now())
			}
		}
		seen = totals
		return p.writeCounts(ctx)
	})
}

func (p *peers) readCounts(ctx context.Context) (map[string]routing.Counts, error) {
	counters, err := p.store.ScanCounters(ctx, countsPrefix, countsPrefix+"~")
	totals := map[string]routing.Counts{}
	for _, counter := range counters {
		name := counter.Name[len(countsPrefix):]
		total := totals[name[1:]]
		*fields(&total)[strings.IndexByte(countKinds, name[0])] = int(counter.Value)
		totals[name[1:]] = total
	}
	return totals, err
}

func (p *peers) writeCounts(ctx context.Context) error {
	p.mu.Lock()
	unshared := p.unshared
	p.unshared = map[string]routing.Counts{}
	p.mu.Unlock()
	var batch store.Batch
	for channel, counts := range unshared {
		for i, field := range fields(&counts) {
			name := countsPrefix + countKinds[i:i+1] + channel
			batch.Counters = append(batch.Counters, store.Addition{Name: name, Delta: int64(*field)})
		}
	}
	err := p.write(ctx, &batch)
	if err != nil {
		for channel, counts := range unshared {
			p.observe(channel, counts)
		}
	}
	return err
}
