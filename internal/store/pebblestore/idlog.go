package pebblestore

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	idsPerRow = 64
	// An entry moves to entryTable when it is older than idLogLife, or the log has more
	// than these. A logged entry takes about 15 bytes of memory.
	idLogLife     = 10 * time.Minute
	mostLoggedIDs = 1 << 24
	mostIDRows    = 1 << 20
	// loggedVersion marks the version of an entry that began in the log.
	loggedVersion = 1 << 63
)

// idLog holds the recent entries of store.CarrierIDs. Their names are random and most
// are gone in a minute, so as keys they would cost more than all the rest of a message.
// Instead they are appended to rows, and memory has the place of each under a hash of
// its name. An entry whose hash is taken goes to entryTable. None is ever in both.
type idLog struct {
	places places
	// rows[0] has the number first, and is never empty.
	rows  []idRow
	first uint64
	// tabled belongs to whoever has the turn to write.
	tabled tabledIDs
}

// idPlace is a row's number times idsPerRow, plus a slot in it, cut to 32 bits.
type idPlace uint32

type idRow struct {
	// made is a Unix second.
	made    int64
	version uint64
	live    slots
}

func hashOf(name string) uint32 { return uint32(xxhash.Sum64String(name)) }

func placeOf(row uint64, slot int) idPlace { return idPlace(row*idsPerRow + uint64(slot)) }

// locate returns the number of a place's row, and the slot.
func (l *idLog) locate(p idPlace) (row uint64, slot int) {
	return l.first + uint64(p-placeOf(l.first, 0))/idsPerRow, int(p % idsPerRow)
}

func (l *idLog) row(number uint64) *idRow { return &l.rows[number-l.first] }

func (l *idLog) end() uint64 { return l.first + uint64(len(l.rows)) }

// loggedIDs is a stored row: when it was made, its version, and a series of name and value.
type loggedIDs struct {
	idRow
	names, values [idsPerRow][]byte
}

// decode marks all the entries as live. They are part of data.
func (ids *loggedIDs) decode(data []byte) error {
	made, version, rest, err := cutPair(data)
	ids.idRow = idRow{made: int64(made), version: version}
	for slot := 0; err == nil && len(rest) > 0; slot++ {
		if slot == idsPerRow {
			return errDamaged
		}
		if ids.names[slot], rest, err = cutField(rest); err == nil {
			ids.values[slot], rest, err = cutField(rest)
		}
		ids.live |= 1 << slot
	}
	return err
}

// loggedIDs reads a row, which lasts until the next read.
func (v *view) loggedIDs(row uint64, into *loggedIDs) error {
	v.key = serialKey(v.key[:0], idsTable, row)
	data, err := v.require(v.key)
	if err != nil {
		return err
	}
	return into.decode(data)
}

func (l *idLog) load(v *view) error {
	thinned := map[uint64]slots{}
	err := v.each(wholeTable(liveTable), func(key, value []byte) (bool, error) {
		live, err := decodeNumber(value)
		thinned[serialOf(key)] = slots(live)
		return true, err
	})
	if err = cmp.Or(err, l.tabled.survey(v)); err != nil {
		return err
	}
	var ids loggedIDs
	return v.each(wholeTable(idsTable), func(key, data []byte) (bool, error) {
		row, err := serialOf(key), ids.decode(data)
		if live, known := thinned[row]; known {
			ids.live &= live
		}
		if len(l.rows) == 0 {
			l.first = row
		}
		l.rows = append(append(l.rows, make([]idRow, row-l.end())...), ids.idRow)
		var hashes [idsPerRow]uint32
		for slot := range ids.live.all {
			hashes[slot] = hashOf(string(ids.names[slot]))
		}
		l.places.warm(hashes[:])
		for slot := range ids.live.all {
			l.places.add(hashes[slot], placeOf(row, slot))
		}
		return true, err
	})
}

// candidate is where an entry is, unless another name with its hash is there.
type candidate struct {
	entry *store.Entry
	row   uint64
	slot  int
}

func (l *idLog) candidates(entries []store.Entry) []candidate {
	asked, hashes := make([]*store.Entry, 0, len(entries)), make([]uint32, 0, len(entries))
	for i := range entries {
		if e := &entries[i]; e.Space == store.CarrierIDs {
			asked, hashes = append(asked, e), append(hashes, hashOf(e.Name))
		}
	}
	l.places.warm(hashes)
	found := make([]candidate, 0, len(asked))
	for i, hash := range hashes {
		if place, ok := l.places.get(hash); ok {
			row, slot := l.locate(place)
			found = append(found, candidate{asked[i], row, slot})
		}
	}
	return found
}

func (v *view) fillFromLog(candidates []candidate) error {
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.row, b.row) })
	var ids loggedIDs
	for i, c := range candidates {
		if i == 0 || c.row != candidates[i-1].row {
			if err := v.loggedIDs(c.row, &ids); err != nil {
				return err
			}
		}
		if string(ids.names[c.slot]) == c.entry.Name {
			c.entry.Version, c.entry.Value = ids.version, own(ids.values[c.slot])
		}
	}
	return nil
}

// follow brings memory up to date with a draft that has been applied.
func (l *idLog) follow(d *idDraft) {
	l.places.warm(d.hashes)
	for _, hash := range d.gone {
		l.places.remove(hash)
	}
	for hash, place := range d.placed {
		l.places.add(hash, place)
	}
	for row, ended := range d.ended {
		l.row(row).live &^= ended
	}
	for l.rows = append(l.rows, d.rows...); len(l.rows) > 0 && l.rows[0].live == 0; l.first++ {
		l.rows = l.rows[1:]
	}
}

// emptyIDLog moves every logged entry to entryTable, where it can be scanned.
func (s *Store) emptyIDLog(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		err = s.step(ctx, func(e *engine, v *view) error {
			const rowsAtOnce = 256
			more = len(e.ids.rows) > rowsAtOnce
			return e.finishIDs(v, rowsAtOnce, func(*idRow) bool { return true })
		})
	}
	return err
}
