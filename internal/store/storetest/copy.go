package storetest

import (
	"strconv"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

func copyMovesEverything(from *subject) {
	const each = 1200
	places := []store.Place{InFlight, Queued("a"), Timed(6), Archived}
	var batch store.Batch
	for n := range each {
		name := strconv.Itoa(n)
		r := NewMessage(from.id(2 * n))
		r.Message.Ephemeral = n%3 == 0
		Accept(r.Message, message.ReceiptKey(n+1))
		batch.Changes = append(batch.Changes, Move(r, places[n%4]), Move(NewEvent(from.id(2*n+1)), places[n%2]))
		batch.Entries = append(batch.Entries, value(name, name))
		batch.Counters = append(batch.Counters, store.Addition{Name: "\xff" + name, Delta: int64(n + 1)})
	}
	batch.Entries[0].Space = store.Audit
	batch.Entries[1].Expires = from.now.Unix() + 60
	require.NoError(from, from.commit(batch))

	to, copied := newSubject(from.T, from.opener), 0
	require.NoError(from, store.Copy(from.Context(), from.store, to.store, func(n int) { copied += n }))
	require.Equal(from, 4*each, copied)
	require.ErrorIs(from, store.Copy(from.Context(), from.store, to.store, nil), store.ErrNotEmpty)

	to.restart()
	to.same(from.allRecords(), to.allRecords())
	require.Len(from, to.allRecords(), 2*each)
	require.Equal(from, from.id(4), to.awaiting(3)[0].ID)
	require.Len(from, to.abandoned(each), each/4+each/2)
	require.Len(from, to.take(store.Want{Queue: "a", Limit: each})[0], each/4+each/2)
	require.Len(from, to.names(store.EntryRange{Space: store.Catalog, Limit: each}), each-1)
	require.Equal(from, []string{"0"}, to.names(store.EntryRange{Space: store.Audit, Limit: each}))
	require.Equal(from, "1", string(to.entry("1").Value))
	require.Equal(from, batch.Entries[1].Expires, to.entry("1").Expires)
	require.Equal(from, []int64{1, each}, to.counters("\xff0", "\xff1199"))
}
