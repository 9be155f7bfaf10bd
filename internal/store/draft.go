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
	now    message.Time
	err    error
	facts  map[Key]*draftEntry
	sums   map[string]*Sum
	wanted []Key
	named  []string
}

type draftEntry struct {
	EntryWrite
	changed bool
}

// Sum is a counter in a draft.
type Sum struct {
	stored, delta, ceiling int64
	read                   bool
}

// Reset empties the draft, for a batch that is worked out at now.
func (d *Draft) Reset(ctx context.Context, s Store, now message.Time) {
	if d.facts == nil {
		d.facts, d.sums = map[Key]*draftEntry{}, map[string]*Sum{}
	}
	clear(d.facts)
	clear(d.sums)
	d.ctx, d.store, d.now, d.err, d.wanted, d.named = ctx, s, now, nil, d.wanted[:0], d.named[:0]
}

// Err is the first failure to read.
func (d *Draft) Err() error { return d.err }

// Want has a fact read together with the next that is needed.
func (d *Draft) Want(key Key) { d.wanted = append(d.wanted, key) }

// WantSum is Want, for a counter.
func (d *Draft) WantSum(name string) {
	if d.sums[name] == nil {
		d.sums[name], d.named = new(Sum), append(d.named, name)
	}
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

// Room returns a counter, and whether amount more stays within a ceiling.
func (d *Draft) Room(name string, amount, ceiling int64) (*Sum, bool) {
	sum := d.Sum(name)
	if !sum.read && d.err == nil {
		d.named = append(d.named, name)
		var values []int64
		values, d.err = d.store.Counters(d.ctx, d.named)
		for i, value := range values {
			d.sums[d.named[i]].stored, d.sums[d.named[i]].read = value, true
		}
		d.named = d.named[:0]
	}
	sum.ceiling = ceiling
	return sum, sum.stored+sum.delta+amount <= ceiling
}

// Sum returns a counter, and reads nothing.
func (d *Draft) Sum(name string) *Sum {
	sum := d.sums[name]
	if sum == nil {
		sum = new(Sum)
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
		if sum.delta > 0 {
			batch.Counters = append(batch.Counters, Addition{name, sum.delta, sum.ceiling})
		} else if sum.delta < 0 {
			batch.Counters = append(batch.Counters, Addition{Name: name, Delta: sum.delta})
		}
	}
}
