// Package erasure removes one person's address and texts on request, and all texts that are past their
// retention. It then has the store's files purged of them. All its progress is in the store, and each
// step may be repeated, so any node can finish what another began.
package erasure

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// lookEvery is how often the store is asked for work.
	lookEvery = time.Minute
	// pageSize is how many records or entries one turn deals with.
	pageSize = 500
)

// Options are all required.
type Options struct {
	Store     store.Store
	IDs       *protocol.IDSource
	Catalog   *catalog.Catalog
	Admission *admission.Admission
	Committer *committer.Committer
	Config    *model.Config
	Log       zerolog.Logger
}

// Holder erases an address from data that only the tenants' port can read, such as uploads. It may be called again for the same Job.
type Holder func(context.Context, *Job) error

// Holders are called around the erasure of the messages. Before is for what could send more of them.
// After is for the rest, and is given a Job that has its Aliases.
type Holders struct{ Before, After Holder }

// Eraser is safe for concurrent use.
type Eraser struct {
	o       Options
	config  atomic.Pointer[model.Config]
	holders Holders
	// purgeError is the result of the last purge that fell due.
	purgeError atomic.Pointer[error]
	// turn is held for each page of work, in the order of asking.
	turn chan struct{}

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu sync.Mutex
	// working has the askers whose jobs a goroutine is doing, and whether that must look for more.
	working map[string]bool
}

// New returns an eraser that does nothing until Start.
func New(o Options) *Eraser {
	e := &Eraser{o: o, turn: make(chan struct{}, 1), working: map[string]bool{}}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.config.Store(o.Config)
	return e
}

// Apply changes the configuration.
func (e *Eraser) Apply(cfg *model.Config) { e.config.Store(cfg) }

// Start goes on with the work that the store holds. It must come before any request.
func (e *Eraser) Start(holders Holders) {
	e.holders = holders
	e.repeat(e.resume, "erasures could not be resumed")
	e.repeat(e.dropOldTexts, "old texts could not be dropped")
	e.repeat(e.purgeIfDue, "erased addresses and dropped texts are still in the store's files")
}

// Stop leaves what is unfinished to another node, or to the next start.
func (e *Eraser) Stop() {
	e.mu.Lock()
	e.cancel()
	e.mu.Unlock()
	e.running.Wait()
}

func (e *Eraser) repeat(work func(context.Context) error, failure string) {
	e.running.Go(func() {
		for more := true; more; more = pause.For(e.ctx, lookEvery) == nil {
			e.warn(work(e.ctx), failure)
		}
	})
}

func (e *Eraser) warn(err error, failure string) {
	if err != nil && e.ctx.Err() == nil && !errors.Is(err, committer.ErrStopped) {
		e.o.Log.Warn().Err(err).Msg(failure + "; it will be tried again")
	}
}

// inTurn does one page of work, again after a conflict, and then rests for as long. So all of a node's
// erasures together take at most half of one processor, and each asker gets an equal share of that.
func (e *Eraser) inTurn(ctx context.Context, page func() error) error {
	for {
		select {
		case e.turn <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		began := time.Now()
		err := page()
		_ = pause.For(ctx, time.Since(began)) // The next turn sees the end of ctx.
		if <-e.turn; !errors.Is(err, store.ErrConflict) || ctx.Err() != nil {
			return err
		}
	}
}
