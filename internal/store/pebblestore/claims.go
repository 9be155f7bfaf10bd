package pebblestore

import (
	"iter"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// rowCost is what a row of the log counts for besides its bytes.
	rowCost = 256
	// The log is rewritten when it is this many times the size that it had after the
	// last rewrite, and more than minLog.
	logSlack = 4
	minLog   = 1 << 20
)

// claims holds the claimed records. They are few, being bounded by the sessions'
// windows, most last for one commit, and they are seldom read. So they have neither
// keys nor an index: each commit's changes to them are one row of a log, which is
// also kept in memory. A copy of a claims stays as it is.
type claims struct {
	rows []claimsRow
	// cost is that of all the rows, and base that of the first.
	cost, base int
}

// claimsRow is a series of: id, version, body. Version 0 ends a claim.
type claimsRow struct {
	commit  uint64
	changes []byte
}

type claim struct {
	id      protocol.ID
	version uint32
	body    []byte
}

const claimHead = 8 + 4

func (c claim) record() store.Record {
	return store.Record{ID: c.id, Version: c.version, Place: store.Place{Stage: store.Claimed}, Body: own(c.body)}
}

func (c claim) append(row []byte) []byte {
	return appendField(be.AppendUint32(be.AppendUint64(row, uint64(c.id)), c.version), c.body)
}

func cutClaim(row []byte) (c claim, rest []byte, err error) {
	if len(row) < claimHead {
		return c, nil, errDamaged
	}
	c.id, c.version = protocol.ID(be.Uint64(row)), be.Uint32(row[8:])
	c.body, rest, err = cutField(row[claimHead:])
	return c, rest, err
}

func (c *claims) load(v *view) error {
	return v.each(wholeTable(claimsTable), func(key, row []byte) (more bool, err error) {
		c.add(claimsRow{serialOf(key), own(row)})
		for len(row) > 0 && err == nil {
			_, row, err = cutClaim(row)
		}
		return true, err
	})
}

func (c *claims) add(row claimsRow) {
	if c.cost += rowCost + len(row.changes); len(c.rows) == 0 {
		c.base = c.cost
	}
	c.rows = append(c.rows, row)
}

// held yields the claims that no later row has changed.
func (c *claims) held() iter.Seq[claim] {
	return func(yield func(claim) bool) {
		// The group in hand stays out of the map, as neighbours in a row mostly share one.
		seen, group, inGroup := map[protocol.ID]slots{}, protocol.ID(0), slots(0)
		for _, row := range slices.Backward(c.rows) {
			for rest := row.changes; len(rest) > 0; {
				var each claim
				each, rest, _ = cutClaim(rest) // load has checked it.
				if groupOf(each.id) != group {
					seen[group], group = inGroup, groupOf(each.id)
					inGroup = seen[group]
				}
				latest := inGroup&slotOf(each.id) == 0
				if inGroup |= slotOf(each.id); latest && each.version != 0 && !yield(each) {
					return
				}
			}
		}
	}
}

// fill completes the blanks that are claimed.
func (c *claims) fill(records []store.Record) {
	missing := blanksAmong(records)
	if len(missing) == 0 {
		return
	}
	for each := range c.held() {
		if missing[0].ID <= each.id && each.id <= missing[len(missing)-1].ID {
			complete(missing, new(each.record()))
		}
	}
}

// in returns the claimed records of a range, in no order and whatever its limit.
func (c *claims) in(r store.RecordRange) (records []store.Record) {
	for each := range c.held() {
		if r.Has(each.id) {
			records = append(records, each.record())
		}
	}
	return records
}

// writeClaims adds a commit's row to the draft, and returns the log as it will then be.
func (d *draft) writeClaims(c claims, writes []store.RecordWrite) claims {
	size := 0
	for i := range writes {
		if w := &writes[i]; w.Stage == store.Claimed {
			size += claimHead + 3 + len(w.Body)
		} else if w.Was.Stage == store.Claimed {
			size += claimHead + 1
		}
	}
	if size == 0 {
		return c
	}
	row := make([]byte, 0, size)
	for i := range writes {
		if w := &writes[i]; w.Stage == store.Claimed {
			row = claim{w.ID, w.Version + 1, w.Body}.append(row)
		} else if w.Was.Stage == store.Claimed {
			row = claim{id: w.ID}.append(row)
		}
	}
	if c.add(claimsRow{d.commit, row}); c.cost > minLog+logSlack*c.base {
		c = d.rewriteClaims(&c)
	}
	d.key = serialKey(d.key[:0], claimsTable, d.commit)
	d.set(d.key, c.rows[len(c.rows)-1].changes, nil)
	return c
}

// rewriteClaims puts one row in place of a log, whose last row is not yet stored.
func (d *draft) rewriteClaims(c *claims) (rewritten claims) {
	for _, row := range c.rows[:len(c.rows)-1] {
		d.key = serialKey(d.key[:0], claimsTable, row.commit)
		d.cancel(d.key)
	}
	d.head = d.head[:0]
	for each := range c.held() {
		d.head = each.append(d.head)
	}
	rewritten.add(claimsRow{d.commit, own(d.head)})
	return rewritten
}
