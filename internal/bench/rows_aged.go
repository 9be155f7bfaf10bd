package bench

import (
	"context"
	"math"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/pause"
)

const (
	agedRow        = "aged"
	storedMessages = 10_000_000
	receiptDelay   = time.Minute
)

func init() { register(90, row{name: agedRow, slow: true, run: aged}) }

// aged is the relay on a full store, with random ids and late receipts. One load
// runs throughout, and a stretch of it is measured once the store is full.
func aged(ctx context.Context, s *suite) (measurement, error) {
	fresh, err := s.rate(ctx, relayRow)
	if err != nil {
		return measurement{}, err
	}
	return onRig(setup{randomIDs: true, receiptDelay: receiptDelay}, func(ctx context.Context, r *rig) (m measurement, err error) {
		l := r.newLoad(LoadOptions{Count: math.MaxInt64, Patience: 3 * receiptDelay})
		group, filling := errgroup.WithContext(ctx)
		group.Go(func() error {
			_, err := l.finish(filling, r.reported)
			return err
		})
		group.Go(func() (err error) {
			defer l.stop()
			m, err = r.measureWhenFull(filling, l)
			return err
		})
		if err = group.Wait(); err == nil {
			s.agedSearch, err = r.timeSearches(ctx, storedMessages)
		}
		m.goals = []goal{share("aged", m.rate, "the fresh rate", fresh, 70)}
		return m, err
	})(ctx, s)
}

func (r *rig) measureWhenFull(ctx context.Context, l *load) (measurement, error) {
	if err := awaitCount(ctx, l.Patience, "messages were stored", storedMessages, r.submitted); err != nil {
		return measurement{}, err
	}
	if err := awaitCount(ctx, l.Patience, "receipts came", 1, r.reported); err != nil {
		return measurement{}, err
	}
	return metered(r.gateway, func() (int64, error) {
		submitted, returned := r.submitted(), l.receipts.Load()
		// Receipts echo the submits of a minute before, so cover two such waves,
		// and credit the slower of the two flows.
		if err := pause.For(ctx, 2*receiptDelay); err != nil {
			return 0, err
		}
		return min(r.submitted()-submitted, l.receipts.Load()-returned), nil
	})
}
