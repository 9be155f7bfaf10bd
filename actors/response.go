package actors

import (
	"errors"
	"time"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/actors/window"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/protocol"
)

// breakerOpen is the failure that an account's own record shows.
const breakerOpen = "breaker_open"

var errBareNack = errors.New("the peer did not understand the request")

// takeResponse pairs a response with our request.
func (s *session) takeResponse(p *protocol.PDU, malformed error) {
	c, kind := s.conn, p.Kind
	if kind == protocol.Nack && !c.window.Holds(p.Seq) && (p.Seq == c.control || !c.loggedIn()) {
		kind = s.controlKind()
	}
	if p.Kind == protocol.Nack && p.Status == 0 {
		malformed = errBareNack
	}
	switch kind {
	case protocol.Login:
		if s.phase() == loggingIn {
			s.loginAnswered(p.Status, malformed)
		}
	case protocol.Logout:
		s.logoutAnswered()
	case protocol.Probe:
		s.probeAnswered(p.Status != 0 || p.Kind == protocol.Nack)
	default:
		s.requestAnswered(p, malformed)
	}
}

// controlKind returns the kind of the request that connection.control numbers.
func (s *session) controlKind() protocol.Kind {
	switch s.phase() {
	case loggingIn:
		return protocol.Login
	case loggingOut:
		return protocol.Logout
	default:
		return protocol.Probe
	}
}

func (s *session) requestAnswered(p *protocol.PDU, malformed error) {
	entry, known := s.conn.window.Answer(p.Seq)
	// Such a response says neither yes nor no.
	unclear := malformed != nil && p.Status == 0
	switch {
	case !known:
		s.account.noisy.Warn().Str("session", s.record.Name()).Stringer("kind", p.Kind).Uint32("seq", p.Seq).
			Uint32("status", p.Status).Msg("a response matches no request")
	case unclear:
		s.account.noisy.Warn().Str("session", s.record.Name()).Err(malformed).Msg("a response is unreadable")
		if entry.Request.question == nil && !entry.Late {
			s.timedOut(entry.Request.part)
		}
	case entry.Request.question != nil:
		s.queryAnswered(entry.Request.question, p)
	default:
		s.partAnswered(entry, p)
	}
}

func (s *session) partAnswered(entry window.Entry[awaited], p *protocol.PDU) {
	t, m, kind := s.turn, s.account.meters.Load(), entry.Request.sentAs
	outcome := committer.Outcome{Late: entry.Late, Answer: lifecycle.Answer{Result: t.settings.classify(kind, p.Status)}}
	if outcome.Result != protocol.Success {
		outcome.Status, outcome.Code = p.Status, s.conn.dialect.StatusName(kind, p.Status)
		if kind != protocol.Submit {
			outcome.Code = "tenant_refused: the tenant answered " + outcome.Code
		}
	} else if kind == protocol.Submit {
		outcome.CarrierID = string(p.ID)
	}
	s.settleWritten(entry.Request.part, outcome)
	if entry.Late {
		m.lateAnswers.Inc()
		return
	}
	m.results[outcome.Result].Inc()
	m.responseLatency.Update(t.now.Sub(entry.Sent).Seconds())
	if kind == protocol.Submit {
		s.heed(&outcome, entry.Sent)
	} else {
		s.adaptWindow(outcome.Result, t.now.Sub(entry.Sent))
	}
}

// heed does what a carrier's result asks of the link. What it asks of the
// message is for the committer.
func (s *session) heed(outcome *committer.Outcome, sent time.Time) {
	t, limits := s.turn, s.account.carrier
	t.results++
	switch outcome.Result {
	case protocol.Retry:
		t.errors++
	case protocol.Throttle:
		limits.pacer.Throttled(t.now, sent)
	case protocol.AccountFatal:
		if limits.breaker.Trip(t.now, t.settings.carrier.Breaker) {
			s.announcePause("the carrier refused the account with " + outcome.Code)
		}
	case protocol.SessionInvalid:
		if s.phase() == bound {
			s.leave(departure{
				why: sessionInvalid, err: errors.New("a submit was refused with " + outcome.Code),
				farewell: sayNothing, windowUntil: t.now.Add(linger),
			})
		}
	default: // The link is sound.
	}
}

func (s *session) timedOut(p part) {
	s.settleWritten(p, committer.Outcome{Answer: lifecycle.Answer{Fate: lifecycle.TimedOut}})
	s.account.meters.Load().timeouts.Inc()
	s.widened.Store(0)
	s.turn.results++
	s.turn.errors++
}

// judgeCarrier tells the breaker of the turn's results.
func (s *session) judgeCarrier() {
	t, limits := s.turn, s.account.carrier
	if limits != nil && t.results > 0 && limits.breaker.Record(t.now, t.settings.carrier.Breaker, t.results, t.errors) {
		s.announcePause("too many submits ended in system errors")
	}
}

func (s *session) announcePause(cause string) {
	a := s.account
	a.meters.Load().breakerOpenings.Inc()
	a.log.Error().Str("cause", cause).Stringer("pause", s.turn.settings.carrier.Breaker.Pause).Msg("the breaker is open")
	a.record.Failed(status.Failure{At: s.turn.now, Reason: breakerOpen, Cause: breakerOpen, Error: cause}, time.Time{})
	a.post(breakerOpened{})
}
