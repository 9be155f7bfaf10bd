// Package ledger is the one committer. It turns everything that is waiting into
// one synced write, applies the rules of a message's life on the way, and lends
// claimed work to the links that have credit for it.
//
// One goroutine owns all of its state. It works in rounds: read what the waiting
// work needs, apply the work in memory, commit, and only then tell anyone. Under
// load it works out the next round while one is being written. A round that fails
// is undone whole, with any built on it, so each step may be run again.
package ledger

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/ringmap"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/protocol"
)

// ErrStopped refuses work that is posted after Stop.
var ErrStopped = errors.New("the gateway is stopping")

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

	inbox
	// ctx ends when Stop gives up waiting, or once the last round is done.
	ctx        context.Context
	cancel     context.CancelFunc
	stopped    chan struct{}
	background sync.WaitGroup
	journals   journals
	courier    courier
	launched   chan *commit

	// The rest belongs to the ledger's goroutine.
	config     *config.Config
	dispatcher *dispatcher
	accounts   map[string]*account
	cache      cache
	holds      map[dispatch.Stream]Hold
	endedHolds map[dispatch.Stream]endedHold
	// restoredAt is when the store was last restored from a backup, or 0.
	restoredAt message.Time
	refs       concatRefs
	reached    reachedFilter
	clock      schedule
	pace       pace
	// settled are the ended loan parts that have yet to be stored.
	settled   []Outcome
	lingering []lingerer
	suspects  suspects
	// spoilt is set from a failed try until the next commit.
	spoilt bool
	round  round
	// flight is the commit that is being written beside this goroutine, if any.
	flight  *commit
	spare   []*commit
	serials uint64
}

// cache holds what the round has touched, and what this process has claimed.
type cache struct {
	items ringmap.Map[protocol.ID, *item]
	// entries has a map for each space.
	entries [store.Spaces]map[string]*entry
}

// Start reads what the store holds and starts the committer.
func Start(o Options) (*Ledger, error) {
	l := &Ledger{
		store: o.Store, ids: o.IDs, rules: o.Rules, log: o.Log, config: o.Config,
		inbox: inbox{posted: make(chan struct{}, 1)}, stopped: make(chan struct{}), launched: make(chan *commit, 1),
		journals:   journals{written: make(chan struct{}, 1), full: make(chan struct{}, 1)},
		dispatcher: dispatch.New[head, *Link](o.Config, o.Rules.Tiers),
		accounts:   map[string]*account{},
		endedHolds: map[dispatch.Stream]endedHold{},
		shared:     o.Store.Shared(),
	}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	l.latest.Store(o.Config)
	l.round.Ledger, l.round.askedNames = l, map[string]struct{}{}
	for space := range l.cache.entries {
		l.cache.entries[space] = map[string]*entry{}
	}
	l.refs.seed(o.Store.Code())
	l.monitor.start(o.Metrics)
	l.learnAccounts()
	now := message.At(time.Now())
	if err := errors.Join(l.noteRestore(now), l.survey(now, true)); err != nil {
		l.cancel()
		return nil, err
	}
	go l.run()
	l.background.Go(l.writeLaunched)
	l.background.Go(l.tidy)
	if wakeups := o.Store.Wakeups(); wakeups != nil {
		l.background.Go(func() { l.follow(wakeups) })
	}
	return l, nil
}

// Stop commits what has been posted and ends the committer. Close links first,
// so that their loans are settled. When ctx ends it stops waiting for the store.
func (l *Ledger) Stop(ctx context.Context) {
	l.stop()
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
func (l *Ledger) SetElsewhere(accounts []string) {
	l.post(job{first: func(message.Time) { l.dispatcher.SetElsewhere(accounts) }})
}

// Post hands work over. It never blocks: callers bound what they have waiting.
func (l *Ledger) Post(w *Work) { l.post(job{work: w, done: w.Done}) }

// Do posts work and waits for its commit. It does not call w.Done.
func (l *Ledger) Do(w *Work) error { return <-l.submit(job{work: w}) }

// submit posts a job, and returns where its result will come.
func (l *Ledger) submit(j job) <-chan error {
	result := make(chan error, 1)
	j.done = func(err error) { result <- err }
	l.post(j)
	return result
}

func (l *Ledger) await(ctx context.Context, j job) error {
	select {
	case err := <-l.submit(j):
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
