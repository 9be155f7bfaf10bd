package committer

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// The journals are folded this long after a write, or at this many postings.
	foldDelay    = 10 * time.Second
	foldPostings = 200_000
)

// sweepEvery is a variable for the test that runs for months.
var sweepEvery = time.Minute

// upkeep folds the journals and sweeps the store, off the messages' path.
type upkeep struct {
	store         store.Store
	log           zerolog.Logger
	postings      atomic.Int64
	written, full chan struct{}
}

func newUpkeep(o Options) *upkeep {
	return &upkeep{store: o.Store, log: o.Log, written: make(chan struct{}, 1), full: make(chan struct{}, 1)}
}

func (u *upkeep) noteJournals(usageRows, postings int) {
	if usageRows+postings > 0 {
		signal(u.written)
	}
	if u.postings.Add(int64(postings)) >= foldPostings {
		signal(u.full)
	}
}

func (u *upkeep) run(ctx context.Context, m *Monitor) {
	sweep := time.NewTicker(sweepEvery)
	defer sweep.Stop()
	written := u.written
	var due <-chan time.Time
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-written:
			written, due = nil, time.After(foldDelay)
		case <-due:
			written, err = u.written, u.fold(ctx, m.config.Load())
		case <-u.full:
			if u.postings.Load() >= foldPostings {
				err = u.fold(ctx, m.config.Load())
			}
		case now := <-sweep.C:
			// The fold drops what has aged out of the search index, so that the sweep gives its space back too.
			cfg := m.config.Load()
			err = errors.Join(u.fold(ctx, cfg), u.store.Sweep(ctx, now, now.Add(-cfg.Store.Retention)))
			m.showFreeSpace(u.store.Free())
		}
		if err != nil && ctx.Err() == nil {
			u.log.Warn().Err(err).Msg("the store's upkeep failed; it will be tried again")
		}
	}
}

func (u *upkeep) fold(ctx context.Context, cfg *model.Config) error {
	u.postings.Store(0)
	return errors.Join(usage.Fold(ctx, u.store), search.Fold(ctx, u.store, cfg.Store.Retention))
}
