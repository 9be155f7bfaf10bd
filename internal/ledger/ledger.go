// Package ledger is the one committer. It turns everything that is waiting into
// one synced write, applies the rules of a message's life on the way, and lends
// claimed work to the links that have credit for it.
//
// One goroutine owns all of its state. It works in rounds: read what the waiting
// work needs, apply the work in memory, commit, and only then tell anyone. A
// round that fails is forgotten whole, so each step may be run again.
package ledger

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/dispatch"
	"github.com/shortwire-sms/shortwire/internal/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/protocol"
)

// ErrStopped refuses work that is posted after Stop.
var ErrStopped = errors.New("the gateway is stopping")

// A round takes no more work once it has this many submits, so that a large
// batch delays an urgent message by little.
const maxRoundSubmits = 4096

// Options are what a ledger needs.
type Options struct {
	Store   store.Store
	IDs     *protocol.IDSource
	Config  *config.Config
	Rules   Rules
	Metrics *telemetry.Metrics
	Log     zerolog.Logger
}

type (
	dispatcher = dispatch.Dispatcher[head, *Link]
	queue      = dispatch.Queue[head, *Link]
)

// Ledger is safe for concurrent use.
type Ledger struct {
	store  store.Store
	shared bool
	ids    *protocol.IDSource
	rules  Rules
	log    zerolog.Logger
	// latest is the configuration for calls made on other goroutines.
	latest   atomic.Pointer[config.Config]
	monitor  monitor
	shortIDs shortIDs

	mu       sync.Mutex
	inbox    []job
	stopping bool
	posted   chan struct{}
	// ctx ends when Stop gives up waiting, or once the last round is done.
	ctx        context.Context
	cancel     context.CancelFunc
	stopped    chan struct{}
	background sync.WaitGroup
	journals   journals

	// The rest belongs to the ledger's goroutine.
	config     *config.Config
	dispatcher *dispatcher
	accounts   map[dispatch.Account]*account
	cache      cache
	holds      map[dispatch.Stream]Hold
	refs       concatRefs
	clock      schedule
	// settled are the ended loan parts that have yet to be stored.
	settled   []Outcome
	lingering []lingerer
	// suspects may be claimed by this process, though it has forgotten them.
	suspects []suspect
	// spoilt is set from a failed try until the next commit.
	spoilt bool
	round  round
}

// cache holds what the round has touched, and what this process has claimed.
type cache struct {
	items   map[protocol.ID]*item
	entries map[store.Key]*entry
}

// job is one entry of the inbox. Any of its fields may be set.
type job struct {
	// first runs once, before the round, for what touches no stored state.
	first func(now message.Time)
	work  *Work
	// step runs in each try of the round, and done when the round has ended.
	step func(*round)
	done func(error)
}

// Start reads what the store holds and starts the committer.
func Start(o Options) (*Ledger, error) {
	l := &Ledger{
		store: o.Store, ids: o.IDs, rules: o.Rules, log: o.Log, config: o.Config,
		posted: make(chan struct{}, 1), stopped: make(chan struct{}),
		journals:   journals{written: make(chan struct{}, 1), full: make(chan struct{}, 1)},
		dispatcher: dispatch.New[head, *Link](o.Config, o.Rules.Tiers),
		accounts:   map[dispatch.Account]*account{},
		cache:      cache{map[protocol.ID]*item{}, map[store.Key]*entry{}},
		shared:     o.Store.Shared(),
	}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	l.latest.Store(o.Config)
	l.round.Ledger = l
	l.refs.seed(o.Store.Code())
	l.monitor.start(o.Metrics)
	l.learnAccounts()
	if err := l.survey(message.At(time.Now()), true); err != nil {
		l.cancel()
		return nil, err
	}
	go l.run()
	l.background.Go(l.tidy)
	if wakeups := o.Store.Wakeups(); wakeups != nil {
		l.background.Go(func() { l.follow(wakeups) })
	}
	return l, nil
}

// Stop commits what has been posted and ends the committer. Close links first,
// so that their loans are settled. When ctx ends it stops waiting for the store.
func (l *Ledger) Stop(ctx context.Context) {
	l.mu.Lock()
	l.stopping = true
	l.mu.Unlock()
	signal(l.posted)
	select {
	case <-l.stopped:
	case <-ctx.Done():
	}
	l.cancel()
	<-l.stopped
	l.background.Wait()
}

// Apply changes the configuration.
func (l *Ledger) Apply(cfg *config.Config) {
	l.latest.Store(cfg)
	l.post(job{first: func(message.Time) {
		l.config = cfg
		l.dispatcher.Configure(cfg)
		l.learnAccounts()
		l.clock.survey = 0
	}})
}

// SetElsewhere says which accounts have a connection on another node.
func (l *Ledger) SetElsewhere(accounts []dispatch.Account) {
	l.post(job{first: func(message.Time) { l.dispatcher.SetElsewhere(accounts) }})
}

// Post hands work over. It never blocks: callers bound what they have waiting.
func (l *Ledger) Post(w *Work) { l.post(job{work: w, done: w.Done}) }

// Do posts work and waits for its commit. It does not call w.Done.
func (l *Ledger) Do(w *Work) error { return l.await(context.Background(), job{work: w}) }

func (l *Ledger) await(ctx context.Context, j job) error {
	result := make(chan error, 1)
	j.done = func(err error) { result <- err }
	l.post(j)
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *Ledger) post(j job) {
	l.mu.Lock()
	stopping, first := l.stopping, len(l.inbox) == 0
	if !stopping {
		l.inbox = append(l.inbox, j)
	}
	l.mu.Unlock()
	switch {
	case stopping && j.done != nil:
		j.done(ErrStopped)
	case first:
		signal(l.posted)
	}
}

// take moves a round's worth of the inbox to jobs.
func (l *Ledger) take(jobs []job) (_ []job, stopping bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	n, submits := 0, 0
	for ; n < len(l.inbox) && submits < maxRoundSubmits; n++ {
		if w := l.inbox[n].work; w != nil {
			submits += len(w.Submits)
		}
	}
	jobs = append(jobs, l.inbox[:n]...)
	rest := copy(l.inbox, l.inbox[n:])
	clear(l.inbox[rest:])
	l.inbox = l.inbox[:rest]
	return jobs, l.stopping
}

func (l *Ledger) run() {
	defer close(l.stopped)
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	var jobs []job
	for {
		clear(jobs)
		var stopping bool
		jobs, stopping = l.take(jobs[:0])
		now := message.At(time.Now())
		wait := l.clock.next().Sub(now)
		switch {
		case len(jobs) == 0 && stopping:
			return
		case len(jobs) > 0 || wait <= 0:
			l.runRound(jobs, now)
		default:
			timer.Reset(wait)
			select {
			case <-l.posted:
			case <-timer.C:
			}
		}
	}
}
