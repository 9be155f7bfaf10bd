package committer

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// The journals are folded this long after a write, or at this many postings or rows of reports.
	foldDelay      = 10 * time.Second
	foldPostings   = 200_000
	foldReportRows = 200_000
)

// sweepEvery is a variable so that a test of months of virtual time can lengthen it.
var sweepEvery = time.Minute

// upkeep folds the journals and sweeps the store, off the messages' path.
type upkeep struct {
	store                store.Store
	log                  zerolog.Logger
	reports              *reports.Keeper
	postings, reportRows atomic.Int64
	written, full        chan struct{}
}

func newUpkeep(o Options, keeper *reports.Keeper) *upkeep {
	return &upkeep{store: o.Store, log: o.Log, reports: keeper, written: make(chan struct{}, 1), full: make(chan struct{}, 1)}
}

func (u *upkeep) noteJournals(usageRows, postings, reportRows int) {
	if usageRows+postings+reportRows > 0 {
		signal(u.written)
	}
	u.postings.Add(int64(postings))
	if u.reportRows.Add(int64(reportRows)); u.isFull() {
		signal(u.full)
	}
}

func (u *upkeep) isFull() bool {
	return u.postings.Load() >= foldPostings || u.reportRows.Load() >= foldReportRows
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
			if u.isFull() {
				err = u.fold(ctx, m.config.Load())
			}
		case now := <-sweep.C:
			// The fold drops what has aged out of the search index, so that the sweep gives its space back too.
			cfg := m.config.Load()
			err = errors.Join(u.fold(ctx, cfg), u.watchReports(ctx, m, now), u.store.Sweep(ctx, now, now.Add(-cfg.Store.Retention)))
			m.showFreeSpace(u.store.Free())
		}
		if err != nil && ctx.Err() == nil {
			u.log.Warn().Err(err).Msg("the store's upkeep failed; it will be tried again")
		}
	}
}

func (u *upkeep) watchReports(ctx context.Context, m *Monitor, now time.Time) error {
	falls, err := u.reports.Falls(ctx, now)
	if err == nil {
		m.showFalls(falls)
	}
	return errors.Join(err, u.reports.Trim(ctx, now))
}

func (u *upkeep) fold(ctx context.Context, cfg *model.Config) error {
	u.postings.Store(0)
	u.reportRows.Store(0)
	return errors.Join(usage.Fold(ctx, u.store), u.reports.Fold(ctx), search.Fold(ctx, u.store, cfg.Store.Retention))
}
