package search

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A source gives, in no order, at least all the ids in [floor, below) that may
// match. It chooses floor, which is 0 when there is nothing older.
type source func(below protocol.ID) (ids []protocol.ID, floor protocol.ID, err error)

// unfolded returns the ids that pick takes from the journal. It is read before the
// indexes, so that a fold in between shows an id twice rather than not at all.
func unfolded(ctx context.Context, s store.Reader, pick func([]protocol.ID, *Postings) []protocol.ID) ([]protocol.ID, error) {
	var ids []protocol.ID
	for entry, err := range store.Entries(ctx, s, store.EntryRange{Space: store.Postings, Limit: store.JournalPage}) {
		if err != nil {
			return nil, err
		}
		postings, err := readJournal(&entry)
		if err != nil {
			return nil, err
		}
		ids = pick(ids, postings)
	}
	return ids, nil
}

// termSource reads one day's bucket at a time, skipping days with no index.
func termSource(ctx context.Context, s store.Reader, term string) (source, []protocol.ID, error) {
	hash := hashOf(term)
	recent, err := unfolded(ctx, s, func(ids []protocol.ID, p *Postings) []protocol.ID { return appendMatches(ids, p.terms, hash) })
	return func(below protocol.ID) (ids []protocol.ID, floor protocol.ID, _ error) {
		latest, err := s.ScanEntries(ctx, store.EntryRange{
			Space: store.Search, From: "t", To: bucketPrefix(dayOf(below-1)+1, 0), Reverse: true, Limit: 1,
		})
		if len(latest) == 0 {
			return nil, 0, err
		}
		day := binary.BigEndian.Uint32([]byte(latest[0].Name[1:]))
		prefix := bucketPrefix(day, hash)
		for entry, err := range store.Entries(ctx, s, store.EntryRange{Space: store.Search, From: prefix, To: afterPrefix(prefix), Limit: 1000}) {
			if err != nil {
				return nil, 0, err
			}
			ids = appendMatches(ids, entry.Value, hash)
		}
		return ids, protocol.ID(day*daySeconds) << 32, nil
	}, recent, err
}

// listSource reads whole seconds of some lists, until it has about want ids of each.
func listSource(ctx context.Context, s store.Reader, names []listName, want int) (source, []protocol.ID, error) {
	recent, err := unfolded(ctx, s, func(ids []protocol.ID, p *Postings) []protocol.ID {
		for _, list := range p.lists {
			if slices.Contains(names, list.listName) {
				ids = appendIDs(ids, list.ids)
			}
		}
		return ids
	})
	return func(below protocol.ID) (ids []protocol.ID, floor protocol.ID, _ error) {
		for _, name := range names {
			more, itsFloor, err := readList(ctx, s, name, below, want)
			if err != nil {
				return nil, 0, err
			}
			ids, floor = append(ids, more...), max(floor, itsFloor)
		}
		return ids, floor, nil
	}, recent, err
}

func readList(ctx context.Context, s store.Reader, name listName, below protocol.ID, want int) (ids []protocol.ID, floor protocol.ID, _ error) {
	r := store.EntryRange{
		Space: store.Search, From: name.prefix(), To: afterPrefix(name.secondPrefix(secondOf(below - 1))), Reverse: true, Limit: 16,
	}
	for entry, err := range store.Entries(ctx, s, r) {
		if err != nil {
			return nil, 0, err
		}
		start := protocol.ID(secondOf(idAt(entry.Value))) << 32
		if len(ids) >= want && start < floor {
			return ids, floor, nil
		}
		ids, floor = appendIDs(ids, entry.Value), start
	}
	return ids, 0, nil
}

// timeSource reads the records themselves, which are in order of time.
func timeSource(ctx context.Context, s store.Reader, want int) source {
	return func(below protocol.ID) (ids []protocol.ID, floor protocol.ID, _ error) {
		ids, err := s.MessageIDs(ctx, store.IDRange{To: below, Reverse: true, Limit: want})
		if len(ids) == want {
			floor = ids[want-1]
		}
		return ids, floor, err
	}
}
