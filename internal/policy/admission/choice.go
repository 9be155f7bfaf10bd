package admission

import (
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/protocol"
)

// choose gives the draft the route of the channel that its request names. The refusal is the
// same for a channel that does not exist, so that a tenant cannot find out suppliers' names.
func (d *draft) choose(name string) *message.Refusal {
	if name = strings.TrimSpace(name); name == "" {
		return nil
	}
	for _, allowed := range d.tenant.Channels {
		if channel := d.policy.ChannelNamed(allowed); channel.Name == name || slices.Contains(channel.Aliases, name) {
			d.Route = message.ChosenRoute(channel.ID)
			return nil
		}
	}
	if d.tenant.IgnoreChannel {
		return nil
	}
	return message.Refuse(protocol.Forbidden, "channel_not_allowed", "channel", "the tenant may not choose a channel named %.70q", name)
}

// QueryOf is what routes see of a message that has been admitted.
func QueryOf(m *message.Message) routing.Query {
	to := routing.TargetOf(m)
	return routing.Query{Medium: to.Medium, Number: to.Number, Tenant: m.Tenant, Sender: tenantsSender(m), Class: m.Class}
}

// findRoute returns nil when no route matches, or the chosen channel has been removed.
func findRoute(router *routing.Router, m *message.Message) *routing.Route {
	if channel, chosen := message.ChosenChannel(m.Route); chosen {
		return router.Chosen(channel)
	}
	query := QueryOf(m)
	return router.Find(&query)
}

// rulingRoute returns the route whose rewrite rules a message follows, or nil. Choosing one
// of the channels of the route that would have taken it does not escape them.
func (p *policy) rulingRoute(router *routing.Router, m *message.Message) *model.Route {
	if !p.routesRewrite {
		return nil
	}
	channel, chosen := message.ChosenChannel(m.Route)
	if !chosen {
		return p.Route(m.Route)
	}
	query := QueryOf(m)
	if route := router.Find(&query); route != nil && slices.ContainsFunc(route.Channels, func(s model.Share) bool { return s.ID == channel }) {
		return route.Route
	}
	return nil
}
