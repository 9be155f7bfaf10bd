package pgstore

import (
	"cmp"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// checkEntries locks the keys $1, of which exactly $2 must exist, with versions $3.
	checkEntries = `SELECT conflict_unless(coalesce(array_agg(key), '{}') = $2 AND coalesce(array_agg(version), '{}') = $3)
		FROM (SELECT key, version FROM entries WHERE key = ANY ($1) ORDER BY key FOR UPDATE) found`
	deleteEntries = `DELETE FROM entries WHERE key = ANY ($1)`
	// Versions come from a sequence, so an entry deleted and made again has a new one.
	insertEntries = `INSERT INTO entries (version, key, value, expires)
		SELECT (SELECT nextval('entry_versions')), unnest($1::bytea[]), unnest($2::bytea[]), unnest($3::bigint[])`
	upsertEntries = insertEntries + ` ON CONFLICT (key) DO UPDATE
		SET version = excluded.version, value = excluded.value, expires = excluded.expires`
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

func queueEntries(statements *pgx.Batch, writes []store.EntryWrite) {
	var inserted, upserted entryRows
	var checked, deleted byteArrays
	existing, versions := byteArrays{}, []int64{}
	for _, write := range sortedBy(writes, compareEntries) {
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
		statements.Queue(checkEntries, checked, existing, versions)
	}
	if len(deleted) > 0 {
		statements.Queue(deleteEntries, deleted)
	}
	inserted.queue(statements, insertEntries)
	upserted.queue(statements, upsertEntries)
}

func compareEntries(a, b *store.EntryWrite) int {
	return cmp.Or(cmp.Compare(a.Space, b.Space), strings.Compare(a.Name, b.Name))
}

const (
	// sharedSeat's row lock makes additions with a ceiling take turns.
	sharedSeat = -1

	addToCounters = `INSERT INTO counters (name, seat, value)
		SELECT unnest($1::bytea[]), unnest($2::smallint[]), unnest($3::bigint[])
		ON CONFLICT (name, seat) DO UPDATE SET value = counters.value + excluded.value`
	checkCeilings = `SELECT conflict_unless(bool_and((SELECT sum(value) FROM counters WHERE name = capped.name) <= ceiling))
		FROM unnest($1::bytea[], $2::bigint[]) capped (name, ceiling)`
)

func queueCounters(statements *pgx.Batch, additions []store.Addition, ownSeat int16) {
	var names, capped byteArrays
	var seats []int16
	var deltas, ceilings []int64
	for _, addition := range sortedBy(additions, func(a, b *store.Addition) int { return strings.Compare(a.Name, b.Name) }) {
		name, seat := []byte(addition.Name), ownSeat
		if addition.Ceiling > 0 {
			seat, capped, ceilings = sharedSeat, append(capped, name), append(ceilings, addition.Ceiling)
		}
		names, seats, deltas = append(names, name), append(seats, seat), append(deltas, addition.Delta)
	}
	if len(names) > 0 {
		statements.Queue(addToCounters, names, seats, deltas)
	}
	if len(capped) > 0 {
		statements.Queue(checkCeilings, capped, ceilings)
	}
}
