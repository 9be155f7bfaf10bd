package pgstore

import (
	"cmp"
	"context"
	"math"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// afterAllNames sorts after every name of an entry or a counter.
var afterAllNames = strings.Repeat("\xff", 1025)

// everyStage selects from the three tables in one snapshot, so that a record is
// seen once even while it moves.
func everyStage(condition string) string {
	return `(SELECT ` + waitingColumns + ` FROM waiting ` + condition +
		`) UNION ALL (SELECT ` + claimedColumns + ` FROM claimed ` + condition +
		`) UNION ALL (SELECT ` + historyColumns + ` FROM history ` + condition + `)`
}

var (
	// History is searched id by id: a prepared ANY would try each in every partition.
	selectRecords = `SELECT ` + waitingColumns + ` FROM waiting WHERE id = ANY ($1)
		UNION ALL SELECT ` + claimedColumns + ` FROM claimed WHERE id = ANY ($1)
		UNION ALL SELECT ` + historyColumns + ` FROM unnest($1::bigint[]) wanted (key),
			LATERAL (SELECT * FROM history WHERE id = key LIMIT 1) found`
	scanForward  = everyStage(`WHERE id >= $1 AND id < $2 ORDER BY id LIMIT $3`) + ` ORDER BY id LIMIT $3`
	scanBackward = everyStage(`WHERE id >= $1 AND id < $2 ORDER BY id DESC LIMIT $3`) + ` ORDER BY id DESC LIMIT $3`
)

// Records implements store.Reader.
func (s *Store) Records(ctx context.Context, ids []protocol.ID) ([]store.Record, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	columns := make([]int64, len(ids))
	for i, id := range ids {
		columns[i] = column(id)
	}
	found, err := query(ctx, s.data, scanRecord, selectRecords, columns)
	if err != nil {
		return nil, err
	}
	return arrange(ids, found, func(r *store.Record) *protocol.ID { return &r.ID }), nil
}

// Entries implements store.Reader.
func (s *Store) Entries(ctx context.Context, keys []store.Key) ([]store.Entry, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	columns := make(byteArrays, len(keys))
	for i, key := range keys {
		columns[i] = keyColumn(key)
	}
	found, err := query(ctx, s.data, scanEntry, `SELECT `+entryColumns+` FROM entries WHERE key = ANY ($1)`, columns)
	if err != nil {
		return nil, err
	}
	return arrange(keys, found, func(e *store.Entry) *store.Key { return &e.Key }), nil
}

// arrange returns a row for each key: the one found, or one that has only the key.
func arrange[K comparable, R any](keys []K, found []R, keyOf func(*R) *K) []R {
	position := make(map[K]int, len(found))
	for i := range found {
		position[*keyOf(&found[i])] = i
	}
	rows := make([]R, len(keys))
	for i, key := range keys {
		if at, ok := position[key]; ok {
			rows[i] = found[at]
		} else {
			*keyOf(&rows[i]) = key
		}
	}
	return rows
}

// Counters implements store.Reader.
func (s *Store) Counters(ctx context.Context, names []string) ([]int64, error) {
	if len(names) == 0 {
		return nil, nil
	}
	columns := make(byteArrays, len(names))
	for i, name := range names {
		columns[i] = []byte(name)
	}
	return query(ctx, s.data, pgx.RowTo[int64], `
		SELECT (SELECT coalesce(sum(value), 0)::bigint FROM counters WHERE name = wanted.name)
		FROM unnest($1::bytea[]) WITH ORDINALITY wanted (name, n) ORDER BY n`, columns)
}

// ScanRecords implements store.Reader.
func (s *Store) ScanRecords(ctx context.Context, r store.RecordRange) ([]store.Record, error) {
	sql := scanForward
	if r.Reverse {
		sql = scanBackward
	}
	return query(ctx, s.data, scanRecord, sql, column(r.From), column(r.To), max(r.Limit, 0))
}

// headOf selects a queue's records in order, from an id on. An equality on the
// queue would let the planner walk the primary key instead.
func headOf(queue, from string) string {
	return ` FROM waiting WHERE queue <> '' AND (queue, id) >= (` + queue + `, ` + from + `) AND queue <= ` + queue +
		` ORDER BY queue, id `
}

// floorOf is where reading a queue, or with no name the timers, need start.
func floorOf(queue string) string {
	return `(SELECT coalesce(min(floor), 9223372036854775807) FROM queues seats WHERE seats.queue = ` + queue + `)`
}

var (
	scanQueue    = `SELECT ` + waitingColumns + headOf(`$1`, `greatest($2, `+floorOf(`$1`)+`)`) + `LIMIT $3`
	selectQueues = `SELECT name, depth, (SELECT id` + headOf(`name`, `floor`) + `LIMIT 1)
		FROM (SELECT queue, sum(depth)::bigint, min(floor) FROM queues WHERE queue <> '' GROUP BY queue) sums (name, depth, floor)
		WHERE depth > 0 ORDER BY name`
)

// ScanQueue implements store.Reader.
func (s *Store) ScanQueue(ctx context.Context, queue string, after protocol.ID, limit int) ([]store.Record, error) {
	if after == math.MaxUint64 {
		return nil, nil
	}
	return query(ctx, s.data, scanRecord, scanQueue, queue, column(after+1), max(limit, 0))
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

// ScanEntries implements store.Reader.
func (s *Store) ScanEntries(ctx context.Context, r store.EntryRange) ([]store.Entry, error) {
	sql := `SELECT ` + entryColumns + ` FROM entries WHERE key >= $1 AND key < $2 ORDER BY key`
	if r.Reverse {
		sql += ` DESC`
	}
	from, to := store.Key{Space: r.Space, Name: r.From}, store.Key{Space: r.Space, Name: cmp.Or(r.To, afterAllNames)}
	return query(ctx, s.data, scanEntry, sql+` LIMIT $3`, keyColumn(from), keyColumn(to), max(r.Limit, 0))
}

// ScanCounters implements store.Reader.
func (s *Store) ScanCounters(ctx context.Context, from, to string) ([]store.Counter, error) {
	return query(ctx, s.data, scanCounter,
		`SELECT name, sum(value)::bigint FROM counters WHERE name >= $1 AND name < $2 GROUP BY name ORDER BY name`,
		[]byte(from), []byte(cmp.Or(to, afterAllNames)))
}
