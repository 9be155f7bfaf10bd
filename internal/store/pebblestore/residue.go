package pebblestore

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Three kinds of key go on holding what has been deleted or redacted: the rows of the logs, a
// group's older pages, and the rows that list entries by their expiry.

// retireLogRows drops the rows that were written by a time, and keeps their live values elsewhere.
func (s *Store) retireLogRows(ctx context.Context, before message.Time) (err error) {
	var marked *engine
	for left := true; left && err == nil; {
		err = s.write(ctx, s.disk.minimum(), func(e *engine, _ *view) error {
			if marked != e {
				marked, e.progress.retired = e, e.commits
				e.inFlight.retire(before)
				e.tickets.retire(before)
			}
			err := e.finishRecent()
			left = e.inFlight.hasRetired() || e.tickets.hasRetired() || e.progress.hasRetired()
			return err
		})
	}
	return err
}

func (t *recentTable) retire(before message.Time) {
	for _, row := range t.rows {
		if row.written <= before || row.commit <= t.loaded {
			t.retired = row.commit
		}
	}
}

func (t *recentTable) hasRetired() bool { return len(t.rows) > 0 && t.rows[0].commit <= t.retired }

func (p *progress) hasRetired() bool {
	return slices.ContainsFunc([][]uint64{p.leaving.commits, p.filling.commits}, func(rows []uint64) bool { return len(rows) > 0 && rows[0] <= p.retired })
}

// mergedAtOnce is how many groups one commit merges the pages of.
const mergedAtOnce = 16

// mergeRedactedPages gives each group that has had a redaction one page of bodies, and one of states.
func (s *Store) mergeRedactedPages(ctx context.Context) (err error) {
	for marks := wholeTable(redactedTable); err == nil && marks.from != nil; {
		err = s.write(ctx, s.disk.minimum(), func(e *engine, v *view) error {
			groups, err := v.appendIDs(nil, marks, mergedAtOnce)
			marks.from = nil
			for _, group := range groups {
				marks.from, err = numberKey(nil, redactedTable, group+1), cmp.Or(err, e.mergePages(v, group))
			}
			return err
		})
	}
	return err
}

// mergePages leaves out the bodies of removed messages, and the states that others have replaced.
func (e *engine) mergePages(v *view, group protocol.ID) error {
	var removed, inFlight idSet
	memory := e.progress.of(group)
	err := v.readProgress(group, memory, wholeGroup, func(id protocol.ID, state []byte) error {
		if place, err := placeOf(state); err == nil && place.Stage == message.Absent {
			removed |= bitOf(id)
		}
		return nil
	})
	for id := range wholeGroup.in(group) {
		state, failure := e.inFlight.get(v, uint64(id))
		if err = cmp.Or(err, failure); state != nil {
			inFlight |= bitOf(id)
		}
	}
	// What memory has will make another page, in which a state may be older than a redaction. That is for the next purge.
	_, gathered := memory.latest()
	if gathered == 0 {
		e.draft.delete(numberKey(nil, redactedTable, group))
	}
	return cmp.Or(err, e.draft.mergeTable(v, bodyTable, group, ^removed), e.draft.mergeTable(v, progressTable, group, ^(inFlight|gathered)))
}

func (d *draft) mergeTable(v *view, table byte, group protocol.ID, wanted idSet) error {
	var values [groupSize][]byte
	var kept idSet
	err := v.readGroup(table, group, wanted, func(id protocol.ID, value []byte) error {
		values[id%groupSize], kept = bytes.Clone(value), kept|bitOf(id)
		return nil
	})
	err = cmp.Or(err, v.eachKey(groupSpan(table, group, group+1), func() (bool, error) {
		d.delete(v.iter.Key())
		return true, nil
	}))
	if kept != 0 {
		d.writePage(table, group, kept, func(id protocol.ID) []byte { return values[id%groupSize] })
	}
	return err
}

// trimExpiryRows takes out of the rows of expiryTable the names of entries that are gone, or expire at another time.
// It reads without holding up commits: an entry that is written meanwhile is listed in a new row.
func (s *Store) trimExpiryRows(ctx context.Context) (err error) {
	for rows := wholeTable(expiryTable); err == nil && rows.from != nil; {
		var trimmed trimmedRows
		trimmed, err = query(ctx, s, func(v *view) (trimmedRows, error) { return v.trimRows(rows) })
		if rows.from = trimmed.next; err != nil || len(trimmed.old) == 0 {
			continue
		}
		// A row is written only once, since Sweep's deletion would otherwise bring back its earlier value.
		err = s.write(ctx, s.disk.minimum(), func(e *engine, _ *view) error {
			for _, row := range trimmed.old {
				e.draft.delete(row)
			}
			e.draft.writeExpiryRows(trimmed.lists)
			return nil
		})
	}
	return err
}

// trimmedRows are the keys of some rows, and the lists that replace them. next is the key to go on from, or nil.
type trimmedRows struct {
	old   [][]byte
	lists map[int64][]byte
	next  []byte
}

func (v *view) trimRows(rows span) (trimmedRows, error) {
	type row struct {
		key []byte
		end int
	}
	var read []row
	var listed []store.Entry
	trimmed := trimmedRows{lists: map[int64][]byte{}}
	err := v.each(rows, func(key, list []byte) (more bool, err error) {
		if len(listed) >= sweptEntries {
			trimmed.next = bytes.Clone(key)
			return false, nil
		}
		listed, err = appendListedKeys(listed, list)
		read = append(read, row{bytes.Clone(key), len(listed)})
		return true, err
	})
	if err = cmp.Or(err, v.fillEntries(listed)); err != nil {
		return trimmed, err
	}
	start := 0
	for _, row := range read {
		expires, all := int64(be.Uint64(row.key[1:])), listed[start:row.end]
		if live := slices.DeleteFunc(all, func(e store.Entry) bool { return e.Expires != expires }); len(live) < len(all) {
			trimmed.old = append(trimmed.old, row.key)
			for _, entry := range live {
				trimmed.lists[expires] = appendField(trimmed.lists[expires], entryKey(nil, entry.Key))
			}
		}
		start = row.end
	}
	return trimmed, nil
}
