// Package committer is the one writer of messages. It works in rounds: gather all that
// is waiting, read what that needs, put each event to the lifecycle, make one synced
// write, and only then tell anyone. A round that fails is forgotten whole, so it may
// be run again. One goroutine owns all of its state.
package committer

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/protocol"
)

// ErrStopped refuses work that is posted after Stop.
var ErrStopped = errors.New("the gateway is stopping")

const (
	// maxConflicts bounds the tries of a commit that other nodes keep overtaking.
	maxConflicts = 50
	failurePause = 200 * time.Millisecond
	// crowdedInbox is how many records must wait for a round before the commit_turns bound names a tenant as its cause.
	crowdedInbox = 20_000
)

// Options are all required.
type Options struct {
	Store   store.Store
	IDs     *protocol.IDSource
	Config  *model.Config
	Rules   Rules
	Metrics *telemetry.Metrics
	Log     zerolog.Logger
}

// Committer is safe for concurrent use.
type Committer struct {
	*Monitor
	*history.Reader
	Reports *reports.Keeper

	store    store.Store
	inbox    inbox
	turns    *telemetry.Bound
	shortIDs shortIDs
	upkeep   *upkeep
	// noticesOwed is signalled when the store has notices that are not yet events.
	noticesOwed chan struct{}
	// round belongs to the committer's goroutine.
	round *round

	// ctx ends when Stop gives up waiting, or once the last round is done.
	ctx        context.Context
	cancel     context.CancelFunc
	stopped    chan struct{}
	background sync.WaitGroup
}

// Start reads what the store holds and starts committing.
func Start(o Options) (*Committer, error) {
	c := &Committer{
		Monitor: newMonitor(o), Reader: history.NewReader(o.Store),
		store: o.Store, inbox: inbox{posted: make(chan struct{}, 1)}, noticesOwed: make(chan struct{}, 1),
		shortIDs: shortIDs{store: o.Store, low: make(chan struct{}, 1)}, stopped: make(chan struct{}),
	}
	c.Reports = reports.NewKeeper(o.Store, c.config.Load)
	c.upkeep = newUpkeep(o, c.Reports)
	c.ctx, c.cancel = context.WithCancel(context.Background())
	balances := billing.NewWatch(o.Store, c.config.Load, c.SendNotices)
	c.round = newRound(c.ctx, o, c.Monitor, c.upkeep, balances)
	if err := errors.Join(noteRestore(c.round), refreshQueues(c.round, message.At(time.Now()), true)); err != nil {
		c.cancel()
		return nil, err
	}
	c.turns = o.Metrics.Bound("commit_turns", func() (used, limit int64) {
		size, _ := c.inbox.load()
		return int64(size), crowdedInbox
	})
	if len(o.Config.Listeners) > 0 {
		c.shortIDs.replenish(c.ctx)
	}
	go c.run()
	c.background.Go(func() { c.shortIDs.run(c.ctx) })
	c.background.Go(func() { c.upkeep.run(c.ctx, c.Monitor) })
	c.background.Go(func() { c.watchNotices(o.Log) })
	c.background.Go(func() { balances.Run(c.ctx, sweepEvery, o.Log) })
	if wakeups := o.Store.Wakeups(); wakeups != nil {
		c.background.Go(func() { c.follow(wakeups) })
	}
	return c, nil
}

// Stop commits what has been posted and ends the committer. Close links first, so
// that what they have in flight is settled. When ctx ends it stops waiting for the store.
func (c *Committer) Stop(ctx context.Context) {
	c.inbox.stop()
	select {
	case <-c.stopped:
	case <-ctx.Done():
	}
	c.cancel()
	<-c.stopped
	c.background.Wait()
}

// Apply changes the configuration.
func (c *Committer) Apply(cfg *model.Config) {
	c.config.Store(cfg)
	if len(cfg.Listeners) > 0 {
		signal(c.shortIDs.low)
	}
	c.inbox.post(job{prepare: func(r *round) { r.configure(cfg) }})
}

// SetElsewhere says which accounts have a connection on another node.
func (c *Committer) SetElsewhere(accounts []string) {
	c.inbox.post(job{prepare: func(r *round) { r.queues.SetElsewhere(accounts) }})
}

// Post hands work over. It never blocks: callers bound what they have waiting.
func (c *Committer) Post(w *Work) { c.inbox.post(c.jobOf(w)) }

// Do posts work and waits for its commit. It does not call w.Done.
func (c *Committer) Do(w *Work) error { return <-c.submit(c.jobOf(w)) }

func (c *Committer) jobOf(w *Work) job {
	j := job{work: w, done: w.Done, turn: turnOf(w)}
	if j.turn.size > 0 {
		c.backlog.expect(j.turn)
	}
	return j
}

func (c *Committer) submit(j job) <-chan error {
	result := make(chan error, 1)
	j.done = func(err error) { result <- err }
	c.inbox.post(j)
	return result
}

// ask runs a step in the next round, and returns its answer once that is committed.
func ask[T any](ctx context.Context, c *Committer, step func(*round) (T, error)) (T, error) {
	return askInTurn(ctx, c, turn{}, step)
}

// askInTurn is ask for a step that a tenant may repeat at will, or that is bulk work.
func askInTurn[T any](ctx context.Context, c *Committer, t turn, step func(*round) (T, error)) (T, error) {
	var answer, none T
	var refusal error
	select {
	case err := <-c.submit(job{turn: t, step: func(r *round) { answer, refusal = step(r) }}):
		if err != nil {
			return none, err
		}
		return answer, refusal
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func (c *Committer) run() {
	defer close(c.stopped)
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	var jobs []job
	for {
		now := time.Now()
		taken, rest, stopping := c.inbox.take(emptied(jobs), now)
		jobs = taken
		switch wait := min(c.round.schedule.next(), c.round.overdue.next()).Sub(message.At(now)); {
		case len(jobs) == 0 && stopping:
			return
		case len(jobs) > 0 || wait <= 0:
			c.commit(jobs)
			if size, last := c.inbox.load(); size >= crowdedInbox && last != "" {
				c.turns.Press(c.tenantName(last))
			}
		default:
			timer.Reset(min(wait, cmp.Or(rest, wait)))
			select {
			case <-c.inbox.posted:
			case <-timer.C:
			}
		}
	}
}

// commit sees jobs through to one answer each.
func (c *Committer) commit(jobs []job) {
	r := c.round
	r.gather(jobs)
	err := r.try(jobs)
	for conflicts := 1; errors.Is(err, store.ErrConflict) && conflicts < maxConflicts; conflicts++ {
		time.Sleep(rand.N(time.Duration(conflicts) * 200 * time.Microsecond))
		err = r.try(jobs)
	}
	c.noteHealth(err)
	if err == nil {
		r.queues.noteMoves(r.batch.Changes)
	}
	// A sender that has its answer is judged by the new counts.
	c.backlog.settle(jobs, r.queues.inRound)
	for i := range jobs {
		if done := jobs[i].done; done != nil {
			done(err)
		}
	}
	if err != nil {
		r.schedule.pause = message.At(time.Now()).Add(failurePause)
		return
	}
	r.confirm()
}

// follow notes the queues that other nodes add to.
func (c *Committer) follow(wakeups <-chan string) {
	for {
		select {
		case <-c.ctx.Done():
			return
		case name, ok := <-wakeups:
			if !ok {
				return
			}
			c.inbox.post(job{prepare: func(r *round) { r.queues.noteAddition(name) }})
		}
	}
}
