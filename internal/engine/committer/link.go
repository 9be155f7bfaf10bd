package committer

import (
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// ViaWebhook is the family under which a tenant's webhook opens its link.
const ViaWebhook = dispatch.Webhook

// Link is what the committer keeps of one connection. Its methods never block,
// and may be called from any goroutine.
type Link struct {
	committer *Committer
	sender    Sender

	// The rest belongs to the committer's goroutine.
	credit *dispatch.Link[*Link]
	// account is nil on a tenant's link, which has a profile unless it is a webhook.
	account *account
	profile *text.Profile
	// deliveries are those with a part still open. unsent counts those at its end that have yet to be handed over.
	deliveries []*Delivery
	unsent     int
	// accepted are the latest messages that the carrier took on this link.
	accepted latestIDs
	closed   bool
}

// OpenCarrier starts giving an account's messages to a sender. credit is the
// most parts that it holds whose outcomes are not yet stored.
func (c *Committer) OpenCarrier(account string, s Sender, credit int) *Link {
	k := &Link{committer: c, sender: s}
	c.inbox.post(job{prepare: func(r *round) {
		k.account, k.credit = r.accounts.named(account), r.queues.OpenCarrier(account, k)
		r.queues.SetCredit(k.credit, credit, r.now)
	}})
	return k
}

// OpenTenant starts giving a tenant's events to a sender: the receipts for
// what it submitted in a protocol family, and its replies, split to the profile.
func (c *Committer) OpenTenant(tenant, family string, profile text.Profile, s Sender, credit int) *Link {
	k := &Link{committer: c, sender: s}
	if family != ViaWebhook {
		k.profile = &profile
	}
	c.inbox.post(job{prepare: func(r *round) {
		k.credit = r.queues.OpenTenant(tenant, family, k)
		r.queues.SetCredit(k.credit, credit, r.now)
	}})
	return k
}

// SetCredit changes the link's credit. With none it takes nothing more and counts
// as down, so that its queues fail over.
func (k *Link) SetCredit(parts int) {
	k.committer.inbox.post(job{prepare: func(r *round) {
		if !k.closed {
			r.queues.SetCredit(k.credit, parts, r.now)
		}
	}})
}

// Close ends the link. Each part with no outcome is settled as Lost or Unsent by its
// Written mark, so a sender that dies loses nothing. The sender must touch no
// delivery afterwards. done, if not nil, is called as Work.Done is.
func (k *Link) Close(done func()) {
	j := job{prepare: k.close}
	if done != nil {
		j.done = func(error) { done() }
	}
	k.committer.inbox.post(j)
}

func (k *Link) close(r *round) {
	if k.closed {
		return
	}
	k.closed = true
	r.queues.SetCredit(k.credit, 0, r.now)
	var outcomes []Outcome
	for _, d := range k.deliveries {
		for i := range d.Parts {
			if part := &d.Parts[i]; !part.ended && part.Written {
				outcomes = append(outcomes, Outcome{Delivery: d, Part: i, Answer: lifecycle.Answer{Fate: lifecycle.Lost, CarrierID: part.SentID}})
			} else if !part.ended {
				outcomes = append(outcomes, Outcome{Delivery: d, Part: i, Answer: lifecycle.Answer{Fate: lifecycle.Unsent}})
			}
		}
	}
	settle(r, outcomes)
	if k.account != nil {
		k.account.questions.add(k.accepted.ids)
		k.accepted = latestIDs{}
	}
}

func (k *Link) add(d *Delivery) {
	d.slot, k.deliveries, k.unsent = int32(len(k.deliveries)), append(k.deliveries, d), k.unsent+1
}

func (k *Link) drop(d *Delivery) {
	last := len(k.deliveries) - 1
	k.deliveries[last].slot = d.slot
	k.deliveries[d.slot], k.deliveries[last] = k.deliveries[last], nil
	k.deliveries = k.deliveries[:last]
}
