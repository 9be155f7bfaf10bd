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
	var seen []progress
	m, err := metered(r.gateway, func() (int64, error) {
		for start := time.Now(); time.Since(start) < 3*receiptDelay; {
			seen = append(seen, progress{time.Since(start), r.submitted(), l.receipts.Load()})
			if err := pause.For(ctx, receiptDelay/240); err != nil {
				return 0, err
			}
		}
		first, last := seen[0], seen[len(seen)-1]
		return (last.submitted - first.submitted + last.returned - first.returned) / 2, nil
	})
	m.rate = steadyRate(seen)
	return m, err
}

// progress is a load's two flows at one moment.
type progress struct {
	at                  time.Duration
	submitted, returned int64
}

// steadyRate credits the slower flow. Receipts echo the submits of a minute before, so
// the two come in waves, and it takes the stretch of two minutes or more in which they
// differ least: one that neither borrows work from outside itself nor leaves any.
func steadyRate(seen []progress) (rate float64) {
	least := int64(math.MaxInt64)
	for i, from := range seen {
		for _, to := range seen[i:] {
			submitted, returned := to.submitted-from.submitted, to.returned-from.returned
			if gap := max(submitted-returned, returned-submitted); to.at-from.at >= 2*receiptDelay && gap < least {
				least, rate = gap, float64(min(submitted, returned))/(to.at-from.at).Seconds()
			}
		}
	}
	return rate
}
