package ledger

import (
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

const (
	// Loans gather only while they are spread over this many links.
	manyLinks = 16
	// The links that are gathering hold meanParcel loans each, and so about twice that
	// when their turn comes. None waits longer than gatherFor, and a look at the clock.
	meanParcel  = 24
	gatherFor   = 50 * time.Millisecond
	gatherCheck = 5 * time.Millisecond
)

// courier hands committed loans to their links. A commit that is spread over many links
// has a few for each, and a write to a socket costs as much as several messages. So
// while bulk keeps coming, which means that tenants are waiting for the machine, the
// loans of several commits go together. It belongs to whichever commit is being written.
type courier struct {
	// links have a parcel each, oldest first.
	links []*Link
	// held counts the loans in them, for the ledger's goroutine too.
	held atomic.Int64
}

// parcel is the loans that one link has yet to be given.
type parcel struct {
	loans []*Loan
	since message.Time
	// enough is the size at which it must go.
	enough int
}

// companyFor keeps a code from waiting, and a link from running short of credit.
func companyFor(class config.Class, k *Link) int {
	if class == config.OTP || k.account == nil && k.profile == nil {
		return 1
	}
	return k.credit.Credit() / 8
}

// deliver hands over all that it has, unless it may gather.
func (c *courier) deliver(loans []*Loan, mayGather bool, now message.Time) {
	for _, loan := range loans {
		p := &loan.link.due
		if len(p.loans) == 0 {
			c.links, p.since, p.enough = append(c.links, loan.link), now, loan.company
		}
		p.loans, p.enough = append(p.loans, loan), min(p.enough, loan.company)
	}
	held, room := int(c.held.Load())+len(loans), 0
	if mayGather && len(c.links) >= manyLinks {
		room = meanParcel * len(c.links)
	}
	kept := c.links[:0]
	for _, k := range c.links {
		p := &k.due
		if held <= room && len(p.loans) < p.enough && now.Sub(p.since) < gatherFor {
			kept = append(kept, k)
			continue
		}
		held -= len(p.loans)
		k.borrower.Lend(p.loans)
		p.loans = emptied(p.loans)
	}
	clear(c.links[len(kept):])
	c.links = kept
	c.held.Store(int64(held))
}
