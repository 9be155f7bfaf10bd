package committer

import (
	"context"

	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/protocol"
)

const replayPage = 1000

// ReplayOwn is Replay for a tenant. It passes over the ids of other tenants' events.
func (c *Committer) ReplayOwn(ctx context.Context, tenant string, ids []protocol.ID) (int, error) {
	return c.moveEvents(ctx, stream{tenant, model.Marketing}, ids,
		func(rec *record) bool { return rec.Event.Tenant == tenant && isSetAside(rec) }, (*lifecycle.Machine).Replay)
}

// ReplayAll replays all of a tenant's events that were set aside. It passes over them
// once, so it ends though they fail again. With an error, it counts those before it.
func (c *Committer) ReplayAll(ctx context.Context, tenant string) (replayed int, _ error) {
	for after := protocol.ID(0); ; {
		events, err := c.SetAside(ctx, tenant, after, replayPage)
		if len(events) == 0 {
			return replayed, err
		}
		ids := make([]protocol.ID, len(events))
		for i, e := range events {
			ids[i], after = e.ID, e.ID
		}
		n, err := c.ReplayOwn(ctx, tenant, ids)
		if replayed += n; err != nil {
			return replayed, err
		}
	}
}
