package admission

import (
	"context"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	countsInterval = time.Second
	// A counter's name is this, a letter of countKinds, and a channel.
	countsPrefix = "delivery/"
	countKinds   = "adu"
)

// observe gathers counts for the store. A part's receipt may reach another node than its response did,
// so channels are measured by the sums of all nodes' counts.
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
