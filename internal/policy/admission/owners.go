package admission

import (
	"maps"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/rewriting"
	"github.com/shortwire-sms/shortwire/protocol"
)

// maxSender is the longest sender that any of the protocols has room for.
const maxSender = 21

// owners knows whose number a sender is. A number belongs to the tenants with
// the longest prefix of it: a sender, or a base number and an extension.
type owners struct {
	senders, extensions phone.Prefixes[[]*tenant]
	bases               phone.Prefixes[struct{}]
	// names holds the senders that are not numbers, folded.
	names map[string][]*tenant
	// keywordNumbers are those that each tenant's keywords name.
	keywordNumbers map[*tenant][]string
	// codes are the calling codes that a carrier may add to a number or drop.
	codes []string

	all []*tenant
	// based are the channels that have a base number.
	based []*model.Channel
	// borrowers counts, for each base number, the tenants that may be sent as it alone.
	borrowers map[string]int
	// assumable is set when some tenant may send as any number that is not another's.
	assumable bool
	// shared has the senders that rules set and the numbers that keywords name. A value is the one tenant that has it, or nil.
	shared map[string]*tenant
	// removed has the numbers of the tenants that have been removed, if there are any.
	removed *owners
}

func bare(number string) string { return strings.TrimPrefix(number, "+") }

func (o *owners) addChannels(cfg *model.Config) {
	o.borrowers = map[string]int{}
	for i := range cfg.Channels {
		channel := &cfg.Channels[i]
		if base := bare(channel.BaseNumber); phone.IsDigits(base) {
			o.bases.Slot(base)
			o.based, o.borrowers[base] = append(o.based, channel), 0
		}
		if code := phone.PlanOf(channel.Country).Code(); code != "" && !slices.Contains(o.codes, code) {
			o.codes = append(o.codes, code)
		}
	}
	o.names = map[string][]*tenant{}
}

func (o *owners) add(t *tenant) {
	o.all, o.assumable = append(o.all, t), o.assumable || len(t.senders) == 0
	for _, sender := range t.senders {
		if digits := bare(sender); phone.IsDigits(digits) {
			*o.senders.Slot(digits) = []*tenant{t}
		} else {
			name := keyword(sender)
			if !slices.Contains(o.names[name], t) {
				o.names[name] = append(o.names[name], t)
			}
		}
	}
	if t.Extension != "" {
		*o.extensions.Slot(t.Extension) = []*tenant{t}
	}
	for base := range o.borrowers {
		if t.borrows(base) {
			o.borrowers[base]++
		}
	}
}

// addRemoved comes after every add.
func (o *owners) addRemoved(cfg *model.Config) {
	if len(cfg.Names.RemovedTenants) == 0 {
		return
	}
	o.removed = new(owners)
	o.removed.addChannels(cfg)
	maps.Copy(o.removed.borrowers, o.borrowers)
	for i := range cfg.Names.RemovedTenants {
		t := &cfg.Names.RemovedTenants[i]
		o.removed.add(&tenant{Tenant: t, senders: t.Senders})
	}
}

func (t *tenant) borrows(base string) bool {
	return t.Extension != "" || len(t.senders) == 0 ||
		slices.ContainsFunc(t.senders, func(own string) bool { return !strings.HasPrefix(bare(own), base) })
}

// claim is the tenants whose number is the first length digits of another. There
// are two when one's sender is the other's base number and extension.
type claim struct {
	holders []*tenant
	length  int
}

func (c claim) or(other claim) claim {
	switch {
	case other.length > c.length:
		return other
	case other.length == c.length && !slices.Equal(c.holders, other.holders):
		c.holders = slices.Concat(c.holders, other.holders)
	}
	return c
}

func longest(table *phone.Prefixes[[]*tenant], digits string, skip int) claim {
	length, holders := table.Longest(digits[skip:])
	if holders == nil {
		return claim{}
	}
	return claim{*holders, skip + length}
}

// claimAnywhere considers the base numbers of all channels.
func (o *owners) claimAnywhere(digits string) claim {
	c := longest(&o.senders, digits, 0)
	for length := range o.bases.Along(digits) {
		c = c.or(longest(&o.extensions, digits, length))
	}
	return c
}

// checkSender judges a sender that a tenant has named.
func (o *owners) checkSender(t *tenant, from string) *message.Refusal {
	if len(from) > maxSender || !isPlain(from, maxSender) {
		return message.Refuse(protocol.BadSender, "bad_sender", "from", "it must be at most %d bytes of text", maxSender)
	}
	if digits := bare(from); slices.ContainsFunc(t.senders, func(own string) bool { return bare(own) == digits }) ||
		slices.Contains(o.keywordNumbers[t], digits) || o.mayAssume(t, from) || rewriting.ReplacesEverySender(t.Rewrite) {
		return nil
	}
	return message.Refuse(protocol.BadSender, "sender_not_allowed", "from", "the tenant may not send as %q", from)
}

// mayAssume is for a sender that is not exactly one of the tenant's own.
func (o *owners) mayAssume(t *tenant, from string) bool {
	free := len(t.senders) == 0
	digits, _, err := phone.Clean(from)
	if err != nil || digits == "" {
		holders := o.names[keyword(from)]
		return slices.Contains(holders, t) || free && len(holders) == 0
	}
	if c := o.claimAnywhere(digits); c.holders != nil {
		return (free || digits == bare(from)) && slices.Contains(c.holders, t)
	}
	return free && !o.disguises(t, digits)
}

// disguises reports whether a carrier or a phone could read digits as another
// tenant's number, with or without a trunk zero or a calling code.
func (o *owners) disguises(t *tenant, digits string) bool {
	others := func(digits string) bool {
		holders := o.claimAnywhere(digits).holders
		return holders != nil && !slices.Contains(holders, t)
	}
	digits = strings.TrimLeft(digits, "0")
	return others(digits) || slices.ContainsFunc(o.codes, func(code string) bool {
		national, ok := strings.CutPrefix(digits, code)
		return ok && (others(national) || others("0"+national)) || others(code+digits)
	})
}
