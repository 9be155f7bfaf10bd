package pgstore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/store"
)

type entryRows struct {
	keys, values byteArrays
	expiries     []int64
}

func (r *entryRows) add(key []byte, entry *store.Entry) {
	r.keys, r.values, r.expiries = append(r.keys, key), append(r.values, entry.Value), append(r.expiries, entry.Expires)
}

func (r *entryRows) queue(statements *pgx.Batch, sql string) {
	if len(r.keys) > 0 {
		statements.Queue(sql, r.keys, r.values, r.expiries)
	}
}

func queueEntries(statements *pgx.Batch, cleared []store.EntryRange, writes []store.EntryWrite) {
	sorted := sortedBy(writes, compareEntries)
	for _, table := range entryTables {
		table.queue(statements, cleared, sorted)
	}
}

// queue leaves out what belongs to other tables.
func (t *entryTable) queue(statements *pgx.Batch, cleared []store.EntryRange, writes []*store.EntryWrite) {
	var inserted, upserted entryRows
	var checked, deleted byteArrays
	existing, versions := byteArrays{}, []int64{}
	for _, write := range writes {
		if tableOf(write.Space) != t {
			continue
		}
		key := keyColumn(write.Key)
		switch {
		case write.Delete:
			deleted = append(deleted, key)
		case write.Checked && write.Version == 0:
			inserted.add(key, &write.Entry)
			continue // The primary key is the check.
		default:
			upserted.add(key, &write.Entry)
		}
		if write.Checked {
			checked = append(checked, key)
		}
		if write.Checked && write.Version != 0 {
			existing, versions = append(existing, key), append(versions, int64(write.Version))
		}
	}
	if len(checked) > 0 {
		statements.Queue(t.check, checked, existing, versions)
	}
	for _, r := range cleared {
		if from, to := keyBounds(r); tableOf(r.Space) == t {
			statements.Queue(t.clear, from, to)
		}
	}
	if len(deleted) > 0 {
		statements.Queue(t.delete, deleted)
	}
	inserted.queue(statements, t.insert)
	upserted.queue(statements, t.upsert)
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

func compareEntries(a, b *store.EntryWrite) int {
	return cmp.Or(cmp.Compare(a.Space, b.Space), strings.Compare(a.Name, b.Name))
}

const (
	// The row lock of commonShard makes additions with a ceiling wait for each other.
	commonShard = -1

	addToCounters = `INSERT INTO counters (name, shard, value)
		SELECT unnest($1::bytea[]), unnest($2::smallint[]), unnest($3::bigint[])
		ON CONFLICT (name, shard) DO UPDATE SET value = counters.value + excluded.value`
	checkCeilings = `SELECT conflict_unless(bool_and((SELECT sum(value) FROM counters WHERE name = capped.name) <= ceiling))
		FROM unnest($1::bytea[], $2::bigint[]) capped (name, ceiling)`
)

func queueCounters(statements *pgx.Batch, additions []store.Addition, ownShard int16) {
	var names, capped byteArrays
	var shards []int16
	var deltas, ceilings []int64
	for _, addition := range sortedBy(additions, func(a, b *store.Addition) int { return strings.Compare(a.Name, b.Name) }) {
		name, shard := []byte(addition.Name), ownShard
		if addition.Ceiling > 0 {
			shard, capped, ceilings = commonShard, append(capped, name), append(ceilings, addition.Ceiling)
		}
		names, shards, deltas = append(names, name), append(shards, shard), append(deltas, addition.Delta)
	}
	if len(names) > 0 {
		statements.Queue(addToCounters, names, shards, deltas)
	}
	if len(capped) > 0 {
		statements.Queue(checkCeilings, capped, ceilings)
	}
}
