package admission

import (
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/rewriting"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// addRewrites notes what the rules mean for sending and for replies. It comes after the tenants are added.
func (p *policy) addRewrites() {
	note := func(rules model.Rewrites, of *tenant) {
		for i := range rules {
			p.mapsPhones = p.mapsPhones || rules[i].Prefix != nil
			for _, sender := range rules[i].Sender {
				p.owners.share(sender, of)
			}
		}
	}
	for _, t := range p.Tenants {
		if len(t.Rewrite) > 0 {
			note(t.Rewrite, p.tenants.Get(t.ID))
		}
	}
	for i := range p.Routes {
		note(p.Routes[i].Rewrite, nil)
		p.routesRewrite = p.routesRewrite || len(p.Routes[i].Rewrite) > 0
	}
	for i := range p.Channels {
		note(p.Channels[i].Rewrite, nil)
	}
}

// recipient reads a number as it was typed, and applies the tenant's rules to the draft.
func (d *draft) recipient(typed string, trace *[]rewriting.Change) (string, *message.Refusal) {
	original, refusal := d.policy.number(typed, d.listed)
	if d.Rewrite = nil; len(d.tenant.Rewrite) == 0 {
		return original, refusal
	}
	m := rewriting.Message{Tenant: d.tenant.Name, Class: d.Class, From: d.From, Phone: original, Trace: trace}
	if digits, plus, _ := phone.Clean(typed); !plus {
		m.Digits = digits
	}
	// National digits that a rule completes never were the number that they would have been read as.
	if m.Digits != "" && m.Digits != bare(original) && m.Digits != "00"+bare(original) && d.tenant.readsDigits(m.Digits) {
		original = ""
	}
	p, listed, latest := d.policy, d.listed, refusal
	m.Read = func(written string) (normal string) {
		normal, latest = p.number(written, listed)
		return normal
	}
	if matched, senderSet := m.Apply(d.tenant.Rewrite, rewriting.OfTenant, d.tenant.Name); matched {
		d.Rewrite = &message.Rewrite{Transliterate: m.Transliterate, TLVs: m.TLVs}
		if senderSet {
			d.Rewrite.Sender = m.From
		}
		if m.Phone != original {
			d.Rewrite.Recipient = original
		}
	}
	return m.Phone, latest
}

// readsDigits reports whether one of the tenant's rules says how to read a number as it was typed.
func (t *tenant) readsDigits(digits string) bool {
	return slices.ContainsFunc(t.Rewrite, func(rule model.Rewrite) bool {
		return rule.Prefix != nil && slices.ContainsFunc(rule.Prefix.From, func(from string) bool { return strings.HasPrefix(digits, from) })
	})
}

// tenantsSender is a message's sender after its tenant's rules.
func tenantsSender(m *message.Message) string {
	if m.Rewrite != nil && m.Rewrite.Sender != "" {
		return m.Rewrite.Sender
	}
	return m.From
}

// screen checks the lists for a message's recipient, and for the one that a rule has replaced.
func screen(lists *catalog.Tenant, m *message.Message) *message.Refusal {
	refusal := barred(lists, m.Listed(), m.Class)
	if refusal == nil && m.Rewrite != nil && m.Rewrite.Recipient != "" {
		return barred(lists, m.Rewrite.Recipient, m.Class)
	}
	return refusal
}

// rewritten is a message after all the rules, on one channel.
type rewritten struct {
	rewriting.Message
	// channelsSender is set when the channel's own rule chose the sender, which is then final.
	channelsSender bool
	// typed is the recipient as the tenant wrote it, unless a rule has changed it.
	typed string
}

// rewrite applies the rules of a message's route and of a channel, as they are now. It returns nil if no rule applies.
func (p *policy) rewrite(router *routing.Router, m *message.Message, channel *model.Channel, trace *[]rewriting.Change) *rewritten {
	route := p.rulingRoute(router, m)
	if m.Rewrite == nil && len(channel.Rewrite) == 0 && (route == nil || len(route.Rewrite) == 0) {
		return nil
	}
	r := &rewritten{Message: rewriting.Message{Tenant: p.Names.Tenants.Name(m.Tenant), Class: m.Class, From: tenantsSender(m), Phone: m.Routed(), Trace: trace}}
	var byRoute, byChannel bool
	if m.Rewrite != nil {
		r.Transliterate, r.TLVs = m.Rewrite.Transliterate, m.Rewrite.TLVs
	}
	if route != nil {
		byRoute, _ = r.Apply(route.Rewrite, rewriting.OfRoute, route.Name)
	}
	if byChannel, r.channelsSender = r.Apply(channel.Rewrite, rewriting.OfChannel, channel.Name); !byChannel && !byRoute && m.Rewrite == nil {
		return nil
	}
	if t := p.tenants.Get(m.Tenant); r.Phone == m.To && (m.Rewrite == nil || m.Rewrite.Recipient == "" && (t == nil || !t.readsDigits(m.Origin.To))) {
		r.typed = m.Origin.To
	}
	if m.Routed() != m.To {
		r.Phone, r.Digits = m.To, "" // A local number has no prefix to change.
	}
	return r
}

// carries reports whether a channel can send a message under the sender that it would have there.
func (p *policy) carries(router *routing.Router, t *tenant, m *message.Message, channel *model.Channel) bool {
	if channel.BaseNumber == "" {
		return true
	}
	if r := p.rewrite(router, m, channel, nil); r != nil {
		return r.channelsSender || p.owners.carries(channel, t, r.From)
	}
	return p.owners.carries(channel, t, m.From)
}

// dialled is the recipient as it goes to the carrier, and the phone that this reaches.
func (r *rewritten) dialled(channel *model.Channel) (written, reached string) {
	if r.Digits == "" {
		return recipient(channel, r.Phone, r.typed), r.Phone
	}
	return r.Digits, received(channel, r.Digits)
}

// received normalises a phone's number as a channel writes it, and leaves alone what is not a number.
func received(channel *model.Channel, number string) string {
	if normal, err := phone.PlanOf(channel.Country).Received(number); err == nil {
		return normal
	}
	return number
}

func (r rules) Depart(m *message.Message, channel *model.Channel, profile *text.Profile) committer.Departure {
	if m = m.AtStep(m.Step); !m.Medium().UsesPhone() {
		return committer.Departure{From: m.From, To: m.To}
	}
	out := r.departToPhone(m, channel, profile)
	out.Remember = out.Remember && m.Medium() == medium.SMS
	return out
}

func (r rules) departToPhone(m *message.Message, channel *model.Channel, profile *text.Profile) committer.Departure {
	p := r.policy.Load()
	t, out := p.tenants.Get(m.Tenant), committer.Departure{Content: m.Content, Phone: m.To}
	w := p.rewrite(r.router, m, channel, nil)
	if w == nil {
		out.From, _ = p.owners.sender(channel, t, m.From)
		out.To, out.Remember = recipient(channel, m.To, m.Origin.To), p.isShared(channel, t, out.From)
		return out
	}
	if out.From = w.From; !w.channelsSender {
		out.From, _ = p.owners.sender(channel, t, w.From)
	}
	if out.To, out.Phone = w.dialled(channel); out.Phone != m.To {
		out.Refusal = barred(r.catalog.Tenant(m.Tenant), out.Phone, m.Class)
	}
	out.Rewritten = &message.Rewritten{To: out.To}
	if takesTLVs(channel) {
		out.Rewritten.TLVs = w.TLVs
	}
	if w.Transliterate {
		out.Content, out.Rewritten.Transliterated = rewriting.Transliterate(m.Content, *profile)
	}
	out.Remember = w.From != m.From || out.Phone != m.KnownPhone() || p.isShared(channel, t, out.From)
	return out
}

// takesTLVs is false for SMGP too, whose tags have other meanings.
func takesTLVs(channel *model.Channel) bool { return channel.Family() == "smpp" }

// isShared reports whether a reply to from would not reach the tenant by the number alone.
func (p *policy) isShared(channel *model.Channel, t *tenant, from string) bool {
	if _, shared := p.owners.shared[bare(from)]; shared || t == nil {
		return true
	}
	if p.tenants.Len() == 1 && p.owners.removed == nil {
		return false
	}
	owner, _ := p.owners.owner(channel, from)
	return owner != t
}

// countRewritten counts the draft's parts as its route's first channel would be given it.
func (d *draft) countRewritten(router *routing.Router, route *routing.Route) *message.Refusal {
	d.counted = d.count(route.Profile)
	channel := route.Members[0].Channel
	r := d.policy.rewrite(router, &d.Message, channel, nil)
	if r == nil {
		return nil
	}
	// The other channels may still reach the phone that was meant.
	if _, reached := r.dialled(channel); reached != d.To && len(route.Members) == 1 {
		if refusal := barred(d.tenant.catalog, reached, d.Class); refusal != nil {
			return refusal
		}
	}
	if !r.Transliterate {
		return nil
	}
	narrow, ok := rewriting.Transliterate(d.Content, route.Profile)
	if !ok {
		return nil
	}
	d.counted.coding, d.counted.parts = text.Count(narrow, route.Profile)
	return d.checkWords(narrow.Body)
}

// addRewriteChanges adds to a preview what the rules of the route and of each of its channels would do.
func (p *policy) addRewriteChanges(router *routing.Router, preview *Preview) {
	m := preview.Message.AtStep(0)
	route := findRoute(router, m)
	if route == nil {
		return
	}
	anyTakesTLVs := slices.ContainsFunc(route.Members, func(c *routing.Channel) bool { return takesTLVs(c.Channel) })
	changes := preview.Changes
	preview.Changes = nil
	for i, channel := range route.Members {
		p.rewrite(router, m, channel.Channel, &changes)
		for _, change := range changes {
			applies := (i == 0 || change.Scope == rewriting.OfChannel) && (change.Field != rewriting.TLV || anyTakesTLVs)
			if applies && change.Field == rewriting.Text {
				profile := channel.Text(&channel.Accounts[0])
				var narrow text.Content
				if narrow, applies = rewriting.Transliterate(m.Content, profile); i == 0 {
					preview.Text = narrow.Body
				}
				change.Before, change.After = rewriting.Replaced(m.Content.Body, profile)
			}
			if applies {
				preview.Changes = append(preview.Changes, change)
			}
		}
		changes = changes[:0]
	}
}
