package config

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// priorityLevels is how many values a PDU's priority field has.
const priorityLevels = 4

func (l *loader) tenants(p *place, c *Config) {
	names, logins, keys, senders, extensions := owners{}, owners{}, owners{}, owners{}, owners{}
	formerNames := owners{}
	for i := range c.Tenants {
		t, at := &c.Tenants[i], p.item(i)
		l.name(names, at, t.Name)
		l.unique(formerNames, at, at.key("formerly"), t.Formerly)
		l.unique(logins, at, at.key("login"), t.Login)
		l.unique(keys, at, at.key("api_key"), string(t.APIKey))
		l.unique(keys, at, at.key("previous_api_key"), string(t.PreviousAPIKey))
		l.unique(senders, at, at.key("sender"), strings.TrimPrefix(t.Sender, "+"))
		l.words(at.key("senders"), t.Senders)
		for j, sender := range t.Senders {
			l.unique(senders, at, at.key("senders").item(j), strings.TrimPrefix(sender, "+"))
		}
		l.digits(at.key("extension"), t.Extension)
		l.unique(extensions, at, at.key("extension"), t.Extension)

		l.tenantAccess(at, t)
		l.tenantClasses(at, t)
		l.tenantPolicies(at, t, c)
		l.prices(at.key("prices"), t.Prices)
		if t.CreditLimit > 0 && len(t.Prices) == 0 {
			l.fault(at.key("credit_limit"), "the tenant has no prices, so it is never charged and never reaches this limit",
				"add prices: [{price: 0.05}], or limit its parts with daily_quota")
		}
		l.currency(at.key("currency"), &t.Currency, c.Billing.Currency)
		t.Options = l.familyOptions(at.key("options"))
	}
	indexTenants(c)
}

func (l *loader) tenantAccess(p *place, t *Tenant) {
	if t.Login != "" || t.Password != "" || t.PreviousPassword != "" {
		l.require(p.key("login"), t.Login != "", "900001")
		l.require(p.key("password"), t.Password != "", `"${PASSWORD}"`)
	}
	if hook, at := t.Webhook, p.key("webhook"); hook != nil {
		if l.require(at.key("url"), hook.URL != "", "https://example.com/sms") {
			l.url(at.key("url"), hook.URL, "https://example.com/sms", "http", "https")
		}
		l.require(at.key("secret"), hook.Secret != "" || hook.Format != StandardWebhook, `"${HOOK_SECRET}"`)
		if encoded, standard := strings.CutPrefix(string(hook.Secret), "whsec_"); standard {
			if key, err := base64.StdEncoding.DecodeString(encoded); err != nil || len(key) == 0 {
				l.fault(at.key("secret"), "what follows whsec_ is not Base64", "make it with: openssl rand -base64 32")
			}
		}
	}
	if back, at := t.DialBack, p.key("dial_back"); back != nil {
		l.address(at.key("address"), back.Address)
		back.Login, back.Password = cmp.Or(back.Login, t.Login), cmp.Or(back.Password, t.Password)
		back.TLS = l.clientTLS(at.key("tls"), back.TLS)
	}
}

func (l *loader) tenantClasses(p *place, t *Tenant) {
	allowed := func(at *place, class Class) {
		if class < t.MaxClass {
			l.fault(at, fmt.Sprintf("%s is above max_class, which is %s", class, t.MaxClass), "lower the class or raise max_class")
		}
	}
	urgent := t.Class
	if !p.key("class").given() {
		t.Class, urgent = max(t.Class, t.MaxClass), t.MaxClass
	}
	allowed(p.key("class"), t.Class)

	at := p.key("priority_classes")
	for i, class := range t.PriorityClasses {
		allowed(at.item(i), class)
	}
	if len(t.PriorityClasses) == 0 {
		t.PriorityClasses = []Class{t.Class, t.Class, urgent, urgent}
	} else if len(t.PriorityClasses) != priorityLevels {
		l.fault(at, "there must be a class for each of the priorities 0 to 3", "write four, like [marketing, transactional, otp, otp]")
	}
}

func (l *loader) tenantPolicies(p *place, t *Tenant, c *Config) {
	t.MaxParts = cmp.Or(t.MaxParts, c.Messages.MaxParts)
	if at := p.key("per_phone"); t.PerPhone.Messages > 0 {
		l.require(at.key("period"), t.PerPhone.Period > 0, "1h")
	} else if t.PerPhone.Period > 0 {
		l.require(at.key("messages"), at.key("messages").given(), "5")
	}
	destinations := p.key("destinations")
	for i, destination := range t.Destinations {
		if slices.ContainsFunc([]rune(destination), unicode.IsLetter) {
			l.country(destinations.item(i), &t.Destinations[i])
		} else {
			l.prefix(destinations.item(i), &t.Destinations[i])
		}
	}
	l.words(p.key("forbidden_words"), t.ForbiddenWords)
	l.quietHours(p.key("quiet_hours"), t.QuietHours)
	if !p.key("quiet_hours").given() {
		t.QuietHours = c.Compliance.QuietHours
	}
	t.Signature = strings.TrimSuffix(strings.TrimPrefix(t.Signature, "【"), "】")
}
