package pgstore

import (
	"context"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
	"github.com/shortwire-sms/shortwire/protocol"
)

// selectRecords reads, in one snapshot, the records whose ids a query gives. They are all
// between $1 and $2, which spares the other partitions. Each id is sought by itself, since
// ANY would try each in every partition, and in_flight is read only for those still missing.
func selectRecords(ids string) string {
	const sought = ` WHERE id = wanted AND id BETWEEN $1 AND $2`
	return `WITH at_rest AS (
			SELECT * FROM (` + ids + `) ids (wanted) LEFT JOIN LATERAL (
				SELECT 1::bigint AS stage, version, wake, queue, state FROM waiting WHERE id = wanted
				UNION ALL SELECT 3, version, 0, '', state FROM outcomes` + sought + ` LIMIT 1) found ON true),
		missing AS (SELECT range_agg(int8range(wanted, wanted + 1)) FROM at_rest WHERE stage IS NULL AND wanted < 9223372036854775807)
		SELECT states.*, rest, (SELECT text FROM texts WHERE id = wanted AND body.text = ''), ` + bodyTexts + ` FROM (
			SELECT * FROM at_rest WHERE stage IS NOT NULL
			UNION ALL SELECT id, 2, version, claim, '', state FROM in_flight_records
			WHERE (TABLE missing) IS NOT NULL AND remaining && (TABLE missing) AND id <@ (TABLE missing)
		) states LEFT JOIN LATERAL (SELECT * FROM bodies` + sought + ` AND ` + isMessage + ` LIMIT 1) body ON true`
}

// isMessage looks at the kind with which a state begins.
const isMessage = `substr(state, 1, 1) = '\x01'`

// inQueue selects a queue's records in order, from an id on. An equality on the
// queue would let the planner walk the primary key instead.
func inQueue(queue, from string) string {
	return ` FROM waiting WHERE queue <> '' AND (queue, id) >= (` + queue + `, ` + from + `) AND queue <= ` + queue +
		` ORDER BY queue, id `
}

// headOf is where reading a queue need start.
func headOf(queue string) string {
	return `(SELECT coalesce(min(head), 9223372036854775807) FROM queues shards WHERE shards.queue = ` + queue + `)`
}

var (
	selectByID   = selectRecords(`SELECT unnest($3::bigint[])`)
	selectQueued = selectRecords(`SELECT id`+inQueue(`$3`, `greatest($1, `+headOf(`$3`)+`)`)+`LIMIT $4`) + ` ORDER BY wanted`
	selectQueues = `SELECT name, depth, (SELECT id` + inQueue(`name`, `head`) + `LIMIT 1)
		FROM (SELECT queue, sum(depth)::bigint, min(head) FROM queues GROUP BY queue) sums (name, depth, head)
		WHERE depth > 0 ORDER BY name`
)

// Records implements store.Reader.
func (s *Store) Records(ctx context.Context, ids []protocol.ID) ([]store.Record, error) {
	records, err := s.records(ctx, ids)
	for i := range records {
		if undecoded(records[i]) {
			records[i] = store.Record{ID: records[i].ID}
		}
	}
	return records, err
}

// records is Records, but leaves those that are undecoded their places.
func (s *Store) records(ctx context.Context, ids []protocol.ID) ([]store.Record, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	columns := make([]int64, len(ids))
	for i, id := range ids {
		columns[i] = column(id)
	}
	found, err := query(ctx, s.data, s.scanRecord, selectByID, slices.Min(columns), slices.Max(columns), columns)
	if err != nil {
		return nil, err
	}
	return arrange(ids, found, func(r *store.Record) *protocol.ID { return &r.ID }), nil
}

// MessageIDs implements store.Reader.
func (s *Store) MessageIDs(ctx context.Context, r store.IDRange) ([]protocol.ID, error) {
	sql := `SELECT id FROM bodies WHERE id >= $1 AND id < $2 ORDER BY id`
	if r.Reverse {
		sql += ` DESC`
	}
	return query(ctx, s.data, scanID, sql+` LIMIT $3`, column(r.From), column(r.To), max(r.Limit, 0))
}

// OtherIDs implements store.Reader.
func (s *Store) OtherIDs(ctx context.Context, after protocol.ID, limit int) ([]protocol.ID, error) {
	const first = ` WHERE id > $1 AND NOT ` + isMessage + ` ORDER BY id LIMIT $2`
	return query(ctx, s.data, scanID,
		`(SELECT id FROM waiting`+first+`) UNION ALL (SELECT id FROM in_flight_records`+first+`) ORDER BY id LIMIT $2`, column(after), max(limit, 0))
}

// Queued implements store.Reader.
func (s *Store) Queued(ctx context.Context, queue string, after protocol.ID, limit int) ([]store.Record, error) {
	if after == math.MaxUint64 {
		return nil, nil
	}
	records, err := query(ctx, s.data, s.scanRecord, selectQueued, column(after+1), int64(math.MaxInt64), queue, max(limit, 0))
	if err != nil || !slices.ContainsFunc(records, undecoded) {
		return records, err
	}
	// A short page would be taken for the last.
	last := records[len(records)-1].ID
	records = slices.DeleteFunc(records, undecoded)
	more, err := s.Queued(ctx, queue, last, limit-len(records))
	return append(records, more...), err
}

// Queues implements store.Reader.
func (s *Store) Queues(ctx context.Context) ([]store.QueueStat, error) {
	return query(ctx, s.data, func(row pgx.CollectableRow) (stat store.QueueStat, err error) {
		var oldest int64
		err = row.Scan(&stat.Queue, &stat.Depth, &oldest)
		stat.Oldest = idOf(oldest)
		return stat, err
	}, selectQueues)
}

const selectAwaiting = `SELECT id, 1::bigint, version, wake, queue, state, ticket, key FROM waiting WHERE key = ANY ($1)
	UNION ALL SELECT id, NULL, NULL, NULL, NULL, NULL, NULL, key FROM receipt_keys WHERE key = ANY ($1)`

// Awaiting locks nothing: a change of what it returns is checked by its version.
func (t *tx) Awaiting(keys []message.ReceiptKey) ([]store.Record, error) {
	columns := make([]int64, len(keys))
	for i, key := range keys {
		columns[i] = int64(key)
	}
	slices.Sort(columns)
	holders := make(map[message.ReceiptKey]int, len(keys))
	found := make([]store.Record, 1, 1+len(keys)) // The first stays Absent.
	_, err := query(t.ctx, t.store.data, func(row pgx.CollectableRow) (struct{}, error) {
		values := row.RawValues()
		r, ticket, key := store.Record{ID: idOf(number(values[0]))}, values[6], message.ReceiptKey(number(values[7]))
		if r.Brief = ticket != nil; r.Brief {
			var err error
			// The whole record may do where its ticket does not.
			if r.Message, err = encoding.DecodeTicket(r.ID, ticket); err != nil || scanState(&r, values) != nil {
				r = store.Record{ID: r.ID}
			}
		}
		// Two nodes may have given one key to two messages at the same time.
		if r.ID > found[holders[key]].ID {
			holders[key], found = len(found), append(found, r)
		}
		return struct{}{}, nil
	}, selectAwaiting, columns)
	if err == nil {
		err = t.complete(found[1:])
	}
	records := make([]store.Record, len(keys))
	var awaited []message.ReceiptKey
	for i, key := range keys {
		r := &found[holders[key]]
		if awaited = r.AppendAwaited(awaited[:0]); slices.Contains(awaited, key) {
			records[i] = *r
		}
	}
	return records, err
}

// complete reads the records that have only their ids.
func (t *tx) complete(records []store.Record) error {
	var ids []protocol.ID
	var places []*store.Record
	for i := range records {
		if r := &records[i]; !r.Brief {
			ids, places = append(ids, r.ID), append(places, r)
		}
	}
	whole, err := t.store.Records(t.ctx, ids)
	for i := range whole {
		*places[i] = whole[i]
	}
	return err
}
