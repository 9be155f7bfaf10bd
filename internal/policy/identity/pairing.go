package identity

import (
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// record is what the registry keeps of every kind of thing.
type record struct {
	// ID is its first name, with a number added if that was already an id.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Removed is set while the configuration lacks it.
	Removed bool `json:"removed,omitempty"`
}

func (r *record) base() *record { return r }

type recorded interface {
	comparable
	base() *record
}

// pairing matches the things that a configuration has with those that are stored.
type pairing[T recorded] struct {
	stored, configured []T
	// pairs maps each side to the other.
	pairs map[T]T
	// reserved are ids that no new thing may be given, besides those that are stored.
	reserved []string
}

func newPairing[T recorded](stored, configured []T) *pairing[T] {
	return &pairing[T]{stored: stored, configured: configured, pairs: map[T]T{}}
}

func (p *pairing[T]) paired(thing T) bool {
	_, ok := p.pairs[thing]
	return ok
}

func (p *pairing[T]) pair(stored, configured T) {
	p.pairs[stored], p.pairs[configured] = configured, stored
}

// The stored things that a rule considers.
const (
	present = false
	removed = true
)

// match pairs things that have a key in common with each other and with nothing
// else that is unpaired.
func (p *pairing[T]) match(among bool, keys func(T) []string) {
	stored, configured := p.unpaired(p.stored, among, keys), p.unpaired(p.configured, present, keys)
	for _, thing := range p.configured {
		for _, key := range keys(thing) {
			if len(stored[key]) == 1 && len(configured[key]) == 1 && !p.paired(thing) && !p.paired(stored[key][0]) {
				p.pair(stored[key][0], thing)
			}
		}
	}
}

func (p *pairing[T]) matchAny(keys func(T) []string) {
	p.match(present, keys)
	p.match(removed, keys)
}

func (p *pairing[T]) unpaired(things []T, among bool, keys func(T) []string) map[string][]T {
	byKey := map[string][]T{}
	for _, thing := range things {
		if !p.paired(thing) && thing.base().Removed == among {
			for _, key := range keys(thing) {
				byKey[key] = append(byKey[key], thing)
			}
		}
	}
	return byKey
}

// doubtful returns an unpaired configured thing, and the unpaired present ones that share a key with it.
func (p *pairing[T]) doubtful(keys func(T) []string) (configured T, candidates []T) {
	stored := p.unpaired(p.stored, present, keys)
	for _, thing := range p.configured {
		for _, key := range keys(thing) {
			if !p.paired(thing) && len(stored[key]) > 0 {
				return thing, stored[key]
			}
		}
	}
	return configured, nil
}

// merge gives the configured things their ids, and returns what is to be stored.
// firstID proposes the id of a new one.
func (p *pairing[T]) merge(firstID func(T) string) []T {
	merged, used := slices.Clone(p.stored), map[string]bool{}
	for _, id := range p.reserved {
		used[id] = true
	}
	for i, thing := range merged {
		id := thing.base().ID
		if successor, ok := p.pairs[thing]; ok {
			merged[i], successor.base().ID = successor, id
		} else {
			thing.base().Removed = true
		}
		used[id] = true
	}
	for _, thing := range p.configured {
		if !p.paired(thing) {
			thing.base().ID = unused(used, firstID(thing), 2)
			merged = append(merged, thing)
		}
	}
	return merged
}

func nameOf[T recorded](thing T) string { return thing.base().Name }

// unused takes a name that is not in the set.
func unused(used map[string]bool, name string, number int) string {
	name = numbered(name, number, func(name string) bool { return used[name] })
	used[name] = true
	return name
}

// namesOf numbers the removed things whose names are in use again.
func namesOf[T recorded](things []T) (names model.Names) {
	used := map[string]bool{}
	for _, among := range []bool{present, removed} {
		for _, thing := range things {
			if r := thing.base(); r.Removed == among {
				names.Add(r.ID, unused(used, r.Name, 1))
			}
		}
	}
	return names
}

func key(fields ...string) []string { return []string{strings.Join(fields, "\x00")} }
