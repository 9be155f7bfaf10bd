package pgstore

import (
	"cmp"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
)

// recordWrites is a batch's changes, as columns. A move is a removal from the table
// that the record was in, and an insertion into the one that it goes to.
type recordWrites struct {
	// unicode is whether text columns take more than ASCII.
	unicode bool
	// buffer has the bytes of every bytea.
	buffer []byte

	bodies bodyWrites
	// left are the records that were waiting, and redacted those that were archived.
	left, redacted versionedIDs
	// unpurged are the spans whose partitions Purge is to write again.
	unpurged []int64
	waiting  waitingRows
	outcomes stateRows
	inFlight inFlightWrites
	keys     keyWrites
	queues   queueChanges
}

type versionedIDs struct{ ids, versions []int64 }

func (v *versionedIDs) add(c *store.Change) {
	v.ids, v.versions = append(v.ids, column(c.ID)), append(v.versions, int64(c.Version))
}

func newRecordWrites(changes []*store.Change, unicode bool) (*recordWrites, error) {
	w := &recordWrites{unicode: unicode, buffer: make([]byte, 0, 160*len(changes)), queues: queueChanges{}}
	w.keys.assign(changes)
	sorted := slices.Clone(changes)
	slices.SortFunc(sorted, func(a, b *store.Change) int { return cmp.Compare(a.ID, b.ID) })
	for _, c := range sorted {
		switch c.Was.Stage {
		case message.Waiting:
			w.left.add(c)
			w.queues.remove(c.Was.Queue)
		case message.InFlight:
			w.inFlight.remove(c)
		case message.Archived:
			if !c.Redacts {
				return nil, store.ErrConflict
			}
			w.redacted.add(c)
		}
		if c.LeavesResidue() && !slices.Contains(w.unpurged, span(c.ID)) {
			w.unpurged = append(w.unpurged, span(c.ID))
		}
		if c.Message != nil {
			w.writeBody(c)
		}
		w.add(c)
	}
	return w, nil
}

// keep takes the buffer after an append, and returns what was appended.
func (w *recordWrites) keep(grown []byte) []byte {
	added := grown[len(w.buffer):]
	w.buffer = grown
	return added
}

func (w *recordWrites) add(c *store.Change) {
	ownKey := w.keys.add(c)
	switch c.Stage {
	case message.InFlight:
		w.inFlight.add(c, w.keep(appendState(w.buffer, &c.Record)))
	case message.Archived:
		w.addState(&w.outcomes, c)
	case message.Waiting:
		var ticket []byte
		if ownKey != 0 {
			ticket = w.keep(encoding.AppendTicket(w.buffer, c.Message))
		}
		rows := &w.waiting
		w.addState(&rows.stateRows, c)
		rows.wakes, rows.queues = append(rows.wakes, int64(c.Wake)), append(rows.queues, c.Queue)
		rows.keys, rows.tickets = append(rows.keys, int64(ownKey)), append(rows.tickets, ticket)
		w.queues.add(c.Queue, c.ID)
	}
}

// stateRows are the columns that waiting and outcomes share.
type stateRows struct {
	ids, versions, done           []int64
	statuses                      []int16
	reasons, channels, carrierIDs []string
	states                        byteArrays
}

type waitingRows struct {
	stateRows
	wakes, keys []int64
	queues      []string
	tickets     byteArrays
}

var noMessage message.Message

func (w *recordWrites) addState(rows *stateRows, c *store.Change) {
	m := cmp.Or(c.Message, &noMessage)
	var channel, carrierID string
	if attempt := m.Current(); attempt != nil && len(attempt.Parts) > 0 {
		channel, carrierID = attempt.Channel, m.Decisive().CarrierID
	}
	rows.ids, rows.versions = append(rows.ids, column(c.ID)), append(rows.versions, int64(c.Version)+1)
	rows.done, rows.statuses = append(rows.done, int64(m.Done)), append(rows.statuses, int16(m.Status))
	rows.reasons, rows.channels = append(rows.reasons, asText(m.Reason, w.unicode)), append(rows.channels, asText(channel, w.unicode))
	rows.carrierIDs = append(rows.carrierIDs, asText(carrierID, w.unicode))
	rows.states = append(rows.states, w.keep(appendState(w.buffer, &c.Record)))
}

func (r *stateRows) queue(statements *pgx.Batch, sql string, more ...any) {
	queueIfAny(statements, r.ids, sql, append([]any{r.versions, r.done, r.statuses, r.reasons, r.channels, r.carrierIDs, r.states}, more...)...)
}

// queueIfAny leaves out a statement whose first argument is an empty list.
func queueIfAny[T any](statements *pgx.Batch, list []T, sql string, more ...any) {
	if len(list) > 0 {
		statements.Queue(sql, append([]any{list}, more...)...)
	}
}

// No statement leaves the planner a join to choose, which it could get wrong when it takes a table for empty.
const (
	// The ids $1 are sorted. Those of $3 go on awaiting the key that is in their row.
	removeWaiting = `WITH removed AS (DELETE FROM waiting WHERE id = ANY ($1) RETURNING id, version, key),
		kept AS (INSERT INTO receipt_keys SELECT key, id FROM removed WHERE id = ANY ($3) AND key IS NOT NULL ON CONFLICT DO NOTHING)
		SELECT conflict_unless(array_agg(version ORDER BY id) = $2) FROM removed`

	removeOutcomes = `WITH removed AS (DELETE FROM outcomes WHERE id = ANY ($1) AND id BETWEEN $3 AND $4 RETURNING id, version)
		SELECT conflict_unless(array_agg(version ORDER BY id) = $2) FROM removed`

	stateColumns = `id, version, done, status, reason, channel, carrier_id, state`
	stateValues  = `unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::smallint[]),
		unnest($5::text[]), unnest($6::text[]), unnest($7::text[]), unnest($8::bytea[])`
	insertOutcomes = `INSERT INTO outcomes (` + stateColumns + `) SELECT ` + stateValues
	insertWaiting  = `INSERT INTO waiting (` + stateColumns + `, wake, queue, key, ticket) SELECT ` + stateValues +
		`, unnest($9::bigint[]), unnest($10::text[]), nullif(unnest($11::bigint[]), 0), unnest($12::bytea[])`
)

func (w *recordWrites) queue(statements *pgx.Batch, lease *lease) {
	if len(w.inFlight.added)+len(w.inFlight.stayed) > 0 {
		// Tx.InFlight waits for this lock.
		statements.Queue(`SELECT pg_advisory_xact_lock_shared(2, $1)`, lease.Code)
	}
	w.bodies.queue(statements)
	queueIfAny(statements, w.left.ids, removeWaiting, w.left.versions, w.keys.stillAwaiting)
	if ids := w.redacted.ids; len(ids) > 0 {
		statements.Queue(removeOutcomes, ids, w.redacted.versions, ids[0], ids[len(ids)-1])
	}
	queueIfAny(statements, w.unpurged, `INSERT INTO unpurged (span) SELECT unnest($1::bigint[])`)
	w.inFlight.queue(statements, lease.ID)
	w.keys.queue(statements)
	w.waiting.queue(statements, insertWaiting, w.waiting.wakes, w.waiting.queues, w.waiting.keys, w.waiting.tickets)
	w.outcomes.queue(statements, insertOutcomes)
}
