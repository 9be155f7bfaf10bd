package ledger

import (
	"time"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// roundCounts are what a round will add to the metrics if it commits.
type roundCounts struct {
	// journalled is set when it wrote to a journal.
	journalled          bool
	postings            int
	accepted            [config.ClassCount]int
	finished            [message.Received + 1]int
	setAside, unclaimed int
	accounts            []accountCounts
	latencies           []receiptLatency
	lent                []lentRun
}

type accountCounts struct {
	account                                   *account
	accepted, delivered, undelivered, orphans int
}

type receiptLatency struct {
	account *account
	seconds float64
}

func (c *roundCounts) of(a *account) *accountCounts {
	if a.countsAt >= len(c.accounts) || c.accounts[a.countsAt].account != a {
		a.countsAt = len(c.accounts)
		c.accounts = append(c.accounts, accountCounts{account: a})
	}
	return &c.accounts[a.countsAt]
}

func (c *roundCounts) receipt(a *account, delivered bool, latency time.Duration) {
	if delivered {
		c.of(a).delivered++
	} else {
		c.of(a).undelivered++
	}
	c.latencies = append(c.latencies, receiptLatency{a, latency.Seconds()})
}

func (c *roundCounts) reset() {
	*c = roundCounts{accounts: c.accounts[:0], latencies: c.latencies[:0], lent: c.lent[:0]}
}

func (l *Ledger) publish(c *roundCounts, now message.Time) {
	m := &l.monitor
	if c.journalled {
		l.journals.grew(c.postings)
	}
	for class, n := range c.accepted {
		m.accepted[class].Add(n)
	}
	for status, n := range c.finished {
		if n > 0 {
			m.finished[status].Add(n)
		}
	}
	m.flows.add(c.lent, m.metrics, &l.config.Names)
	m.setAside.Add(c.setAside)
	m.unclaimed.Add(c.unclaimed)
	for _, each := range c.accounts {
		each.account.orphans.Add(each.orphans)
		l.rules.Observe(each.account.channel.ID, each.accepted, each.delivered, each.undelivered, now)
	}
	for _, latency := range c.latencies {
		latency.account.receiptSeconds.Update(latency.seconds)
	}
}
