package pebblestore

import (
	"testing"
	"testing/synctest"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

func TestHistoryThatEndsSlightlyOutOfOrderIsCompacted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, "data", vfs.NewMem())
		for flush := range protocol.ID(60) {
			var batch store.Batch
			for _, id := range []protocol.ID{10*flush + 1, 10*flush + 15} {
				batch.Records = append(batch.Records, store.RecordWrite{Record: store.Record{ID: id, Place: history, Body: []byte("done")}})
			}
			require.NoError(t, store.Write(t.Context(), s, &batch))
			require.NoError(t, s.engine.db.Flush())
			synctest.Wait()
			require.LessOrEqual(t, s.engine.db.Metrics().Levels[0].Sublevels, int32(10))
		}
	})
}
