package usage

import (
	"context"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/tagged"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Journal returns the entry that stores the tally, under a fresh id.
func (t *Tally) Journal(id protocol.ID) store.EntryWrite {
	w := tagged.Writer(make([]byte, 0, 64*len(t.rows)))
	walkRows(&w, &t.rows)
	return store.EntryWrite{Entry: store.Entry{Key: store.Key{Space: store.Usage, Name: id.String()}, Value: w.Bytes()}}
}

// firstMeasureField leaves room for more fields of a Key.
const firstMeasureField = 16

func walkRows(w *tagged.Walker, rows *[]Row) {
	for i := 0; tagged.Item(w, 1, rows, i); i++ {
		r := &(*rows)[i]
		tagged.Int(w, 1, &r.Day)
		w.String(2, &r.Tenant)
		w.String(3, &r.Label)
		w.String(4, &r.Channel)
		w.String(5, &r.Currency)
		w.String(6, &r.CostCurrency)
		w.String(7, &r.Campaign)
		w.String(8, &r.Service)
		tagged.Int(w, 9, &r.Medium)
		for measure := range r.Values {
			tagged.Int(w, tagged.Field(firstMeasureField+measure), &r.Values[measure])
		}
		w.End()
	}
}

// Fold moves the journal into the counters.
func Fold(ctx context.Context, s store.Store) error {
	return store.Fold(ctx, s, store.Usage, func(entries []store.Entry, batch *store.Batch) error {
		var sum Tally
		starts := campaignStarts{}
		for _, entry := range entries {
			var rows []Row
			w := tagged.Reader(entry.Value)
			if walkRows(&w, &rows); w.Err() != nil {
				// The fold removes it, so one commit's usage is lost rather than all that follows.
				damage := store.UndecodableEntry("usage", entry.Name, w.Err())
				s.ReportDamage(damage)
				batch.Entries = append(batch.Entries, damage.Write())
				continue
			}
			for i := range rows {
				sum.At(&rows[i].Key).Add(&rows[i].Values)
				starts.note(&rows[i], entry.Name)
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
