package pebblestore

import (
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// draft is the Pebble batch being built, with buffers that every commit reuses.
type draft struct {
	batch     *pebble.Batch
	key, head []byte
	order     []int
	// moves and firstTimer are what the batch will do to the engine's bounds.
	moves      map[string]*move
	firstTimer timer
	// claims is its row of the claims' log, if it has one.
	claims         []byte
	rewritesClaims bool
}

func (d *draft) reset() {
	d.batch.Reset()
	d.moves, d.claims = nil, nil
	d.firstTimer = noTimer
}

// set writes head and then tail as a key's value. Like the methods below it
// cannot fail, as the batch has no index.
func (d *draft) set(key, head, tail []byte) {
	op := d.batch.SetDeferred(len(key), len(head)+len(tail))
	copy(op.Key, key)
	copy(op.Value[copy(op.Value, head):], tail)
}

func (d *draft) setNumber(key []byte, n uint64) {
	d.head = be.AppendUint64(d.head[:0], n)
	d.set(key, d.head, nil)
}

func (d *draft) delete(key []byte) { copy(d.batch.DeleteDeferred(len(key)).Key, key) }

// cancel deletes a key that was set exactly once since it was last absent. The
// two then vanish together at the first flush, and leave no tombstone.
func (d *draft) cancel(key []byte) { copy(d.batch.SingleDeleteDeferred(len(key)).Key, key) }

// sortedOrder fills order with the indexes below n, sorted by compare. Pebble
// reads and writes neighbouring keys far faster than scattered ones.
func sortedOrder(order []int, n int, compare func(i, j int) int) []int {
	order = slices.Grow(order[:0], n)
	for i := range n {
		order = append(order, i)
	}
	slices.SortFunc(order, compare)
	return order
}
