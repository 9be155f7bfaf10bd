package pgstore

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// inFlightWrites is what a batch does to the table in_flight. Records must come in order of id.
type inFlightWrites struct {
	removed map[inFlightKey]*idSet
	// left are those of removed that do not stay under their claims.
	left idSet
	// added has the new claims, and stayed the records that are written again under their old ones.
	added, stayed map[inFlightKey]*inFlightRow
}

// inFlightKey is what the records of one row have in common. A change names both, so it needs no look-up.
type inFlightKey struct{ claim, version uint32 }

type inFlightRow struct {
	remaining idSet
	ids       []int64
	states    byteArrays
}

// idSet is an int8multirange. Ids mostly come in runs, and a run costs no more than one id.
type idSet = pgtype.Multirange[pgtype.Range[int64]]

// registerIDSets adds int8multirange[], which pgx lacks.
func registerIDSets(types *pgtype.Map) {
	set, _ := types.TypeForOID(pgtype.Int8multirangeOID)
	types.RegisterType(&pgtype.Type{Name: "_int8multirange", OID: pgtype.Int8multirangeArrayOID, Codec: &pgtype.ArrayCodec{ElementType: set}})
}

func extend(set *idSet, id int64) {
	if n := len(*set); n > 0 && (*set)[n-1].Upper == id-1 {
		(*set)[n-1].Upper = id
		return
	}
	*set = append(*set, pgtype.Range[int64]{Lower: id, Upper: id, LowerType: pgtype.Inclusive, UpperType: pgtype.Inclusive, Valid: true})
}

// at returns a map's value for a key, and makes whichever of the two is missing.
func at[K comparable, V any](m *map[K]*V, key K) *V {
	value := (*m)[key]
	if value == nil {
		if *m == nil {
			*m = map[K]*V{}
		}
		value = new(V)
		(*m)[key] = value
	}
	return value
}

func (w *inFlightWrites) remove(c *store.Change) {
	extend(at(&w.removed, inFlightKey{c.Was.Claim, c.Version}), column(c.ID))
	if !c.StaysInFlight() {
		extend(&w.left, column(c.ID))
	}
}

func (w *inFlightWrites) add(c *store.Change, state []byte) {
	rows := &w.added
	if c.StaysInFlight() {
		rows = &w.stayed
	}
	row := at(rows, inFlightKey{c.Claim, c.Version + 1})
	extend(&row.remaining, column(c.ID))
	row.ids, row.states = append(row.ids, column(c.ID)), append(row.states, state)
}

const (
	// checkInFlight locks the rows of the claims $1, which must still have the ids $3 at the versions $2.
	checkInFlight = `SELECT conflict_unless(bool_and(leaving.ids <@ (
			SELECT coalesce(range_agg(run), '{}') FROM (
				SELECT unnest(remaining) AS run FROM (
					SELECT remaining FROM in_flight WHERE claim = leaving.claim AND version = leaving.version FOR UPDATE) locked) runs)))
		FROM unnest($1::bigint[], $2::bigint[], $3::int8multirange[]) leaving (claim, version, ids)`
	deleteEmptied  = `WITH emptied AS (DELETE FROM in_flight WHERE claim = ANY ($1) AND remaining <@ $2::int8multirange)`
	shrinkOthers   = ` UPDATE in_flight SET remaining = remaining - $2 WHERE claim = ANY ($1) AND remaining && $2 AND NOT remaining <@ $2`
	removeInFlight = deleteEmptied + shrinkOthers
	insertRow      = ` INSERT INTO in_flight (lease, claim, version, remaining, ids, states) `
	insertInFlight = insertRow + `VALUES ($1, $2, $3, $4, $5, $6)`
	// rewriteInFlight keeps the lease, which it reads as it was before the statement's own removal.
	rewriteInFlight = deleteEmptied + `, shrunk AS (` + shrinkOthers + `)` + insertRow +
		`SELECT lease, claim, $3, $2, $4, $5 FROM in_flight WHERE claim = ANY ($1) AND remaining && $2 LIMIT 1`
)

func (w *inFlightWrites) queue(statements *pgx.Batch, lease int64) {
	var claims, versions []int64
	var sets pgtype.FlatArray[idSet]
	// Two processes may lock the same rows, and so do it in one order.
	for _, key := range slices.SortedFunc(maps.Keys(w.removed), func(a, b inFlightKey) int {
		return cmp.Or(cmp.Compare(a.claim, b.claim), cmp.Compare(a.version, b.version))
	}) {
		claims, versions, sets = append(claims, int64(key.claim)), append(versions, int64(key.version)), append(sets, *w.removed[key])
	}
	queueIfAny(statements, claims, checkInFlight, versions, sets)
	if len(w.left) > 0 {
		statements.Queue(removeInFlight, claims, w.left)
	}
	for key, row := range w.stayed {
		statements.Queue(rewriteInFlight, []int64{int64(key.claim)}, row.remaining, key.version, row.ids, row.states)
	}
	for key, row := range w.added {
		statements.Queue(insertInFlight, lease, key.claim, key.version, row.remaining, row.ids, row.states)
	}
}
