package admission

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Rules returns the decisions that the committer needs. They follow Apply.
func (a *Admission) Rules() committer.Rules { return rules{a} }

// rules has the methods of committer.Rules, which are documented there.
type rules struct{ *Admission }

func (r rules) Tiers(route, zone string) ([][]model.Share, bool) {
	if channel, chosen := message.ChosenChannel(route); chosen {
		return r.router.ChosenTiers(channel)
	}
	return r.router.Tiers(route, zone, time.Now())
}

func (r rules) Route(m *message.Message) *message.Refusal {
	p := r.policy.Load()
	step := m.AtStep(m.Step)
	_, refusal := p.route(r.router, p.tenants.Get(m.Tenant), step)
	m.SetRoute(step.Route, step.Zone)
	return refusal
}

func (r rules) Complete(m *message.Message) *message.Refusal {
	d := draft{Message: *m, policy: r.policy.Load()}
	refusal := d.complete(r.router)
	if refusal != nil {
		r.count(refusal)
		return refusal
	}
	// A template may have changed the class, and so a validity that was the class's.
	if !m.ValidityAsked {
		d.ValidUntil = max(m.Created, m.SendAt).Add(d.policy.Classes.Of(d.Class).Validity)
	}
	if d.ways != nil {
		d.completeSteps(r.router, time.Now())
	}
	*m = d.Message
	return nil
}

func (d *draft) complete(router *routing.Router) (refusal *message.Refusal) {
	if d.tenant, refusal = d.policy.tenant(d.Tenant); refusal != nil {
		return refusal
	}
	if refusal = d.checkContent(new(Request)); refusal != nil {
		return refusal
	}
	return d.setRoute(router)
}

func (r rules) Release(m *message.Message, now message.Time) lifecycle.Verdict {
	p := r.policy.Load()
	var lists *catalog.Tenant
	quiet := p.Compliance.QuietHours
	if t := p.tenants.Get(m.Tenant); t != nil {
		lists, quiet = t.catalog, t.QuietHours
	} else {
		lists = r.catalog.Tenant(m.Tenant)
	}
	if m.Screened != lists.ListsVersion() {
		if refusal := screen(lists, m.AtStep(m.Step)); refusal != nil {
			return lifecycle.Verdict{End: message.Failed, Reason: refusal.Code}
		}
	}
	switch lists.CampaignState(m.Campaign) {
	case catalog.Cancelled:
		return lifecycle.Verdict{End: message.Cancelled, Reason: "campaign_cancelled"}
	case catalog.Paused:
		return lifecycle.Verdict{Hold: "campaign:" + m.Campaign, Reason: "campaign_paused"}
	}
	if m.Class == model.Marketing {
		if end, ok := quiet.End(now.Time()); ok {
			return lifecycle.Verdict{Until: message.At(end), Reason: "quiet_hours"}
		}
	}
	return lifecycle.Verdict{}
}

func (r rules) Unfit(m *message.Message, step int, now message.Time) []string {
	m = m.AtStep(step)
	p, channels := r.policy.Load(), r.router.TooDear(m, now.Time())
	for _, channel := range p.suppliers[m.Medium()] {
		if supplierRefusal(m, channel) != nil {
			channels = append(channels, channel.ID)
		}
	}
	for _, channel := range p.owners.based {
		if !p.carries(r.router, p.tenants.Get(m.Tenant), m, channel) {
			channels = append(channels, channel.ID)
		}
	}
	return p.carriages.appendUnfit(channels, m)
}

func (r rules) Phone(channel *model.Channel, number string) string { return received(channel, number) }

func (r rules) Observe(channel string, accepted, delivered, undelivered int, now message.Time) {
	counts := routing.Counts{Accepted: accepted, Delivered: delivered, Undelivered: undelivered}
	if r.peers != nil {
		r.peers.observe(channel, counts)
		return
	}
	r.router.Observe(channel, counts, now.Time())
}

func (r rules) Suppress(tenant, address string, now message.Time) []store.EntryWrite {
	return r.catalog.Tenant(tenant).NoteDead(address, now.Time())
}

func (r rules) Operator(number string) phone.Operator { return r.catalog.Operator(number) }
