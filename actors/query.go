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
	fetching bool
	unasked  []committer.Question
	// resumeAt is when the account's rate allows the next one.
	resumeAt time.Time
}

// questions is the committer's answer.
type questions struct {
	run  *queryRun
	list []committer.Question
}

func (c *carrierSession) mayQuery() bool {
	s := c.session
	return s.sender != nil && s.phase() == bound && s.conn.traits.Queries &&
		s.step.settings.carrier.Query.Rate > 0 && !c.carrier.noQueries.Load()
}

// reconnected begins a run of queries, which waits until the new link has answered a probe.
func (c *carrierSession) reconnected() {
	if c.mayQuery() {
		c.queries = new(queryRun)
		c.session.conn.probe()
	}
}

func (c *carrierSession) gotQuestions(m questions) {
	if c.queries != m.run {
		return
	}
	if m.run.fetching, m.run.unasked = false, m.list; len(m.list) == 0 {
		c.queries = nil
	}
}

// sendQueries asks the next question if it is time, or fetches more.
func (c *carrierSession) sendQueries() {
	if c.queries == nil {
		return
	}
	s, run := c.session, c.queries
	if !c.mayQuery() {
		c.queries = nil
		return
	}
	if len(run.unasked) > 0 {
		c.askNext(run)
	}
	if len(run.unasked) == 0 && s.conn.proved && !run.fetching {
		run.fetching = true
		s.sender.link.Questions(questionsAtOnce, func(list []committer.Question) { s.post(questions{run, list}) })
	}
}

func (c *carrierSession) askNext(run *queryRun) {
	s, t := c.session, c.session.step
	if !run.resumeAt.IsZero() && !t.due(run.resumeAt) {
		return
	}
	run.resumeAt = t.now.Add(time.Second / time.Duration(t.settings.carrier.Query.Rate))
	if s.conn.window.Len() >= t.settings.session.Window || !c.carrier.queries.AllowN(t.now, 1) {
		return
	}
	question := &run.unasked[0]
	if run.unasked = run.unasked[1:]; len(run.unasked) == 0 {
		run.resumeAt = time.Time{}
	}
	query := t.requestAbout(protocol.Query, question)
	// A question that cannot be put leaves its part to wait for the receipt.
	if s.conn.request(query) == nil {
		s.conn.window.Add(query.Seq, awaited{question: question}, t.now)
	}
}

func (c *carrierSession) queryAnswered(question *committer.Question, p *protocol.PDU) {
	switch s := c.session; s.step.settings.wire.dialect.Classify(protocol.Query, p.Status) {
	case protocol.Success:
		if state := p.Report.State; state.Final() && state != protocol.Unknown {
			c.addReceipt(question.CarrierID, &p.Report, true)
		}
	case protocol.NotSupported:
		if !c.carrier.noQueries.Swap(true) {
			s.account.log.Info().Msg("the carrier does not answer queries; only its receipts will be used")
		}
	case protocol.Permanent:
		if p.Kind != protocol.Nack && s.step.settings.carrier.Query.Resend {
			s.sender.link.Forgotten(*question)
		}
	default: // Nothing is learned.
	}
}
