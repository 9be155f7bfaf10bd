package admin

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shortwire-sms/shortwire/actors"
	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
)

// itemPreview is what a write would do.
type itemPreview struct {
	Valid    bool                   `json:"valid"`
	Faults   []settings.Fault       `json:"faults"`
	Changes  []config.Change        `json:"changes"`
	Sessions []actors.SessionChange `json:"sessions"`
	Warnings []string               `json:"warnings"`
	// NeedsForce is set when a deletion would be refused for what the warnings say.
	NeedsForce bool `json:"needs_force"`
}

func (h itemHandlers) preview(c *call) (err error) {
	var r *settings.Request
	if c.flag("delete") {
		r, err = h.request(c, settings.Delete)
	} else {
		r, err = h.update(c)
	}
	if err != nil {
		return err
	}
	outcome, err := c.Settings.Preview(c.ctx, r)
	if refusal, ok := errors.AsType[*settings.Refusal](err); ok && slices.Contains([]settings.Cause{settings.Invalid, settings.InUse, settings.Conflict}, refusal.Cause) {
		if refusal.Faults == nil {
			problem, suggestion := model.Explain(refusal.Detail)
			refusal.Faults = []settings.Fault{{Problem: problem, Suggestion: suggestion}}
		}
		return c.answer(itemPreview{Faults: refusal.Faults})
	}
	if err != nil {
		return err
	}
	return c.answer(itemPreview{
		Valid: true, Changes: outcome.Changes, Sessions: c.Gateway.Foresee(outcome.Config), NeedsForce: len(outcome.Stakes) > 0,
		Warnings: append(outcome.Stakes, warningsOf(r, outcome.Running, outcome.Config)...),
	})
}

// warningsOf names the effects of a change that its fields do not show.
func warningsOf(r *settings.Request, running, next *model.Config) (warnings []string) {
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	switch was, is := impliedChannel(running), impliedChannel(next); {
	case is != "" && is != was:
		warn("messages that match no route will go to channel %s", is)
	case is == "" && was != "":
		warn("the implied route to channel %s ends", was)
	}
	switch r.Kind {
	case config.Channels:
		if was, is := running.ChannelNamed(r.Name), next.ChannelNamed(r.Name); is == nil && was != nil {
			warn("receipts that are still to come by this channel will not be read")
		} else if is != nil && !isRouted(next, is) {
			warn("no route names this channel, so it carries only the messages of tenants that choose it")
		}
	case config.Tenants:
		was, is := running.TenantNamed(r.Name), next.TenantNamed(r.Name)
		if was != nil && is != nil && was.Prepaid && was.Currency != is.Currency {
			warn("its balance in %s is kept apart, and cannot pay for messages in %s", was.Currency, is.Currency)
		}
		if was == nil && is != nil && is.ID != is.Name && is.Formerly == "" {
			warn("another tenant has had this name; this one has none of its keys, messages or money")
		}
	}
	return warnings
}

func impliedChannel(cfg *model.Config) string {
	if route := cfg.ImpliedRoute(); route != nil {
		return route.Channels[0].Name
	}
	return ""
}

func isRouted(cfg *model.Config, channel *model.Channel) bool {
	return slices.ContainsFunc(cfg.Routes, func(r model.Route) bool {
		return slices.ContainsFunc(r.Channels, func(s model.Share) bool { return s.ID == channel.ID })
	})
}
