package admission

import (
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/rewriting"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Admit appends one Decision for each of req.To. The tenant's rate is charged
// for all the recipients that pass the other checks, or for none. It keeps
// req's strings but not req or its slices. Refusals may be shared: do not change them.
func (a *Admission) Admit(dst []Decision, tenant *model.Tenant, req *Request, now time.Time) []Decision {
	first := len(dst)
	dst, t := a.check(dst, tenant.ID, req, now)
	a.charge(t, dst[first:], req.FirstID, now)
	return dst
}

// Check is the first half of Admit, for a batch of requests that stand or fall
// together. It charges nothing, and its messages have no ids until Charge.
func (a *Admission) Check(dst []Decision, tenant *model.Tenant, req *Request, now time.Time) []Decision {
	dst, _ = a.check(dst, tenant.ID, req, now)
	return dst
}

// Charge is the second half of Admit. Either every message gets its id, or each is
// replaced by a refusal, and wait says how long the rate will go on refusing them.
func (a *Admission) Charge(tenant *model.Tenant, decisions []Decision, now time.Time) (wait time.Duration) {
	return a.charge(a.policy.Load().tenants.Get(tenant.ID), decisions, 0, now)
}

func (a *Admission) check(dst []Decision, name string, req *Request, now time.Time) ([]Decision, *tenant) {
	var d draft
	refusal := a.begin(&d, name, req, now)
	if check := a.overload.Load(); refusal == nil && check != nil {
		refusal = (*check)(d.Tenant, d.Class)
	}
	dst = slices.Grow(dst, len(req.To))
	for i, typed := range req.To {
		decision := Decision{Refusal: refusal}
		if d.stated = protocol.NumberingAt(req.ToNumbering, i); refusal == nil {
			decision.Message, decision.Refusal = d.address(a.router, typed, now, nil)
		}
		if decision.Refusal != nil {
			a.count(decision.Refusal)
		}
		dst = append(dst, decision)
	}
	return dst, d.tenant
}

// begin makes the checks that do not depend on the recipient.
func (a *Admission) begin(d *draft, tenant string, req *Request, now time.Time) *message.Refusal {
	if refusal := a.prepare(d, tenant, req, now); refusal != nil {
		return refusal
	}
	return d.choose(req.Channel)
}

// charge takes a nil tenant for one that a reload has just removed.
func (a *Admission) charge(t *tenant, decisions []Decision, firstID protocol.ID, now time.Time) (wait time.Duration) {
	if !slices.ContainsFunc(decisions, func(d Decision) bool { return d.Message != nil }) {
		return 0
	}
	allowed := true
	if t != nil {
		allowed, wait = t.limiter.take(decisions, now)
	}
	if allowed {
		a.number(decisions, firstID, now)
		return 0
	}
	for i := range decisions {
		if decisions[i].Message != nil {
			decisions[i] = Decision{Refusal: t.tooFast}
			a.count(t.tooFast)
		}
	}
	return wait
}

// number gives the messages their ids. A refused recipient uses one up too,
// because a peer that is told the first id counts the others from it.
func (a *Admission) number(decisions []Decision, given protocol.ID, now time.Time) {
	for i, id := 0, given; i < len(decisions); i, id = i+1, id+1 {
		if given == 0 && i%protocol.MaxRun == 0 {
			id = a.ids.Next(now, min(protocol.MaxRun, len(decisions)-i))
		}
		if m := decisions[i].Message; m != nil {
			m.ID = id
		}
	}
}

// address makes the draft into one recipient's message. trace may be nil.
func (d *draft) address(router *routing.Router, typed string, now time.Time, trace *[]rewriting.Change) (*message.Message, *message.Refusal) {
	if d.ways != nil {
		return d.addressSteps(router, typed, now, trace)
	}
	return d.addressSMS(router, typed, now, trace)
}

func (d *draft) checkDestination(number string) *message.Refusal {
	if !d.tenant.mayReach(number) || d.policy.denied.has(number) {
		return message.Refuse(protocol.Forbidden, "destination_not_allowed", "to", "the tenant may not send to %s", number)
	}
	return nil
}

func (d *draft) addressSMS(router *routing.Router, typed string, now time.Time, trace *[]rewriting.Change) (*message.Message, *message.Refusal) {
	number, refusal := d.recipient(typed, trace)
	if number, refusal = d.readStated(typed, number, refusal); refusal != nil {
		return nil, refusal
	}
	if refusal := d.checkDestination(number); refusal != nil {
		return nil, refusal
	}
	// A part's class is not settled until it is joined.
	if d.fragment == nil {
		d.Screened = d.tenant.catalog.ListsVersion()
	}
	if refusal := screen(d.tenant.catalog, &d.Message); refusal != nil {
		return nil, refusal
	}
	if refusal := d.setRoute(router); refusal != nil {
		return nil, refusal
	}
	if refusal := d.price(router, now); refusal != nil {
		return nil, refusal
	}
	m := new(d.Message)
	m.Origin.IDs = slices.Clone(m.Origin.IDs)
	if typed != d.To && m.Origin.Via != message.ViaAPI {
		m.Origin.To = typed
	} else if m.Rewrite != nil {
		m.Origin.To = m.Rewrite.Recipient
	}
	if m.From == "" && m.Rewrite != nil && m.Origin.Via == message.ViaKannel {
		m.From = m.Rewrite.Sender // Kannel's receipts name the default sender.
	}
	if d.fragment != nil {
		m.Fragments = []text.Segment{*d.fragment}
	}
	return m, nil
}

// setRoute sets the draft's route and its count of parts there.
func (d *draft) setRoute(router *routing.Router) *message.Refusal {
	route, refusal := d.policy.route(router, d.tenant, &d.Message)
	if refusal != nil {
		return refusal
	}
	if d.fragment != nil {
		d.Parts = 1
		return d.tenant.checkParts(int(d.fragment.Concat.Total))
	}
	if refusal := d.countRewritten(router, route); refusal != nil {
		return refusal
	}
	d.Parts = d.counted.parts
	return d.tenant.checkParts(d.Parts)
}

func (t *tenant) checkParts(parts int) *message.Refusal {
	if limit := min(t.MaxParts, text.MaxParts); parts > limit {
		return message.Refuse(protocol.TooLong, "too_many_parts", "text", "it needs %d parts and the limit is %d", parts, limit)
	}
	return nil
}

// route sets a message's Route and Zone. t is nil for a tenant that was removed.
// Its refusals do not name the route, which is often named for a supplier.
func (p *policy) route(router *routing.Router, t *tenant, m *message.Message) (*routing.Route, *message.Refusal) {
	route := findRoute(router, m)
	if route == nil {
		return nil, message.Refuse(protocol.NoRoute, "no_route", "to", "no route matches this %v message to %s", m.Class, m.To)
	}
	if !route.Match.Has(m.Medium()) {
		return nil, message.Refuse(protocol.NoRoute, "no_route", "channel", "the channel does not carry %v", m.Medium())
	}
	m.Route = route.ID
	open := false
	var notCarried *message.Refusal
	for _, channel := range route.Members {
		if !channel.Carries(m.Class, m.Tenant) {
			continue
		}
		if open = true; !p.carries(router, t, m, channel.Channel) {
			continue
		}
		if notCarried = p.refuse(m, channel.Channel); notCarried == nil {
			m.Zone = route.Zone(routing.TargetOf(m))
			return route, nil
		}
	}
	if notCarried != nil {
		return nil, notCarried
	}
	if !open {
		return nil, message.Refuse(protocol.NoRoute, "no_account", "class",
			"no account of the route carries %v messages for this tenant", m.Class)
	}
	return nil, message.Refuse(protocol.BadSender, "sender_not_carried", "from",
		"no channel of the route can send as %q: the added digits are too many, or make another number", m.From)
}
