package reconcile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// The options that settle what a statement leaves open.
const (
	FirstDay sheet.Option = "first_day"
	LastDay  sheet.Option = "last_day"
	IDs      sheet.Option = "ids"
)

// Options say what a statement is compared with.
type Options struct {
	Channel  *model.Channel
	Currency string
	// First and Last are 0 to take them from the statement's dates.
	First, Last usage.Day
	// IDs is how the statement writes ids, or nil if the operator has not said.
	IDs   *model.IDBase
	Spell func(sheet.Option, string) string
}

// Comparison is given the gateway's side piece by piece, and holds only the statement's.
type Comparison struct {
	// Start and End are the moments between which the statement's days lie.
	Start, End time.Time
	// OnDifference, unless it is nil, is given every difference.
	OnDifference func(*Difference)

	statement *pricefile.Statement
	report    Report
	sums      [len(outcomes)]struct {
		items        int64
		theirs, ours bill
	}
	// One of these is nil.
	messages *messages
	days     days
}

// New begins a comparison, and takes over the statement. Its error is the statement's fault.
func New(s *pricefile.Statement, o Options) (*Comparison, error) {
	first, last, err := periodOf(s, &o)
	if err != nil {
		return nil, err
	}
	rows := len(s.Charges)
	s.Charges = slices.DeleteFunc(s.Charges, func(c pricefile.Charge) bool { return c.Day != 0 && (c.Day < first || c.Day > last) })
	c := &Comparison{Start: first.Start(s.Zone), End: last.Start(s.Zone).AddDate(0, 0, 1), statement: s, report: Report{
		By: "day", FirstDay: first.String(), LastDay: last.String(), TimeZone: s.Zone.String(), Currency: o.Currency, Columns: s.Columns,
		OtherDays: rows - len(s.Charges), OtherChannels: s.OtherChannels, LeftOut: s.LeftOut,
	}}
	if s.Columns.ID == "" {
		c.days = daysOf(s)
		return c, nil
	}
	c.report.By = "message"
	c.messages, err = messagesOf(s, &o)
	return c, err
}

func periodOf(s *pricefile.Statement, o *Options) (first, last usage.Day, _ error) {
	for _, c := range s.Charges {
		if c.Day != 0 {
			first, last = min(cmp.Or(first, c.Day), c.Day), max(last, c.Day)
		}
	}
	first, last = cmp.Or(o.First, first), cmp.Or(o.Last, last)
	refuse := func(why string) (usage.Day, usage.Day, error) {
		return 0, 0, &pricefile.AmbiguityError{Option: FirstDay, Detail: fmt.Sprintf("%s; give the statement's period with %s and %s", why, o.Spell(FirstDay, ""), o.Spell(LastDay, ""))}
	}
	switch {
	case first == 0 || last == 0:
		return refuse("no row has a date")
	case last < first:
		return refuse(fmt.Sprintf("it would begin on %v and end on %v", first, last))
	case !last.Start(time.UTC).Before(first.Start(time.UTC).AddDate(0, 0, usage.MaxDays-1)): // Another zone's days touch one more of ours.
		return refuse(fmt.Sprintf("from %v to %v is %d days or more", first, last, usage.MaxDays))
	}
	return first, last, nil
}

// TakesUsage reports whether usage that is counted by the days of a zone can stand in for the attempts.
func (c *Comparison) TakesUsage(zone *time.Location) bool {
	for day := c.Start; c.days != nil; day = day.AddDate(0, 0, 1) {
		if !usage.DayOf(day).Start(zone).Equal(day) {
			break
		}
		if !day.Before(c.End) {
			return true
		}
	}
	return false
}

// AddUsage takes a row of the channel's usage in the period.
func (c *Comparison) AddUsage(row *usage.Row) {
	c.days.addOurs(row.Day, bill{row.Values[usage.BillableParts], model.Money(row.Values[usage.Cost])})
}

// AddAttempt takes an attempt on the channel, in the period or near it.
func (c *Comparison) AddAttempt(m *message.Message, a *message.Attempt) {
	ours := expected{message: m.ID}
	for i := range a.Parts {
		part := &a.Parts[i]
		at, parts := a.BilledAt(part).Time().In(c.statement.Zone), int64(a.BilledParts(a.BillableTries(part)))
		b := bill{parts, a.Cost * model.Money(parts)}
		switch {
		case at.Before(c.Start) || !at.Before(c.End):
			ours.outside = ours.outside.plus(b)
		case c.days != nil:
			c.days.addOurs(usage.DayOf(at), b)
		default:
			ours.inside, ours.day = ours.inside.plus(b), cmp.Or(ours.day, usage.DayOf(at))
		}
		ours.hint = cmp.Or(ours.hint, hintOf(a, part))
	}
	if c.messages != nil && !c.messages.claim(a, &ours) && ours.inside.parts > 0 {
		c.count(Difference{Outcome: OnlyOurs, Day: ours.day.String(), CarrierID: a.Parts[0].CarrierID, MessageID: m.ID.String(), Hint: ours.hint}, bill{}, ours.inside)
	}
}

func hintOf(a *message.Attempt, part *message.Part) Hint {
	switch {
	case a.Terms.OnDelivery && part.Billable > 0 && a.BillableTries(part) == 0:
		return NotDelivered
	case !a.Terms.OnDelivery && part.Doubts > 0:
		return Unanswered
	}
	return ""
}

// Finish is called once, when all of the gateway's side has been added.
func (c *Comparison) Finish() *Report {
	if c.messages != nil {
		c.messages.judge(c)
	} else {
		c.days.judge(c)
	}
	var theirs, ours bill
	for i, sum := range c.sums {
		c.report.Outcomes = append(c.report.Outcomes, Total{outcomes[i], sum.items, c.sides(sum.theirs, sum.ours)})
		c.report.Total.Items, theirs, ours = c.report.Total.Items+sum.items, theirs.plus(sum.theirs), ours.plus(sum.ours)
	}
	c.report.Total.Sides = c.sides(theirs, ours)
	slices.SortStableFunc(c.report.Differences, func(a, b Difference) int {
		return slices.Index(outcomes[:], a.Outcome) - slices.Index(outcomes[:], b.Outcome)
	})
	return new(c.report)
}

func (c *Comparison) count(d Difference, theirs, ours bill) {
	sum := &c.sums[slices.Index(outcomes[:], d.Outcome)]
	sum.items, sum.theirs, sum.ours = sum.items+1, sum.theirs.plus(theirs), sum.ours.plus(ours)
	if d.Outcome == Matched {
		return
	}
	if d.Sides = c.sides(theirs, ours); sum.items <= MaxListed {
		c.report.Differences = append(c.report.Differences, d)
	}
	if c.OnDifference != nil {
		c.OnDifference(new(d))
	}
}

func (c *Comparison) sides(theirs, ours bill) Sides {
	s := Sides{Ours: Side{new(ours.parts), ours.amount.String()}}
	if c.messages != nil || c.statement.Columns.Count != "" {
		s.Theirs.Parts = new(theirs.parts)
	}
	if c.statement.HasMoney() {
		s.Theirs.Amount, s.Difference = theirs.amount.String(), (theirs.amount - ours.amount).String()
	}
	return s
}
