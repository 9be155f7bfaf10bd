package admission

import (
	"cmp"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// share notes a number that rules or keywords give to tenants whose sender it is not. only
// is the one tenant that this use is for, or nil.
func (o *owners) share(number string, only *tenant) {
	if o.shared == nil {
		o.shared = map[string]*tenant{}
	}
	if earlier, known := o.shared[bare(number)]; known && earlier != only {
		only = nil
	}
	o.shared[bare(number)] = only
}

// sharedAs returns the shared number that a carrier has written in any form.
func (o *owners) sharedAs(channel *model.Channel, number string) (digits string, shared bool) {
	for form := 0; form < formCount && o.shared != nil; form++ {
		digits = writtenAs(form, channel, number)
		if _, shared = o.shared[digits]; shared {
			return digits, true
		}
	}
	return number, false
}

func (r rules) Conversation(channel *model.Channel, number string) (ours string, needed bool) {
	p := r.policy.Load()
	ours, shared := p.owners.sharedAs(channel, number)
	owner, _ := p.owners.owner(channel, number)
	return ours, shared || owner == nil || p.mapsPhones
}

// usualTenant finds whose a reply is when no keyword takes it, and the number as that tenant knows it.
func (p *policy) usualTenant(channel *model.Channel, number string, last store.Conversation) (tenant, known string) {
	if channel == nil {
		return last.Tenant, last.Sender
	}
	owner, known := p.owners.owner(channel, number)
	digits, shared := p.owners.sharedAs(channel, number)
	switch only := p.owners.shared[digits]; {
	case last.Tenant != "" && (shared || owner == nil):
		return last.Tenant, last.Sender
	case owner != nil:
		return owner.ID, known
	case only != nil:
		return only.ID, ""
	}
	return "", ""
}

// consent is what a reply says of marketing, and to which tenants.
type consent struct {
	tenants []string
	out     bool
}

func (r rules) Receive(reply *message.Message, channel *model.Channel, last store.Conversation) committer.Reception {
	p := r.policy.Load()
	usual, known := p.usualTenant(channel, reply.To, last)
	a := arrival{channel: channel, phone: reply.From, number: reply.To}
	if !reply.Content.Binary {
		a.text = reply.Content.Body
	}
	var taker *service
	var said consent
	if len(p.services) > 0 && channel != nil {
		a.words = plainWords(a.text)
		c, _ := p.owners.claimOfReply(channel, reply.To)
		a.owner = c.sole()
		taker, said = p.serviceOf(&a)
	}
	var reception committer.Reception
	if reply.Tenant = usual; taker != nil {
		reception.Keyword, reply.Tenant = taker.Keyword, taker.tenant.ID
		// The text that welcomes a phone to a service is no answer to its leaving.
		reception.FixedAnswer = taker.Answer != nil && !taker.Answer.FromURL && !said.out
	}
	if said.tenants == nil && a.text != "" {
		said = p.consentOf(&a, usual, reply.Tenant)
	}
	if reply.Tenant == usual {
		reply.To = cmp.Or(known, reply.To)
	}
	phones := []string{reply.Listed()}
	if last.Phone != "" {
		if phones = append(phones, last.Phone); reply.Tenant == last.Tenant {
			reply.From = last.Phone
		}
	}
	reception.Writes = r.record(said, phones, reply.Created)
	return reception
}

// serviceOf finds the service that takes a reply, and the consent of one such as STOP PIZZA, which names its service.
func (p *policy) serviceOf(a *arrival) (*service, consent) {
	for _, s := range p.services {
		if out := s.isNamedWith(p.consent.outFirst, a); out || s.isNamedWith(p.consent.in, a) {
			return s, consent{[]string{s.tenant.ID}, out}
		}
	}
	if i := slices.IndexFunc(p.services, func(s *service) bool { return s.takes(a) }); i >= 0 {
		return p.services[i], consent{}
	}
	return nil, consent{}
}

// stopAll asks to hear from nobody on a number.
var stopAll = phrases([]string{"STOP ALL", "STOPALL"})

// consentOf reads a reply that names no service. usual is the tenant that it goes to without keywords.
func (p *policy) consentOf(a *arrival, usual, receiver string) consent {
	said, meant := phrase(a.text), cmp.Or(usual, receiver)
	if !p.consent.optsOut(said) {
		if p.consent.optsIn(said, p.tenants.Get(meant)) {
			return consent{tenants: []string{meant}}
		}
		return consent{}
	}
	c := consent{[]string{usual, receiver}, true}
	if a.channel != nil && (usual == "" || slices.Contains(stopAll, said)) {
		for _, s := range p.services {
			if s.listens(a) {
				c.tenants = append(c.tenants, s.tenant.ID)
			}
		}
	}
	return c
}

// record puts a consent into effect, and returns what makes it durable.
func (r rules) record(c consent, phones []string, at message.Time) (writes []store.EntryWrite) {
	slices.Sort(c.tenants)
	for _, tenant := range slices.Compact(c.tenants) {
		for _, number := range phones {
			switch {
			case tenant == "":
			case c.out:
				writes = append(writes, r.catalog.Tenant(tenant).PhoneOptsOut(number, at.Time())...)
			default:
				writes = append(writes, r.catalog.Tenant(tenant).PhoneOptsIn(number)...)
			}
		}
	}
	return writes
}

// isOurs reports whether a reply came from one of our own numbers.
func (o *owners) isOurs(number string) bool {
	digits := bare(number)
	_, shared := o.shared[digits]
	return shared || phone.IsDigits(digits) && o.claimAnywhere(digits).length == len(digits)
}
