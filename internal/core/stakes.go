package core

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// Stakes describes the waiting messages and the money of the tenants, routes and channels that next lacks.
func (c *Core) Stakes(ctx context.Context, running, next *model.Config) (stakes []string, _ error) {
	queues, err := c.Store.Queues(ctx)
	if err != nil {
		return nil, err
	}
	waiting := map[string]int64{}
	for _, queue := range queues {
		if key, ok := dispatch.ParseKey(queue.Queue); ok {
			waiting[strandedBy(&key, running, next)] += queue.Depth
		}
	}
	delete(waiting, "")
	for _, what := range slices.Sorted(maps.Keys(waiting)) {
		stakes = append(stakes, fmt.Sprintf("%s: %d", what, waiting[what]))
	}
	for i := range running.Tenants {
		t := &running.Tenants[i]
		if next.Tenant(t.ID) != nil {
			continue
		}
		all, err := billing.AllFunds(ctx, c.Store, t.ID)
		if err != nil {
			return nil, err
		}
		for _, funds := range all {
			if funds.Available != 0 || funds.Reserved != 0 {
				stakes = append(stakes, fmt.Sprintf("the balance of tenant %s, which is kept for its return: %s %s", t.Name, funds.Available+funds.Reserved, funds.Currency))
			}
		}
	}
	return stakes, nil
}

// strandedBy says what a queue holds, if next lacks its tenant, route or channel.
func strandedBy(key *dispatch.Key, running, next *model.Config) string {
	if t := running.Tenant(key.Tenant); t != nil && next.Tenant(t.ID) == nil {
		if key.Kind == dispatch.Outbox || key.Kind == dispatch.SetAside || key.Route == dispatch.Retrying {
			return fmt.Sprintf("receipts and replies that tenant %s has not taken", t.Name)
		}
		return fmt.Sprintf("waiting messages of tenant %s, which are held until they expire or it returns", t.Name)
	}
	if key.Kind != dispatch.Send {
		return ""
	}
	if id, chosen := message.ChosenChannel(key.Route); chosen && running.Channel(id) != nil && next.Channel(id) == nil {
		return fmt.Sprintf("messages waiting for channel %s, which fail without it", running.Channel(id).Name)
	}
	if route := running.Route(key.Route); route != nil && next.Route(route.ID) == nil {
		return fmt.Sprintf("messages waiting on route %s, which fail unless another route matches them", route.Name)
	}
	return ""
}
