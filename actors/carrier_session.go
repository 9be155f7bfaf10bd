package actors

import (
	"errors"
	"time"

	"github.com/shortwire-sms/shortwire/actors/window"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// maxOwedToCarrier bounds the receipts and replies of one connection that wait for the
// store. The session reads on past it, so that responses and keepalives still flow.
const maxOwedToCarrier = 65536

// carrierSession is a session's behaviour towards a carrier: it sends submits, acts
// on their results, and takes receipts and replies.
type carrierSession struct {
	session *session
	carrier *carrierAccount
	// results counts the submits that ended in this step, and errors the system errors among them.
	results, errors int
	// queries is set while the connection asks about receipts that may have been lost.
	queries *queryRun
	// replaceBy is set while the connection waits for a good moment to be replaced.
	replaceBy time.Time
}

func (*carrierSession) dialsOnDemand() bool { return false }

func (*carrierSession) sendsIn(mode protocol.Mode) bool { return mode.Sends() }

func (c *carrierSession) openLink(to committer.Sender, credit int) *committer.Link {
	s := c.session
	link := s.account.gateway.env.Committer.OpenCarrier(s.account.key.id, to, credit)
	if mailbox := s.handle; s.step.settings.wire.dialect.Traits().Replaces {
		link.OnReplacement(func(question *committer.Question) { mailbox.post(question) })
	}
	return link
}

// drainTimeout gives a submit all its time, as one left unanswered may cost a duplicate on a phone.
func (c *carrierSession) drainTimeout() time.Duration {
	return c.session.step.settings.session.ResponseTimeout
}

func (c *carrierSession) receive(m any) {
	switch m := m.(type) {
	case questions:
		c.gotQuestions(m)
	case *committer.Question:
		c.askToReplace(m)
	case replaceWhenClear:
		c.replaceWhenClear()
	}
}

func (c *carrierSession) beforeSending() {
	c.updateBreaker()
	c.replaceIfClear()
}

func (c *carrierSession) afterSending() { c.sendQueries() }

func (c *carrierSession) deadline() time.Time {
	if c.queries == nil {
		return c.replacementDeadline()
	}
	return sooner(c.replacementDeadline(), c.queries.resumeAt)
}

func (c *carrierSession) disconnected() { c.queries, c.replaceBy = nil, time.Time{} }

func (*carrierSession) serves(kind protocol.Kind) bool {
	return kind == protocol.Receipt || kind == protocol.Reply
}

func (c *carrierSession) serve(p *protocol.PDU) {
	switch s := c.session; {
	case s.conn.owed >= maxOwedToCarrier:
		s.meters().refused.Inc()
		s.conn.refuse(p.Request(), protocol.QueueFull)
	case p.Kind == protocol.Receipt:
		c.addReceipt(string(p.ID), &p.Report, false).owe(answer{request: p.Request()})
	default:
		c.addReply(p).owe(answer{request: p.Request()})
	}
}

func (c *carrierSession) addReceipt(carrierID string, report *protocol.Report, queried bool) *batch {
	s, at := c.session, c.doneAt(report)
	word := report.State.String()
	if string(report.Word) != word { // Nearly always it is, which saves a copy.
		word = string(report.Word)
	}
	b := s.step.batch()
	b.work.Receipts = append(b.work.Receipts, message.Receipt{
		Account: s.account.key.id, CarrierID: carrierID, Queried: queried,
		Report: message.Report{State: report.State, Word: word, Error: string(report.Error), At: message.At(at), Extras: report.Extras},
	})
	return b
}

// doneAt returns when a carrier's report says that it ended, which is not after its arrival.
func (c *carrierSession) doneAt(report *protocol.Report) time.Time {
	s, at := c.session, report.Done
	if zone := s.step.settings.carrier.TimeZone.Location; zone != nil && !at.IsZero() && !report.Zoned {
		wall := at.UTC().Add(s.conn.traits.ClockOffset)
		at = time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), 0, zone)
	}
	return sooner(at, s.step.now)
}

// addReply takes a reply. One that reads as a receipt is tried as that first.
func (c *carrierSession) addReply(p *protocol.PDU) *batch {
	m := &p.Message
	reply := committer.Reply{Account: c.session.account.key.id, From: string(m.From), Segment: keep(m.Segment), Extras: m.Extras}
	if len(m.To) > 0 {
		reply.To = string(m.To[0])
	}
	if len(m.Service) > 0 {
		reply.Extras = reply.Extras.With(protocol.ReplyService, string(m.Service))
	}
	if m.Priority != 0 {
		reply.Extras = reply.Extras.With(protocol.ReplyPriority, string([]byte{m.Priority}))
	}
	if len(p.ID) > 0 && m.Segment.Concat.Total == 0 {
		p.Report.Extras = m.Extras
		b := c.addReceipt(string(p.ID), &p.Report, false)
		b.work.Receipts[len(b.work.Receipts)-1].Otherwise = new(reply)
		return b
	}
	b := c.session.step.batch()
	b.work.Replies = append(b.work.Replies, reply)
	return b
}

func (c *carrierSession) answered(entry window.Entry[awaited], p *protocol.PDU) {
	if question := entry.Request.question; question != nil && question.Replacement != nil {
		c.replacementAnswered(question.Replacement, p.Status)
		return
	} else if question != nil {
		c.queryAnswered(question, p)
		return
	}
	s := c.session
	outcome := committer.Outcome{Answer: lifecycle.Answer{Result: classifySubmit(s.step.settings, p.Status)}}
	if outcome.Result == protocol.Success {
		outcome.CarrierID = string(p.ID)
	} else {
		outcome.Status, outcome.Code = p.Status, s.conn.dialect.StatusName(protocol.Submit, p.Status)
	}
	if s.sender.answered(&entry, outcome); !entry.Late {
		c.followResult(&outcome, entry.Sent)
	}
}

// classifySubmit says what a submit's result code means, with the account's overrides.
func classifySubmit(current *settings, code uint32) protocol.Result {
	if code != 0 {
		if result, overridden := current.carrier.Results[code]; overridden {
			return result
		}
	}
	return current.wire.dialect.Classify(protocol.Submit, code)
}

// followResult does what a submit's result asks of the link. What it asks of the
// message is for the committer.
func (c *carrierSession) followResult(outcome *committer.Outcome, sent time.Time) {
	s, t := c.session, c.session.step
	c.results++
	c.errors += c.carrier.followResult(t.now, t.settings, &outcome.Answer, sent)
	if outcome.Result == protocol.SessionInvalid && s.phase() == bound {
		s.leave(logout{
			why: sessionInvalid, err: errors.New("a submit was refused with " + outcome.Code),
			last: sendNothing, windowUntil: t.now.Add(linger),
		})
	}
}

func (c *carrierSession) timedOut() {
	c.results++
	c.errors++
}

// updateBreaker tells the account's breaker of the step's results.
func (c *carrierSession) updateBreaker() {
	if t := c.session.step; c.results > 0 {
		c.carrier.countResults(t.now, t.settings, c.results, c.errors)
		c.results, c.errors = 0, 0
	}
}
