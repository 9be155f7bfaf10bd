package actors

import (
	"context"
	"errors"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/shortwire-sms/shortwire/actors/mailbox"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

// worker is the actor of one slot of a supplier's account. It has up to a window of
// requests open, each on a goroutine of its own. A supplier that cannot be reached is
// a failure, which the account restarts after a backoff as it does a session's.
type worker struct {
	*handle
	carrier *carrierAccount
	// ctx ends with the worker, and with it every request.
	ctx    context.Context
	cancel context.CancelFunc
	// feed is nil until the supplier has been reached.
	feed    *feed
	boundAt time.Time
	open    int
	// ending is set once the worker only waits for its open requests.
	ending *ending
	timer  *time.Timer
	armed  time.Time

	// These are for the message in hand.
	now      time.Time
	settings *settings
	work     *committer.Work
	written  int
	parts    []part
}

// The messages of a worker. Each names its own, as it may be left from before a restart.
type (
	reached struct {
		worker *worker
		err    error
	}
	committed struct {
		worker  *worker
		written int
		err     error
	}
)

func newWorker(h *handle) *worker {
	w := &worker{handle: h, carrier: h.account.side.(*carrierAccount)}
	w.ctx, w.cancel = context.WithCancel(h.slot.ctx)
	return w
}

// Receive implements actor.Actor.
func (w *worker) Receive(ctx actor.Context) {
	w.now, w.settings = w.box.Now(), w.account.settings.Load()
	defer func() {
		if value := recover(); value != nil {
			w.leave(crashed, mailbox.Recovered(value))
			w.end(ctx)
		}
	}()
	switch m := ctx.Message().(type) {
	case *exchange:
		if m.worker == w && w.feed != nil {
			w.answered(m)
		}
	case committed:
		if m.worker == w && w.feed != nil {
			w.feed.stored(m.written, m.err, w.now)
		}
	case tick:
		if w.armed = (time.Time{}); w.feed != nil && w.feed.recheckDue(w.now) {
			w.batch()
		}
	case reached:
		if m.worker == w {
			w.reached(m.err)
		}
	case dismiss:
		w.leave(m.why, errByUs)
	case *actor.Started:
		w.connect()
	case *actor.Restarting, *actor.Stopping, *actor.Stopped:
		w.release()
		w.showPhase(absent)
		return
	}
	if w.settings.supply == nil {
		w.leave(reconfigured, errByUs)
	}
	if w.feed != nil {
		w.sendWaiting()
	}
	if w.ending != nil && w.open == 0 {
		w.end(ctx)
	}
}

func (w *worker) connect() {
	with := w.settings
	if with.supply == nil {
		return
	}
	w.history.tries++
	w.showPhase(connecting)
	go func() {
		err := w.account.logins.Wait(w.ctx)
		if err == nil {
			w.meters().attempts.Inc()
			err = w.call(w.ctx, with, with.session.LoginTimeout, func(ctx context.Context, s supplier.Supplier) error { return s.Connect(ctx) })
		}
		w.post(reached{w, err})
	}()
}

// call runs a supplier's code outside the actor, for a limited time. A panic is an error.
func (w *worker) call(ctx context.Context, with *settings, limit time.Duration, use func(context.Context, supplier.Supplier) error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = mailbox.Recovered(value)
		}
	}()
	s, err := w.carrier.supplier.get(with.supply, w.account.gateway.env.Network)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return use(ctx, s)
}

func (w *worker) reached(err error) {
	switch {
	case w.ending != nil:
	case errors.Is(err, supplier.ErrCredentials):
		w.leave(credentialsRefused, err)
	case err != nil:
		w.leave(unreachable, err)
	default:
		gateway := w.account.gateway
		w.feed, w.boundAt = &feed{lanes: w.box.NewLanes(), limits: w.carrier}, w.now
		gateway.unsettled.Add(1)
		w.feed.link = gateway.env.Committer.OpenCarrier(w.account.key.id, w.feed, 0)
		w.account.up.Add(1)
		w.showPhase(bound)
		w.history.recovered(w.now, w.meters())
		w.record.Recovered()
		w.meters().logins.Inc()
		w.account.noisy.Info().Str("session", w.record.Name()).Msg("the supplier is reached")
		if w.slot.number == 0 {
			gateway.unsettled.Go(w.poll)
		}
	}
}

// leave sends no more, and ends the worker once its requests have.
func (w *worker) leave(why reason, err error) {
	if w.ending == nil {
		w.ending = &ending{why: why, err: err, wasBound: w.feed != nil, lifetime: w.now.Sub(w.boundAt)}
		w.showPhase(draining)
	}
}

func (w *worker) end(ctx actor.Context) {
	if w.fenced() {
		w.ending.why, w.ending.err = fenced, errByUs
	}
	w.ending.loss = w.history.lost(w.now, w.ending.why)
	w.release()
	w.showPhase(down)
	ctx.(actor.Supervisor).EscalateFailure(w.ending, nil)
}

// release gives up everything that the worker holds. It may be called twice.
func (w *worker) release() {
	w.cancel()
	if w.timer != nil {
		w.timer.Stop()
	}
	if f := w.feed; f != nil {
		w.postBatch()
		w.feed = nil
		w.showUsed(0)
		w.account.up.Add(-1)
		w.box.DropLanes()
		f.close(w.account.gateway.unsettled.Done)
	}
}

// arm has the worker woken when its feed next needs it.
func (w *worker) arm() {
	at := w.feed.deadline()
	if at.IsZero() || !w.armed.IsZero() && !at.Before(w.armed) {
		return
	}
	if w.armed = at; w.timer == nil {
		w.timer = time.AfterFunc(at.Sub(w.now), func() { w.post(tick{}) })
	} else {
		w.timer.Reset(at.Sub(w.now))
	}
}
