package ledger

import (
	"maps"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// suspects are records that this process may have claimed, under a code, though
// nothing in memory stands for the claim.
type suspects map[protocol.ID]uint16

// undo takes a commit out of memory, so that all that it touched is read again.
// certain says that the store has none of it. Later commits are undone first.
func (l *Ledger) undo(c *commit, certain bool) {
	for _, loan := range c.loans {
		loan.link.withdraw(loan, c.now)
		if loan.item.loan == loan {
			loan.item.loan = nil
		}
	}
	for _, end := range c.finished {
		end.item.loan = end.loan
		l.remember(end.item)
	}
	if l.suspects == nil {
		l.suspects = suspects{}
	}
	maps.Copy(l.suspects, c.checked)
	for _, e := range c.entries {
		// A lingering message that loses its entry must be indexed afresh.
		if delete(l.cache.entries[e.Space], e.Name); e.owner != nil && e.owner.lingers {
			l.forget(e.owner)
			l.suspects[e.owner.id] = e.owner.Holder
		}
	}
	for _, it := range c.items {
		if it.born != c.serial || !certain && it.place.Stage == store.Claimed {
			l.suspects[it.id] = c.code
		}
		l.forget(it)
	}
	l.settled = append(c.outcomes[:len(c.outcomes):len(c.outcomes)], l.settled...)
	c.outcomes = nil
	l.spoilt, l.clock = true, schedule{}
	c.reset()
}

func (l *Ledger) forget(it *item) {
	it.lingers, it.lingered, it.stale = false, false, true
	if it.loan == nil && l.inCache(it.id) == it {
		l.cache.items.Take(it.id)
	}
}
