package pebblestore

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// The states that have gathered begin to go to pages at this size or age.
	gatherBytes = 8 << 20
	gatherFor   = time.Minute
	// A commit writes this many times the bytes that it adds, and at least leastWritten.
	writeAhead, leastWritten = 4, 64 << 10
)

// progress gathers the states of messages on their way to pages. Receipts come in no
// order, so that one commit alone would write a page for each. Meanwhile the states are
// kept by a log of one row a commit, which is dropped once all of them are in pages.
type progress struct {
	// filling is newer than leaving, and that is newer than any page.
	filling, leaving generation
	// order has the groups that are still leaving, in rising order.
	order []protocol.ID
	next  logRow
	// retired is the last row whose states must go to pages whatever their size and age.
	retired uint64
}

type generation struct {
	// groups has the states of each group, oldest first. They are only appended to.
	groups  map[protocol.ID]logRow
	size    int
	began   message.Time
	commits []uint64
}

func (p *progress) load(v *view, now message.Time) error {
	return v.each(wholeTable(progressLog), func(key, row []byte) (bool, error) {
		p.filling.addRow(lastNumber(key), now)
		return true, logRow(row).each(p.filling.add)
	})
}

func (g *generation) addRow(commit uint64, now message.Time) {
	g.commits, g.began = append(g.commits, commit), cmp.Or(g.began, now)
}

func (g *generation) add(id uint64, state []byte) {
	if g.groups == nil {
		g.groups = map[protocol.ID]logRow{}
	}
	group := groupOf(protocol.ID(id))
	states := g.groups[group]
	states.add(id, state)
	g.groups[group], g.size = states, g.size+len(state)
}

// set takes effect at finish.
func (p *progress) set(id protocol.ID, state []byte) { p.next.add(uint64(id), state) }

// gathered is what memory has of one group, oldest first. It stays as it is.
type gathered [2]logRow

func (p *progress) of(group protocol.ID) gathered {
	return gathered{p.leaving.groups[group], p.filling.groups[group]}
}

// latest returns the newest state of each id, and the ids that have one.
func (g gathered) latest() (states [groupSize][]byte, ids idSet) {
	for _, row := range g {
		_ = row.each(func(id uint64, state []byte) { // It was written by add.
			states[id%groupSize], ids = state, ids|bitOf(protocol.ID(id))
		})
	}
	return states, ids
}

// readProgress visits the newest state of each wanted message that has one.
func (v *view) readProgress(group protocol.ID, memory gathered, wanted idSet, visit func(protocol.ID, []byte) error) error {
	states, ids := memory.latest()
	for id := range (ids & wanted).in(group) {
		if err := visit(id, states[id%groupSize]); err != nil {
			return err
		}
	}
	if wanted &^= ids; wanted == 0 {
		return nil
	}
	return v.readGroup(progressTable, group, wanted, visit)
}

// finish drafts the commit's row, and some of the pages that are due.
func (p *progress) finish(d *draft, now message.Time) {
	allowed := max(writeAhead*len(p.next), leastWritten)
	if len(p.next) > 0 {
		d.key = numberKey(d.key[:0], progressLog, d.commit)
		d.set(d.key, p.next)
		p.filling.addRow(d.commit, now)
		_ = p.next.each(p.filling.add) // It was written by add.
		p.next = p.next[:0]
	}
	if f := &p.filling; len(p.order) == 0 && f.size > 0 && (f.size >= gatherBytes || now.Sub(f.began) >= gatherFor || f.commits[0] <= p.retired) {
		p.leaving, p.filling, p.order = *f, generation{}, slices.Sorted(maps.Keys(f.groups))
	}
	for ; len(p.order) > 0 && allowed > 0; p.order = p.order[1:] {
		group := p.order[0]
		states, ids := gathered{p.leaving.groups[group]}.latest()
		d.writePage(progressTable, group, ids, func(id protocol.ID) []byte { return states[id%groupSize] })
		allowed -= len(p.leaving.groups[group])
		delete(p.leaving.groups, group)
	}
	if len(p.order) == 0 {
		for _, commit := range p.leaving.commits {
			d.key = numberKey(d.key[:0], progressLog, commit)
			d.deleteOnce(d.key)
		}
		p.leaving, p.order = generation{}, nil
	}
}
