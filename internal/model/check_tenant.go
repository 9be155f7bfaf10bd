package model

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
)

// priorityLevels is how many values a PDU's priority field has.
const priorityLevels = 4

// tenant completes a tenant by itself.
func (v *validator) tenant(at *Path, t *Tenant, c *Config) {
	v.nameForm(at, t.Name)
	v.words(at.key("senders"), t.Senders)
	v.digits(at.key("extension"), t.Extension)
	v.tenantAccess(at, t)
	v.tenantSecrets(at, t, c)
	v.tenantClasses(at, t)
	v.tenantPolicies(at, t, c)
	v.prices(at.key("prices"), t.Prices, medium.SMS)
	v.emailSenders(at.key("email_senders"), t.EmailSenders)
	v.tenantMoney(at, t)
	v.currency(at.key("currency"), &t.Currency, c.Billing.Currency)
	t.Options = v.familyOptions(at.key("options"))
	v.rewrites(at, t.Rewrite, true)
}

func (v *validator) tenantRelations(p *Path, c *Config, clashes []clash) {
	pathOf := func(t *Tenant) *Path { return v.item(p, slices.Index(c.Tenants, t), t.Name) }
	for _, found := range clashes {
		at := pathOf(found.tenant).key(found.key)
		if found.item >= 0 {
			at = at.item(found.item)
		}
		v.clash(at, pathOf(found.holder))
	}
	for i, t := range c.Tenants {
		if len(t.Rewrite)+len(t.Channels) > 0 {
			at := v.item(p, i, t.Name)
			v.rewriteTenants(at, t.Rewrite, c)
			v.channelNames(at.key("channels"), t.Channels, c)
		}
	}
}

// tenantMoney checks how a tenant's spending is bounded.
func (v *validator) tenantMoney(p *Path, t *Tenant) {
	const addPrices = "add prices: [{price: 0.05}] or imported_prices: true"
	switch limit := p.key("credit_limit"); {
	case t.CreditLimit == 0 && v.given(limit):
		v.fault(limit, "0 could mean that there is no limit, or that there is nothing to spend",
			"for no limit, leave the key out, and for nothing to spend until a top-up, write prepaid: true in its place")
	case t.CreditLimit > 0 && t.Prepaid:
		v.fault(limit, "a prepaid tenant spends its balance, and has no credit", "remove credit_limit or prepaid")
	case t.CreditLimit > 0 && !t.IsPriced():
		v.fault(limit, "the tenant has no prices, so it is never charged and never reaches this limit", addPrices+", or limit its parts with daily_quota")
	}
	if t.Prepaid && !t.IsPriced() {
		v.fault(p.key("prepaid"), "the tenant has no prices, so it would send for free whatever its balance", addPrices)
	}
	if t.LowBalance > 0 && !t.Prepaid {
		v.fault(p.key("low_balance"), "only a prepaid tenant has a balance", "add prepaid: true, or remove the key")
	}
}

func (v *validator) tenantAccess(p *Path, t *Tenant) {
	if t.Login != "" || t.Password != "" || t.PreviousPassword != "" {
		v.require(p.key("login"), t.Login != "", "900001")
		v.require(p.key("password"), t.Password != "", `"${PASSWORD}"`)
	}
	v.webhook(p.key("webhook"), t.Webhook)
	if t.DLRURL != "" {
		v.url(p.key("dlr_url"), withoutEscapes(t.DLRURL), "https://example.com/dlr?type=%d", "http", "https")
	}
	if back, at := t.DialBack, p.key("dial_back"); back != nil {
		v.address(at.key("address"), back.Address)
		back.Login, back.Password = cmp.Or(back.Login, t.Login), cmp.Or(back.Password, t.Password)
		back.TLS = v.clientTLS(at.key("tls"), back.TLS)
	}
}

func (v *validator) webhook(at *Path, hook *Webhook) {
	if hook == nil {
		return
	}
	if v.require(at.key("url"), hook.URL != "", "https://example.com/sms") {
		url := hook.URL
		if hook.Format == KannelWebhook {
			url = withoutEscapes(url)
		}
		v.url(at.key("url"), url, "https://example.com/sms", "http", "https")
	}
	if !v.given(at.key("method")) && hook.Format == KannelWebhook {
		hook.Method = Get
	} else if hook.Method == Get && hook.Format == StandardWebhook {
		v.fault(at.key("method"), "the standard format is always posted", "remove the key, or set format to kannel or jasmin")
	}
	v.require(at.key("secret"), hook.Secret != "" || hook.Format != StandardWebhook, `"${HOOK_SECRET}"`)
	if encoded, standard := strings.CutPrefix(string(hook.Secret), "whsec_"); standard {
		if key, err := base64.StdEncoding.DecodeString(encoded); err != nil || len(key) == 0 {
			v.fault(at.key("secret"), "what follows whsec_ is not Base64", "make it with: openssl rand -base64 32")
		}
	}
}

// withoutEscapes makes a URL of one that has Kannel's escapes, such as %p, in its path.
func withoutEscapes(pattern string) string { return strings.ReplaceAll(pattern, "%", "%25") }

func (v *validator) tenantClasses(p *Path, t *Tenant) {
	allowed := func(at *Path, class Class) {
		if class < t.MaxClass {
			v.fault(at, fmt.Sprintf("%s is above max_class, which is %s", class, t.MaxClass), "lower the class or raise max_class")
		}
	}
	urgent := t.Class
	if !v.given(p.key("class")) {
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
		v.fault(at, "there must be a class for each of the priorities 0 to 3", "write four, like [marketing, transactional, otp, otp]")
	}
}

func (v *validator) tenantPolicies(p *Path, t *Tenant, c *Config) {
	t.MaxParts = cmp.Or(t.MaxParts, c.Messages.MaxParts)
	if at := p.key("per_phone"); t.PerPhone.Messages > 0 {
		v.require(at.key("period"), t.PerPhone.Period > 0, "1h")
	} else if t.PerPhone.Period > 0 {
		v.require(at.key("messages"), v.given(at.key("messages")), "5")
	}
	destinations := p.key("destinations")
	for i, destination := range t.Destinations {
		if slices.ContainsFunc([]rune(destination), unicode.IsLetter) {
			v.country(destinations.item(i), &t.Destinations[i])
		} else {
			v.prefix(destinations.item(i), &t.Destinations[i])
		}
	}
	v.prefixes(p.key("denied_destinations"), t.DeniedDestinations)
	v.words(p.key("forbidden_words"), t.ForbiddenWords)
	v.quietHours(p.key("quiet_hours"), t.QuietHours)
	if !v.given(p.key("quiet_hours")) {
		t.QuietHours = c.Compliance.QuietHours
	}
	t.Signature = strings.TrimSuffix(strings.TrimPrefix(t.Signature, "【"), "】")
}

func (v *validator) prefixes(p *Path, prefixes []string) {
	for i := range prefixes {
		v.prefix(p.item(i), &prefixes[i])
	}
}

func (v *validator) emailSenders(p *Path, senders []string) {
	for i, sender := range senders {
		if _, err := medium.Email.ReadAddress(sender); err != nil {
			v.fault(p.item(i), err.Error(), `write it like "Shop <news@shop.example>"`)
		}
	}
}
