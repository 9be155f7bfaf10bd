package reports

import (
	"context"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// MonthsKept is how long a day stays in reports.
const MonthsKept = 13

// Keeper folds and reads the reports of one store. It is safe for concurrent use.
type Keeper struct {
	store  store.Store
	config func() *model.Config
	// folding is held during a fold, as one that is overtaken must do all its work again.
	folding chan struct{}
}

// NewKeeper follows the configuration that config returns.
func NewKeeper(s store.Store, config func() *model.Config) *Keeper {
	return &Keeper{store: s, config: config, folding: make(chan struct{}, 1)}
}

// Fold moves the journal into the roll-ups.
func (k *Keeper) Fold(ctx context.Context) error {
	select {
	case k.folding <- struct{}{}:
		defer func() { <-k.folding }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return fold(ctx, k.store, k.config().Billing.TimeZone.Location)
}

// Trim removes the days that ended more than MonthsKept ago.
func (k *Keeper) Trim(ctx context.Context, now time.Time) error {
	before := minuteOf(now.AddDate(0, -MonthsKept, 0)) - longestDay
	old, err := readDays(ctx, k.store, 0, before)
	if err != nil || len(old) == 0 {
		return err
	}
	var batch store.Batch
	for _, kind := range []string{dayKind, segmentKind, labelsKind} {
		batch.Cleared = append(batch.Cleared, store.EntryRange{Space: store.Reports, From: kind, To: dayName(kind, before)})
	}
	return store.Write(ctx, k.store, &batch)
}
