package pebblestore

import (
	"cmp"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/ringmap"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// rowCost is what a row of the log counts for besides its bytes.
	rowCost = 256
	// Old claims are written again when the log is minLog more than logSlack times the claims' size.
	logSlack = 4
	minLog   = 1 << 20
)

// claims holds the claimed records. They are few, being bounded by the sessions'
// windows, most last for one commit, and they are seldom read. So they have no keys:
// each commit's changes to them are one row of a log, and memory knows the row of each.
// A row is a series of: id, version, body. Version 0 ends a claim.
type claims struct {
	held ringmap.Map[protocol.ID, claimPlace]
	// rows[0] has the number first. Only the oldest leave, as a row ends claims of those before it.
	rows  []claimsRow
	first uint32
	// cost is that of all the rows, and size that of the claims that are held.
	cost, size int
}

type claimPlace struct{ row, size uint32 }

type claimsRow struct {
	commit     uint64
	cost, held int
}

// claimsDraft is what a draft does to the log.
type claimsDraft struct {
	dropped int
	row     []byte
}

type claim struct {
	id      protocol.ID
	version uint32
	body    []byte
}

const claimHead = 8 + 4

func (c claim) append(row []byte) []byte {
	return appendField(be.AppendUint32(be.AppendUint64(row, uint64(c.id)), c.version), c.body)
}

func eachClaim(row []byte, visit func(claim)) (err error) {
	for len(row) > 0 {
		if len(row) < claimHead {
			return errDamaged
		}
		c := claim{id: protocol.ID(be.Uint64(row)), version: be.Uint32(row[8:])}
		if c.body, row, err = cutField(row[claimHead:]); err != nil {
			return err
		}
		visit(c)
	}
	return nil
}

// readClaims visits a row's claims, whose bodies last until the next read.
func (v *view) readClaims(commit uint64, visit func(claim)) error {
	v.key = serialKey(v.key[:0], claimsTable, commit)
	row, err := v.require(v.key)
	return cmp.Or(err, eachClaim(row, visit))
}

func (c *claims) load(v *view) error {
	return v.each(wholeTable(claimsTable), func(key, row []byte) (bool, error) { return true, c.add(serialOf(key), row) })
}

func (c *claims) add(commit uint64, row []byte) error {
	number := c.first + uint32(len(c.rows))
	c.rows, c.cost = append(c.rows, claimsRow{commit: commit, cost: rowCost + len(row)}), c.cost+rowCost+len(row)
	return eachClaim(row, func(each claim) {
		if before, held := c.held.Take(each.id); held {
			c.count(before, -1)
		}
		if each.version != 0 {
			place := claimPlace{number, uint32(claimHead + len(each.body))}
			c.held.Set(each.id, place)
			c.count(place, 1)
		}
	})
}

func (c *claims) count(place claimPlace, change int) {
	c.rows[place.row-c.first].held += change
	c.size += change * int(place.size)
}

// follow brings memory up to date with a draft that has been applied.
func (c *claims) follow(commit uint64, d *claimsDraft) (err error) {
	if len(d.row) > 0 {
		err = c.add(commit, d.row)
	}
	for _, row := range c.rows[:d.dropped] {
		c.cost -= row.cost
	}
	c.rows, c.first = c.rows[d.dropped:], c.first+uint32(d.dropped)
	return err
}

// claimRead is a record to be read from a row.
type claimRead struct {
	record *store.Record
	commit uint64
}

// locate returns those of the records that are claimed.
func (c *claims) locate(records []store.Record) (found []claimRead) {
	for i := range records {
		if place, held := c.held.Get(records[i].ID); held {
			found = append(found, claimRead{&records[i], c.rows[place.row-c.first].commit})
		}
	}
	return found
}

// in returns blanks for the claimed records of a range, in no order and whatever its limit.
func (c *claims) in(r store.RecordRange) (records []store.Record) {
	for id := range c.held.All {
		if r.Has(id) {
			records = append(records, store.Record{ID: id})
		}
	}
	return records
}

func (v *view) fillFromClaims(found []claimRead) error {
	rows := map[uint64][]*store.Record{}
	for _, each := range found {
		rows[each.commit] = append(rows[each.commit], each.record)
	}
	for commit, missing := range rows {
		slices.SortFunc(missing, byPointedID)
		err := v.readClaims(commit, func(c claim) {
			if missing[0].ID <= c.id && c.id <= missing[len(missing)-1].ID {
				complete(missing, &store.Record{ID: c.id, Version: c.version, Place: store.Place{Stage: store.Claimed}, Body: own(c.body)})
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// writeClaims drafts a commit's row.
func (d *draft) writeClaims(v *view, log *claims, writes []store.RecordWrite) error {
	if err := d.trimClaims(v, log); err != nil {
		return err
	}
	row := d.claims.row
	for i := range writes {
		if w := &writes[i]; w.Stage == store.Claimed {
			row = claim{w.ID, w.Version + 1, w.Body}.append(row)
		} else if w.Was.Stage == store.Claimed {
			row = claim{id: w.ID}.append(row)
		}
	}
	if d.claims.row = row; len(row) > 0 {
		d.key = serialKey(d.key[:0], claimsTable, d.commit)
		d.set(d.key, row, nil)
	}
	return nil
}

// trimClaims drops the oldest rows that hold no claim. While the log is too long it
// drops others too, and begins the new row with their claims.
func (d *draft) trimClaims(v *view, log *claims) error {
	excess := log.cost - minLog - logSlack*log.size
	for i, row := range log.rows {
		if row.held > 0 && excess <= 0 {
			break
		}
		if row.held > 0 {
			err := v.readClaims(row.commit, func(c claim) {
				if place, held := log.held.Get(c.id); held && place.row == log.first+uint32(i) {
					d.claims.row = c.append(d.claims.row)
				}
			})
			if err != nil {
				return err
			}
		}
		d.key = serialKey(d.key[:0], claimsTable, row.commit)
		d.cancel(d.key)
		d.claims.dropped, excess = i+1, excess-row.cost
	}
	return nil
}
