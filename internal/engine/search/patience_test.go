package search

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/protocol"
)

// slowHistory takes a second for each batch.
type slowHistory struct{ history }

func (h slowHistory) Messages(ctx context.Context, ids []protocol.ID) ([]*message.Message, error) {
	time.Sleep(time.Second)
	return h.history.Messages(ctx, ids)
}

func TestASlowSearchAnswersInTimeAndGoesOnFromThere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := pebblestore.OpenInMemory()
		require.NoError(t, err)
		defer s.Close()
		all, ids := history{}, protocol.NewIDSource(1)
		var postings Postings
		for range 1000 {
			m := &message.Message{ID: ids.Next(start, 1), Created: message.At(start), Tenant: "shop", To: "+8613800138000"}
			if all[m.ID] = m; len(all) == 1 {
				m.Status = message.Received
			}
			postings.AddMessage(m)
		}
		require.NoError(t, store.Write(t.Context(), s, &store.Batch{Entries: []store.EntryWrite{postings.Journal(ids.Next(start, 1))}}))

		q, pages := Query{Tenant: "shop", Status: new(message.Received)}, 0
		var found []*message.Message
		for more := true; more; pages++ {
			began := time.Now()
			page, err := Find(t.Context(), s, slowHistory{all}, q)
			require.NoError(t, err)
			require.LessOrEqual(t, time.Since(began), patience+time.Second)
			found, q.Cursor, more = append(found, page.Messages...), page.Next, page.Next != 0
		}
		require.Len(t, found, 1)
		require.Equal(t, 3, pages)
	})
}
