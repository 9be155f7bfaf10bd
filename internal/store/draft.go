package store

import (
	"context"

	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// Draft is the facts and counters of one batch that is being worked out. It reads
// each at most once, and shows its own changes. After a read fails it goes on with
// empty values, and Err is set.
type Draft struct {
	ctx    context.Context
	store  Store
	tx     Tx
	now    message.Time
	err    error
	facts  map[Key]*draftEntry
	sums   map[string]*Sum
	wanted []Key
	// asking are the counters that want more room than they have asked for, and asked is set once any has.
	asking []*Sum
	asked  bool
}

type draftEntry struct {
	EntryWrite
	changed bool
}

// Sum is a counter in a draft.
type Sum struct {
	name           string
	delta, ceiling int64
	// wanted is the room that it is expected to need. The store has been asked for asked, and has allowed allowed.
	wanted, asked, allowed int64
}

// Reset empties the draft, for a batch that is worked out at now and committed by tx.
func (d *Draft) Reset(ctx context.Context, s Store, tx Tx, now message.Time) {
	if d.facts == nil {
		d.facts, d.sums = map[Key]*draftEntry{}, map[string]*Sum{}
	}
	clear(d.facts)
	clear(d.sums)
	d.ctx, d.store, d.tx, d.now, d.err = ctx, s, tx, now, nil
	d.wanted, d.asking, d.asked = d.wanted[:0], d.asking[:0], false
}

// Err is the first failure to read.
func (d *Draft) Err() error { return d.err }

// Want has a fact read together with the next that is needed.
func (d *Draft) Want(key Key) { d.wanted = append(d.wanted, key) }

// WantRoom is Want, for an amount that Room will be asked for.
func (d *Draft) WantRoom(name string, amount, ceiling int64) {
	d.wantMore(d.Sum(name), amount, ceiling)
}

func (d *Draft) wantMore(sum *Sum, amount, ceiling int64) {
	if sum.wanted == sum.asked && amount > 0 {
		d.asking = append(d.asking, sum)
	}
	sum.wanted, sum.ceiling = sum.wanted+amount, ceiling
}

func (d *Draft) entry(key Key) *draftEntry {
	if e := d.facts[key]; e != nil {
		return e
	}
	keys, unread := d.wanted[:0], []*draftEntry(nil)
	for _, wanted := range append(d.wanted, key) {
		if d.facts[wanted] == nil {
			e := &draftEntry{EntryWrite: EntryWrite{Entry: Entry{Key: wanted}, Delete: true}}
			d.facts[wanted], keys, unread = e, append(keys, wanted), append(unread, e)
		}
	}
	if d.wanted = keys[:0]; d.err == nil {
		var found []Entry
		found, d.err = d.store.Entries(d.ctx, keys)
		for i, e := range found {
			// The store sweeps late, and what has expired must not count meanwhile.
			unread[i].Version, unread[i].Value = e.Version, e.Value
			unread[i].Delete = e.Version == 0 || e.Expires != 0 && e.Expires < int64(d.now)/1000
		}
	}
	return d.facts[key]
}

// Get returns a fact's value, and whether it has one. If the draft then changes it, the
// batch conflicts when another node has done so first.
func (f Fact[V]) Get(d *Draft) (value V, found bool) {
	e := d.entry(f.Key)
	if e.Checked = e.Checked || !e.changed && d.store.Shared(); e.Delete {
		return value, false
	}
	return f.form.decode(e.Value), true
}

// Pending returns what the draft has set a fact to, and reads nothing.
func (f Fact[V]) Pending(d *Draft) (value V) {
	if e := d.facts[f.Key]; e != nil && e.changed {
		return f.form.decode(e.Value)
	}
	return value
}

// Set gives a fact a value until it expires; 0 is never.
func (f Fact[V]) Set(d *Draft, value V, expires message.Time) { d.Put(f.Write(value, expires)) }

// Delete removes a fact.
func (f Fact[V]) Delete(d *Draft) { d.Put(EntryWrite{Entry: Entry{Key: f.Key}, Delete: true}) }

// Put adds any write, in place of an earlier one of its key.
func (d *Draft) Put(w EntryWrite) {
	if e := d.facts[w.Key]; e != nil {
		e.Value, e.Expires, e.Delete, e.changed = w.Value, w.Expires, w.Delete, true
	} else {
		d.facts[w.Key] = &draftEntry{w, true}
	}
}

// Room returns a counter, and whether amount more, which is above 0, stays within a ceiling. Other nodes
// cannot take that room before the commit.
func (d *Draft) Room(name string, amount, ceiling int64) (*Sum, bool) {
	sum := d.Sum(name)
	if need := sum.delta + amount; sum.asked == 0 || need > sum.allowed && sum.allowed >= sum.asked {
		// Doubling bounds the calls for what nobody foresaw.
		if need = max(need, 1); need > sum.wanted {
			d.wantMore(sum, max(need, 2*sum.asked)-sum.wanted, ceiling)
		}
		d.askForRoom()
	}
	return sum, sum.delta+amount <= sum.allowed
}

func (d *Draft) askForRoom() {
	wants := make([]Allowance, len(d.asking))
	for i, sum := range d.asking {
		wants[i], sum.asked = Allowance{sum.name, sum.ceiling, sum.wanted, max(sum.allowed, 0)}, sum.wanted
	}
	if d.err == nil {
		var allowed []int64
		allowed, d.err = d.tx.Allow(wants)
		for i, amount := range allowed {
			d.asking[i].allowed = amount
		}
	}
	d.asking, d.asked = d.asking[:0], true
}

// HoldsRoom reports whether other nodes may be kept from some room until the commit.
func (d *Draft) HoldsRoom() bool { return d.asked }

// Sum returns a counter, and reads nothing.
func (d *Draft) Sum(name string) *Sum {
	sum := d.sums[name]
	if sum == nil {
		sum = &Sum{name: name}
		d.sums[name] = sum
	}
	return sum
}

// Add changes the counter.
func (s *Sum) Add(delta int64) { s.delta += delta }

// AddTo puts the draft's changes in a batch.
func (d *Draft) AddTo(batch *Batch) {
	for _, e := range d.facts {
		if e.changed {
			batch.Entries = append(batch.Entries, e.EntryWrite)
		}
	}
	for name, sum := range d.sums {
		if sum.delta != 0 {
			batch.Counters = append(batch.Counters, Addition{Name: name, Delta: sum.delta})
		}
	}
}
