package ledger

import (
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// ViaWebhook is the family under which a tenant's webhook opens its link.
const ViaWebhook = dispatch.Webhook

// Link is one connection's standing with the ledger. Its methods never block,
// and may be called from any goroutine.
type Link struct {
	ledger   *Ledger
	borrower Borrower
	// due belongs to the ledger's courier.
	due parcel

	// The rest belongs to the ledger's goroutine.
	credit *dispatch.Link[*Link]
	// account is nil on a tenant's link, which has a profile unless it is a webhook.
	account *account
	profile *text.Profile
	// loans are those with a part still open.
	loans []*Loan
	// accepted are the latest messages that the carrier took on this link.
	accepted ring[protocol.ID]
	closed   bool
}

// loanState is the ledger's own part of a Loan.
type loanState struct {
	link *Link
	// item is good for as long as its loan is this one.
	item *item
	// slot is the loan's index in link.loans.
	slot int
	// open counts the parts with no outcome.
	open   int
	holder uint16
	lent   message.Time
	// company is how many loans of its link it may wait for, itself included.
	company int
	// attempt indexes the message's Attempts.
	attempt int
	// failure is how a part of an event went wrong, if one did.
	failure *Outcome
}

// partState is the ledger's own part of a LoanPart.
type partState struct {
	// index is the part's place in its message.
	index uint8
	ended bool
}

// OpenCarrier starts lending an account's messages to a borrower. credit is the
// most parts that it holds whose outcomes are not yet stored.
func (l *Ledger) OpenCarrier(account string, b Borrower, credit int) *Link {
	k := &Link{ledger: l, borrower: b}
	l.post(job{first: func(now message.Time) {
		k.account, k.accepted.limit = l.accountWithID(account), askedPerLink
		k.credit = l.dispatcher.OpenCarrier(account, k)
		l.dispatcher.SetCredit(k.credit, credit, now)
	}})
	return k
}

// OpenTenant starts lending a tenant's events to a borrower: the receipts for
// what it submitted in a protocol family, and its replies, split to the profile.
func (l *Ledger) OpenTenant(tenant, family string, profile text.Profile, b Borrower, credit int) *Link {
	k := &Link{ledger: l, borrower: b}
	if family != ViaWebhook {
		k.profile = &profile
	}
	l.post(job{first: func(now message.Time) {
		k.credit = l.dispatcher.OpenTenant(tenant, family, k)
		l.dispatcher.SetCredit(k.credit, credit, now)
	}})
	return k
}

// SetCredit changes the link's credit. With none it takes nothing more and counts
// as down, so that its queues fail over.
func (k *Link) SetCredit(parts int) {
	k.ledger.post(job{first: func(now message.Time) {
		if !k.closed {
			k.ledger.dispatcher.SetCredit(k.credit, parts, now)
		}
	}})
}

// Close ends the link. Each lent part with no outcome is settled as Lost or Unsent
// by its Written mark, so a borrower that dies loses nothing. The borrower must
// touch no loan afterwards. done, if not nil, is called as Work.Done is.
func (k *Link) Close(done func()) {
	j := job{first: k.close}
	if done != nil {
		j.done = func(error) { done() }
	}
	k.ledger.post(j)
}

func (k *Link) close(now message.Time) {
	if k.closed {
		return
	}
	k.closed = true
	k.ledger.dispatcher.SetCredit(k.credit, 0, now)
	var outcomes []Outcome
	for _, loan := range k.loans {
		for i := range loan.Parts {
			if part := &loan.Parts[i]; !part.ended && part.Written {
				outcomes = append(outcomes, Outcome{Loan: loan, Part: i, Fate: Lost, CarrierID: part.SentID})
			} else if !part.ended {
				outcomes = append(outcomes, Outcome{Loan: loan, Part: i, Fate: Unsent})
			}
		}
	}
	k.ledger.settle(outcomes, now)
	if k.account != nil {
		k.account.questions.add(k.accepted.values)
		k.accepted = ring[protocol.ID]{}
	}
}

func (k *Link) add(loan *Loan) {
	loan.slot = len(k.loans)
	k.loans = append(k.loans, loan)
}

func (k *Link) drop(loan *Loan) {
	last := len(k.loans) - 1
	k.loans[last].slot = loan.slot
	k.loans[loan.slot], k.loans[last] = k.loans[last], nil
	k.loans = k.loans[:last]
}

// settle ends loan parts and frees their credit at once. That keeps the bound on
// duplicates, because any new claim is committed together with these outcomes.
func (l *Ledger) settle(outcomes []Outcome, now message.Time) {
	for i := range outcomes {
		o := &outcomes[i]
		loan := o.Loan
		part := &loan.Parts[o.Part]
		if part.ended {
			if o.Late {
				l.settled = append(l.settled, *o)
			}
			continue
		}
		part.ended, o.Late = true, false
		loan.link.credit.Repay(loan.Class, 1, now)
		if loan.open--; loan.open == 0 {
			loan.link.drop(loan)
		}
		l.settled = append(l.settled, *o)
	}
}

// withdraw takes back a loan that was never delivered.
func (k *Link) withdraw(loan *Loan, now message.Time) {
	if loan.open > 0 {
		k.credit.Repay(loan.Class, loan.open, now)
		k.drop(loan)
	}
}
