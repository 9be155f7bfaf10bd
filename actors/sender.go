package actors

import (
	"github.com/shortwire-sms/shortwire/actors/window"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// awaited is a request in the window: a part, or else a question.
type awaited struct {
	part
	// sentAs repeats the part's kind, so that an answer need not read a delivery that has left the processor's cache.
	sentAs   protocol.Kind
	question *committer.Question
}

// sender writes a feed's parts on a session's connection, and reports their outcomes.
// It outlasts a connection that rests.
type sender struct {
	feed
	session *session
}

func (s *session) openSender() {
	t := s.step
	t.postBatches()
	n := &sender{feed: feed{lanes: s.box.NewLanes(), limits: s.account.side}, session: s}
	s.sender = n
	n.allowance()
	n.credit = n.wantedCredit(t.now, s.windowSize(t.settings))
	s.account.gateway.unsettled.Add(1)
	n.link = s.side.openLink(&n.feed, n.credit)
}

// allowance returns how much of the window may be used now.
func (n *sender) allowance() int {
	s := n.session
	size := s.windowSize(s.step.settings)
	if s.leavingForGood() || s.side.holdsBack() {
		size = 0
	}
	return n.allow(s.step.now, size)
}

func (n *sender) adjustCredit() {
	s, t := n.session, n.session.step
	if wanted := n.wantedCredit(t.now, s.windowSize(t.settings)); wanted != n.credit {
		// A refusal that bans the account must come first, or its marketing would fail over.
		t.postBatches()
		n.credit = wanted
		n.link.SetCredit(wanted)
	}
}

// sendWaiting sends what the window and the rate allow, and sets the mailbox's
// gate so that more deliveries wake the session only if it could act on them.
func (n *sender) sendWaiting() {
	s, allowed, wake := n.session, n.allowance(), true
	switch waiting := n.lanes.Waiting(); {
	case n.paused:
		n.stopWaiting()
		n.adjustCredit() // Otherwise the parts that are handed back would come straight here again.
		n.takeParts(waiting, n.handBack)
	case s.phase() == bound:
		wake = n.sendParts(allowed, waiting)
	case s.phase() == idle && waiting > 0:
		s.dialler.dial()
		wake = false
	default:
		n.stopWaiting()
		wake = s.phase() == idle
	}
	n.lanes.Gate(wake)
}

// sendParts reports whether there is room for more at once.
func (n *sender) sendParts(allowed, waiting int) bool {
	s, t := n.session, n.session.step
	before := s.conn.window.Len()
	room := n.room(allowed-before, s.windowSize(t.settings))
	count := min(room, waiting)
	if count <= 0 {
		n.stopWaiting()
		return room > 0
	}
	n.takeParts(n.pace(t.now, count), n.sendPart)
	return n.resumeAt.IsZero() && s.conn.window.Len()-before < room
}

func (n *sender) takeParts(count int, use func(part)) {
	t := n.session.step
	t.parts = n.lanes.Take(t.parts[:0], count)
	for _, p := range t.parts {
		use(p)
	}
	clear(t.parts)
}

func (n *sender) handBack(p part) {
	n.settle(p, committer.Outcome{Answer: lifecycle.Answer{Fate: lifecycle.Unsent}})
}

func (n *sender) sendPart(p part) {
	s, t, data := n.session, n.session.step, p.data()
	if p.tooLate(t.now) || p.delivery.Whole != nil {
		n.handBack(p)
		return
	}
	request := t.requestFor(p)
	if err := s.conn.request(request); err != nil {
		s.meters().unsendable.Inc()
		s.account.noisy.Warn().Err(err).Stringer("id", p.delivery.ID).Msg("a part cannot be encoded")
		n.settle(p, committer.Outcome{Answer: lifecycle.Answer{Fate: lifecycle.Answered, Result: protocol.Reroute, Code: err.Error()}})
		return
	}
	if data.Written = true; s.conn.traits.SenderIDs && request.Kind == protocol.Submit {
		data.SentID = string(request.ID)
	}
	n.unstored++
	s.conn.window.Add(request.Seq, awaited{part: p, sentAs: request.Kind}, t.now)
}

// answered reports the outcome of a part that the peer has answered, and counts it.
func (n *sender) answered(entry *window.Entry[awaited], outcome committer.Outcome) {
	outcome.Late = entry.Late
	n.settleWritten(entry.Request.part, outcome)
	m := n.session.meters()
	if entry.Late {
		m.lateAnswers.Inc()
		return
	}
	m.results[outcome.Result].Inc()
	m.responseLatency.Update(n.session.step.now.Sub(entry.Sent).Seconds())
}

func (n *sender) timedOut(p part) {
	n.settleWritten(p, committer.Outcome{Answer: lifecycle.Answer{Fate: lifecycle.TimedOut}})
	n.session.meters().timeouts.Inc()
	n.session.side.timedOut()
}

// settle reports the one outcome of a part.
func (n *sender) settle(p part, outcome committer.Outcome) {
	b := n.session.step.batch()
	outcome.Delivery, outcome.Part = p.delivery, p.index
	b.work.Outcomes = append(b.work.Outcomes, outcome)
}

// settleWritten is settle for a part that reached the socket.
func (n *sender) settleWritten(p part, outcome committer.Outcome) {
	if n.session.conn.traits.SenderIDs && p.kind() == protocol.Submit {
		outcome.CarrierID = p.data().SentID
	}
	if !outcome.Late {
		n.session.step.batch().written++
	}
	n.settle(p, outcome)
}

func (p part) kind() protocol.Kind {
	switch event := p.delivery.Event; {
	case event == nil:
		return protocol.Submit
	case event.Kind == message.Reply:
		return protocol.Reply
	default:
		return protocol.Receipt
	}
}
