package storetest

import (
	"strconv"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
)

func copyMovesEverything(from *subject) {
	const each = 1200
	places := []store.Place{claimed, history, waiting("a", 5), waiting("", 6)}
	var batch store.Batch
	for n := range each {
		name := strconv.Itoa(n)
		batch.Records = append(batch.Records, moveTo(store.Record{ID: from.id(n), Body: []byte(name)}, places[n%len(places)]))
		batch.Entries = append(batch.Entries, value(name, name))
		batch.Counters = append(batch.Counters, store.Addition{Name: "\xff" + name, Delta: int64(n + 1)})
	}
	batch.Entries[0].Space = store.CarrierIDs
	batch.Entries[1].Expires = from.now.Unix() + 60
	require.NoError(from, from.commit(batch))

	to, copied := newSubject(from.T, from.opener), 0
	require.NoError(from, store.Copy(from.Context(), from.store, to.store, func(n int) { copied += n }))
	require.Equal(from, 3*each, copied)
	require.ErrorIs(from, store.Copy(from.Context(), from.store, to.store, nil), store.ErrNotEmpty)

	to.restart()
	require.Equal(from, from.allRecords(), to.allRecords())
	require.Len(from, to.abandoned(each), each/len(places))
	require.Len(from, to.take(store.Want{Queue: "a", Limit: each})[0], each/len(places))
	require.Len(from, to.names(store.EntryRange{Space: store.Catalog, Limit: each}), each-1)
	require.Equal(from, []string{"0"}, to.names(store.EntryRange{Space: store.CarrierIDs, Limit: each}))
	require.Equal(from, "1", string(to.entry("1").Value))
	require.Equal(from, batch.Entries[1].Expires, to.entry("1").Expires)
	require.Equal(from, []int64{1, each}, to.counters("\xff0", "\xff1199"))
}
