package admission

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/policy/rewriting"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Preview is what Admit would make of one recipient.
type Preview struct {
	// Decision's Message has no ID.
	Decision
	// Coding and Text are those of the route's first channel.
	Coding text.Coding
	Text   string
	// Changes are what rewrite rules would do.
	Changes []rewriting.Change
}

// Preview is Admit with no effect. It ignores the rate and overload, which pass.
func (a *Admission) Preview(tenant *model.Tenant, req *Request, now time.Time) []Preview {
	var d draft
	refusal := a.begin(&d, tenant.ID, req, now)
	previews := make([]Preview, len(req.To))
	for i, typed := range req.To {
		p := &previews[i]
		if p.Refusal = refusal; refusal == nil {
			p.Message, p.Refusal = d.address(a.router, typed, now, &p.Changes)
		}
		if m := p.Message; m != nil && m.Medium() == medium.SMS {
			p.Coding, p.Text = d.counted.coding, m.Content.Body
			d.policy.addRewriteChanges(a.router, p)
		} else if m != nil {
			p.Text = m.BodyIn(m.Medium()).Text
		}
	}
	return previews
}

// KeepsText reports whether a request is sure to be of a class whose text is kept and shown.
func (a *Admission) KeepsText(tenant *model.Tenant, req *Request, now time.Time) bool {
	var d draft
	_ = a.prepare(&d, tenant.ID, req, now) // A refused request has a class too.
	if d.tenant == nil || d.tenant.RequireTemplate && d.pattern == nil {
		return false // Its class is that of a template which is not known.
	}
	return d.policy.Classes.Of(d.Class).KeepText
}

// previewAs is Preview for a tenant that is not configured, or not with these settings.
func (a *Admission) previewAs(p policy, as *model.Tenant, req *Request, now time.Time) []Preview {
	p.keepOnly(a.newTenant(as, nil))
	theirs := &Admission{catalog: a.catalog, router: a.router}
	theirs.policy.Store(&p)
	return theirs.Preview(as, req, now)
}

// PreviewForAnyone is Preview for a tenant with no name, and no settings or lists of
// its own. So it applies only what holds for every tenant.
func (a *Admission) PreviewForAnyone(req *Request, now time.Time) []Preview {
	return a.previewAs(*a.policy.Load(), &model.Tenant{Class: model.Transactional, MaxParts: text.MaxParts}, req, now)
}

// AdmitTest is Admit for an operator's message to one recipient, as a tenant that may
// choose the request's channel and sender. It does not count against the tenant's rate.
func (a *Admission) AdmitTest(as *model.Tenant, req *Request, now time.Time) Decision {
	p, free := a.policy.Load(), *as
	free.Channels = []string{req.Channel}
	if req.From != "" {
		free.Sender = req.From
	}
	if p.ChannelNamed(req.Channel) == nil { // It has just been removed, and is refused like any unknown one.
		free.Channels, free.IgnoreChannel = nil, false
	}
	decisions := []Decision{a.previewAs(*p, &free, req, now)[0].Decision}
	a.number(decisions, 0, now)
	return decisions[0]
}
