package usage

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
)

func TestUsageFromBeforeUnsentWasCountedStillAddsUp(t *testing.T) {
	s, err := pebblestore.OpenInMemory()
	require.NoError(t, err)
	defer s.Close()
	before, channel := Key{Day: 20270101, Tenant: "shop"}, Key{Day: 20270101, Tenant: "shop", Channel: "a"}
	var tally Tally
	*tally.At(&before) = Values{Accepted: 5}
	*tally.At(&channel) = Values{Sent: 3, Delivered: 3, Failed: 1, Finished: 4}
	require.NoError(t, store.Write(t.Context(), s, &store.Batch{Entries: []store.EntryWrite{tally.Journal(1)}}))

	rows, err := Report(t.Context(), s, "shop", 20270101, 20270101)
	require.NoError(t, err)
	require.ElementsMatch(t, []Row{
		{before, Values{Accepted: 1}}, {channel, Values{Accepted: 4, Sent: 3, Delivered: 3, Failed: 1, Finished: 4}},
	}, rows)
}
