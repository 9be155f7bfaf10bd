package actors

import (
	"maps"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Fate is what a change of configuration does to a session.
type Fate string

// The fates.
const (
	Open   Fate = "open"
	Rebind Fate = "rebind"
	Close  Fate = "close"
)

// SessionChange is some sessions of one account that meet the same fate.
type SessionChange struct {
	// Account is its path in the tree.
	Account string `json:"account"`
	Effect  Fate   `json:"effect"`
	Count   int    `json:"count"`
}

// CheckPorts tries each port that a configuration would newly open.
func (g *Gateway) CheckPorts(next *model.Config) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	wanted := portsOf(next)
	// A new port may need the address of one that closes, which only Apply can try.
	if slices.ContainsFunc(slices.Collect(maps.Keys(g.ports)), func(key string) bool { return wanted[key] == nil }) {
		maps.DeleteFunc(wanted, func(_ string, pc *portConfig) bool { return g.listensOnPortOf(pc.address) })
	}
	opened, err := g.openPorts(wanted)
	for _, p := range opened {
		p.close()
	}
	return err
}

func (g *Gateway) listensOnPortOf(address string) bool {
	portOf := func(address string) string { return address[strings.LastIndexByte(address, ':'):] }
	for _, p := range g.ports {
		if portOf(p.config.Load().address) == portOf(address) {
			return true
		}
	}
	return false
}

// Foresee says which sessions Apply would touch. A carrier's are counted as they are
// configured, for the whole cluster, and a tenant's as they are connected to this node.
func (g *Gateway) Foresee(next *model.Config) []SessionChange {
	g.mu.Lock()
	running, channels := g.config, slices.Collect(maps.Values(g.channels))
	g.mu.Unlock()
	var changes sessionChanges
	before, after := carrierAccounts(running), carrierAccounts(next)
	for id, s := range after {
		changes.addDialled(before[id], s)
		delete(before, id)
	}
	for _, s := range before {
		changes.addDialled(s, nil)
	}
	for i := range next.Listeners {
		for _, c := range channels {
			if c.key.role == protocol.Server && c.key.id == next.Listeners[i].Name {
				changes.addTenants(c, &next.Listeners[i], next)
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b SessionChange) int { return strings.Compare(a.Account, b.Account) })
	return changes
}

func carrierAccounts(cfg *model.Config) map[string]*settings {
	accounts := map[string]*settings{}
	for i := range cfg.Channels {
		for j := range cfg.Channels[i].Accounts {
			s := carrierSettings(&cfg.Channels[i], &cfg.Channels[i].Accounts[j])
			accounts[s.key.id] = s
		}
	}
	return accounts
}

type sessionChanges []SessionChange

func (all *sessionChanges) add(s *settings, fate Fate, count int) {
	if count > 0 {
		*all = append(*all, SessionChange{model.AccountPath(s.labels.channel, s.labels.account), fate, count})
	}
}

// addDialled follows the sessions that we open. Either side is nil when there is no such account.
func (all *sessionChanges) addDialled(before, after *settings) {
	switch {
	case before == nil:
		all.add(after, Open, after.connections)
	case after == nil:
		all.add(before, Close, before.connections)
	default:
		// A supplier's workers take new settings with their next request.
		if before.key != after.key || !before.sameDial(after) && (before.supply == nil || after.supply == nil) {
			all.add(after, Rebind, min(before.connections, after.connections))
		}
		all.add(after, Open, after.connections-before.connections)
		all.add(after, Close, before.connections-after.connections)
	}
}

func (all *sessionChanges) addTenants(listener *channel, l *model.Listener, next *model.Config) {
	for _, record := range listener.record.Children() {
		before := record.Subject().(*account).settings.Load()
		var after *settings
		if tenant := next.Tenant(before.key.id); tenant != nil {
			after = tenantSettings(l, tenant)
		}
		all.addDialled(before, after)
		closed := 0
		for _, session := range record.Children() {
			if login := session.Subject().(*handle).login.Load(); login != nil && (after == nil || !before.keepsCaller(after, login)) {
				closed++
			}
		}
		all.add(before, Close, closed)
	}
}
