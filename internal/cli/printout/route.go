package printout

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/policy/rewriting"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
)

// Route says where a message would go, and why.
func Route(e *routing.Explanation) string {
	var why, channels Table
	if why.Row("Outcome", outcome(e)); e.Number != "" {
		why.Row("Number", e.Number+whereabouts(e))
	}
	for _, skip := range e.Skipped {
		why.Row("Passed", fmt.Sprintf("route %s, whose %s does not match", skip.Route, skip.Condition))
	}
	if e.MoreSkipped > 0 {
		why.Row("Passed", Count(e.MoreSkipped, "more route"))
	}
	for _, change := range e.Rewrites {
		why.Row("Rewrite", rewrite(change))
	}
	if e.Route == nil {
		return why.String()
	}
	if e.Price != nil {
		why.Row("Price", e.Price.String()+" "+e.Currency)
	}
	why.Row("Route", fmt.Sprintf("%s (%s)", e.Route.Name, e.Route.Strategy))
	channels.Row("CHANNEL", "CONDITION", "TIER", "SHARE", "COST", "DELIVERY", "ACCOUNTS")
	for _, s := range e.Route.Channels {
		cost, delivery := "-", "-"
		if s.Cost != nil {
			cost = s.Cost.String() + " " + s.Currency
		}
		if s.DeliveryRate != nil {
			delivery = percent(*s.DeliveryRate)
		}
		channels.Row(s.Channel, condition(s), strconv.Itoa(s.Tier), percent(s.Share), cost, delivery, accounts(e, s.Channel))
	}
	return why.String() + "\n" + channels.String()
}

// rewrite is one line for what a rule does.
func rewrite(c rewriting.Change) string {
	rule := strings.TrimSpace(fmt.Sprintf("%s %s", c.Scope, c.Of)) + ", rule " + cmp.Or(c.Name, strconv.Itoa(c.Rule))
	switch {
	case c.Field != rewriting.Text && c.After == "":
		return fmt.Sprintf("%s: sets the %s", rule, c.Field)
	case c.Field == rewriting.TLV:
		return fmt.Sprintf("%s: adds the TLV %s", rule, c.After)
	case c.Field == rewriting.Text && c.Before == "":
		return rule + ": narrows the text's coding"
	}
	return fmt.Sprintf("%s: %s %q becomes %q", rule, c.Field, c.Before, c.After)
}

func outcome(e *routing.Explanation) string {
	switch {
	case e.Refusal != nil:
		return fmt.Sprintf("%s (%s): %s", e.Outcome, e.Refusal.Code, e.Refusal.Detail)
	case e.Wait == nil:
		return string(e.Outcome)
	case e.Wait.Until.IsZero():
		return fmt.Sprintf("%s (%s)", e.Outcome, e.Wait.Cause)
	}
	return fmt.Sprintf("%s (%s) until %s", e.Outcome, e.Wait.Cause, e.Wait.Until.Local().Format(time.DateTime))
}

func whereabouts(e *routing.Explanation) string {
	operator := strings.TrimSpace(e.Carrier.String() + " " + e.Network.String())
	if e.Carrier.IsChinese() && e.Country == "CN" {
		operator = e.Carrier.String()
	}
	if e.Ported {
		operator = "ported to " + operator
	}
	facts := []string{e.Country, e.Province, operator}
	if facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }); len(facts) == 0 {
		return ""
	}
	return " (" + strings.Join(facts, ", ") + ")"
}

func condition(s routing.Standing) string {
	if s.Override != nil {
		return fmt.Sprintf("%s, weight overridden to %d", s.Condition, *s.Override)
	}
	return string(s.Condition)
}

func accounts(e *routing.Explanation, channel string) string {
	var names []string
	for _, a := range e.Accounts {
		switch {
		case a.Channel != channel:
		case a.Eligible:
			names = append(names, a.Account)
		default:
			names = append(names, a.Account+" (reserved for others)")
		}
	}
	return strings.Join(names, ", ")
}

func percent(fraction float64) string { return fmt.Sprintf("%.3g%%", 100*fraction) }
