// Package dispatch decides which queue is served next and by which link: by
// class, fairly among tenants, and by weight among the channels that are up. It
// does no I/O, reads no clock, and belongs to one goroutine.
package dispatch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// Kind is what a queue holds. The values are stored.
type Kind byte

// Only Send and Outbox queues are served by links.
const (
	// Send holds messages for carriers.
	Send Kind = 's'
	// Outbox holds events for a tenant. Route is the way to the tenant.
	Outbox Kind = 'o'
	// Held holds messages that a rule keeps back. Route names the hold.
	Held Kind = 'h'
	// SetAside holds events that a tenant never took.
	SetAside Kind = 'd'
	// Unclaimed holds replies that matched no tenant.
	Unclaimed Kind = 'u'
	// Timed holds what waits for a time. Route says why. Its name begins with store.TimedPrefix.
	Timed Kind = 't'
)

// The reasons to be in a Timed queue. The values are stored.
const (
	Scheduled = "scheduled"
	// Joining is a long message that lacks parts.
	Joining = "joining"
	// Delayed is a message that waits for another try, or for quiet hours to end.
	Delayed = "delayed"
	// Retrying is an event that waits for another try.
	Retrying = "retrying"
)

// The ways to a tenant, besides a protocol family.
const (
	Webhook = "webhook"
	// AnyWay is a connection of any family, or else the tenant's webhook.
	AnyWay = "any"
)

// Key identifies a queue. Its tenant, route, channels and account are ids.
type Key struct {
	Kind                Kind
	Class               model.Class
	Tenant, Route, Zone string
	// Channel and Account, when set, narrow the route for a short while: to finish
	// a long message, or to reach another node.
	Channel, Account string
	// Except holds the channels that must not be given the message.
	Except ChannelSet
}

// ChannelSet is a sorted list of channels that can be compared and stored.
type ChannelSet string

// No channel's id has this character.
const setSeparator = "!"

// With returns the set and one more channel.
func (s ChannelSet) With(channel string) ChannelSet {
	names := append(strings.Split(string(s), setSeparator), channel)
	slices.Sort(names)
	return ChannelSet(strings.Join(slices.Compact(names), setSeparator))
}

// Has reports whether a channel is in the set.
func (s ChannelSet) Has(channel string) bool {
	return s != "" && slices.Contains(strings.Split(string(s), setSeparator), channel)
}

// Len counts the channels, each of which has a separator before it.
func (s ChannelSet) Len() int { return strings.Count(string(s), setSeparator) }

// OutboxKey names the queue of a tenant's events that go one way.
func OutboxKey(tenant, way string) Key {
	return Key{Kind: Outbox, Class: model.Transactional, Tenant: tenant, Route: way}
}

// SetAsideKey names the queue of the events that a tenant never took.
func SetAsideKey(tenant string) Key { return Key{Kind: SetAside, Tenant: tenant} }

// TimedKey names the queue of a tenant's records that wait for a time.
func TimedKey(tenant string, class model.Class, why string) Key {
	return Key{Kind: Timed, Class: class, Tenant: tenant, Route: why}
}

// UnsentKey names the Timed queue for a message that has yet to leave.
func UnsentKey(m *message.Message, now message.Time) Key {
	switch {
	case len(m.Fragments) > 0:
		return TimedKey(m.Tenant, m.Class, Joining)
	case m.SendAt > now:
		return TimedKey(m.Tenant, m.Class, Scheduled)
	}
	return TimedKey(m.Tenant, m.Class, Delayed)
}

// String returns the queue's name in the store.
func (k Key) String() string {
	return strings.Join([]string{
		string(k.Kind), strconv.Itoa(int(k.Class)), k.Tenant, k.Channel + string(k.Except), k.Account, k.Zone, k.Route,
	}, "|")
}

// ParseKey is the reverse of Key.String.
func ParseKey(name string) (Key, bool) {
	f := strings.SplitN(name, "|", 7)
	if len(f) != 7 || len(f[0]) != 1 {
		return Key{}, false
	}
	class, err := strconv.Atoi(f[1])
	if err != nil || class < 0 || class >= model.ClassCount {
		return Key{}, false
	}
	channel, _, _ := strings.Cut(f[3], setSeparator)
	return Key{Kind(f[0][0]), model.Class(class), f[2], f[6], f[5], channel, f[4], ChannelSet(f[3][len(channel):])}, true
}

// Queue is what the dispatcher knows of one queue. W is the caller's own state
// for it, and L for each link.
type Queue[W, L any] struct {
	Key
	Name string
	// Stored is how many records wait in the store, as far as this node knows.
	Stored int64
	Work   W

	active bool
	// served orders the queues of a class, so that tenants take turns.
	served uint64
	// parts is the size of the last delivery, the best guess for the next.
	parts int
	// arriving counts what a dry run has handed over to it. Nothing else ends the
	// dry run of a queue whose depth is unknown. A real run ends with its records.
	arriving dryRunnable[int64]

	choices  []choice[L]
	resolved uint64
	// routeGone is set when the queue's route is no longer configured.
	routeGone bool
}

// Queue returns the queue of a key, making it if need be.
func (d *Dispatcher[W, L]) Queue(key *Key) *Queue[W, L] {
	if last := d.lastQueue; last != nil && last.Key == *key {
		return last
	}
	q := d.byKey[*key]
	if q == nil {
		name := key.String()
		// The parsed key shares only the name's memory, not some message's.
		own, _ := ParseKey(name)
		q = &Queue[W, L]{Key: own, Name: name, parts: 1}
		d.byKey[own], d.byName[name] = q, q
	}
	d.lastQueue = q
	return q
}

// Named returns the queue with a name, or nil if that is no queue's name.
func (d *Dispatcher[W, L]) Named(name string) *Queue[W, L] {
	if q := d.byName[name]; q != nil {
		return q
	}
	if key, ok := ParseKey(name); ok {
		return d.Queue(&key)
	}
	return nil
}

// Activate notes that a queue has, or may have, something to send.
func (d *Dispatcher[W, L]) Activate(q *Queue[W, L]) {
	if !q.active {
		q.active = true
		d.active[q.Class] = append(d.active[q.Class], q)
	}
}

// Active yields the queues that have been activated and not retired.
func (d *Dispatcher[W, L]) Active(yield func(*Queue[W, L]) bool) {
	for _, queues := range d.active {
		for _, q := range queues {
			if !yield(q) {
				return
			}
		}
	}
}

// Idle queues are remembered up to this many, as they keep their turn and choices.
const maxIdleQueues = 50_000

// Retire deactivates the queues in which nothing is stored.
func (d *Dispatcher[W, L]) Retire() {
	active := 0
	for class, queues := range d.active {
		kept := queues[:0]
		for _, q := range queues {
			if q.active = q.Stored > 0; q.active {
				kept = append(kept, q)
			}
		}
		clear(queues[len(kept):])
		d.active[class] = kept
		active += len(kept)
	}
	if len(d.byKey)-active > maxIdleQueues {
		d.lastQueue = nil
		for key, q := range d.byKey {
			if !q.active {
				delete(d.byKey, key)
				delete(d.byName, q.Name)
			}
		}
	}
}
