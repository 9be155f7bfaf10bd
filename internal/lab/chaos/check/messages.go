package check

import (
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// heard wants a final status for every id that was acknowledged, and for every
// message that reached a carrier.
func (c *checker) heard() {
	for i := range c.Messages {
		m := &c.Messages[i]
		finals := c.finals[m.Phone]
		for _, id := range m.IDs {
			if !slices.ContainsFunc(finals, func(f Final) bool { return f.ID == id }) {
				c.fail(Heard, m.Phone, "was acknowledged to %s as %s, and no final status came", m.Tenant, id)
			}
		}
		if len(m.IDs) == 0 && len(finals) == 0 && len(c.submits[m.Phone]) > 0 {
			c.fail(Heard, m.Phone, "reached a carrier, and %s got no final status", m.Tenant)
		}
	}
	if c.Owed > 0 {
		c.fail(Heard, "", "%d receipts and replies were never taken from the carriers", c.Owed)
	}
}

// neighbours wants no refusal for a limit. The tenants of a history have none of their own
// and send little, so any that they meet is one that others have filled.
func (c *checker) neighbours() {
	for i := range c.Messages {
		if m := &c.Messages[i]; len(m.Refusals) > 0 {
			c.fail(Neighbours, m.Phone, "was %s of %s, which behaves, and was refused with %s", m.Class, m.Tenant, strings.Join(m.Refusals, ", "))
		}
	}
}

func (c *checker) oneFinal() {
	for phone, finals := range c.finals {
		m, first := c.messages[phone], finals[0].Status
		for _, final := range finals {
			switch {
			case m == nil || m.Tenant != final.Tenant:
				c.fail(Isolation, phone, "was reported to %s, which did not send it", final.Tenant)
			case final.Status != first:
				c.fail(OneFinal, phone, "ended as both %s and %s", first, final.Status)
			case m.Whole && !slices.Contains(m.IDs, final.ID):
				c.fail(OneFinal, phone, "was acknowledged as %v, and also ended as %s", m.IDs, final.ID)
			}
		}
		if record, ok := c.Records[phone]; !ok {
			c.fail(OneFinal, phone, "ended as %s, and the API does not know it", first)
		} else if record.Status != first {
			c.fail(OneFinal, phone, "ended as %s, and the API says %s", first, record.Status)
		}
	}
}

// truthful wants a cause for each final status. Nothing in a run may expire or be
// cancelled, and no limit on tries is within its reach.
func (c *checker) truthful() {
	for i := range c.Messages {
		m := &c.Messages[i]
		if finals := c.finals[m.Phone]; len(finals) > 0 && !c.hasCause(m, finals[0].Status) {
			c.fail(Truthful, m.Phone, "ended as %s, for which no carrier gave cause", finals[0].Status)
		}
	}
}

func (c *checker) hasCause(m *Message, status message.Status) bool {
	switch status {
	case message.Delivered:
		return c.arrivedWhole(m, func(s *Submit) bool { return s.Fate == Delivered })
	case message.Failed:
		neverJoined := !m.Whole && len(c.submits[m.Phone]) == 0
		return neverJoined || c.met(m, Refused) || c.met(m, Undelivered)
	case message.Unknown:
		return c.met(m, Unreported)
	}
	return false
}

func (c *checker) met(m *Message, fate Fate) bool {
	return slices.ContainsFunc(c.submits[m.Phone], func(s *Submit) bool { return s.Fate == fate })
}

// arrivedWhole reports whether a phone could join the parts that count into the
// message's text: they must share a login and a reference.
func (c *checker) arrivedWhole(m *Message, counts func(*Submit) bool) bool {
	submits := c.submits[m.Phone]
	return slices.ContainsFunc(submits, func(first *Submit) bool {
		parts := make([]string, first.Total)
		for _, s := range submits {
			if counts(s) && s.Login == first.Login && s.Ref == first.Ref && s.Total == first.Total {
				parts[s.Index-1] = s.Text
			}
		}
		return strings.Join(parts, "") == m.Text
	})
}

// replies allows a long reply to come in pieces, as it does when its parts are
// further apart than the assembly timeout.
func (c *checker) replies() {
	heard := map[string][]ReplyHeard{}
	for _, h := range c.RepliesHeard {
		heard[h.Phone] = append(heard[h.Phone], h)
	}
	for _, reply := range c.Replies {
		for i, part := range reply.Parts {
			has := func(h ReplyHeard) bool { return h.Tenant == reply.Tenant && strings.Contains(h.Text, part) }
			if !slices.ContainsFunc(heard[reply.Phone], has) {
				c.fail(Replies, reply.Phone, "part %d never reached %s", i+1, reply.Tenant)
			}
		}
		heard[reply.Phone] = slices.DeleteFunc(heard[reply.Phone], func(h ReplyHeard) bool { return h.Tenant == reply.Tenant })
	}
	for phone, strays := range heard {
		for _, stray := range strays {
			c.fail(Replies, phone, "reached %s, for which it was not meant", stray.Tenant)
		}
	}
}
