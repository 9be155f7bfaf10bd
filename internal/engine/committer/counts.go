package committer

import (
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// counts are what a round will add to the metrics if it commits.
type counts struct {
	accepted                    [model.ClassCount]int
	finished                    [message.Received + 1]int
	setAside, unclaimed, unpaid int
	accounts                    []accountCounts
	latencies                   []receiptLatency
	claimed                     []claimRun
}

type accountCounts struct {
	account                                   *account
	accepted, delivered, undelivered, orphans int
	attempts                                  [message.Received]int
	// lastRun is one past its latest place in claimed.
	lastRun int
}

type receiptLatency struct {
	account *account
	latency time.Duration
}

// claimRun is the messages of one route that an account was given in a row.
type claimRun struct {
	flow     Flow
	messages int
}

func (c *counts) of(a *account) *accountCounts {
	if a.countsAt >= len(c.accounts) || c.accounts[a.countsAt].account != a {
		a.countsAt, c.accounts = len(c.accounts), append(c.accounts, accountCounts{account: a})
	}
	return &c.accounts[a.countsAt]
}

func (c *counts) add(m *message.Message, e *lifecycle.Effects, all *accounts) {
	switch {
	case !e.Accepted:
	case !m.Inbound:
		c.accepted[m.Class]++
	case m.Tenant == "":
		c.unclaimed++
	default:
		c.finished[message.Received]++
	}
	if e.Ended {
		c.finished[m.Status]++
	}
	for i := range e.Facts {
		if a := all.known(e.Facts[i].Account); a != nil {
			c.addFact(a, &e.Facts[i])
		}
	}
}

func (c *counts) addFact(a *account, fact *lifecycle.Fact) {
	switch its := c.of(a); {
	case fact.Kind == lifecycle.PartAccepted:
		its.accepted++
	case fact.Kind == lifecycle.AttemptEnded:
		its.attempts[fact.Status]++
	case fact.Status == message.Delivered:
		its.delivered++
	default:
		its.undelivered++
	}
	if fact.Kind == lifecycle.PartReported {
		c.latencies = append(c.latencies, receiptLatency{a, fact.Latency})
	}
}

func (c *counts) addClaim(a *account, route string) {
	its := c.of(a)
	if its.lastRun == 0 || c.claimed[its.lastRun-1].flow.Route != route {
		c.claimed = append(c.claimed, claimRun{flow: Flow{route, a.channel.ID}})
		its.lastRun = len(c.claimed)
	}
	c.claimed[its.lastRun-1].messages++
}

func (c *counts) reset() {
	*c = counts{accounts: c.accounts[:0], latencies: c.latencies[:0], claimed: c.claimed[:0]}
}

func (c *counts) publish(r *round) {
	m := r.monitor
	addAll(m.accepted[:], c.accepted[:])
	addAll(m.finished[:], c.finished[:])
	m.flows.add(c.claimed, r.config)
	m.setAside.Add(c.setAside)
	m.unclaimed.Add(c.unclaimed)
	m.unpaid.Add(c.unpaid)
	for i := range c.accounts {
		each := &c.accounts[i]
		each.account.orphans.Add(each.orphans)
		addAll(each.account.attempts[:], each.attempts[:])
		r.rules.Observe(each.account.channel.ID, each.accepted, each.delivered, each.undelivered, r.now)
	}
	for _, each := range c.latencies {
		each.account.receiptSeconds.Update(each.latency.Seconds())
	}
}

func addAll(counters []*metrics.Counter, counts []int) {
	for i, n := range counts {
		if n > 0 {
			counters[i].Add(n)
		}
	}
}
