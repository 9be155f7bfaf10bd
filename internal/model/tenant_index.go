package model

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/cowmap"
)

// There may be very many tenants, of which a change touches one. So a Config's indexes
// of them begin as those of the Config before it, and take only the difference.

// TenantChanges returns the tenants that only before has, and those that only c has. One that was changed
// is in both lists, and so may be one that was only read again or moved. before may be nil.
func (c *Config) TenantChanges(before *Config) (removed, added []*Tenant) {
	if before == nil {
		return nil, c.Tenants
	}
	return before.index.tenants.changesTo(c.Tenants)
}

// difference compares two lists by pointer. had tells whether before has a tenant.
func difference(before, after []*Tenant, had func(*Tenant) bool) (removed, added []*Tenant) {
	for len(before) > 0 && len(after) > 0 {
		switch {
		case before[0] == after[0]:
			before, after = before[1:], after[1:]
		case had(after[0]):
			removed, before = append(removed, before[0]), before[1:]
		default:
			added, after = append(added, after[0]), after[1:]
		}
	}
	return append(removed, before...), append(added, after...)
}

// tenantsByID indexes a list of tenants that have their ids.
type tenantsByID struct {
	list []*Tenant
	byID cowmap.Map[*Tenant]
}

func (x *tenantsByID) changesTo(list []*Tenant) (removed, added []*Tenant) {
	return difference(x.list, list, func(t *Tenant) bool { return x.byID.Get(t.ID) == t })
}

func (x *tenantsByID) update(list []*Tenant) {
	removed, added := x.changesTo(list)
	x.list, x.byID = list, x.byID.Clone()
	for _, t := range removed {
		x.byID.Delete(t.ID)
	}
	for _, t := range added {
		x.byID.Set(t.ID, t)
	}
}

// claimKind is a kind of value that no two tenants may share.
type claimKind int

const (
	nameClaim claimKind = iota
	formerNameClaim
	loginClaim
	keyClaim
	senderClaim
	extensionClaim
	claimKinds
)

// claim is one such value, with the setting that has it. item is its place in a list, or -1.
type claim struct {
	kind       claimKind
	value, key string
	item       int
}

func (t *Tenant) claims() (all []claim) {
	add := func(kind claimKind, value, key string, item int) {
		if value != "" {
			all = append(all, claim{kind, value, key, item})
		}
	}
	add(nameClaim, t.Name, "name", -1)
	add(formerNameClaim, t.Formerly, "formerly", -1)
	add(loginClaim, t.Login, "login", -1)
	add(senderClaim, strings.TrimPrefix(t.Sender, "+"), "sender", -1)
	for i, sender := range t.Senders {
		add(senderClaim, strings.TrimPrefix(sender, "+"), "senders", i)
	}
	add(extensionClaim, t.Extension, "extension", -1)
	addKey := func(apiKey Secret, key string) {
		if digest := sha256.Sum256([]byte(apiKey)); apiKey != "" {
			add(keyClaim, string(digest[:]), key, -1)
		}
	}
	addKey(t.APIKey, "api_key")
	addKey(t.PreviousAPIKey, "previous_api_key")
	return all
}

// tenantsByClaim indexes a list of tenants by their claims. API keys are held as
// digests, so that the time of a lookup says nothing about a key.
type tenantsByClaim struct {
	list    []*Tenant
	holders [claimKinds]cowmap.Map[*Tenant]
}

// clash is a tenant's claim to what another holds.
type clash struct {
	claim
	tenant, holder *Tenant
}

// update indexes another list. The tenant named last makes its claims after all the others.
func (x *tenantsByClaim) update(list []*Tenant, last string) (clashes []clash) {
	removed, added := difference(x.list, list, func(t *Tenant) bool { return x.holders[nameClaim].Get(t.Name) == t })
	x.list = list
	for kind := range x.holders {
		x.holders[kind] = x.holders[kind].Clone()
	}
	for _, t := range removed {
		for _, c := range t.claims() {
			x.holders[c.kind].Delete(c.value)
		}
	}
	if i := slices.IndexFunc(added, func(t *Tenant) bool { return t.Name == last }); i >= 0 && last != "" {
		added = slices.Concat(added[:i], added[i+1:], added[i:i+1])
	}
	for _, t := range added {
		for _, c := range t.claims() {
			if holder := x.holders[c.kind].Get(c.value); holder == nil {
				x.holders[c.kind].Set(c.value, t)
			} else if holder != t {
				clashes = append(clashes, clash{c, t, holder})
			}
		}
	}
	return clashes
}
