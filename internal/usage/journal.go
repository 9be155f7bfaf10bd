package usage

import (
	"context"
	"errors"
	"fmt"

	"github.com/shortwire-sms/shortwire/internal/packed"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

const foldPage = 2000

// Journal returns the entry that stores the tally, under a fresh id.
func (t *Tally) Journal(id protocol.ID) store.EntryWrite {
	w := packed.Writer(make([]byte, 0, 64*len(t.rows)))
	for i := range t.rows {
		t.rows[i].walk(&w)
	}
	return store.EntryWrite{Entry: store.Entry{Key: store.Key{Space: store.Usage, Name: id.String()}, Value: w.Bytes()}}
}

// Fold moves the journal into the counters. Any number of nodes may do so at once.
func Fold(ctx context.Context, s store.Store) error {
	for {
		entries, err := s.ScanEntries(ctx, store.EntryRange{Space: store.Usage, Limit: foldPage})
		if err != nil || len(entries) == 0 {
			return err
		}
		batch, err := folded(entries)
		if err != nil {
			return err
		}
		err = store.Write(ctx, s, batch)
		if errors.Is(err, store.ErrConflict) {
			continue
		}
		if err != nil || len(entries) < foldPage {
			return err
		}
	}
}

func folded(entries []store.Entry) (*store.Batch, error) {
	var sum Tally
	batch := new(store.Batch)
	for _, entry := range entries {
		w := packed.Reader(entry.Value)
		for w.More() {
			var row Row
			row.walk(&w)
			sum.At(&row.Key).add(&row.Values)
		}
		if err := w.Err(); err != nil {
			return nil, fmt.Errorf("usage journal %s: %w", entry.Name, err)
		}
		entry.Value = nil
		batch.Entries = append(batch.Entries, store.EntryWrite{Entry: entry, Delete: true, Checked: true})
	}
	for _, row := range sum.rows {
		prefix := row.counterPrefix()
		for measure, value := range row.Values {
			if value != 0 {
				batch.Counters = append(batch.Counters, store.Addition{Name: prefix + string(rune('a'+measure)), Delta: value})
			}
		}
	}
	return batch, nil
}
