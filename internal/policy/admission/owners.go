package admission

import (
	"maps"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/cowmap"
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
	// A slot of these is empty once its tenant has given the number up.
	senders, extensions phone.Prefixes[[]*tenant]
	bases               phone.Prefixes[struct{}]
	// names holds the senders that are not numbers, folded.
	names cowmap.Map[[]*tenant]
	// keywordNumbers are those that each tenant's keywords name.
	keywordNumbers map[*tenant][]string
	// codes are the calling codes that a carrier may add to a number or drop.
	codes []string

	// only is the tenant, if there is just one.
	only *tenant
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
}

// cloneSenders returns the part of o that add and remove change.
func (o *owners) cloneSenders() owners {
	return owners{senders: o.senders.Clone(), extensions: o.extensions.Clone(), names: o.names.Clone()}
}

func (o *owners) add(t *tenant) { o.setHolders(t, []*tenant{t}) }

func (o *owners) remove(t *tenant) { o.setHolders(t, nil) }

// setHolders puts the tenant, or nobody, in the tenant's place. Names that differ only in case or accents may have several holders.
func (o *owners) setHolders(t *tenant, holders []*tenant) {
	for _, sender := range t.senders {
		if digits := bare(sender); phone.IsDigits(digits) {
			*o.senders.Slot(digits) = holders
			continue
		}
		name := foldName(sender)
		others := slices.DeleteFunc(slices.Clone(o.names.Get(name)), func(holder *tenant) bool { return holder == t })
		if all := slices.Concat(others, holders); len(all) > 0 {
			o.names.Set(name, all)
		} else {
			o.names.Delete(name)
		}
	}
	if t.Extension != "" {
		*o.extensions.Slot(t.Extension) = holders
	}
}

// addBorrowers comes after addChannels.
func (o *owners) addBorrowers(tenants ...*model.Tenant) {
	o.assumable = o.assumable || slices.ContainsFunc(tenants, func(t *model.Tenant) bool { return t.DefaultSender() == "" })
	for base, count := range o.borrowers {
		for _, t := range tenants {
			if mayLeaveAsBase(t, base) {
				count++
			}
		}
		o.borrowers[base] = count
	}
}

// addRemoved comes after addBorrowers.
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
		o.removed.addBorrowers(t)
	}
}

// mayLeaveAsBase reports whether a channel may send a tenant's messages from its bare base number.
func mayLeaveAsBase(t *model.Tenant, base string) bool {
	outside := func(own string) bool { return !strings.HasPrefix(bare(own), base) }
	return t.Extension != "" || t.DefaultSender() == "" || outside(t.DefaultSender()) || slices.ContainsFunc(t.Senders, outside)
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

func longest(table *phone.Prefixes[[]*tenant], digits string, skip int) (c claim) {
	for length, holders := range table.Along(digits[skip:]) {
		if *holders != nil {
			c = claim{*holders, skip + length}
		}
	}
	return c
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
		holders := o.names.Get(foldName(from))
		return slices.Contains(holders, t) || free && len(holders) == 0
	}
	if c := o.claimAnywhere(digits); c.holders != nil {
		return (free || digits == bare(from)) && slices.Contains(c.holders, t)
	}
	return free && !o.resemblesAnothers(t, digits)
}

// resemblesAnothers reports whether a carrier or a phone could read digits as another
// tenant's number, with or without a trunk zero or a calling code.
func (o *owners) resemblesAnothers(t *tenant, digits string) bool {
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
