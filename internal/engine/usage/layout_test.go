package usage

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/packed"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
)

func TestRowsWrittenBeforeUnsentWasCountedStillAddUp(t *testing.T) {
	s, err := pebblestore.OpenInMemory()
	require.NoError(t, err)
	defer s.Close()
	before, channel := Key{Day: 20270101, Tenant: "shop"}, Key{Day: 20270101, Tenant: "shop", Channel: "a"}
	w := packed.Writer(nil)
	for _, r := range []Row{{before, Values{Accepted: 5}}, {channel, Values{Sent: 3, Delivered: 3, Failed: 1, Finished: 4}}} {
		packed.Int(&w, &r.Day)
		w.Strings(&r.Tenant, &r.Label, &r.Channel, &r.Currency, &r.CostCurrency, &r.Campaign)
		packed.Int(&w, new(13))
		for i := range 13 {
			packed.Int(&w, &r.Values[i])
		}
	}
	entry := store.Entry{Key: store.Key{Space: store.Usage, Name: "1"}, Value: w.Bytes()}
	require.NoError(t, store.Write(t.Context(), s, &store.Batch{Entries: []store.EntryWrite{{Entry: entry}}}))

	rows, err := Report(t.Context(), s, "shop", 20270101, 20270101)
	require.NoError(t, err)
	require.ElementsMatch(t, []Row{
		{before, Values{Accepted: 1}}, {channel, Values{Accepted: 4, Sent: 3, Delivered: 3, Failed: 1, Finished: 4}},
	}, rows)
}
