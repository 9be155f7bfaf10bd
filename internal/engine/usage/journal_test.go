package usage

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
)

func TestAJournalEntryThatCannotBeDecodedCostsOnlyItself(t *testing.T) {
	s, err := pebblestore.OpenInMemory()
	require.NoError(t, err)
	defer s.Close()
	var tally Tally
	*tally.At(&Key{Day: 20270101, Tenant: "shop"}) = Values{Accepted: 5}
	bad := tally.Journal(1)
	bad.Value = bad.Value[:len(bad.Value)-1]
	require.NoError(t, store.Write(t.Context(), s, &store.Batch{Entries: []store.EntryWrite{bad, tally.Journal(2)}}))

	rows, err := Report(t.Context(), s, "shop", 20270101, 20270101)
	require.NoError(t, err)
	require.Equal(t, Values{Accepted: 5}, Total(rows))
	require.Len(t, s.Damage(), 1)
	require.Contains(t, s.Damage()[0].Where, bad.Name)
}
