package reconcile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
	"github.com/shortwire-sms/shortwire/protocol"
)

// expected is what the gateway expects to be billed for an attempt, or for all that share an id.
type expected struct {
	message protocol.ID
	day     usage.Day
	// inside and outside are the parts of the statement's period, and of other days.
	inside, outside bill
	hint            Hint
}

func (e *expected) add(other *expected) {
	if e.day == 0 && other.day != 0 || e.message == 0 {
		e.message, e.day, e.hint = other.message, other.day, other.hint
	}
	e.inside, e.outside = e.inside.plus(other.inside), e.outside.plus(other.outside)
}

// group is the statement's rows about one message, whether they have one id or one for each part.
type group struct {
	first *pricefile.Charge
	// rows leaves out the credits.
	rows   int64
	theirs bill
	// repeats is set when some id is on several rows.
	repeats bool
	// credited is set when some row is a credit.
	credited bool
	ours     expected
	// into is the group that has taken this one over, or nil.
	into *group
}

func (g *group) whole() *group {
	for g.into != nil {
		if g.into.into != nil {
			g.into = g.into.into
		}
		g = g.into
	}
	return g
}

// messages compares by the carrier's ids.
type messages struct {
	channel *model.Channel
	// groups are in the order of the file.
	groups  []group
	byID    map[message.ReceiptKey]*group
	byOwnID map[string]*group
}

func messagesOf(s *pricefile.Statement, o *Options) (*messages, error) {
	base, err := baseOf(s, o)
	if err != nil {
		return nil, err
	}
	all := &messages{channel: o.Channel, groups: make([]group, 0, len(s.Charges)), byID: make(map[message.ReceiptKey]*group, len(s.Charges)), byOwnID: map[string]*group{}}
	for i := range s.Charges {
		c := &s.Charges[i]
		var g *group
		if c.OwnID {
			g = groupFor(all, all.byOwnID, c.ID, c)
		} else {
			g = groupFor(all, all.byID, all.keyOf(c.ID, base), c)
		}
		if g.theirs = g.theirs.plus(bill{c.Parts, c.Amount}); c.IsCredit() {
			g.credited = true
		} else {
			g.rows, g.repeats = g.rows+1, g.rows > 0
		}
	}
	return all, nil
}

func groupFor[K comparable](all *messages, index map[K]*group, key K, c *pricefile.Charge) *group {
	g := index[key]
	if g == nil {
		all.groups = append(all.groups, group{first: c}) // It has room, so no group moves.
		g = &all.groups[len(all.groups)-1]
		index[key] = g
	}
	return g
}

// keyOf is for no account, as a statement may cover several.
func (all *messages) keyOf(id string, base model.IDBase) message.ReceiptKey {
	return message.KeyOf(all.channel, &noAccount, id, base)
}

var noAccount model.Account

// baseOf decides how a statement writes ids, where the carrier's answers and receipts differ in that.
func baseOf(s *pricefile.Statement, o *Options) (model.IDBase, error) {
	ids := o.Channel.MessageIDs
	switch {
	case o.IDs != nil:
		return *o.IDs, nil
	case s.Own || (ids.Response == model.DecimalID) == (ids.Receipt == model.DecimalID):
		return ids.Response, nil
	case !slices.ContainsFunc(s.Charges, func(c pricefile.Charge) bool { return strings.Trim(c.ID, "0123456789") != "" }):
		return 0, &pricefile.AmbiguityError{Option: IDs, Detail: fmt.Sprintf("the carrier writes ids in decimal and in hexadecimal, and the statement's could be either; say which with %s or %s",
			o.Spell(IDs, "decimal"), o.Spell(IDs, "hex"))}
	}
	return model.HexID, nil
}

// claim joins the rows that name any part of an attempt, and reports whether there are any.
func (all *messages) claim(a *message.Attempt, ours *expected) bool {
	var joined *group
	for i := range a.Parts {
		var g *group
		if part := &a.Parts[i]; part.CarrierID != "" {
			g = all.byID[all.keyOf(part.CarrierID, all.channel.MessageIDs.Response)]
		} else if part.Billable > 0 && len(all.byOwnID) > 0 {
			g = all.byOwnID[ours.message.String()]
		}
		if g == nil {
			continue
		}
		if g = g.whole(); joined == nil {
			joined = g
		} else if g != joined {
			joined = join(joined, g)
		}
	}
	if joined != nil {
		joined.ours.add(ours)
	}
	return joined != nil
}

// join keeps the group that is earlier in the file.
func join(kept, other *group) *group {
	if other.first.Line < kept.first.Line {
		kept, other = other, kept
	}
	kept.rows, kept.repeats, kept.theirs, other.into = kept.rows+other.rows, kept.repeats || other.repeats, kept.theirs.plus(other.theirs), kept
	kept.credited = kept.credited || other.credited
	kept.ours.add(&other.ours)
	return kept
}

func (all *messages) judge(c *Comparison) {
	for i := range all.groups {
		g := &all.groups[i]
		// A message that the gateway does not know, and that is not billed, is no difference.
		if g.into != nil || g.ours.message == 0 && g.theirs == (bill{}) {
			continue
		}
		theirs, ours := g.bills(c.statement)
		d := Difference{Outcome: Matched}
		switch {
		case g.ours.message == 0 || g.creditsOtherPeriod():
			d.Outcome = OnlyTheirs
		case theirs.parts != ours.parts:
			d.Outcome = CountDiffers
		case c.statement.HasMoney() && theirs.amount != ours.amount:
			d.Outcome = PriceDiffers
		}
		if d.Outcome != Matched {
			g.describe(&d, ours)
		}
		c.count(d, theirs, ours)
	}
}

// bills returns the two sides of a group, in terms that can be compared.
func (g *group) bills(s *pricefile.Statement) (theirs, ours bill) {
	if theirs, ours = g.theirs, g.ours.inside; g.creditsOtherPeriod() {
		return theirs, ours
	}
	// The supplier may date a message, or a part, on the other side of midnight.
	if whole := ours.plus(g.ours.outside); g.ours.day == 0 || theirs.parts >= whole.parts {
		ours = whole
	}
	switch {
	case ours.parts == 0 && s.HasMoney() && theirs.amount == 0: // They list it, and neither side bills it.
		theirs.parts = 0
	case g.credited && s.HasMoney() && theirs.amount == ours.amount: // A credit may take back parts, or only correct their price.
		theirs.parts = ours.parts
	case s.Columns.Count == "" && g.rows == 1 && theirs.parts == 1 && ours.parts > 1 && !isOnePart(theirs, ours, s):
		theirs.parts = ours.parts
	}
	return theirs, ours
}

// creditsOtherPeriod is true of a credit whose charge is on another statement.
func (g *group) creditsOtherPeriod() bool { return g.rows == 0 && g.ours.day == 0 }

// isOnePart tells a row for one part of a long message from a row for all of it, in a statement without counts.
func isOnePart(theirs, ours bill, s *pricefile.Statement) bool {
	return s.HasMoney() && ours.amount > 0 && theirs.amount*model.Money(ours.parts) == ours.amount
}

func (g *group) describe(d *Difference, ours bill) {
	if d.Line, d.Hint = int(g.first.Line), g.ours.hint; g.first.OwnID {
		d.MessageID = g.first.ID
	} else {
		d.CarrierID = g.first.ID
	}
	if g.ours.message != 0 {
		d.MessageID = g.ours.message.String()
	}
	if day := cmp.Or(g.first.Day, g.ours.day); day != 0 {
		d.Day = day.String()
	}
	if g.repeats && g.rows > ours.parts && d.Hint != NotDelivered {
		d.Hint = Repeated
	}
}
