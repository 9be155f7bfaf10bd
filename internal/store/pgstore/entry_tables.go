package pgstore

import (
	"fmt"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// entryTable has the statements of one table of entries.
type entryTable struct {
	read, scan, scanBackward string
	// check locks the keys $1, of which exactly $2 must exist, with versions $3.
	check                         string
	insert, upsert, delete, clear string
	sweep                         string
}

var (
	commonEntries = newEntryTable("entries")
	// reportEntries are apart, as they outgrow all the rest and a purge has no need to copy them.
	reportEntries = newEntryTable("report_entries")
	// entryTables are in the order in which a commit locks them.
	entryTables = [...]*entryTable{commonEntries, reportEntries}
)

func tableOf(space store.Space) *entryTable {
	if space == store.Reports {
		return reportEntries
	}
	return commonEntries
}

func newEntryTable(name string) *entryTable {
	sql := func(format string) string { return fmt.Sprintf(format, name) }
	const scan = `SELECT ` + entryColumns + ` FROM %s WHERE key >= $1 AND key < $2 ORDER BY key`
	// Versions come from a sequence, so an entry deleted and made again has a new one.
	const insert = `INSERT INTO %s (version, key, value, expires)
		SELECT (SELECT nextval('entry_versions')), unnest($1::bytea[]), unnest($2::bytea[]), unnest($3::bigint[])`
	return &entryTable{
		read:         sql(`SELECT ` + entryColumns + ` FROM %s WHERE key = ANY ($1)`),
		scan:         sql(scan + ` LIMIT $3`),
		scanBackward: sql(scan + ` DESC LIMIT $3`),
		check: sql(`SELECT conflict_unless(coalesce(array_agg(key), '{}') = $2 AND coalesce(array_agg(version), '{}') = $3)
			FROM (SELECT key, version FROM %s WHERE key = ANY ($1) ORDER BY key FOR UPDATE) found`),
		insert: sql(insert),
		upsert: sql(insert + ` ON CONFLICT (key) DO UPDATE SET version = excluded.version, value = excluded.value, expires = excluded.expires`),
		delete: sql(`DELETE FROM %s WHERE key = ANY ($1)`),
		clear:  sql(`DELETE FROM %s WHERE key >= $1 AND key < $2`),
		sweep: sql(`WITH swept AS (DELETE FROM %[1]s WHERE key = ANY (ARRAY(
				SELECT key FROM %[1]s WHERE expires <> 0 AND expires >= $1 AND expires < $2 ORDER BY expires LIMIT $3` + lockRows + `)) RETURNING expires)
			SELECT max(expires) FROM swept`),
	}
}
