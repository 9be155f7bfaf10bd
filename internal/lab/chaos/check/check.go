package check

import (
	"fmt"
	"time"
)

// Rule names one promise of the gateway.
type Rule string

// The rules. docs/chaos.md states each.
const (
	Heard       Rule = "heard"
	OneFinal    Rule = "one-final"
	Truthful    Rule = "truthful"
	Replies     Rule = "replies"
	Marked      Rule = "marked"
	Duplicates  Rule = "duplicates"
	Connections Rule = "connections"
	Rate        Rule = "rate"
	Isolation   Rule = "isolation"
	Neighbours  Rule = "neighbours"
	Charges     Rule = "charges"
	Costs       Rule = "costs"
	Balances    Rule = "balances"
	Reports     Rule = "reports"
)

// Violation is one case of a broken rule.
type Violation struct {
	Rule Rule
	// Phone is set when the case is about one message or reply.
	Phone  string
	Detail string
}

func (v Violation) String() string { return fmt.Sprintf("%s: %s %s", v.Rule, v.Phone, v.Detail) }

// checker is a history, indexed by phone.
type checker struct {
	*History
	messages map[string]*Message
	finals   map[string][]Final
	submits  map[string][]*Submit
	accounts map[string]*Account
	// lastUse is when each connection last carried a submit.
	lastUse map[Connection]time.Time
	found   []Violation
}

func newChecker(h *History) *checker {
	c := &checker{
		History: h, messages: map[string]*Message{}, finals: map[string][]Final{},
		submits: map[string][]*Submit{}, accounts: map[string]*Account{}, lastUse: map[Connection]time.Time{},
	}
	for i := range h.Messages {
		c.messages[h.Messages[i].Phone] = &h.Messages[i]
	}
	for _, final := range h.Finals {
		c.finals[final.Phone] = append(c.finals[final.Phone], final)
	}
	for i := range h.Submits {
		s := &h.Submits[i]
		c.submits[s.Phone], c.lastUse[s.Connection] = append(c.submits[s.Phone], s), s.Time
	}
	for i := range h.Accounts {
		c.accounts[h.Accounts[i].Login] = &h.Accounts[i]
	}
	return c
}

func (c *checker) fail(rule Rule, phone, format string, args ...any) {
	c.found = append(c.found, Violation{rule, phone, fmt.Sprintf(format, args...)})
}

// Check returns every violation in a history.
func Check(h *History) []Violation {
	c := newChecker(h)
	for _, rule := range []func(){
		c.heard, c.oneFinal, c.truthful, c.replies, c.duplicates,
		c.connections, c.rates, c.isolation, c.neighbours, c.charges, c.costs, c.balances, c.reports,
	} {
		rule()
	}
	return c.found
}

// Settled reports whether nobody is waiting for anything. It needs no Records.
func Settled(h *History) bool {
	c := newChecker(h)
	c.heard()
	c.replies()
	var accepted int64
	for i := range h.Usage {
		accepted += h.Usage[i].Accepted
	}
	return len(c.found) == 0 && accepted == int64(len(c.finals))
}
