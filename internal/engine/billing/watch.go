package billing

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// watchPause is the least time between two looks at the balances that have moved.
	watchPause = time.Second
	watchBatch = 1000
)

// Watch tells prepaid tenants when their money runs low. It works beside the committer
// and writes batches of its own, so a race between two nodes to tell repeats no round.
type Watch struct {
	store  store.Store
	config func() *model.Config
	// owed is called once notices have been stored.
	owed   func()
	signal chan struct{}

	mu sync.Mutex
	// moved has the refusedPrice of each wallet that is to be looked at.
	moved map[Wallet]model.Money
}

// NewWatch returns a watch that does nothing until it is run.
func NewWatch(s store.Store, config func() *model.Config, owed func()) *Watch {
	return &Watch{store: s, config: config, owed: owed, signal: make(chan struct{}, 1), moved: map[Wallet]model.Money{}}
}

// Note has the wallets of a draft that has been committed looked at. It never blocks.
func (w *Watch) Note(l *Limits) {
	if len(l.wallets) == 0 {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for wallet, draft := range l.wallets {
		w.moved[wallet] = lowerPrice(w.moved[wallet], draft.refusedPrice)
	}
	select {
	case w.signal <- struct{}{}:
	default:
	}
}

// Run returns when ctx ends. It looks at every balance at first and then each period,
// which finds what a node spent just before it died, and a change of low_balance.
func (w *Watch) Run(ctx context.Context, period time.Duration, log zerolog.Logger) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for all := true; ; {
		if err := w.look(ctx, all); err != nil && ctx.Err() == nil {
			log.Warn().Err(err).Msg("prepaid balances could not be checked; it will be tried again")
		}
		if !all && pause.For(ctx, watchPause) != nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-w.signal:
			all = false
		case <-ticker.C:
			all = true
		}
	}
}

func (w *Watch) look(ctx context.Context, all bool) error {
	w.mu.Lock()
	moved, cfg := maps.Clone(w.moved), w.config()
	clear(w.moved)
	w.mu.Unlock()
	for i := 0; all && i < len(cfg.Tenants); i++ {
		if t := cfg.Tenants[i]; t.Prepaid {
			moved[WalletOf(t)] += 0
		}
	}
	var tenants []*model.Tenant
	for wallet := range moved {
		if t := cfg.Tenant(wallet.Tenant); t != nil && t.Prepaid && t.Currency == wallet.Currency {
			tenants = append(tenants, t)
		}
	}
	for some := range slices.Chunk(tenants, watchBatch) {
		standings, err := Standings(ctx, w.store, some...)
		for i := 0; err == nil && i < len(standings); i++ {
			err = w.record(ctx, &standings[i], moved[WalletOf(some[i])])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Watch) record(ctx context.Context, s *Standing, refusedPrice model.Money) error {
	for s.move(0, refusedPrice); s.changed(); s.move(0, refusedPrice) {
		err := store.Write(ctx, w.store, &store.Batch{Entries: s.writes()})
		if !errors.Is(err, store.ErrConflict) {
			if len(s.notices) > 0 {
				w.owed()
			}
			return err
		}
		again, err := Standings(ctx, w.store, s.tenant)
		if err != nil {
			return err
		}
		s = &again[0]
	}
	return nil
}
