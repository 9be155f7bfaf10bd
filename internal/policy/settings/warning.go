package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
)

// Warning is an effect of a change that its fields do not show.
type Warning struct {
	// Code is a stable name, by which the console words it in its reader's language.
	Code   string        `json:"code"`
	Text   string        `json:"text"`
	Values WarningValues `json:"values"`
}

// WarningValues are those that a warning's text has.
type WarningValues struct {
	Tenant  string `json:"tenant,omitzero"`
	Channel string `json:"channel,omitzero"`
	Route   string `json:"route,omitzero"`
	Count   int64  `json:"count,omitzero"`
	// Amount has its currency. From and To are currencies.
	Amount string `json:"amount,omitzero"`
	From   string `json:"from,omitzero"`
	To     string `json:"to,omitzero"`
}

// The codes of what a deletion puts at stake.
const (
	TenantMessages  = "tenant_messages"
	TenantEvents    = "tenant_events"
	TenantBalance   = "tenant_balance"
	RouteMessages   = "route_messages"
	ChannelMessages = "channel_messages"
)

var warningTexts = map[string]string{
	TenantMessages:       "waiting messages of tenant {tenant}, which are held until they expire or it returns: {count}",
	TenantEvents:         "receipts and replies that tenant {tenant} has not taken: {count}",
	TenantBalance:        "the balance of tenant {tenant}, which is kept for its return: {amount}",
	RouteMessages:        "messages waiting on route {route}, which fail unless another route matches them: {count}",
	ChannelMessages:      "messages waiting for channel {channel}, which fail without it: {count}",
	"implied_route":      "messages that match no route will go to channel {channel}",
	"implied_route_ends": "the implied route to channel {channel} ends",
	"receipts_unread":    "receipts that are still to come by this channel will not be read",
	"channel_unrouted":   "no route names this channel, so it carries only the messages of tenants that choose it",
	"currency_changes":   "its balance in {from} is kept apart, and cannot pay for messages in {to}",
	"name_reused":        "another tenant has had this name; this one has none of its keys, messages or money",
	"prepaid_ends":       "it will no longer be held to its balance",
}

// NewWarning words a warning.
func NewWarning(code string, v WarningValues) Warning {
	words := strings.NewReplacer("{tenant}", v.Tenant, "{channel}", v.Channel, "{route}", v.Route, "{count}", fmt.Sprint(v.Count),
		"{amount}", v.Amount, "{from}", v.From, "{to}", v.To)
	return Warning{code, words.Replace(warningTexts[code]), v}
}

// Warnings returns the left, and the other effects that an operator may not expect.
func (o *Outcome) Warnings() []Warning {
	warnings, name := slices.Clone(o.LeftBehind), o.edit.Name
	warn := func(applies bool, code string, values WarningValues) {
		if applies {
			warnings = append(warnings, NewWarning(code, values))
		}
	}
	wasImplied, implied := impliedChannel(o.Running), impliedChannel(o.Config)
	warn(implied != "" && implied != wasImplied, "implied_route", WarningValues{Channel: implied})
	warn(implied == "" && wasImplied != "", "implied_route_ends", WarningValues{Channel: wasImplied})
	switch o.edit.Kind {
	case config.Channels:
		warn(o.edit.to == nil, "receipts_unread", WarningValues{})
		warn(o.edit.to != nil && !isRouted(o.Config, name), "channel_unrouted", WarningValues{})
	case config.Tenants:
		if was, is := o.Running.TenantNamed(name), o.Config.TenantNamed(name); was != nil && is != nil {
			warn(was.Prepaid && is.Prepaid && was.Currency != is.Currency, "currency_changes", WarningValues{From: was.Currency, To: is.Currency})
			warn(was.Prepaid && !is.Prepaid, "prepaid_ends", WarningValues{})
		} else if is != nil {
			warn(is.ID != is.Name && is.Formerly == "", "name_reused", WarningValues{})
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

func isRouted(cfg *model.Config, channel string) bool {
	return slices.ContainsFunc(cfg.Routes, func(r model.Route) bool {
		return slices.ContainsFunc(r.Channels, func(s model.Share) bool { return s.Name == channel })
	})
}
