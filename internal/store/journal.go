package store

import (
	"context"
	"errors"
)

// JournalPage is how many entries of a journal are read at a time.
const JournalPage = 2000

// Fold empties a space that is used as a journal. For each page of its entries it
// commits what fold adds to the batch, together with their removal, so each entry
// is folded exactly once even if several processes do so at the same time.
func Fold(ctx context.Context, s Store, journal Space, fold func([]Entry, *Batch) error) error {
	for {
		// Every fold rewrites the guard, which is cheaper to check than each entry.
		guard, err := s.Entries(ctx, []Key{{Space: Folds, Name: string(byte(journal))}})
		if err != nil {
			return err
		}
		entries, err := s.ScanEntries(ctx, EntryRange{Space: journal, Limit: JournalPage})
		if err != nil || len(entries) == 0 {
			return err
		}
		batch := &Batch{Entries: []EntryWrite{{Entry: guard[0], Checked: true}}}
		if err := fold(entries, batch); err != nil {
			return err
		}
		for _, entry := range entries {
			entry.Value = nil
			batch.Entries = append(batch.Entries, EntryWrite{Entry: entry, Delete: true})
		}
		err = Write(ctx, s, batch)
		if errors.Is(err, ErrConflict) {
			continue
		}
		if err != nil || len(entries) < JournalPage {
			return err
		}
	}
}

// Entries yields the entries of a range, reading r.Limit at a time. It ends after
// an error.
func Entries(ctx context.Context, s Reader, r EntryRange) func(yield func(Entry, error) bool) {
	return func(yield func(Entry, error) bool) {
		for {
			page, err := s.ScanEntries(ctx, r)
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, entry := range page {
				if !yield(entry, nil) {
					return
				}
			}
			if len(page) < r.Limit {
				return
			}
			if last := page[len(page)-1].Name; r.Reverse {
				r.To = last
			} else {
				r.From = last + "\x00"
			}
		}
	}
}
