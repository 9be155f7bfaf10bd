package tariff

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

func day(n int) time.Time { return time.Date(2030, 1, n, 0, 0, 0, 0, time.UTC) }

func TestTheNarrowestDestinationWins(t *testing.T) {
	network, err := phone.ParseNetwork("234-15")
	require.NoError(t, err)
	narrowestFirst := model.PriceList{
		{Network: network}, {Country: "GB", Carrier: "Vodafone"}, {Carrier: "VODAFONE"}, {Prefix: "447"}, {Network: network.Whole()}, {Country: "GB"}, {Prefix: "44"}, {},
	}
	for i := range narrowestFirst {
		narrowestFirst[i].Price = model.Money(i)
	}
	for i := range narrowestFirst {
		price, ok := NewIndex(narrowestFirst[i:]).At(&Place{"447700900123", "GB", network, "vodafone"}, day(1))
		assert.True(t, ok)
		assert.EqualValues(t, i, price)
	}
}

func TestOldListsGoAndThoseThatStillCountStay(t *testing.T) {
	var lists Lists
	for n := 1; n <= 10; n++ {
		lists = lists.With(List{Heading: Heading{From: day(n), Partial: n%2 == 0}})
	}
	kept, err := lists.Pruned(day(8))
	require.NoError(t, err)
	assert.Equal(t, lists[2:], kept)

	for len(lists) <= maxLists+10 {
		lists = append(lists, List{Heading: Heading{From: day(11), Partial: true}})
	}
	_, err = lists.Pruned(day(12))
	require.ErrorContains(t, err, "import a whole list")
	kept, err = lists.With(List{Heading: Heading{From: day(12)}}).Pruned(day(12))
	require.NoError(t, err)
	assert.Len(t, kept, 1)
}
