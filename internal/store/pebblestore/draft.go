package pebblestore

import (
	"github.com/cockroachdb/pebble/v2"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// draft is the Pebble batch being built, with buffers that every commit reuses.
type draft struct {
	batch  *pebble.Batch
	commit uint64

	key, head      []byte
	waiting, ended []*store.RecordWrite
	// grown marks the tables that have had a key set since markTops.
	grown  [256]bool
	roster roster

	// The rest is what the batch will do to the engine's memory.
	rosters    []cachedRoster
	moves      map[string]*move
	firstTimer timer
	claims     claimsDraft
	ids        idDraft
}

// newDraft empties the draft, for the next commit.
func (e *engine) newDraft() {
	d := &e.draft
	d.batch.Reset()
	d.ids.reset()
	d.rosters = d.rosters[:0]
	d.commit, d.moves, d.firstTimer, d.claims = e.commits+1, nil, noTimer, claimsDraft{row: d.claims.row[:0]}
}

// set writes head and then tail as a key's value. Like the methods below it
// cannot fail, as the batch has no index.
func (d *draft) set(key, head, tail []byte) {
	d.grown[key[0]] = true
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
