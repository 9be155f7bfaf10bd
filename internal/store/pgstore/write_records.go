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
	absent runs
}

// runs are ranges of consecutive ids. New ids mostly come so, and looking for a
// whole run costs no more than looking for one id.
type runs struct{ firsts, lasts []int64 }

func (r *runs) add(id int64) {
	if n := len(r.lasts); n > 0 && r.lasts[n-1] == id-1 {
		r.lasts[n-1] = id
		return
	}
	r.firsts, r.lasts = append(r.firsts, id), append(r.lasts, id)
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
			table.absent.add(id)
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

// tableSQL holds the statements for one table.
type tableSQL struct{ requireAbsent, remove, add string }

// sqlFor leaves the planner no join to choose, which it could turn inside out
// when it takes the table for empty. The ids to remove are sorted.
func sqlFor(table, moreColumns, moreValues string) tableSQL {
	return tableSQL{
		requireAbsent: `SELECT conflict_unless(count(*) = 0) FROM unnest($1::bigint[], $2::bigint[]) run (low, high),
			LATERAL (SELECT FROM ` + table + ` WHERE id BETWEEN low AND high LIMIT 1) found`,
		remove: `WITH removed AS (DELETE FROM ` + table + ` WHERE id = ANY ($1) RETURNING id, version)
			SELECT conflict_unless(array_agg(version ORDER BY id) = $2) FROM removed`,
		add: `INSERT INTO ` + table + ` (id, version, body` + moreColumns + `)
			SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::bytea[])` + moreValues,
	}
}

var (
	waitingSQL = sqlFor("waiting", ", queue, wake", ", unnest($4::text[]), unnest($5::bigint[])")
	claimedSQL = sqlFor("claimed", ", lease", ", $4")
	historySQL = sqlFor("history", "", "")
)

func (w *recordWrites) queue(statements *pgx.Batch, lease *lease) {
	if len(w.spans) > 0 {
		statements.Queue(`SELECT require_partitions($1)`, w.spans)
	}
	w.waiting.queue(statements, waitingSQL, w.queueNames, w.wakes)
	w.claimed.queue(statements, claimedSQL, lease.ID)
	w.history.queue(statements, historySQL)
	// These come last: once a new id is in its own table, a record of the same id
	// that another process is moving cannot slip in there between the looks.
	w.waiting.absent.queue(statements, waitingSQL)
	w.claimed.absent.queue(statements, claimedSQL)
	w.history.absent.queue(statements, historySQL)
}

func (r *runs) queue(statements *pgx.Batch, sql tableSQL) {
	if len(r.firsts) > 0 {
		statements.Queue(sql.requireAbsent, r.firsts, r.lasts)
	}
}

func (t *tableWrites) queue(statements *pgx.Batch, sql tableSQL, moreValues ...any) {
	if len(t.removed.ids) > 0 {
		statements.Queue(sql.remove, t.removed.ids, t.removed.versions)
	}
	if len(t.added.ids) > 0 {
		statements.Queue(sql.add, append([]any{t.added.ids, t.added.versions, t.bodies}, moreValues...)...)
	}
}
