package pebblestore

import (
	"cmp"
	"math"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// rowCost is what a row of the log counts for besides its bytes.
	rowCost = 256
	// The log is rewritten when it is this many times the size of what it holds,
	// and more than minLog.
	logSlack = 4
	minLog   = 2 << 20
)

// claims holds the claimed records. They are few, being bounded by the sessions'
// windows, and most last for one commit, so a key for each would be most of the
// store's work. They are kept in memory instead, and each commit's changes to
// them are one row of a log, which opening replays.
//
// A row is a series of: id, version, body. Version 0 ends a claim. A row that is
// rewritten from memory replaces all the rows before it.
type claims struct {
	held map[protocol.ID]claim
	// size is about how many bytes held would take in a row.
	size int
	// rows are the commit numbers of the log, and logged is their cost.
	rows   []uint64
	logged int
}

type claim struct {
	version uint32
	// body is part of a row, which is never changed.
	body []byte
}

const claimHead = 8 + 4

func (c claim) record(id protocol.ID) store.Record {
	return store.Record{ID: id, Version: c.version, Place: store.Place{Stage: store.Claimed}, Body: own(c.body)}
}

func appendClaim(row []byte, id protocol.ID, c claim) []byte {
	return appendField(be.AppendUint32(be.AppendUint64(row, uint64(id)), c.version), c.body)
}

func claimsKey(dst []byte, commit uint64) []byte {
	return be.AppendUint64(append(dst, claimsTable), commit)
}

func (c *claims) load(v *view) error {
	c.held = map[protocol.ID]claim{}
	keys := span{from: []byte{claimsTable}, to: []byte{claimsTable + 1}, limit: math.MaxInt}
	_, err := scan(v, nil, keys, func(key, row []byte) (struct{}, error) {
		return struct{}{}, c.replay(be.Uint64(key[1:]), own(row))
	})
	return err
}

// replay applies a row, and keeps it.
func (c *claims) replay(commit uint64, row []byte) error {
	c.rows, c.logged = append(c.rows, commit), c.logged+rowCost+len(row)
	for len(row) > 0 {
		if len(row) < claimHead {
			return errDamaged
		}
		id, version := protocol.ID(be.Uint64(row)), be.Uint32(row[8:])
		body, rest, err := cutField(row[claimHead:])
		if err != nil {
			return err
		}
		// A record at version 1 is new, which saves a look.
		if row = rest; version != 1 {
			if before, held := c.held[id]; held {
				c.size -= claimHead + len(before.body)
			}
		}
		if version == 0 {
			delete(c.held, id)
		} else {
			c.held[id], c.size = claim{version, body}, c.size+claimHead+len(body)
		}
	}
	return nil
}

// writeClaims adds a commit's row to the draft, after the whole log if it is due
// to be rewritten.
func (d *draft) writeClaims(c *claims, writes []store.RecordWrite, commit uint64) {
	size := 0
	for i := range writes {
		if w := &writes[i]; w.Stage == store.Claimed {
			size += claimHead + 3 + len(w.Body)
		} else if w.Was.Stage == store.Claimed {
			size += claimHead + 1
		}
	}
	if size == 0 {
		return
	}
	if d.rewritesClaims = c.logged > minLog+logSlack*c.size; d.rewritesClaims {
		d.claims = d.rewriteClaims(c, size)
	} else {
		d.claims = make([]byte, 0, size)
	}
	for i := range writes {
		if w := &writes[i]; w.Stage == store.Claimed {
			d.claims = appendClaim(d.claims, w.ID, claim{w.Version + 1, w.Body})
		} else if w.Was.Stage == store.Claimed {
			d.claims = appendClaim(d.claims, w.ID, claim{})
		}
	}
	d.key = claimsKey(d.key[:0], commit)
	d.set(d.key, d.claims, nil)
}

func (d *draft) rewriteClaims(c *claims, more int) []byte {
	for _, commit := range c.rows {
		d.key = claimsKey(d.key[:0], commit)
		d.cancel(d.key)
	}
	row := make([]byte, 0, c.size+3*len(c.held)+more)
	for id, held := range c.held {
		row = appendClaim(row, id, held)
	}
	return row
}

// follow brings memory up to date with a draft that has been applied.
func (c *claims) follow(d *draft, commit uint64) error {
	if d.claims == nil {
		return nil
	}
	if d.rewritesClaims {
		clear(c.held)
		c.rows, c.logged, c.size = c.rows[:0], 0, 0
	}
	return c.replay(commit, d.claims)
}

// between returns the claimed records with ids in [from, to), in order.
func (c *claims) between(from, to protocol.ID) (records []store.Record) {
	for id, held := range c.held {
		if from <= id && id < to {
			records = append(records, held.record(id))
		}
	}
	slices.SortFunc(records, func(a, b store.Record) int { return cmp.Compare(a.ID, b.ID) })
	return records
}
