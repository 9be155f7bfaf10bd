package pgstore

import (
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// keyWrites is what a batch does to receipt keys. A key is stored once, for the last message
// that came to await it: in that message's row of waiting, or else in receipt_keys.
type keyWrites struct {
	// holders has each key that a message comes to await.
	holders map[int64]*store.Change
	// stillAwaiting are the messages that move while their one key may be in their row.
	stillAwaiting  []int64
	dropped, added keyRows
	awaited        []message.ReceiptKey
}

type keyRows struct{ keys, ids []int64 }

func (r *keyRows) add(key message.ReceiptKey, c *store.Change) {
	r.keys, r.ids = append(r.keys, int64(key)), append(r.ids, column(c.ID))
}

// assign needs the changes in the batch's own order.
func (w *keyWrites) assign(changes []*store.Change) {
	w.holders = map[int64]*store.Change{}
	for _, c := range changes {
		for _, key := range w.awaitedBy(c) {
			if c.Was.Stage == message.Absent || !slices.Contains(c.WasAwaiting, key) {
				w.holders[int64(key)] = c
			}
		}
	}
}

func (w *keyWrites) awaitedBy(c *store.Change) []message.ReceiptKey {
	if w.awaited = w.awaited[:0]; c.Stage != message.Absent {
		w.awaited = c.AppendAwaited(w.awaited)
	}
	return w.awaited
}

// add returns the key that goes in the message's row of waiting, or 0.
func (w *keyWrites) add(c *store.Change) message.ReceiptKey {
	awaited := w.awaitedBy(c)
	for _, key := range c.WasAwaiting {
		if !slices.Contains(awaited, key) {
			w.dropped.add(key, c)
		} else if len(c.WasAwaiting) == 1 {
			w.stillAwaiting = append(w.stillAwaiting, column(c.ID))
		}
	}
	for _, key := range awaited {
		switch {
		case w.holders[int64(key)] != c:
		case len(awaited) == 1 && c.Stage == message.Waiting && c.Message.NeverLeavesAgain():
			return key
		default:
			w.added.add(key, c)
		}
	}
	return 0
}

const (
	// IS TRUE keeps the planner from making a join of the pairs.
	dropKeys = `DELETE FROM receipt_keys WHERE key = ANY ($1) AND ((key, id) IN (SELECT unnest($1::bigint[]), unnest($2::bigint[]))) IS TRUE`
	// freeKeys takes keys from their earlier holders. To wait for a row that another node is moving could deadlock.
	freeKeys = `WITH freed AS (DELETE FROM receipt_keys WHERE key = ANY ($1))
		UPDATE waiting SET key = NULL, ticket = NULL WHERE id = ANY (ARRAY(SELECT id FROM waiting WHERE key = ANY ($1)` + lockRows + `))`
	insertKeys = `INSERT INTO receipt_keys SELECT unnest($1::bigint[]), unnest($2::bigint[])`
)

func (w *keyWrites) queue(statements *pgx.Batch) {
	queueIfAny(statements, w.dropped.keys, dropKeys, w.dropped.ids)
	queueIfAny(statements, slices.Sorted(maps.Keys(w.holders)), freeKeys)
	queueIfAny(statements, w.added.keys, insertKeys, w.added.ids)
}
