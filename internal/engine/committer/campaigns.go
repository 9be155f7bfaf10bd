package committer

import (
	"context"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A campaign's start is noted when its first message is stored, and that got its id at most this long before.
const startSlack = 10 * time.Minute

// EndCampaigns ends the waiting messages of campaigns that have been cancelled, so that they
// need not wait for their turn to leave. It reads the tenant's queues, a page for each round.
func (c *Committer) EndCampaigns(ctx context.Context, tenant string, campaigns []string) error {
	if c.backlog.waiting(tenant) == 0 {
		return nil
	}
	unsent, first := map[string]bool{}, time.Now()
	for _, id := range campaigns {
		counted, err := usage.OfCampaign(ctx, c.store, tenant, id)
		if err != nil {
			return err
		}
		if v := &counted.Values; v[usage.Accepted] > v[usage.Sent]+v[usage.Unsent] {
			unsent[id], first = true, slices.MinFunc([]time.Time{first, counted.Started}, time.Time.Compare)
		}
	}
	if len(unsent) == 0 {
		return nil
	}
	var after protocol.ID
	if !first.IsZero() {
		after = protocol.FirstID(first.Add(-startSlack))
	}
	// Messages move from timed queues to those for sending, and so are met at least once.
	for _, kind := range []dispatch.Kind{dispatch.Timed, dispatch.Send} {
		stats, err := c.store.Queues(ctx)
		for i := 0; i < len(stats) && err == nil; i++ {
			if key, _ := dispatch.ParseKey(stats[i].Queue); key.Kind == kind && key.Tenant == tenant && key.Route != dispatch.Retrying {
				err = c.endInQueue(ctx, tenant, stats[i].Queue, after, unsent)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Committer) endInQueue(ctx context.Context, tenant, queue string, after protocol.ID, campaigns map[string]bool) error {
	for {
		page, err := c.store.Queued(ctx, queue, after, batchLimit)
		if err != nil || len(page) == 0 {
			return err
		}
		after = page[len(page)-1].ID
		var ids []protocol.ID
		for i := range page {
			if m := page[i].Message; m != nil && campaigns[m.Campaign] {
				ids = append(ids, m.ID)
			}
		}
		_, err = askInTurn(ctx, c, turn{stream{tenant, model.Marketing}, len(page)}, func(r *round) (struct{}, error) {
			r.records.load(ids)
			for _, id := range ids {
				endIfBarred(r, r.records.get(id))
			}
			return struct{}{}, nil
		})
		if err != nil {
			return err
		}
	}
}

func endIfBarred(r *round, rec *record) {
	m := rec.Message
	if m == nil || rec.Queue == "" || len(m.Fragments) > 0 {
		return
	}
	if verdict := r.rules.Release(m, r.now); verdict.End != message.Queued {
		r.apply(rec, r.life.Screened(m, verdict))
	}
}
