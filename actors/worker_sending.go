package actors

import (
	"context"
	"time"

	"github.com/shortwire-sms/shortwire/actors/trace"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
)

// exchange is one request to a supplier, and then its answer.
type exchange struct {
	worker *worker
	part   part
	with   *settings
	sent   time.Time
	answer supplier.Answer
}

// sendWaiting sends what the window, the rate and the breaker allow.
func (w *worker) sendWaiting() {
	f, size := w.feed, w.settings.session.Window
	if w.ending != nil {
		size = 0
	}
	allowed, waiting := f.allow(w.now, size), f.lanes.Waiting()
	room := f.room(allowed-w.open, size)
	switch count := min(room, waiting); {
	case f.paused:
		f.stopWaiting()
		w.adjustCredit() // Otherwise the parts that are handed back would come straight here again.
		w.takeParts(waiting, w.handBack)
	case count > 0:
		before := w.open
		w.takeParts(f.pace(w.now, count), w.send)
		room -= w.open - before
	default:
		f.stopWaiting()
	}
	f.lanes.Gate(f.paused || room > 0 && (waiting == 0 || f.resumeAt.IsZero()))
	w.showUsed(w.open)
	w.adjustCredit()
	w.arm()
}

// adjustCredit first posts the outcomes, since a refusal that bans the account must come before the credit is withdrawn.
func (w *worker) adjustCredit() {
	w.postBatch()
	if f, wanted := w.feed, w.feed.wantedCredit(w.now, w.settings.session.Window); wanted != f.credit {
		f.credit = wanted
		f.link.SetCredit(wanted)
	}
}

func (w *worker) takeParts(count int, use func(part)) {
	w.parts = w.feed.lanes.Take(w.parts[:0], count)
	for _, p := range w.parts {
		use(p)
	}
	clear(w.parts)
}

func (w *worker) handBack(p part) {
	work := w.batch()
	work.Outcomes = append(work.Outcomes, committer.Outcome{Delivery: p.delivery, Part: p.index, Answer: lifecycle.Answer{Fate: lifecycle.Unsent}})
}

func (w *worker) send(p part) {
	// A delivery has no Whole when it was claimed just before the channel changed its protocol.
	if p.tooLate(w.now) || p.delivery.Whole == nil {
		w.handBack(p)
		return
	}
	p.data().Written = true
	w.open++
	w.feed.unstored++
	x := &exchange{worker: w, part: p, with: w.settings, sent: w.now}
	w.account.addTrace(w.now, w.record, func() trace.Line { return trace.DescribeMessage(p.delivery.Whole, p.delivery.Ephemeral) })
	go x.run()
}

func (x *exchange) run() {
	w := x.worker
	x.answer.Fate = supplier.NotSent
	err := w.call(w.ctx, x.with, x.with.session.ResponseTimeout, func(ctx context.Context, s supplier.Supplier) error {
		x.answer.Fate = supplier.InDoubt // It stays so if the supplier panics.
		x.answer = s.Send(ctx, x.part.delivery.Whole)
		return nil
	})
	if err != nil {
		x.answer.Err = err
	}
	w.post(x)
}

func (w *worker) answered(x *exchange) {
	a, m, failures := &x.answer, w.meters(), 0
	outcome := committer.Outcome{Delivery: x.part.delivery, Part: x.part.index}
	if len(a.IDs) > 0 {
		outcome.CarrierID = plain(a.IDs[0], longestID)
	}
	switch a.Fate {
	case supplier.NotSent:
		outcome.Fate = lifecycle.Unsent
		w.leave(networkError, a.Err)
	case supplier.InDoubt:
		outcome.Fate, failures = lifecycle.TimedOut, 1
		m.timeouts.Inc()
		w.account.noisy.Warn().Err(a.Err).Stringer("id", x.part.delivery.ID).Msg("a message is in doubt")
	default:
		if x.describe(&outcome); a.Err != nil {
			w.account.noisy.Warn().Err(a.Err).Stringer("id", x.part.delivery.ID).Msg(a.Code)
		}
		m.results[outcome.Result].Inc()
		m.responseLatency.Update(w.now.Sub(x.sent).Seconds())
		failures = w.carrier.followResult(w.now, w.settings, &outcome.Answer, x.sent)
	}
	w.carrier.countResults(w.now, w.settings, 1, failures)
	w.account.addTrace(w.now, w.record, func() trace.Line { return trace.DescribeAnswer(x.part.delivery.Whole, a) })
	work := w.batch()
	work.Outcomes = append(work.Outcomes, outcome)
	addNews(work, w.account.key.id, &a.News, w.now)
	w.open--
	w.written++
}

// describe puts a supplier's answer in an outcome, with the account's overrides.
func (x *exchange) describe(outcome *committer.Outcome) {
	a := &x.answer
	if outcome.Result = a.Result; a.Result == protocol.Success {
		for i := 1; i < min(len(a.IDs), mostIDs); i++ {
			outcome.OtherIDs = append(outcome.OtherIDs, plain(a.IDs[i], longestID))
		}
		return
	}
	outcome.Code, outcome.Reason = plain(a.Code, longestCode), a.Reason
	if result, overridden := x.with.supply.account.Options.Shared().Results[a.Code]; overridden {
		outcome.Result = result
	}
}

// batch returns the work that the message in hand makes for the committer.
func (w *worker) batch() *committer.Work {
	if w.work == nil {
		w.work = new(committer.Work)
	}
	return w.work
}

func (w *worker) postBatch() {
	if work, written := w.work, w.written; work != nil {
		w.work, w.written = nil, 0
		work.Done = func(err error) { w.post(committed{w, written, err}) }
		w.account.gateway.env.Committer.Post(work)
	}
}
