package usage

import (
	"context"
	"fmt"

	"github.com/shortwire-sms/shortwire/internal/packed"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Journal returns the entry that stores the tally, under a fresh id.
func (t *Tally) Journal(id protocol.ID) store.EntryWrite {
	w := packed.Writer(make([]byte, 0, 64*len(t.rows)))
	for i := range t.rows {
		t.rows[i].walk(&w)
	}
	return store.EntryWrite{Entry: store.Entry{Key: store.Key{Space: store.Usage, Name: id.String()}, Value: w.Bytes()}}
}

// Fold moves the journal into the counters.
func Fold(ctx context.Context, s store.Store) error {
	return store.Fold(ctx, s, store.Usage, func(entries []store.Entry, batch *store.Batch) error {
		var sum Tally
		starts := campaignStarts{}
		for _, entry := range entries {
			w := packed.Reader(entry.Value)
			for w.More() {
				var row Row
				row.walk(&w)
				sum.At(&row.Key).add(&row.Values)
				starts.note(&row, entry.Name)
			}
			if err := w.Err(); err != nil {
				return fmt.Errorf("usage journal %s: %w", entry.Name, err)
			}
		}
		sum.addTo(batch)
		return starts.addTo(ctx, s, batch)
	})
}

func (t *Tally) addTo(batch *store.Batch) {
	for _, row := range t.rows {
		prefix := row.counterPrefix()
		for measure, value := range row.Values {
			if value != 0 {
				batch.Counters = append(batch.Counters, store.Addition{Name: prefix + string(rune('a'+measure)), Delta: value})
			}
		}
	}
}
