// Package settings keeps the tenants, channels, routes and plans that the admin API
// writes, and adds them to what the configuration file declares.
//
// Every write takes the next number from one head entry, after it has been validated
// with all the writes before it. So two nodes can never store a combination that is invalid.
package settings

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/policy/identity"
)

// Action is what a change did to an item.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
	Undo   Action = "undo"
	// Adopt hands the item to the file.
	Adopt Action = "adopt"
)

// Version describes one change of an item.
type Version struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
	By      string    `json:"by"`
	Action  Action    `json:"action"`
	// Deleted is set when the change left no item.
	Deleted bool            `json:"deleted,omitzero"`
	Changes []config.Change `json:"changes"`
}

// content is an item as it is stored. The zero value is no item.
type content struct {
	// Concealed is the item with its secrets hidden. If it has any, Sealed is the whole item, encrypted.
	Concealed jsontext.Value `json:"concealed,omitzero"`
	Sealed    []byte         `json:"sealed,omitzero"`
	// Tenant is who a tenant is, and what outlasts it.
	Tenant identity.Former `json:"tenant,omitzero"`
}

func (c *content) exists() bool { return c.Concealed != nil }

// revision is a Version with all that is needed to return to it, and to take it back.
type revision struct {
	Version `json:",inline"`
	Content content `json:"content"`
	// WasBefore is the route that followed this one until the change, "" for none, and nil if it had no place.
	WasBefore *string `json:"was_before,omitzero"`
	// WasFallback is the channel of the implied route that the change ended.
	WasFallback string `json:"was_fallback,omitzero"`
}

// record is the present state of a name, and outlasts a deletion. It is never changed once it is in a state.
type record struct {
	Kind    config.Kind `json:"kind"`
	Name    string      `json:"name"`
	Version int         `json:"version"`
	Content content     `json:"content"`
	// Former are the other tenants that have had the name, newest first.
	Former []identity.Former `json:"former,omitzero"`
}

// routing is what is stored of the routes as a whole.
type routing struct {
	// Order has the names of the stored routes among the file's, as of the last change of a route.
	Order []string `json:"order,omitzero"`
	// Fallback is the channel that last had the implied route.
	Fallback string `json:"fallback,omitzero"`
}

// state is all that is stored, as of one change. It is never changed.
type state struct {
	// change counts the writes. It is the head entry's value, and headVersion its version.
	change, headVersion uint64
	// records are in order of name.
	records map[config.Kind][]*record
	// withFormer are those of the records that have Former tenants.
	withFormer []*record
	routing    routing
}

func byName(r *record, name string) int { return strings.Compare(r.Name, name) }

// record returns that of a name, which is empty if the name has never been stored.
func (s *state) record(kind config.Kind, name string) *record {
	if i, found := slices.BinarySearchFunc(s.records[kind], name, byName); found {
		return s.records[kind][i]
	}
	return &record{Kind: kind, Name: name}
}

// with returns the state after some changes.
func (s *state) with(changes ...change) *state {
	next := &state{change: s.change, records: maps.Clone(s.records), withFormer: slices.Clone(s.withFormer), routing: s.routing}
	copied := map[config.Kind]bool{}
	for _, c := range changes {
		for _, r := range c.Records {
			list := next.records[r.Kind]
			if !copied[r.Kind] {
				list, copied[r.Kind] = append(make([]*record, 0, len(list)+1), list...), true
			}
			next.records[r.Kind] = withRecord(list, r)
			next.noteFormer(r)
		}
		if next.change++; c.Routing != nil {
			next.routing = *c.Routing
		}
	}
	return next
}

// withRecord puts a record in its name's place, and may change the list that it is given.
func withRecord(list []*record, r *record) []*record {
	i, found := slices.BinarySearchFunc(list, r.Name, byName)
	if !found {
		return slices.Insert(list, i, r)
	}
	list[i] = r
	return list
}

// noteFormer keeps withFormer in step with a record, in a state that is still being made.
func (s *state) noteFormer(r *record) {
	if len(r.Former) > 0 {
		s.withFormer = withRecord(s.withFormer, r)
	} else if i, found := slices.BinarySearchFunc(s.withFormer, r.Name, byName); found && r.Kind == config.Tenants {
		s.withFormer = slices.Delete(s.withFormer, i, i+1)
	}
}

// live yields the records of a kind that have an item.
func (s *state) live(kind config.Kind) func(yield func(*record) bool) {
	return func(yield func(*record) bool) {
		for _, r := range s.records[kind] {
			if r.Content.exists() && !yield(r) {
				return
			}
		}
	}
}

func (s *state) formerTenants() (stored identity.Stored) {
	for _, r := range s.withFormer {
		stored.Deleted = append(stored.Deleted, r.Former...)
	}
	return stored
}

// succeededBy returns the record after a change that leaves it with some content.
func (r *record) succeededBy(next content) *record {
	former := r.Former
	if r.Content.Tenant.ID != "" {
		former = append([]identity.Former{r.Content.Tenant}, former...)
	}
	former = slices.DeleteFunc(slices.Clone(former), func(t identity.Former) bool { return t.ID == next.Tenant.ID })
	return &record{Kind: r.Kind, Name: r.Name, Version: r.Version + 1, Content: next, Former: former}
}
