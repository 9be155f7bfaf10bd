package usage

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/protocol"
)

func TestReportSumsTheJournalOnceByTenantDayAndLabel(t *testing.T) {
	s, err := pebblestore.OpenInMemory()
	require.NoError(t, err)
	defer s.Close()
	odd := Key{Day: 20261231, Tenant: "shop", Label: "a" + separator + "b", Channel: "c", Currency: "CNY", CostCurrency: "USD"}
	var tally Tally
	tally.At(&odd)[Charge] = 5
	tally.At(&Key{Day: 20270101, Tenant: "shop"})[Cost] = -2
	tally.At(&Key{Day: 20270101, Tenant: "shop2"})[Sent] = 1
	tally.At(&Key{Day: 20270102, Tenant: "shop"})[Sent] = 1
	tally.At(&Key{Tenant: "shop", Campaign: "spring"})[Delivered] = 3
	const commits = store.JournalPage + 1
	var batch store.Batch
	for id := range protocol.ID(commits) {
		batch.Entries = append(batch.Entries, tally.Journal(id))
	}
	require.NoError(t, store.Write(t.Context(), s, &batch))

	for range 2 {
		rows, err := Report(t.Context(), s, "shop", 20261231, 20270101)
		require.NoError(t, err)
		require.Equal(t, []Row{
			{odd, Values{Charge: 5 * commits}}, {Key{Day: 20270101, Tenant: "shop"}, Values{Cost: -2 * commits}},
		}, rows)
	}
	campaign, err := OfCampaign(t.Context(), s, "shop", "spring")
	require.NoError(t, err)
	require.Equal(t, Values{Delivered: 3 * commits}, campaign.Values)
	_, err = Report(t.Context(), s, "", 20270102, 20270101)
	require.ErrorIs(t, err, ErrSpan)
}
