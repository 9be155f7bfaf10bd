package released

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The tables of format 3 that hold records and carriers' ids. A page is a series of:
// id less the group's first, version, body.
const (
	claimsTable  = 'c' // commit number: a series of id, version, body; version 0 ends a claim
	idsTable     = 'i' // row number: time, version, a series of name and value
	liveTable    = 'l' // row number: the set of its ids that are left, once any has gone
	parkedTable  = 'p' // group, commit number: page of records that wait in no queue
	queueTable   = 'q' // queue, zero byte, id: version, wake, body
	waitingTable = 'w' // group: the places of its waiting records
	historyTable = 'z' // group, the ids in it that the page has: page

	// waitingGroup is the number of ids that share a row of waitingTable.
	waitingGroup = 256
	rowsAtOnce   = 32
)

// Folder is the Source of an embedded store.
type Folder struct {
	store *pebblestore.Store
	// claims has the body of each record in flight, once the log has been read. The sessions' windows bound them.
	claims map[protocol.ID]string
}

// OpenFolder returns nil if the store has no released tables.
func OpenFolder(ctx context.Context, s *pebblestore.Store) (*Folder, error) {
	if has, err := s.HasReleased(ctx); !has {
		return nil, err
	}
	return &Folder{store: s}, nil
}

// eachRow visits a table's rows from a cursor on, until visit says that it has enough.
func (f *Folder) eachRow(ctx context.Context, table byte, at Cursor, visit func(key, value *reader) (enough bool, _ error)) (Cursor, error) {
	if at == nil {
		at = Cursor{table}
	}
	for {
		rows, err := f.store.ReleasedRows(ctx, at, []byte{table + 1}, rowsAtOnce)
		if len(rows) == 0 {
			return nil, err
		}
		for _, row := range rows {
			key, value := newReader(row.Key[1:]), newReader(row.Value)
			enough, err := visit(key, value)
			if at, err = slices.Concat(row.Key, []byte{0}), cmp.Or(err, key.err, value.err); enough || err != nil {
				return at, err
			}
		}
	}
}

// value returns nil for a key that is absent.
func (f *Folder) value(ctx context.Context, key []byte) (*reader, error) {
	rows, err := f.store.ReleasedRows(ctx, key, append(slices.Clip(key), 0), 1)
	if len(rows) == 0 {
		return nil, err
	}
	return newReader(rows[0].Value), nil
}

// Records implements Source.
func (f *Folder) Records(ctx context.Context, stage message.Stage, at Cursor) (records []Record, next Cursor, err error) {
	switch stage {
	case message.Archived:
		next, err = f.eachRow(ctx, historyTable, at, func(key, page *reader) (_ bool, err error) {
			records, err = appendPage(records, protocol.ID(key.fixed(8)), page, func(protocol.ID) store.Place { return store.Place{Stage: stage} })
			return len(records) >= PageSize, err
		})
	case message.Waiting:
		next, err = f.eachRow(ctx, waitingTable, at, func(key, places *reader) (_ bool, err error) {
			records, err = f.appendWaiting(ctx, records, protocol.ID(key.fixed(8)), readPlaces(places))
			return len(records) >= PageSize, err
		})
	default:
		return f.inFlight(ctx, at)
	}
	slices.SortFunc(records, func(a, b Record) int { return cmp.Compare(a.ID, b.ID) })
	return records, next, err
}

// appendPage appends those of a page's records that have a place.
func appendPage(records []Record, group protocol.ID, page *reader, placeOf func(protocol.ID) store.Place) (_ []Record, err error) {
	for page.rest != "" && err == nil {
		id, _, body := group+protocol.ID(page.fixed(2)), page.number(), page.field()
		if place := placeOf(id); place.Stage != message.Absent {
			records, err = appendRecord(records, id, place, body)
		}
	}
	return records, cmp.Or(page.err, err)
}

// sharedPlace is the records of a group that wait alike.
type sharedPlace struct {
	ids   [waitingGroup / 64]uint64
	wake  message.Time
	queue string
	// page is the commit that parked them, or 0 when they are queued.
	page int64
}

// readPlaces reads a row of waitingTable, which has each place as it differs from the one before.
func readPlaces(r *reader) (places []sharedPlace) {
	var before sharedPlace
	readList(r, &places, func(p *sharedPlace) {
		for i := range p.ids {
			p.ids[i] = r.number()
		}
		readOffset(r, before.wake, &p.wake)
		readOffset(r, before.page, &p.page)
		var sameQueue bool
		if r.flags(&sameQueue); sameQueue {
			p.queue = before.queue
		} else {
			p.queue = r.field()
		}
		before = *p
	})
	return places
}

func (f *Folder) appendWaiting(ctx context.Context, records []Record, group protocol.ID, places []sharedPlace) (_ []Record, err error) {
	queues, pages := map[string]bool{}, map[int64]bool{}
	for _, p := range places {
		switch {
		case err != nil:
		case p.page == 0 && !queues[p.queue]:
			queues[p.queue] = true
			records, err = f.appendQueued(ctx, records, group, p.queue)
		case p.page != 0 && !pages[p.page]:
			pages[p.page] = true
			records, err = f.appendParked(ctx, records, group, p.page, places)
		}
	}
	return records, err
}

func (f *Folder) appendQueued(ctx context.Context, records []Record, group protocol.ID, queue string) ([]Record, error) {
	key := func(id protocol.ID) []byte {
		return be.AppendUint64([]byte(string(queueTable)+queue+"\x00"), uint64(id))
	}
	rows, err := f.store.ReleasedRows(ctx, key(group), key(group+waitingGroup), waitingGroup)
	for i := 0; i < len(rows) && err == nil; i++ {
		id, r := protocol.ID(be.Uint64(rows[i].Key[len(rows[i].Key)-8:])), newReader(rows[i].Value)
		_, wake := r.fixed(8), message.Time(r.fixed(8))
		records, err = appendRecord(records, id, store.Place{Stage: message.Waiting, Queue: queue, Wake: wake}, r.rest)
	}
	return records, err
}

// appendParked leaves out the page's records that have moved on since it was written.
func (f *Folder) appendParked(ctx context.Context, records []Record, group protocol.ID, commit int64, places []sharedPlace) ([]Record, error) {
	page, err := f.value(ctx, be.AppendUint64(be.AppendUint64([]byte{parkedTable}, uint64(group)), uint64(commit)))
	if page == nil {
		return nil, cmp.Or(err, errDamaged)
	}
	return appendPage(records, group, page, func(id protocol.ID) store.Place {
		for i := range places {
			if p := &places[i]; p.page == commit && p.ids[id%waitingGroup/64]&(1<<(id%64)) != 0 {
				return store.Place{Stage: message.Waiting, Wake: p.wake}
			}
		}
		return store.Place{}
	})
}

func (f *Folder) inFlight(ctx context.Context, at Cursor) (records []Record, _ Cursor, err error) {
	if f.claims == nil {
		if f.claims, err = f.readClaims(ctx); err != nil {
			return nil, nil, err
		}
	}
	after := protocol.ID(newReader(at).fixed(8))
	for _, id := range slices.Sorted(maps.Keys(f.claims)) {
		if id > after && len(records) < PageSize && err == nil {
			records, err = appendRecord(records, id, store.Place{Stage: message.InFlight}, f.claims[id])
		}
	}
	return records, cursorAfter(records), err
}

// cursorAfter is for lists that are read by id, in pages of exactly PageSize.
func cursorAfter(page []Record) Cursor {
	if len(page) < PageSize {
		return nil
	}
	return be.AppendUint64(nil, uint64(page[len(page)-1].ID))
}

func (f *Folder) readClaims(ctx context.Context) (map[protocol.ID]string, error) {
	claims := map[protocol.ID]string{}
	_, err := f.eachRow(ctx, claimsTable, nil, func(_, row *reader) (bool, error) {
		for row.rest != "" {
			id, version, body := protocol.ID(row.fixed(8)), row.fixed(4), row.field()
			if claims[id] = body; version == 0 {
				delete(claims, id)
			}
		}
		return false, nil
	})
	if err != nil {
		return nil, err
	}
	return claims, nil
}

// LoggedIDs implements Source.
func (f *Folder) LoggedIDs(ctx context.Context, at Cursor) (entries []store.Entry, next Cursor, err error) {
	next, err = f.eachRow(ctx, idsTable, at, func(key, row *reader) (bool, error) {
		live := uint64(math.MaxUint64)
		left, err := f.value(ctx, append([]byte{liveTable}, key.rest...))
		if left != nil {
			live = left.fixed(8)
			err = left.err
		}
		for row.take(8 + 8); row.rest != ""; live >>= 1 {
			if name, value := row.field(), row.field(); live&1 != 0 {
				entries = append(entries, store.Entry{Key: store.Key{Space: CarrierIDs, Name: name}, Value: []byte(value)})
			}
		}
		return len(entries) >= PageSize, err
	})
	return entries, next, err
}

// Clear implements Source.
func (f *Folder) Clear(ctx context.Context, spaces ...store.Space) error {
	var batch store.Batch
	for _, space := range spaces {
		batch.Cleared = append(batch.Cleared, store.EntryRange{Space: space})
	}
	if err := store.Write(ctx, f.store, &batch); err != nil {
		return err
	}
	return f.store.DropExpiryRows(ctx, spaces)
}

// Drop implements Source.
func (f *Folder) Drop(ctx context.Context) error { return f.store.DropReleased(ctx) }
