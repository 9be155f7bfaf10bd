package core

import (
	"context"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
)

// LeftBehind describes the waiting messages and the money of the tenants, routes and channels that next lacks.
func (c *Core) LeftBehind(ctx context.Context, running, next *model.Config) (left []settings.Warning, _ error) {
	queues, err := c.Store.Queues(ctx)
	if err != nil {
		return nil, err
	}
	waiting := map[stranded]int64{}
	for _, queue := range queues {
		if key, ok := dispatch.ParseKey(queue.Queue); ok {
			waiting[strandedIn(&key, running, next)] += queue.Depth
		}
	}
	delete(waiting, stranded{})
	for what, count := range waiting {
		what.of.Count = count
		left = append(left, settings.NewWarning(what.code, what.of))
	}
	removed, _ := next.TenantChanges(running)
	for _, t := range removed {
		if next.Tenant(t.ID) != nil {
			continue
		}
		all, err := billing.AllFunds(ctx, c.Store, t.ID)
		if err != nil {
			return nil, err
		}
		for _, funds := range all {
			if funds.Available != 0 || funds.Reserved != 0 {
				amount := (funds.Available + funds.Reserved).String() + " " + funds.Currency
				left = append(left, settings.NewWarning(settings.TenantBalance, settings.WarningValues{Tenant: t.Name, Amount: amount}))
			}
		}
	}
	slices.SortFunc(left, func(a, b settings.Warning) int { return strings.Compare(a.Text, b.Text) })
	return left, nil
}

// stranded is records of one kind and owner. The zero value is those that a change leaves alone.
type stranded struct {
	code string
	of   settings.WarningValues
}

func strandedIn(key *dispatch.Key, running, next *model.Config) stranded {
	if t := running.Tenant(key.Tenant); t != nil && next.Tenant(t.ID) == nil {
		if key.Kind == dispatch.Outbox || key.Kind == dispatch.SetAside || key.Route == dispatch.Retrying {
			return stranded{settings.TenantEvents, settings.WarningValues{Tenant: t.Name}}
		}
		return stranded{settings.TenantMessages, settings.WarningValues{Tenant: t.Name}}
	}
	if key.Kind != dispatch.Send {
		return stranded{}
	}
	if id, chosen := message.ChosenChannel(key.Route); chosen && running.Channel(id) != nil && next.Channel(id) == nil {
		return stranded{settings.ChannelMessages, settings.WarningValues{Channel: running.Channel(id).Name}}
	}
	if route := running.Route(key.Route); route != nil && next.Route(route.ID) == nil {
		return stranded{settings.RouteMessages, settings.WarningValues{Route: route.Name}}
	}
	return stranded{}
}
