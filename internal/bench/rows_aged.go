package bench

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	agedRow        = "aged"
	storedMessages = 10_000_000
)

func init() {
	register(90, row{name: "scattered", slow: true, run: scattered}, row{name: agedRow, slow: true, run: aged})
}

// aged is the relay on a full store, with random ids and late receipts.
func aged(ctx context.Context, s *suite) (measurement, error) {
	fresh, err := s.rate(ctx, relayRow)
	if err != nil {
		return measurement{}, err
	}
	return onRig(setup{randomIDs: true, receiptDelay: time.Minute}, func(ctx context.Context, r *rig) (measurement, error) {
		m, err := r.relayLate(ctx, storedMessages)
		if err == nil {
			s.agedSearch, err = r.timeSearches(ctx, storedMessages)
		}
		m.goals = []goal{share("aged", m.rate, "the fresh rate", fresh, 70)}
		return m, err
	})(ctx, s)
}

// scattered has each receipt take its own time, so that no two are read together.
func scattered(ctx context.Context, s *suite) (measurement, error) {
	return onRig(setup{randomIDs: true, receiptDelay: 20 * time.Second}, func(ctx context.Context, r *rig) (measurement, error) {
		var receipts [64][1]testkit.Receipt
		for i := range receipts {
			receipts[i][0].Delay = r.receiptDelay - r.receiptDelay/2*time.Duration(i)/time.Duration(len(receipts))
		}
		r.Carrier.OnSubmit(func(testkit.Part) testkit.Outcome {
			return testkit.Outcome{Receipts: receipts[rand.N(len(receipts))][:]}
		})
		return r.relayLate(ctx, 1)
	})(ctx, s)
}

// relayLate runs one load throughout, and measures a stretch of it once enough is stored.
func (r *rig) relayLate(ctx context.Context, stored int64) (m measurement, err error) {
	l := r.newLoad(LoadOptions{Count: math.MaxInt64, Patience: 3 * time.Minute})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		_, err := l.finish(ctx, r.reported)
		return err
	})
	group.Go(func() error {
		defer l.stop()
		err := awaitCount(ctx, l.Patience, "messages were stored", stored, r.submitted)
		if err == nil {
			err = awaitCount(ctx, l.Patience, "receipts came", 1, r.reported)
		}
		if err == nil {
			m, err = r.measureWaves(ctx, l)
		}
		return err
	})
	err = group.Wait()
	return m, err
}

func (r *rig) measureWaves(ctx context.Context, l *load) (measurement, error) {
	var seen []progress
	m, err := metered(r.gateway, func() (int64, error) {
		for start := time.Now(); time.Since(start) < 3*r.receiptDelay; {
			seen = append(seen, progress{time.Since(start), r.submitted(), l.receipts.Load()})
			if err := pause.For(ctx, r.receiptDelay/240); err != nil {
				return 0, err
			}
		}
		first, last := seen[0], seen[len(seen)-1]
		return (last.submitted - first.submitted + last.returned - first.returned) / 2, nil
	})
	m.rate = steadyRate(seen, 2*r.receiptDelay)
	return m, err
}

// progress is a load's two flows at one moment.
type progress struct {
	at                  time.Duration
	submitted, returned int64
}

// steadyRate credits the slower flow. Late receipts echo earlier submits, so the two come
// in waves. Of the stretches that are long enough it takes that in which they differ
// least, which neither finishes work from before it nor leaves any for after.
func steadyRate(seen []progress, shortest time.Duration) (rate float64) {
	least := int64(math.MaxInt64)
	for i, from := range seen {
		for _, to := range seen[i:] {
			submitted, returned := to.submitted-from.submitted, to.returned-from.returned
			if gap := max(submitted-returned, returned-submitted); to.at-from.at >= shortest && gap < least {
				least, rate = gap, float64(min(submitted, returned))/(to.at-from.at).Seconds()
			}
		}
	}
	return rate
}
