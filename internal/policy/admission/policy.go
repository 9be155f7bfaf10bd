package admission

import (
	"errors"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/cowmap"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/protocol"
)

// policy is one configuration, compiled. It is never changed.
type policy struct {
	*model.Config
	numbers   *phone.Reader
	tenants   cowmap.Map[*tenant]
	owners    owners
	carriages carriages
	denied    prefixSet
	forbidden *words
	consent   consentWords
	services  []*service
	// routesRewrite is set when any route has rules, and mapsPhones when any rule changes recipients.
	routesRewrite, mapsPhones bool
	// suppliers are the channels that are not TCP dialects, by medium. takeTemplates is set when one takes only its own templates.
	suppliers     [medium.Count][]*model.Channel
	takeTemplates bool
}

// tenant is a configured tenant, compiled. It never changes, since the next policy may share it.
type tenant struct {
	*model.Tenant
	catalog *catalog.Tenant
	// limiter is nil when there is no rate.
	limiter   *limiter
	tooFast   *message.Refusal
	prices    *routing.Prices
	forbidden *words
	// senders are Sender and Senders.
	senders []string
	// prefixes and countries are the Destinations.
	prefixes  prefixSet
	countries []string
	denied    prefixSet
}

// compile takes from the policy before it the tenants that have not changed.
func (a *Admission) compile(cfg *model.Config, before *policy) *policy {
	p := &policy{
		Config: cfg, numbers: cfg.NumberReader(), tenants: before.tenants.Clone(), owners: before.owners.cloneSenders(),
		forbidden: newWords(cfg.Compliance.ForbiddenWords), consent: newConsentWords(&cfg.Compliance),
	}
	p.carriages = newCarriages(cfg)
	p.denied = newPrefixSet(cfg.Compliance.DeniedDestinations)
	removed, added := cfg.TenantChanges(before.Config)
	for _, t := range removed {
		p.owners.remove(p.tenants.Get(t.ID))
		p.tenants.Delete(t.ID)
	}
	for _, settings := range added {
		t := a.newTenant(settings, before.tenants.Get(settings.ID))
		p.tenants.Set(t.ID, t)
		p.owners.add(t)
	}
	if len(cfg.Tenants) == 1 {
		p.owners.only = p.tenants.Get(cfg.Tenants[0].ID)
	}
	p.owners.addChannels(cfg)
	p.owners.addBorrowers(cfg.Tenants...)
	p.owners.addRemoved(cfg)
	p.addRewrites()
	p.addKeywords()
	p.addSuppliers()
	return p
}

// keepOnly leaves a copy of a policy with one tenant.
func (p *policy) keepOnly(t *tenant) {
	p.tenants = cowmap.Map[*tenant]{}
	p.tenants.Set(t.ID, t)
}

func (a *Admission) newTenant(cfg *model.Tenant, before *tenant) *tenant {
	t := &tenant{
		Tenant: cfg, catalog: a.catalog.Tenant(cfg.ID), prices: routing.TenantPrices(a.catalog, cfg),
		forbidden: newWords(cfg.ForbiddenWords), senders: cfg.AllSenders(), denied: newPrefixSet(cfg.DeniedDestinations),
		tooFast: message.Refuse(protocol.RateExceeded, "rate_exceeded", "", "the limit is %v parts a second", cfg.Rate),
	}
	for _, destination := range cfg.Destinations {
		if digits := bare(destination); phone.IsDigits(digits) {
			t.prefixes.Slot(digits)
		} else {
			t.countries = append(t.countries, destination)
		}
	}
	switch {
	case cfg.Rate == 0:
	case before != nil && before.Rate == cfg.Rate:
		t.limiter = before.limiter
	default:
		t.limiter = a.newLimiter(cfg.ID, cfg.Rate)
	}
	return t
}

func (p *policy) tenant(id string) (*tenant, *message.Refusal) {
	switch t := p.tenants.Get(id); {
	case t == nil:
		return nil, message.Refuse(protocol.Forbidden, "unknown_tenant", "", "tenant %q no longer exists", p.Names.Tenants.Name(id))
	case t.Suspended:
		return nil, message.Refuse(protocol.Forbidden, "suspended", "", "tenant %q is suspended", t.Name)
	default:
		return t, nil
	}
}

func (p *policy) number(typed string, listed bool) (string, *message.Refusal) {
	read := p.numbers.Read
	if listed {
		read = p.numbers.ReadListed
	}
	number, err := read(typed)
	if err == nil {
		return number, nil
	}
	code := "bad_number"
	if errors.Is(err, phone.ErrSpreadsheet) {
		code = "damaged_number"
	} else if errors.Is(err, phone.ErrAmbiguous) {
		code = "ambiguous_number"
	}
	return "", message.Refuse(protocol.BadRecipient, code, "to", "%.40q is not usable: %v", typed, err)
}

// prefixSet holds beginnings of international numbers.
type prefixSet struct{ phone.Prefixes[struct{}] }

func newPrefixSet(prefixes []string) (set prefixSet) {
	for _, prefix := range prefixes {
		set.Slot(bare(prefix))
	}
	return set
}

func (s *prefixSet) has(number string) bool {
	_, found := s.Longest(bare(number))
	return found != nil
}

func (t *tenant) mayReach(number string) bool {
	if t.denied.has(number) {
		return false
	}
	if len(t.Destinations) == 0 {
		return true
	}
	return t.prefixes.has(number) || len(t.countries) > 0 && slices.Contains(t.countries, phone.Country(number))
}

// barred says why a phone must not be written to, or is nil.
func barred(lists *catalog.Tenant, number string, class model.Class) *message.Refusal {
	switch {
	case lists.Blocks(number):
		return blocked
	case class == model.Marketing && lists.OptedOut(number):
		return optedOut
	case lists.IsDead(number):
		return dead
	}
	return nil
}

var (
	blocked  = message.Refuse(protocol.Forbidden, "blocked", "to", "the number is on a block list")
	optedOut = message.Refuse(protocol.Forbidden, "opted_out", "to", "the number has opted out of marketing")
	dead     = message.Refuse(protocol.Forbidden, string(reason.NoSuchAddress), "to", "a supplier has reported that the address does not exist")
)
