package check

import (
	"slices"
	"time"
)

// closeGrace is how long after a break a carrier may go on counting a connection. The
// close and the next login travel on different sockets, so either may be seen first.
const closeGrace = time.Second

// repeated returns the connections on which a part of a message was taken that the
// gateway then sent again.
func (c *checker) repeated(submits []*Submit) (connections []Connection) {
	latest := map[int]*Submit{}
	for _, s := range submits {
		if !s.taken() {
			continue
		}
		original, again := latest[s.Index], s
		if original != nil && c.heldUp(s, original) {
			original, again = s, original
		}
		latest[s.Index] = again
		if original != nil && !slices.Contains(connections, original.Connection) {
			connections = append(connections, original.Connection)
		}
	}
	return connections
}

// heldUp reports whether a submit was sent before one that arrived ahead of it. A
// stalled link delivers what it held, and then the close, after the gateway has given
// the connection up and sent the same parts by another.
func (c *checker) heldUp(s, ahead *Submit) bool {
	end := c.lastUse[s.Connection]
	outlived := c.Unbroken[ahead.Connection] || c.lastUse[ahead.Connection].After(end)
	// A crash during the stall ends the other connection first.
	released := slices.ContainsFunc(c.Breaks, func(b Span) bool {
		return b.From.Before(ahead.Time) && ahead.Time.Before(b.To) && s.Time.Sub(b.To).Abs() < closeGrace
	})
	return !c.Unbroken[s.Connection] && end.Sub(s.Time) < closeGrace && (outlived || released)
}

// Duplicated counts the messages of which a carrier took a part twice.
func Duplicated(h *History) (count int) {
	c := newChecker(h)
	for _, submits := range c.submits {
		if c.repeated(submits) != nil {
			count++
		}
	}
	return count
}

func (c *checker) duplicates() {
	counts := map[Connection]int{}
	for phone, submits := range c.submits {
		connections := c.repeated(submits)
		if connections != nil && !c.Records[phone].Marked {
			c.fail(Marked, phone, "was taken twice, and is not marked as a possible duplicate")
		}
		// A carrier that withholds an answer brings the repeat upon itself.
		if !slices.ContainsFunc(submits, func(s *Submit) bool { return s.Unanswered }) {
			for _, connection := range connections {
				counts[connection]++
			}
		}
	}
	for connection, count := range counts {
		if c.Unbroken[connection] {
			c.fail(Duplicates, "", "%d messages from connection %v were sent again, though it never broke", count, connection)
		} else if bound := 2 * c.accounts[connection.Login].Window; count > bound {
			c.fail(Duplicates, "", "%d messages from connection %v were sent again; the bound is %d", count, connection, bound)
		}
	}
}

func (c *checker) connections() {
	for _, excess := range c.Excesses {
		length := excess.To.Sub(excess.From)
		afterBreak := slices.ContainsFunc(c.Breaks, func(b Span) bool {
			return !excess.From.Before(b.From) && !excess.From.After(b.To.Add(closeGrace))
		})
		if !afterBreak || length > closeGrace {
			c.fail(Connections, "", "%s had over %d connections for %v from %s",
				excess.Login, c.accounts[excess.Login].Connections, length, excess.From.Format(time.StampMilli))
		}
	}
}

// rates allows for the parts that were on their way as a period began, which a slow
// link delivers together. The long period shows an excess that is smaller than that.
func (c *checker) rates() {
	for _, account := range c.Accounts {
		if account.Rate == 0 {
			continue
		}
		var times []time.Time
		for i := range c.Submits {
			if c.Submits[i].Login == account.Login {
				times = append(times, c.Submits[i].Time)
			}
		}
		for _, seconds := range []int{1, 10} {
			most := seconds*account.Rate + account.Connections*account.Window
			for i := most; i < len(times); i++ {
				if from := times[i-most]; times[i].Sub(from) < time.Duration(seconds)*time.Second {
					c.fail(Rate, "", "%s got over %d parts in %d s from %s", account.Login, most, seconds, from.Format(time.StampMilli))
					break
				}
			}
		}
	}
}

func (c *checker) isolation() {
	for i := range c.Submits {
		s := &c.Submits[i]
		m, account := c.messages[s.Phone], c.accounts[s.Login]
		switch {
		case m == nil:
			c.fail(Isolation, s.Phone, "reached %s, and no tenant sent it", s.Login)
		case !admits(account.Classes, m.Class) || !admits(account.Tenants, m.Tenant):
			c.fail(Isolation, s.Phone, "is %s of %s, and left by %s", m.Class, m.Tenant, s.Login)
		}
	}
}

func admits[T comparable](only []T, value T) bool {
	return len(only) == 0 || slices.Contains(only, value)
}
