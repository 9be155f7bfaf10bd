package pebblestore

import (
	"bytes"
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"
)

// view reads the data as it was at one moment, through one iterator.
type view struct {
	iter    *pebble.Iterator
	bounded bool
	// key is scratch space.
	key []byte
}

func (e *engine) view(read func(*view) error) error { return e.viewWith(nil, read) }

// viewWith first lets look see the claims, as they are at the view's moment.
func (e *engine) viewWith(look func(*claims), read func(*view) error) error {
	if look != nil {
		e.settled.RLock()
		look(&e.claims)
	}
	iter, err := e.db.NewIter(&pebble.IterOptions{UseL6Filters: true})
	if look != nil {
		e.settled.RUnlock()
	}
	if err != nil {
		return err
	}
	err = read(&view{iter: iter})
	return errors.Join(err, iter.Close())
}

// ask returns what read finds in a sound engine.
func ask[T any](ctx context.Context, s *Store, read func(*engine) (T, error)) (result T, err error) {
	if err := ctx.Err(); err != nil {
		return result, err
	}
	err = s.use(func(e *engine) (err error) {
		result, err = read(e)
		return err
	})
	return result, err
}

// query is ask, for what needs only a view.
func query[T any](ctx context.Context, s *Store, read func(*view) (T, error)) (T, error) {
	return ask(ctx, s, func(e *engine) (result T, err error) {
		err = e.view(func(v *view) (err error) {
			result, err = read(v)
			return err
		})
		return result, err
	})
}

// get returns a key's value, which lasts until the next read. It is quickest
// when keys come in rising order.
func (v *view) get(key []byte) (value []byte, found bool, err error) {
	if v.bounded {
		v.iter.SetBounds(nil, nil)
		v.bounded = false
	}
	// A whole key is its own prefix: this uses the bloom filters, and does not
	// walk on over tombstones when the key is absent.
	if !v.iter.SeekPrefixGE(key) {
		return nil, false, v.iter.Error()
	}
	value, err = v.iter.ValueAndErr()
	return value, err == nil, err
}

// number returns a key's number, or 0.
func (v *view) number(key []byte) (uint64, error) {
	value, found, err := v.get(key)
	if !found {
		return 0, err
	}
	return decodeNumber(value)
}

// span selects up to limit keys in [from, to).
type span struct {
	from, to []byte
	reverse  bool
	limit    int
}

// scan appends what decode makes of each key of a span. It does not step past
// the last one wanted, where tombstones may lie.
func scan[T any](v *view, dst []T, s span, decode func(key, value []byte) (T, error)) ([]T, error) {
	if s.limit <= 0 || bytes.Compare(s.from, s.to) >= 0 {
		return dst, nil
	}
	v.iter.SetBounds(s.from, s.to)
	v.bounded = true
	first, next := v.iter.First, v.iter.Next
	if s.reverse {
		first, next = v.iter.Last, v.iter.Prev
	}
	for left, ok := s.limit, first(); ok; ok = left > 0 && next() {
		value, err := v.iter.ValueAndErr()
		if err != nil {
			return nil, err
		}
		item, err := decode(v.iter.Key(), value)
		if err != nil {
			return nil, err
		}
		dst = append(dst, item)
		left--
	}
	return dst, v.iter.Error()
}
