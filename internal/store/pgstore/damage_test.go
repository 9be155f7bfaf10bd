package pgstore

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/storetest"
	"github.com/shortwire-sms/shortwire/protocol"
)

func TestRecordsThatCannotBeDecodedAreSetAsideAndTheRestFlows(t *testing.T) {
	a, b := pair(t)
	ctx := t.Context()
	require.NoError(t, store.Write(ctx, a, created(base, 5, queued("q"))))
	require.NoError(t, store.Write(ctx, a, created(base+10, 2, storetest.Timed(5))))
	require.NoError(t, store.Write(ctx, a, created(base+20, 2, archived)))
	require.NoError(t, store.Write(ctx, a, created(base+30, 2, inFlight)))
	for sql, id := range map[string]protocol.ID{
		`UPDATE bodies SET rest = '\xff' WHERE id = $1`:             base,
		`UPDATE waiting SET state = '' WHERE id = $1`:               base + 1,
		`DELETE FROM bodies WHERE id = $1`:                          base + 10,
		`UPDATE outcomes SET state = '\x01ff' WHERE id = $1`:        base + 20,
		`UPDATE in_flight SET states[1] = '\x09' WHERE ids[1] = $1`: base + 30,
	} {
		require.NoError(t, a.data.exec(ctx, sql, column(id)))
	}
	history, err := b.Records(ctx, []protocol.ID{base + 20, base + 21})
	require.NoError(t, err)
	require.Equal(t, store.Record{ID: base + 20}, history[0])
	require.NotNil(t, history[1].Message)
	listed, err := b.Queued(ctx, "q", 0, 3)
	require.NoError(t, err)
	require.Len(t, listed, 3)
	require.NoError(t, a.Close())

	for want, read := range map[protocol.ID]func(store.Tx) ([]store.Record, error){
		base + 2: func(tx store.Tx) ([]store.Record, error) {
			heads, err := tx.Take([]store.Want{{Queue: "q", Limit: 3}})
			return append(heads, nil)[0], err
		},
		base + 11: func(tx store.Tx) ([]store.Record, error) {
			due, _, err := tx.Due(5, 10)
			return due, err
		},
		base + 31: func(tx store.Tx) ([]store.Record, error) { return tx.Abandoned(10) },
	} {
		_, err := read(begin(t, b))
		require.ErrorIs(t, err, store.ErrConflict)
		tx := begin(t, b)
		records, err := read(tx)
		tx.Abort()
		require.NoError(t, err)
		require.Equal(t, want, records[0].ID)
	}
	queues, err := b.Queues(ctx)
	require.NoError(t, err)
	require.Equal(t, []store.QueueStat{{Queue: "q", Depth: 3, Oldest: base + 2}}, queues)
	lost := map[string]int64{}
	for _, d := range b.Damage() {
		lost[d.Where] = d.Records
	}
	name := func(n protocol.ID) string { return "record " + (base + n).String() }
	require.Equal(t, map[string]int64{name(0): 1, name(1): 1, name(10): 1, name(20): 0, name(30): 1}, lost)
	require.EqualValues(t, 4, store.GivenUp(open(t, b.data.conns.Config().ConnString()).Damage()), "a node that starts later")
	kept, err := b.Entries(ctx, []store.Key{{Space: store.Unreadable, Name: base.String()}})
	require.NoError(t, err)
	require.Contains(t, string(kept[0].Value), `"rest":"\\xff"`)
}
