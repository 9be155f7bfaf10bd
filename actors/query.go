package actors

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/protocol"
)

// questionsAtOnce is how many questions a session takes from the committer at a time.
const questionsAtOnce = 16

// queryRun asks a carrier about the parts whose receipts may have been lost with a link.
type queryRun struct {
	// linkProved is set once the new link has answered a probe.
	linkProved bool
	fetching   bool
	unasked    []committer.Question
	// resumeAt is when the account's rate allows the next one.
	resumeAt time.Time
}

// questions is the committer's answer.
type questions struct {
	run  *queryRun
	list []committer.Question
}

func (s *session) mayQuery() bool {
	limits := s.account.carrier
	return limits != nil && s.lease != nil && s.phase() == bound && s.conn.traits.Queries &&
		s.turn.settings.carrier.Query.Rate > 0 && !limits.noQueries.Load()
}

func (s *session) beginQueries() {
	if s.mayQuery() {
		s.conn.queries = new(queryRun)
		s.probe()
	}
}

func (s *session) gotQuestions(m questions) {
	if s.conn == nil || s.conn.queries != m.run {
		return
	}
	if m.run.fetching, m.run.unasked = false, m.list; len(m.list) == 0 {
		s.conn.queries = nil
	}
}

// sendQueries asks the next question if it is time, or fetches more.
func (s *session) sendQueries() {
	if s.conn == nil || s.conn.queries == nil {
		return
	}
	run := s.conn.queries
	if !s.mayQuery() {
		s.conn.queries = nil
		return
	}
	if len(run.unasked) > 0 {
		s.askNext(run)
	}
	if len(run.unasked) == 0 && run.linkProved && !run.fetching {
		run.fetching = true
		s.lease.link.Questions(questionsAtOnce, func(list []committer.Question) { s.post(questions{run, list}) })
	}
}

func (s *session) askNext(run *queryRun) {
	t := s.turn
	if !run.resumeAt.IsZero() && !s.due(run.resumeAt) {
		return
	}
	run.resumeAt = t.now.Add(time.Second / time.Duration(t.settings.carrier.Query.Rate))
	if s.conn.window.Len() >= t.settings.session.Window || !s.account.carrier.queries.AllowN(t.now, 1) {
		return
	}
	question := &run.unasked[0]
	if run.unasked = run.unasked[1:]; len(run.unasked) == 0 {
		run.resumeAt = time.Time{}
	}
	query := t.newRequest(protocol.Query)
	query.ID = t.bytes(question.CarrierID)
	query.Message.From, query.Message.FromNumbering = t.bytes(question.From), question.FromNumbering
	// A question that cannot be put leaves its part to wait for the receipt.
	if s.request(query) == nil {
		s.conn.window.Add(query.Seq, awaited{question: question}, t.now)
	}
}

func (s *session) queryAnswered(question *committer.Question, p *protocol.PDU) {
	switch s.turn.settings.classify(protocol.Query, p.Status) {
	case protocol.Success:
		if state := p.Report.State; state.Final() && state != protocol.Unknown {
			s.addReceipt(question.CarrierID, &p.Report, true)
		}
	case protocol.NotSupported:
		if !s.account.carrier.noQueries.Swap(true) {
			s.account.log.Info().Msg("the carrier does not answer queries; only its receipts will be used")
		}
	case protocol.Permanent:
		if p.Kind != protocol.Nack && s.turn.settings.carrier.Query.Resend {
			s.lease.link.Forgotten(*question)
		}
	default: // Nothing is learned.
	}
}
