package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (v *validator) keywords(p *Path, keywords []Keyword, c *Config) {
	names, taken := map[string]owners{}, map[string]*Path{}
	for i := range keywords {
		k, at := &keywords[i], p.item(i)
		tenant := c.TenantNamed(k.Tenant)
		if v.require(at.key("tenant"), k.Tenant != "", "shop") && tenant == nil {
			v.undefined(at.key("tenant"), "tenant", k.Tenant, c.TenantNames())
		}
		v.words(at.key("words"), k.Words)
		for j, number := range k.Numbers {
			k.Numbers[j] = strings.TrimPrefix(strings.TrimSpace(number), "+")
			v.digits(at.key("numbers").item(j), cmp.Or(k.Numbers[j], "+"))
		}
		v.channelNames(at.key("channels"), k.Channels, c)
		v.webhook(at.key("webhook"), k.Webhook)
		if k.Answer != nil {
			v.answer(at.key("answer"), k, tenant)
		}
		if names[k.Tenant] == nil {
			names[k.Tenant] = owners{}
		}
		v.keywordName(names[k.Tenant], at, k)
		v.keywordOrder(taken, at, k)
	}
}

// keywordName gives a keyword that has no name one that its tenant's earlier keywords do not have.
func (v *validator) keywordName(names owners, item *Path, k *Keyword) {
	if k.Name != "" {
		v.unique(names, item, item.key("name"), k.Name)
		return
	}
	base := "default"
	if len(k.Words) > 0 {
		base = strings.ToLower(strings.TrimSpace(k.Words[0]))
	}
	k.Name = base
	for n := 2; names[k.Name] != nil; n++ {
		k.Name = fmt.Sprintf("%s-%d", base, n)
	}
	names[k.Name] = item
}

// keywordOrder reports a word whose replies an earlier keyword takes. taken has the
// keywords that only a word and a number choose, where an empty word stands for all.
func (v *validator) keywordOrder(taken map[string]*Path, item *Path, k *Keyword) {
	orAll := func(list []string) []string {
		if len(list) == 0 {
			return []string{""}
		}
		return list
	}
	var own []string
	for _, number := range orAll(k.Numbers) {
		// With no number, each tenant still has the numbers that are its own.
		where := cmp.Or(number, "tenant "+k.Tenant) + "\x00"
		for i, word := range orAll(k.Words) {
			key, at := where+strings.ToLower(strings.TrimSpace(word)), item
			if len(k.Words) > 0 {
				at = item.key("words").item(i)
			}
			if earlier := cmp.Or(taken[key], taken[where]); earlier != nil {
				v.fault(at, v.withLine(earlier)+" takes these replies first", "change the word or the number, or put the narrower keyword first")
			}
			own = append(own, key)
		}
	}
	if len(k.Channels) == 0 && cmp.Or(k.TextPattern, k.PhonePattern, k.NumberPattern) == nil {
		for _, key := range slices.Compact(own) {
			taken[key] = cmp.Or(taken[key], item)
		}
	}
}

func (v *validator) answer(p *Path, k *Keyword, tenant *Tenant) {
	a := k.Answer
	switch {
	case (strings.TrimSpace(a.Text) != "") == a.FromURL:
		v.fault(p, "an answer has one source", "give it either text or from_url: true")
	case a.FromURL && k.Webhook == nil && tenant != nil && tenant.Webhook == nil:
		v.fault(p.key("from_url"), "there is no URL to call", "give the keyword or its tenant a webhook")
	case a.FromURL && cmp.Or(k.Webhook, cmp.Or(tenant, new(Tenant)).Webhook, new(Webhook)).Format == JasminWebhook:
		v.fault(p.key("from_url"), "the body of a Jasmin callback's response is its acknowledgement", "use another format, or a fixed text")
	case a.Only && (a.FromURL || k.Webhook != nil):
		v.fault(p.key("only"), "the URL would never be called", "remove the key")
	case !a.FromURL && (a.KannelHeaders || a.IfEmpty != ""):
		v.fault(p, "kannel_headers and if_empty are for an answer from the URL", "remove them")
	}
	if a.Sender != "" {
		v.sender(p.key("sender"), &a.Sender)
	}
	if at := p.key("limit").key("messages"); v.given(at) && a.Limit.Messages == 0 {
		v.fault(at, "without a limit, two machines could answer each other for ever", "write a number above 0")
	}
	a.Limit = Frequency{cmp.Or(a.Limit.Messages, defaultAnswerLimit.Messages), cmp.Or(a.Limit.Period, defaultAnswerLimit.Period)}
}
