package admission

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/refusals"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// StoreUnavailable is the refusal of a message whose commit failed.
var StoreUnavailable = &message.Refusal{Why: protocol.Unavailable, Code: "store_unavailable"}

var withOthers = &message.Refusal{Why: protocol.Forbidden, Code: "refused_with_others"}

// ForOthers is what the rest of a request is refused with, when one recipient's refusal ends all of it.
func ForOthers(refusal *message.Refusal) *message.Refusal {
	if refusal.Why.Retryable() {
		return refusal
	}
	return withOthers
}

// Refusals has the records of refused messages. Each way in adds to them once its
// answer is known, since only it can tell a repeat, or a request that falls as a whole.
func (a *Admission) Refusals() *refusals.Log { return a.refusals }

// RecordRefused records each recipient that has a refusal among decisions, which may be fewer
// than req.To. whole is the refusal of the others, or nil if they were accepted.
func (a *Admission) RecordRefused(tenant string, req *Request, decisions []Decision, whole *message.Refusal, now time.Time) {
	p := a.policy.Load()
	t := p.tenants.Get(tenant)
	if t == nil {
		return
	}
	d := draft{policy: p, tenant: t}
	d.Class, d.From = t.classOf(req), cmp.Or(req.From, t.DefaultSender())
	for i, typed := range req.To {
		refusal := whole
		if i < len(decisions) {
			refusal = cmp.Or(decisions[i].Refusal, whole)
		}
		if refusal == nil {
			continue
		}
		d.stated = protocol.NumberingAt(req.ToNumbering, i)
		addresses := d.appendListed(make([]string, 0, 2), p.mediumOf(req, typed), typed)
		for in, other := range req.Addresses {
			addresses = d.appendListed(addresses, in, other)
		}
		a.record(refusals.Refused{Tenant: tenant, Via: req.Origin.Via, Refusal: refusal, At: now}, addresses)
	}
}

// RecordRefusedMessage records a message that was admitted, and then not stored.
func (a *Admission) RecordRefusedMessage(m *message.Message, refusal *message.Refusal, now time.Time) {
	a.record(refusals.Refused{Tenant: m.Tenant, Via: m.Origin.Via, Refusal: refusal, At: now}, []string{m.Listed(), m.KnownPhone()})
}

// record files a refusal under each of its recipient's addresses.
func (a *Admission) record(r refusals.Refused, addresses []string) {
	// A search finds the message that was sent, and a campaign that is run again must not use up the day's records.
	if r.Refusal.Code == committer.AlreadySent {
		return
	}
	for i, address := range addresses {
		if !slices.Contains(addresses[:i], address) {
			r.Address = address
			a.refusals.Add(r)
		}
	}
}

// mediumOf tells what kind of address a recipient is, even in a request that is at fault.
func (p *policy) mediumOf(req *Request, typed string) medium.Medium {
	if w := (ways{to: req.Medium, plan: p.PlanNamed(req.Plan)}); w.to != nil || w.plan != nil {
		return w.mediumOf(typed)
	}
	if strings.Contains(typed, "@") {
		return medium.Email
	}
	return medium.SMS
}

// appendListed appends the addresses by which a search would have found a message to a
// recipient. One that cannot be read has none.
func (d *draft) appendListed(dst []string, in medium.Medium, typed string) []string {
	if !in.UsesPhone() {
		if address, err := in.ReadAddress(typed); err == nil {
			dst = append(dst, in.Listed(address))
		}
		return dst
	}
	number, refusal := d.recipient(typed, nil)
	if _, refusal = d.readStated(typed, number, refusal); refusal != nil {
		return dst
	}
	return append(dst, d.Listed(), d.KnownPhone())
}
