package pgstore

import (
	"cmp"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// recordWrites is a batch's records, by table. A change is a removal from the
// table that the record was in, and an addition to the one that it goes to.
type recordWrites struct {
	waiting, claimed, history tableWrites
	// queueNames and wakes go with waiting.added, and spans with history.added.
	queueNames   []string
	wakes, spans []int64
	queues       queueChanges
}

type tableWrites struct {
	removed, added versions
	bodies         byteArrays
	// absent are new records that go elsewhere, and must not be here either.
	absent []int64
}

type versions struct{ ids, versions []int64 }

func (v *versions) add(id int64, version uint32) {
	v.ids, v.versions = append(v.ids, id), append(v.versions, int64(version))
}

func sortRecords(writes []store.RecordWrite) (*recordWrites, error) {
	sorted := sortedBy(writes, func(a, b *store.RecordWrite) int { return cmp.Compare(a.ID, b.ID) })
	w := &recordWrites{queues: queueChanges{}}
	tables := map[store.Stage]*tableWrites{store.Waiting: &w.waiting, store.Claimed: &w.claimed, store.History: &w.history}
	for _, write := range sorted {
		id, to := column(write.ID), tables[write.Stage]
		switch {
		case write.Version == 0:
			w.create(id, to)
		case write.Was.Stage == store.Waiting:
			w.waiting.removed.add(id, write.Version)
			w.queues.remove(write.Was)
		case write.Was.Stage == store.Claimed:
			w.claimed.removed.add(id, write.Version)
		default:
			return nil, store.ErrConflict
		}
		if to != nil {
			w.add(to, &write.Record)
		}
	}
	return w, nil
}

// sortedBy orders a batch's writes without moving them.
func sortedBy[T any](writes []T, compare func(a, b *T) int) []*T {
	sorted := make([]*T, len(writes))
	for i := range writes {
		sorted[i] = &writes[i]
	}
	slices.SortFunc(sorted, compare)
	return sorted
}

func (w *recordWrites) create(id int64, to *tableWrites) {
	for _, table := range [...]*tableWrites{&w.waiting, &w.claimed, &w.history} {
		if table != to {
			table.absent = append(table.absent, id)
		}
	}
}

func (w *recordWrites) add(to *tableWrites, record *store.Record) {
	to.added.add(column(record.ID), record.Version+1)
	to.bodies = append(to.bodies, record.Body)
	switch record.Stage {
	case store.Waiting:
		w.queueNames, w.wakes = append(w.queueNames, record.Queue), append(w.wakes, record.Wake)
		w.queues.add(record)
	case store.History:
		if n := len(w.spans); n == 0 || w.spans[n-1] != span(record.ID) {
			w.spans = append(w.spans, span(record.ID))
		}
	}
}

// removeFrom has no join, which the planner could turn inside out when it takes
// the table for empty. The ids are sorted.
func removeFrom(table string) string {
	return `WITH removed AS (DELETE FROM ` + table + ` WHERE id = ANY ($1) RETURNING id, version)
		SELECT conflict_unless(array_agg(version ORDER BY id) = $2) FROM removed`
}

var removeWaiting, removeClaimed = removeFrom("waiting"), removeFrom("claimed")

const (
	requireAbsent = `SELECT conflict_unless(NOT EXISTS (SELECT FROM ` + historyAmongIDs + `)
		AND NOT EXISTS (SELECT FROM waiting WHERE id = ANY ($2))
		AND NOT EXISTS (SELECT FROM claimed WHERE id = ANY ($3)))`

	addedRows  = `SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::bytea[])`
	addWaiting = `INSERT INTO waiting (id, version, body, queue, wake) ` + addedRows + `, unnest($4::text[]), unnest($5::bigint[])`
	addClaimed = `INSERT INTO claimed (id, version, body, lease) ` + addedRows + `, $4`
	addHistory = `INSERT INTO history (id, version, body) ` + addedRows
)

func (w *recordWrites) queue(statements *pgx.Batch, lease *lease) {
	if len(w.spans) > 0 {
		statements.Queue(`SELECT require_partitions($1)`, w.spans)
	}
	if len(w.history.absent)+len(w.waiting.absent) > 0 {
		statements.Queue(requireAbsent, w.history.absent, w.waiting.absent, w.claimed.absent)
	}
	w.waiting.queueRemoval(statements, removeWaiting)
	w.claimed.queueRemoval(statements, removeClaimed)
	w.waiting.queueAddition(statements, addWaiting, w.queueNames, w.wakes)
	w.claimed.queueAddition(statements, addClaimed, lease.ID)
	w.history.queueAddition(statements, addHistory)
}

func (t *tableWrites) queueRemoval(statements *pgx.Batch, sql string) {
	if len(t.removed.ids) > 0 {
		statements.Queue(sql, t.removed.ids, t.removed.versions)
	}
}

func (t *tableWrites) queueAddition(statements *pgx.Batch, sql string, more ...any) {
	if len(t.added.ids) > 0 {
		statements.Queue(sql, append([]any{t.added.ids, t.added.versions, t.bodies}, more...)...)
	}
}
