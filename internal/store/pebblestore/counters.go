package pebblestore

import (
	"context"
	"math"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// mostCachedCounters bounds the cache, as names that hold a date never come back.
const mostCachedCounters = 1 << 15

// Counters implements store.Reader.
func (s *Store) Counters(ctx context.Context, names []string) ([]int64, error) {
	return query(ctx, s, func(v *view) (sums []int64, err error) {
		sums = make([]int64, len(names))
		for i, name := range names {
			if sums[i], err = v.counter(name); err != nil {
				return nil, err
			}
		}
		return sums, nil
	})
}

// Allow gives all the room there is, as there is no other process to keep it from.
func (t *tx) Allow(wants []store.Allowance) ([]int64, error) {
	names := make([]string, len(wants))
	for i, want := range wants {
		names[i] = want.Name
	}
	room, err := t.store.Counters(t.ctx, names)
	for i, sum := range room {
		room[i] = wants[i].Ceiling - sum
	}
	return room, err
}

func (v *view) counter(name string) (int64, error) {
	v.key = nameKey(v.key[:0], counterTable, name)
	sum, err := v.number(v.key)
	return int64(sum), err
}

// ScanCounters implements store.Reader.
func (s *Store) ScanCounters(ctx context.Context, from, to string) ([]store.Counter, error) {
	keys := span{from: nameKey(nil, counterTable, from), to: nameKey(nil, counterTable, to)}
	return query(ctx, s, func(v *view) ([]store.Counter, error) {
		return scan(v, nil, keys, math.MaxInt, func(key, value []byte) (store.Counter, error) {
			sum, err := decodeNumber(value)
			return store.Counter{Name: string(key[1:]), Value: int64(sum)}, err
		})
	})
}

// checkCeilings reads the counters that a commit adds to, unless they are cached.
func (e *engine) checkCeilings(v *view, additions []store.Addition) (err error) {
	if len(e.counters) > mostCachedCounters {
		clear(e.counters)
	}
	for _, a := range additions {
		sum, cached := e.counters[a.Name]
		if !cached {
			if sum, err = v.counter(a.Name); err != nil {
				return err
			}
			e.counters[a.Name] = sum
		}
		if a.Ceiling > 0 && sum+a.Delta > a.Ceiling {
			return store.ErrConflict
		}
	}
	return nil
}

func (e *engine) addToCounters(additions []store.Addition) {
	d := &e.draft
	for _, a := range additions {
		e.counters[a.Name] += a.Delta
		d.key = nameKey(d.key[:0], counterTable, a.Name)
		d.setNumber(d.key, uint64(e.counters[a.Name]))
	}
}
