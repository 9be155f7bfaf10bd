package actors

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// takeSubmit admits a tenant's submit. It is answered once it is stored.
func (n *tenantSession) takeSubmit(p *protocol.PDU) {
	s, why := n.session, n.refusal()
	switch recipients, unreadable := len(p.Message.To), n.readSubmit(p); {
	case why != 0:
	case recipients == 0 || recipients > protocol.MaxRun:
		why = protocol.BadRecipient
	case unreadable != nil:
		why = protocol.BadContent
	}
	if why != 0 {
		s.step.recordRefused(nil, sessionRefusals[why])
	} else {
		why = n.admit(p)
	}
	if why != 0 {
		s.meters().refused.Inc()
		s.conn.refuse(p.Request(), why)
	}
}

func (n *tenantSession) admit(p *protocol.PDU) protocol.Refusal {
	s := n.session
	t, env := s.step, &s.account.gateway.env
	t.request.FirstID = env.IDs.Next(t.now, len(t.request.To))
	t.decisions = env.Admission.Admit(t.decisions[:0], t.settings.tenant, &t.request, t.now)
	defer clear(t.decisions)

	first := slices.IndexFunc(t.decisions, func(d admission.Decision) bool { return d.Message != nil })
	refused := slices.IndexFunc(t.decisions, func(d admission.Decision) bool { return d.Refusal != nil })
	if first < 0 || refused >= 0 && !s.conn.traits.PartialSubmit {
		refusal := t.decisions[refused].Refusal
		t.recordRefused(t.decisions, admission.ForOthers(refusal))
		return refusal.Why
	}
	id, err := n.tenantID(p, t.decisions[first].Message.ID)
	if err != nil {
		t.recordRefused(t.decisions, admission.StoreUnavailable)
		return protocol.Unavailable
	}
	if refused >= 0 {
		t.recordRefused(t.decisions, nil)
	}
	n.queueSubmit(answer{request: p.Request(), id: id})
	return 0
}

// readSubmit fills the step's request.
func (n *tenantSession) readSubmit(p *protocol.PDU) (err error) {
	s, r, m := n.session, &n.session.step.request, &p.Message
	*r = admission.Request{
		From: reuse(r.From, m.From), FromNumbering: m.FromNumbering, To: r.To[:0],
		Priority: m.Priority, HasPriority: true, Service: reuse(r.Service, m.Service),
		SendAt: m.SendAt, ValidUntil: m.ValidUntil,
		ToNumbering: m.ToNumbering, Extras: m.Extras, Terms: p.Terms, Origin: originOf(s.conn.dialect.Family(), m),
	}
	for _, to := range m.To {
		r.To = append(r.To, string(to))
	}
	if m.Segment.Concat.Total > 1 {
		r.Fragment = new(keep(m.Segment))
		return nil
	}
	r.Content, err = text.Join([]text.Segment{m.Segment})
	return err
}

// submittedInParts, as a bound message's Origin.Flags, stands in place of its submit's coding.
const submittedInParts = 0x100

// originOf keeps a submit's coding in Flags, since a replacement does not repeat it.
func originOf(family string, m *protocol.Message) message.Origin {
	origin := message.Origin{Via: family, Receipt: m.Receipt, Progress: m.Receipt&protocol.OnProgress != 0}
	switch {
	case m.Segment.Concat.Total > 1:
		origin.Flags = submittedInParts
	case family == protocol.FamilySMPP:
		origin.Flags = uint16(m.Segment.Coding)
	}
	return origin
}

// reuse saves a copy when a field is the same as in the submit before.
func reuse(before string, field []byte) string {
	if before == string(field) {
		return before
	}
	return string(field)
}

// tenantID returns the id by which the tenant will know a submit.
func (n *tenantSession) tenantID(p *protocol.PDU, id protocol.ID) (string, error) {
	s := n.session
	switch traits := &s.conn.traits; {
	case traits.SenderIDs:
		return string(p.ID), nil
	case traits.ShortIDs:
		short, err := s.account.gateway.env.Committer.ShortID()
		return protocol.ID(short).String()[8:], err
	default:
		return n.formatID(id), nil
	}
}

func (n *tenantSession) formatID(id protocol.ID) string {
	s := n.session
	s.step.arena = s.conn.dialect.AppendID(s.step.arena[:0], id)
	return string(s.step.arena)
}

// queueSubmit puts the step's decisions in a batch.
func (n *tenantSession) queueSubmit(a answer) {
	s := n.session
	t, traits := s.step, &s.conn.traits
	several := len(t.decisions) > 1
	// A batch takes its turn by its lowest class, so each run of one class has a batch of its own.
	first := slices.IndexFunc(t.decisions, func(d admission.Decision) bool { return d.Message != nil })
	if t.submits != nil && t.submits.work.Submits[0].Message.Class != t.decisions[first].Message.Class {
		t.postBatches()
	}
	var b *batch
	if several && !traits.PartialSubmit {
		b = t.newBatch()
		b.work.Whole = true
	} else {
		b = t.submitBatch()
	}
	a.first = len(b.work.Submits)
	alias := traits.SenderIDs || traits.ShortIDs || several && !traits.RecipientIDs
	for i, decision := range t.decisions {
		to, m := t.request.To[i], decision.Message
		if m == nil {
			a.refused = append(a.refused, refusedRecipient(s.conn, to, decision.Refusal))
			continue
		}
		id := a.id
		if traits.RecipientIDs && i > 0 {
			id = n.formatID(m.ID)
		}
		if m.Origin.IDs = []string{id}; to != m.To {
			m.Origin.To = to
		}
		if several && traits.PartialSubmit {
			a.to = append(a.to, to)
		}
		b.work.Submits = append(b.work.Submits, committer.Submit{Message: m, Alias: alias})
	}
	a.count = len(b.work.Submits) - a.first
	if b.owe(a); b.work.Whole {
		t.postBatches() // What came before it is stored before it.
		s.account.gateway.env.Committer.Post(&b.work)
	}
}

func refusedRecipient(c *connection, to string, refusal *message.Refusal) protocol.RefusedRecipient {
	return protocol.RefusedRecipient{To: []byte(to), Status: c.dialect.Status(protocol.Submit, refusal.Why)}
}

// submitResponse answers a submit that the committer has stored, or refused by a limit of its own.
func submitResponse(c *connection, a *answer, submits []committer.Submit) *protocol.PDU {
	stored := len(submits)
	for i := range submits {
		refusal := submits[i].Refusal
		if refusal == nil {
			continue
		}
		if stored--; stored == 0 || a.to == nil {
			return c.refusal(a.request, refusal.Why)
		}
		a.refused = append(a.refused, refusedRecipient(c, a.to[i], refusal))
	}
	t := c.session.step
	response := t.newResponse(a.request, 0)
	response.ID, response.Refused = t.bytes(a.id), a.refused
	return response
}
