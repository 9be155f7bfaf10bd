package pebblestore

import (
	"bytes"

	"github.com/cockroachdb/pebble/v2"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// draft is the Pebble batch being built, with buffers that every commit reuses.
type draft struct {
	batch  *pebble.Batch
	commit uint64

	key, value, page []byte
	keys             []message.ReceiptKey
	bodies           []*store.Record
	// queues are those whose depths it changes.
	queues map[string]*queue
	// written has the tables that the batch writes to, and marked the tops that the memtable has.
	written [256]bool
	marked  [len(tops)]bool
	// droppedText is set from the dropping of a text until the files have been cleared of it.
	droppedText bool
}

// set, like the methods below, cannot fail, as the batch has no index.
func (d *draft) set(key, value []byte) {
	d.written[key[0]] = true
	_ = d.batch.Set(key, value, nil)
}

func (d *draft) setNumber(key []byte, n uint64) {
	d.value = be.AppendUint64(d.value[:0], n)
	d.set(key, d.value)
}

func (d *draft) delete(key []byte) { _ = d.batch.Delete(key, nil) }

// deleteOnce deletes a key that was set exactly once since it was last absent. The
// two then vanish together when they meet, and leave no tombstone.
func (d *draft) deleteOnce(key []byte) {
	d.written[key[0]] = true
	_ = d.batch.SingleDelete(key, nil)
}

// deleteSpan leaves it to Sweep to give the space back.
func (e *engine) deleteSpan(s span) {
	if bytes.Compare(s.from, s.to) < 0 {
		_ = e.draft.batch.DeleteRange(s.from, s.to, nil)
		e.garbage = append(e.garbage, s)
	}
}
