package model

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// Route sends the messages that it matches to its channels.
type Route struct {
	// ID is what the store knows it by, whatever its name.
	ID string `key:"-"`
	// Name defaults to "default" for a route that matches
	// everything, else a digest of Match, so that it survives reordering.
	Name     string   `key:"name"`
	Match    Match    `key:"match"`
	Strategy Strategy `key:"strategy"`
	Channels []Share  `key:"channels"`
	Rewrite  Rewrites `key:"rewrite"`
	// Implied is set on the route that nobody wrote.
	Implied bool `key:"-"`
}

// Match holds when each list that is not empty has the message's value.
type Match struct {
	// Medium, unlike the others, is sms alone when it is empty.
	Medium []medium.Medium `key:"medium"`
	// Prefix is international digits, without a plus.
	Prefix []string `key:"prefix"`
	// Country is upper-case ISO 3166 codes.
	Country  []string         `key:"country"`
	Network  []phone.Network  `key:"network"`
	Carrier  []phone.Carrier  `key:"carrier"`
	Province []phone.Province `key:"province"`
	Tenant   []string         `key:"tenant"`
	Class    []Class          `key:"class"`
	// Sender is prefixes of the sender.
	Sender []string `key:"sender"`
	// TenantIDs are the ids of Tenant.
	TenantIDs []string `key:"-"`
}

// Media lists those that the match is for.
func (m *Match) Media() []medium.Medium {
	if len(m.Medium) == 0 {
		return []medium.Medium{medium.SMS}
	}
	return m.Medium
}

// Has reports whether the match is for a medium.
func (m *Match) Has(in medium.Medium) bool { return slices.Contains(m.Media(), in) }

// TakesAll reports whether the match holds for every message of its media.
func (m *Match) TakesAll() bool {
	return len(m.Prefix)+len(m.Country)+len(m.Network)+len(m.Carrier)+len(m.Province)+len(m.Tenant)+len(m.Class)+len(m.Sender) == 0
}

// Share is one channel of a route.
type Share struct {
	// ID and Name are the channel's.
	ID     string `key:"-"`
	Name   string `key:"name"`
	Weight int    `key:"weight"` // default 1; 0 sends nothing
	// Tier 1 (default) is used first; a higher tier only while all below are down.
	Tier int `key:"tier" min:"1"`
	// Demoted is set by routing, for a channel that accepts messages and does not deliver them.
	Demoted bool `key:"-"`
}

// Strategy is how a route chooses within a tier.
type Strategy uint8

// The strategies: weighted (default), cheapest, quality.
const (
	Weighted Strategy = iota
	Cheapest
	Quality
)
