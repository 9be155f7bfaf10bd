package model

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// maxSenderBytes is the longest sender that any of the protocols has room for.
const maxSenderBytes = 21

// ownTags are the SMPP parameters that hold a message's content, and its place among parts.
var ownTags = map[uint16]string{
	0x020C: "sar_msg_ref_num", 0x020E: "sar_total_segments", 0x020F: "sar_segment_seqnum", 0x0424: "message_payload",
}

// rewrites checks the rules of one item. Only a tenant's see the recipient as it was typed.
func (v *validator) rewrites(item *Path, rules Rewrites, ofTenant bool) {
	names := owners{}
	for i := range rules {
		rule, at := &rules[i], item.key("rewrite").item(i)
		if rule.Name != "" {
			v.name(names, at, rule.Name)
		}
		v.rewriteMatch(at.key("match"), &rule.Match)
		pool := owners{}
		for j := range rule.Sender {
			place := at.key("sender").item(j)
			v.sender(place, &rule.Sender[j])
			v.unique(pool, place, place, strings.TrimPrefix(rule.Sender[j], "+"))
		}
		if rule.Prefix != nil {
			v.prefixChange(at.key("prefix"), rule.Prefix, ofTenant)
		}
		v.addedTLVs(at.key("tlvs"), rule.TLVs)
		if len(rule.Sender) == 0 && rule.Prefix == nil && len(rule.TLVs) == 0 && !v.given(at.key("transliterate")) && !v.faultUnder(at) {
			v.fault(at, "the rule changes nothing", "add sender, prefix, tlvs or transliterate")
		}
	}
}

func (v *validator) rewriteTenants(item *Path, rules Rewrites, c *Config) {
	for i := range rules {
		v.tenantNames(item.key("rewrite").item(i).key("match").key("tenant"), rules[i].Match.Tenant, c)
	}
}

func (v *validator) faultUnder(p *Path) bool {
	return slices.ContainsFunc(v.report.faults, func(f Fault) bool { return strings.HasPrefix(f.Path, p.String()) })
}

func (v *validator) rewriteMatch(p *Path, m *RewriteMatch) {
	// These keys are written as a route's are, and the lists are completed in place.
	v.match(p, &Match{Prefix: m.Prefix, Country: m.Country, Sender: m.Sender})
}

// sender checks one that the operator gives to messages, and drops the spaces around it.
func (v *validator) sender(p *Path, sender *string) {
	*sender = strings.TrimSpace(*sender)
	if *sender == "" || len(*sender) > maxSenderBytes || strings.ContainsFunc(*sender, unicode.IsControl) {
		v.fault(p, fmt.Sprintf("%q cannot be a sender", *sender), fmt.Sprintf("write a number or a name of at most %d bytes", maxSenderBytes))
	}
}

func (v *validator) prefixChange(p *Path, change *PrefixChange, ofTenant bool) {
	wellFormed := func(at *Path, prefix string) bool {
		digits, plus := strings.CutPrefix(prefix, "+")
		ok := isDigits(digits) && len(digits) <= maxPrefixLength && (!plus || !strings.HasPrefix(digits, "0"))
		if !ok {
			v.fault(at, fmt.Sprintf("%q is not the beginning of a number", prefix), `write digits, with a plus before a country code, like "0" or "+44"`)
		}
		return ok
	}
	v.require(p.key("from"), len(change.From) > 0, `"+44"`)
	v.require(p.key("to"), v.given(p.key("to")), `"0"`)
	wellFormed(p.key("to"), change.To)
	for i, from := range change.From {
		if at := p.key("from").item(i); wellFormed(at, from) && !ofTenant && !strings.HasPrefix(from, "+") {
			v.fault(at, "the number is in international form by now, so this would never match",
				`begin with a plus, like "+44", or move the rule to a tenant to change numbers as they are typed`)
		}
	}
}

func (v *validator) addedTLVs(p *Path, tlvs []AddedTLV) {
	tags := owners{}
	for i, tlv := range tlvs {
		at := p.item(i)
		if v.require(at.key("tag"), tlv.Tag != 0, "0x1400") {
			v.unique(tags, at, at.key("tag"), fmt.Sprint(tlv.Tag))
		}
		if name, own := ownTags[tlv.Tag]; own {
			v.fault(at.key("tag"), "this is "+name+", which the gateway writes itself", "remove it")
		}
		if v.given(at.key("text")) == v.given(at.key("hex")) {
			v.fault(at, "a TLV has one value", `give it either text or hex; an empty one is hex: ""`)
		} else if len(tlv.Value()) > math.MaxUint16 {
			v.fault(at, "the value is longer than a TLV holds", fmt.Sprintf("shorten it to %d octets", math.MaxUint16))
		}
	}
}
