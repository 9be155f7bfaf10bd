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
func (s *session) takeSubmit(p *protocol.PDU) {
	why := s.tenantRefusal()
	switch recipients := len(p.Message.To); {
	case why != 0:
	case recipients == 0 || recipients > protocol.MaxRun:
		why = protocol.BadRecipient
	default:
		why = s.admit(p)
	}
	if why != 0 {
		s.account.meters.Load().refused.Inc()
		s.refuse(p.Request(), why)
	}
}

// tenantRefusal says why the session takes no work from its tenant now, or returns 0.
func (s *session) tenantRefusal() protocol.Refusal {
	switch {
	case !s.conn.mode.Sends():
		return protocol.WrongState
	case s.phase() != bound:
		return protocol.Unavailable
	case s.conn.owed >= maxOwedToTenant:
		return protocol.QueueFull
	default:
		return 0
	}
}

func (s *session) admit(p *protocol.PDU) protocol.Refusal {
	t, env := s.turn, &s.account.gateway.env
	if err := s.readSubmit(&p.Message); err != nil {
		return protocol.BadContent
	}
	t.request.FirstID = env.IDs.Next(t.now, len(t.request.To))
	t.decisions = env.Admission.Admit(t.decisions[:0], t.settings.tenant, &t.request, t.now)
	defer clear(t.decisions)

	first := slices.IndexFunc(t.decisions, func(d admission.Decision) bool { return d.Message != nil })
	refused := slices.IndexFunc(t.decisions, func(d admission.Decision) bool { return d.Refusal != nil })
	if first < 0 || refused >= 0 && !s.conn.traits.PartialSubmit {
		return t.decisions[refused].Refusal.Why
	}
	id, err := s.tenantID(p, t.decisions[first].Message.ID)
	if err != nil {
		return protocol.Unavailable
	}
	s.queueSubmit(answer{request: p.Request(), id: id})
	return 0
}

// readSubmit fills the turn's request.
func (s *session) readSubmit(m *protocol.Message) (err error) {
	r := &s.turn.request
	*r = admission.Request{
		From: reuse(r.From, m.From), FromNumbering: m.FromNumbering, To: r.To[:0],
		Priority: m.Priority, HasPriority: true, Service: reuse(r.Service, m.Service),
		SendAt: m.SendAt, ValidUntil: m.ValidUntil,
		Origin: message.Origin{Via: s.conn.dialect.Family(), Receipt: m.Receipt},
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

// reuse saves a copy when a field is the same as in the submit before.
func reuse(before string, field []byte) string {
	if before == string(field) {
		return before
	}
	return string(field)
}

// tenantID returns the id by which the tenant will know a submit.
func (s *session) tenantID(p *protocol.PDU, id protocol.ID) (string, error) {
	switch traits := &s.conn.traits; {
	case traits.SenderIDs:
		return string(p.ID), nil
	case traits.ShortIDs:
		short, err := s.account.gateway.env.Committer.ShortID()
		return protocol.ID(short).String()[8:], err
	default:
		return s.formatID(id), nil
	}
}

func (s *session) formatID(id protocol.ID) string {
	s.turn.arena = s.conn.dialect.AppendID(s.turn.arena[:0], id)
	return string(s.turn.arena)
}

// queueSubmit puts the turn's decisions in a batch.
func (s *session) queueSubmit(a answer) {
	t, traits := s.turn, &s.conn.traits
	several := len(t.decisions) > 1
	var b *batch
	if several && !traits.PartialSubmit {
		b = s.newBatch()
		b.work.Whole = true
	} else {
		b = s.submitBatch()
	}
	a.first = len(b.work.Submits)
	alias := traits.SenderIDs || traits.ShortIDs || several && !traits.RecipientIDs
	for i, decision := range t.decisions {
		to, m := t.request.To[i], decision.Message
		if m == nil {
			a.refused = append(a.refused, s.refusedRecipient(to, decision.Refusal))
			continue
		}
		id := a.id
		if traits.RecipientIDs && i > 0 {
			id = s.formatID(m.ID)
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
		s.postBatch() // What came before it is stored before it.
		s.account.gateway.env.Committer.Post(&b.work)
	}
}

func (s *session) refusedRecipient(to string, refusal *message.Refusal) protocol.RefusedRecipient {
	return protocol.RefusedRecipient{To: []byte(to), Status: s.conn.dialect.Status(protocol.Submit, refusal.Why)}
}

// submitResponse answers a submit that the committer has stored, or refused by a limit of its own.
func (s *session) submitResponse(a *answer, submits []committer.Submit) *protocol.PDU {
	stored := len(submits)
	for i := range submits {
		refusal := submits[i].Refusal
		if refusal == nil {
			continue
		}
		if stored--; stored == 0 || a.to == nil {
			return s.refusal(a.request, refusal.Why)
		}
		a.refused = append(a.refused, s.refusedRecipient(a.to[i], refusal))
	}
	response := s.turn.newResponse(a.request, 0)
	response.ID, response.Refused = s.turn.bytes(a.id), a.refused
	return response
}
