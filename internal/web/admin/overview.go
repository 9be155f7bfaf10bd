package admin

import (
	"cmp"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
)

const maxQueues = 100

// getOverview is one node at one moment.
type overview struct {
	Node     string    `json:"node"`
	At       time.Time `json:"at"`
	Troubles []trouble `json:"troubles"`
	// Totals are the sums of Channels.
	Totals   families   `json:"totals"`
	Tenants  intake     `json:"tenants"`
	Channels []*channel `json:"channels"`
	// Queues are the deepest, and Queued counts all that wait for a carrier.
	Queues []queue `json:"queues"`
	Queued int64   `json:"queued"`
}

// intake is the tenants' side. Counts are of messages, since the start.
type intake struct {
	Sessions  float64 `json:"sessions"`
	Accepted  float64 `json:"accepted"`
	Refused   float64 `json:"refused"`
	Delivered float64 `json:"delivered"`
	// Undelivered have failed, have expired or are unknown.
	Undelivered float64 `json:"undelivered"`
}

func (in *intake) add(s sample) {
	switch s.name + " " + s.label("state") + s.label("status") {
	case "tenant_sessions bound":
		in.Sessions += s.value()
	case "messages_accepted_total ":
		in.Accepted += s.value()
	case "admission_refused_total ":
		in.Refused += s.value()
	case "messages_finished_total delivered":
		in.Delivered += s.value()
	case "messages_finished_total failed", "messages_finished_total expired", "messages_finished_total unknown":
		in.Undelivered += s.value()
	}
}

type queue struct {
	Kind   string    `json:"kind"`
	Tenant string    `json:"tenant,omitzero"`
	Route  string    `json:"route,omitzero"`
	Class  string    `json:"class,omitzero"`
	Depth  int64     `json:"depth"`
	Oldest time.Time `json:"oldest"`
}

func getOverview(c *call) error {
	samples, err := scrape(c.Metrics)
	if err != nil {
		return err
	}
	o := overview{Node: c.config.Node.Name, At: time.Now(), Channels: describeChannels(c, samples)}
	for _, s := range samples {
		o.Totals.add(s)
		o.Tenants.add(s)
	}
	queues := c.Core.Committer.Queues()
	o.Queues, o.Queued = describeQueues(c, queues)
	o.Troubles = findTroubles(c, o.Channels, queues, samples)
	return c.answer(o)
}

func describeQueues(c *call, states []committer.QueueState) (deepest []queue, queued int64) {
	for i := range states {
		state := &states[i]
		q := queue{Kind: state.KindName(), Tenant: c.tenantName(state.Tenant), Depth: state.Depth, Oldest: state.Oldest}
		if state.Kind == dispatch.Send {
			q.Route, q.Class = c.routeName(state.Route), state.Class.String()
			queued += state.Depth
		}
		deepest = append(deepest, q)
	}
	slices.SortFunc(deepest, func(a, b queue) int {
		return cmp.Or(cmp.Compare(b.Depth, a.Depth), cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Kind, b.Kind))
	})
	return deepest[:min(len(deepest), maxQueues)], queued
}
