package admission

import (
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// recipient writes a number as a channel wants it. typed is empty, or how the tenant wrote it.
func recipient(channel *model.Channel, number, typed string) string {
	if number[0] != '+' {
		return number // A local number has no other form.
	}
	switch channel.NumberFormat {
	case model.Digits:
		if channel.Country == "CN" && strings.HasPrefix(number, "+1") {
			return number // Unmarked, these digits are a Chinese mobile.
		}
		return number[1:]
	case model.Written:
		if phone.IsDigits(typed) {
			return typed
		}
	case model.National:
		return phone.PlanOf(channel.Country).National(number)
	case model.DoubleZero:
		return "00" + number[1:]
	}
	return number
}

// claimOn finds whose number digits are on one channel.
func (o *owners) claimOn(channel *model.Channel, digits string) claim {
	c, base := longest(&o.senders, digits, 0), bare(channel.BaseNumber)
	if base == "" || !strings.HasPrefix(digits, base) {
		return c
	}
	if digits == base && o.isBorrowed(base, c) {
		return claim{}
	}
	return c.or(longest(&o.extensions, digits, len(base)))
}

// isBorrowed reports whether a bare base number that is one tenant's sender may
// also be used for another, whose replies must then not go to the first.
func (o *owners) isBorrowed(base string, c claim) bool {
	own := 0
	if t := c.sole(); t != nil && mayLeaveAsBase(t.Tenant, base) {
		own = 1
	}
	return o.borrowers[base] > own
}

// sole is nil when the number is nobody's, or several tenants'.
func (c claim) sole() *tenant {
	if len(c.holders) != 1 {
		return nil
	}
	return c.holders[0]
}

// owner finds whom a phone wrote to, and the number as that tenant knows it.
func (o *owners) owner(channel *model.Channel, number string) (t *tenant, known string) {
	c, known := o.claimOfReply(channel, number)
	if c.holders == nil && o.removed != nil {
		if c, known = o.removed.claimOfReply(channel, number); c.holders != nil && o.assumable {
			return nil, "" // Only who last wrote from it can tell.
		}
	}
	// A tenant that was removed may have used a number that is nobody's.
	if o.only != nil && o.removed == nil && c.holders == nil {
		return o.only, number
	}
	return c.sole(), known
}

// claimOfReply finds whose number a phone wrote to and, if that is one tenant, how it knows the number.
func (o *owners) claimOfReply(channel *model.Channel, number string) (c claim, known string) {
	for form := range formCount {
		digits := writtenAs(form, channel, number)
		c = o.claimOn(channel, digits)
		if t := c.sole(); t != nil {
			return c, t.knows(channel, digits[:c.length]) + digits[c.length:]
		}
		if c.holders != nil || digits == bare(channel.BaseNumber) {
			break
		}
	}
	if !phone.IsDigits(bare(number)) {
		return claim{holders: o.names.Get(foldName(number))}, number
	}
	return c, ""
}

// A carrier may write one of our numbers with or without its country's code.
const (
	asWritten = iota
	withoutCode
	withCode
	formCount
)

func writtenAs(form int, channel *model.Channel, number string) string {
	if form == asWritten || channel.Country == "" {
		return bare(number)
	}
	plan := phone.PlanOf(channel.Country)
	if form == withoutCode {
		return strings.TrimPrefix(bare(number), plan.Code())
	}
	normal, _ := plan.Parse(number) // What is not a number matches nothing.
	return bare(normal)
}

// knows returns the tenant's own name for one of its numbers on a channel.
func (t *tenant) knows(channel *model.Channel, digits string) string {
	if i := slices.IndexFunc(t.senders, func(own string) bool { return bare(own) == digits }); i >= 0 {
		return t.senders[i]
	}
	if len(t.senders) > 0 && phone.IsDigits(bare(t.senders[0])) {
		return t.senders[0]
	}
	return channel.BaseNumber + t.Extension
}

// addedDigits returns what a tenant has put after its own number in from.
func (t *tenant) addedDigits(base, from string) (added string) {
	digits, own := bare(from), 0
	if !phone.IsDigits(digits) {
		return ""
	}
	if rest, ok := strings.CutPrefix(digits, bare(base)); ok && strings.HasPrefix(rest, t.Extension) {
		return rest[len(t.Extension):]
	}
	for _, sender := range t.senders {
		if rest, ok := strings.CutPrefix(digits, bare(sender)); ok && len(sender) > own {
			added, own = rest, len(sender)
		}
	}
	return added
}

// sender returns from as a channel sends it. whole is false when the channel
// cannot carry the digits that were added; the result is then a shorter number.
func (o *owners) sender(channel *model.Channel, t *tenant, from string) (number string, whole bool) {
	base := channel.BaseNumber
	if base == "" {
		return from, true
	}
	if t == nil || t.Extension == "" {
		return senderWithoutExtension(channel, t, from)
	}
	added := t.addedDigits(base, from)
	if number := base + t.Extension + added; o.fits(channel, t, number) {
		return number, true
	}
	if number := base + t.Extension; o.fits(channel, t, number) {
		return number, false
	}
	return base, added == ""
}

// senderWithoutExtension passes a sender that is under the base number, and
// replaces any other by that number.
func senderWithoutExtension(channel *model.Channel, t *tenant, from string) (number string, whole bool) {
	base, digits := channel.BaseNumber, bare(from)
	if added, under := strings.CutPrefix(digits, base); under && phone.IsDigits(digits) {
		if len(added) > channel.MaxExtension {
			return base, false
		}
		return digits, true
	}
	return base, t == nil || t.addedDigits(base, from) == ""
}

func (o *owners) fits(channel *model.Channel, t *tenant, number string) bool {
	return len(number)-len(channel.BaseNumber) <= channel.MaxExtension &&
		slices.Contains(o.claimOn(channel, bare(number)).holders, t)
}

func (o *owners) carries(channel *model.Channel, t *tenant, from string) bool {
	if t != nil && t.Extension != "" && t.addedDigits(channel.BaseNumber, from) == "" {
		return true // The base number alone will do, so nothing need be built.
	}
	_, whole := o.sender(channel, t, from)
	return whole
}
