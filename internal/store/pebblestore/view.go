package pebblestore

import (
	"bytes"
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// view reads the data as it was at one moment, through one iterator. It never sees
// a commit that has yet to be synced.
type view struct {
	iter           *pebble.Iterator
	damage         *store.DamageLog
	bounded        bool
	hasOldInFlight bool
	// metUndecodable is set once a record has been read that cannot be decoded.
	metUndecodable bool
	// key is scratch space.
	key []byte
}

// newView needs the engine locked.
func (e *engine) newView(options *pebble.IterOptions) (*view, error) {
	iter, err := e.db.NewIter(options)
	return &view{iter: iter, damage: e.damage, hasOldInFlight: e.inFlight.hasOld}, err
}

func (e *engine) view(read func(*view) error) error { return e.viewWith(func(*engine) {}, read) }

// viewWith first lets look see what the engine has in memory, as it is at the view's moment.
func (e *engine) viewWith(look func(*engine), read func(*view) error) error {
	e.mu.RLock()
	look(e)
	// Most facts that are asked for do not exist, which the filters tell.
	v, err := e.newView(&pebble.IterOptions{UseL6Filters: true})
	e.mu.RUnlock()
	if err != nil {
		return err
	}
	return e.checked(errors.Join(read(v), v.iter.Close()))
}

// locked lets use have a view and the engine's memory to itself.
func (e *engine) locked(use func(*view) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	// Most old tickets that are asked for exist, and the last level's filters would only crowd the cache.
	v, err := e.newView(nil)
	if err != nil {
		return err
	}
	return e.checked(errors.Join(use(v), v.iter.Close()))
}

// locked is engine.locked, on a sound engine.
func (s *Store) locked(ctx context.Context, read func(*engine, *view) error) error {
	_, err := ask(ctx, s, func(e *engine) (struct{}, error) {
		return struct{}{}, e.locked(func(v *view) error { return read(e, v) })
	})
	return err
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

// getNumbered returns the value of a table's key that is a number, or nil.
func (v *view) getNumbered(table byte, n uint64) ([]byte, error) {
	v.key = numberKey(v.key[:0], table, n)
	value, _, err := v.get(v.key)
	return value, err
}

// number returns a key's number, or 0.
func (v *view) number(key []byte) (uint64, error) {
	value, found, err := v.get(key)
	if !found {
		return 0, err
	}
	return decodeNumber(value)
}

// span selects the keys in [from, to).
type span struct {
	from, to []byte
	reverse  bool
}

func wholeTable(table byte) span { return span{from: []byte{table}, to: []byte{table + 1}} }

// eachKey puts the iterator at the keys of a span for as long as visit wants more. It
// does not step past the last one wanted, where tombstones may lie.
func (v *view) eachKey(s span, visit func() (more bool, _ error)) error {
	if bytes.Compare(s.from, s.to) >= 0 {
		return nil
	}
	v.iter.SetBounds(s.from, s.to)
	v.bounded = true
	first, next := v.iter.First, v.iter.Next
	if s.reverse {
		first, next = v.iter.Last, v.iter.Prev
	}
	for ok := first(); ok; ok = next() {
		if more, err := visit(); !more || err != nil {
			return err
		}
	}
	return v.iter.Error()
}

// each is eachKey, with every value read.
func (v *view) each(s span, visit func(key, value []byte) (more bool, _ error)) error {
	return v.eachKey(s, func() (bool, error) {
		value, err := v.iter.ValueAndErr()
		if err != nil {
			return false, err
		}
		return visit(v.iter.Key(), value)
	})
}

// scan appends what decode makes of up to limit keys of a span.
func scan[T any](v *view, dst []T, s span, limit int, decode func(key, value []byte) (T, error)) ([]T, error) {
	if limit <= 0 {
		return dst, nil
	}
	err := v.each(s, func(key, value []byte) (bool, error) {
		item, err := decode(key, value)
		dst, limit = append(dst, item), limit-1
		return limit > 0, err
	})
	if err != nil {
		return nil, err
	}
	return dst, nil
}
