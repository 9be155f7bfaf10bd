package search

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/protocol"
)

type history map[protocol.ID]*message.Message

func (h history) Messages(_ context.Context, ids []protocol.ID) (messages []*message.Message, _ error) {
	for _, id := range ids {
		messages = append(messages, h[id])
	}
	return messages, nil
}

var start = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

// write stores days of two nodes' traffic, and folds all but the last of it.
func write(t *testing.T, s store.Store, random *rand.Rand) (history, time.Time) {
	all, now := history{}, start
	nodes := []*protocol.IDSource{protocol.NewIDSource(2), protocol.NewIDSource(1)}
	for commit := range 300 {
		now = now.Add([]time.Duration{0, 0, 300 * time.Millisecond, time.Second, 3 * time.Hour}[random.IntN(5)])
		var postings Postings
		var batch store.Batch
		ids := nodes[random.IntN(2)]
		for range 1 + random.IntN(9) {
			m := &message.Message{
				ID: ids.Next(now, 1), Created: message.At(now), Tenant: fmt.Sprint("t", random.IntN(3)), Inbound: random.IntN(5) == 0,
				From: fmt.Sprint("+86", random.IntN(20)), To: fmt.Sprint("+86", random.IntN(20)), Status: message.Status(random.IntN(3)),
				Attempts: []message.Attempt{{Parts: []message.Part{{CarrierID: fmt.Sprintf("%06X", 1+random.IntN(300))}}}},
			}
			all[m.ID] = m
			postings.AddMessage(m)
			postings.AddCarrierID(m.Attempts[0].Parts[0].CarrierID, m.ID)
			batch.Records = append(batch.Records, store.RecordWrite{
				Record: store.Record{ID: m.ID, Place: store.Place{Stage: store.History}, Body: []byte{1}},
			})
		}
		batch.Entries = append(batch.Entries, postings.Journal(ids.Next(now, 1)))
		require.NoError(t, store.Write(t.Context(), s, &batch))
		if commit < 280 && random.IntN(8) == 0 {
			require.NoError(t, Fold(t.Context(), s, time.Hour))
		}
	}
	return all, now
}

func TestPagesHoldExactlyWhatAFullScanFinds(t *testing.T) {
	s, err := pebblestore.OpenInMemory()
	require.NoError(t, err)
	defer s.Close()
	random := rand.New(rand.NewPCG(3, 4))
	all, end := write(t, s, random)
	sometimes := func(value string) string { return []string{value, "", ""}[random.IntN(3)] }
	found := 0
	for range 150 {
		q := Query{
			Tenant: sometimes(fmt.Sprint("t", random.IntN(3))), Phone: sometimes(fmt.Sprint("+86", random.IntN(20))),
			CarrierID: sometimes(sometimes(fmt.Sprintf("%x", 1+random.IntN(300)))),
			Direction: Direction(random.IntN(3)), Limit: 5 + random.IntN(200),
		}
		if random.IntN(2) == 0 {
			q.From = start.Add(time.Duration(random.Int64N(int64(end.Sub(start)))))
			q.To = q.From.Add(48 * time.Hour)
		}
		var want, got []protocol.ID
		for id, m := range all {
			created, carrierID := m.Created.Time(), strings.TrimLeft(m.Attempts[0].Parts[0].CarrierID, "0")
			if (q.Tenant == "" || q.Tenant == m.Tenant) && (q.Phone == "" || q.Phone == m.Phone()) &&
				(q.CarrierID == "" || strings.EqualFold(q.CarrierID, carrierID)) &&
				q.Direction != map[bool]Direction{true: Outbound, false: Inbound}[m.Inbound] &&
				(q.To.IsZero() || !created.Before(q.From) && created.Before(q.To)) {
				want = append(want, id)
			}
		}
		slices.Sort(want)
		slices.Reverse(want)
		for more := true; more; {
			page, err := Find(t.Context(), s, all, q)
			require.NoError(t, err)
			require.LessOrEqual(t, len(page.Messages), q.Limit)
			for _, m := range page.Messages {
				got = append(got, m.ID)
			}
			q.Cursor, more = page.Next, page.Next != 0
		}
		require.Equal(t, want, got, "%+v", q)
		found += len(got)
	}
	require.Greater(t, found, 1000)
}

// failing lets so many commits through.
type failing struct {
	store.Store
	left int
}

func (f *failing) Begin(ctx context.Context) store.Tx {
	if f.left--; f.left < 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		cancel()
	}
	return f.Store.Begin(ctx)
}

func TestAFoldThatIsCutShortLosesAndRepeatsNothing(t *testing.T) {
	s, err := pebblestore.OpenInMemory()
	require.NoError(t, err)
	defer s.Close()
	const phones, each = 1000, 20
	all, ids := history{}, protocol.NewIDSource(1)
	for commits := range 3 {
		var postings Postings
		for n := range phones * each {
			m := &message.Message{ID: ids.Next(start, 1), Created: message.At(start), Tenant: "shop", To: fmt.Sprint("+86", n%phones)}
			all[m.ID] = m
			postings.AddMessage(m)
		}
		require.NoError(t, store.Write(t.Context(), s, &store.Batch{Entries: []store.EntryWrite{postings.Journal(ids.Next(start, 1))}}))
		err := Fold(t.Context(), &failing{s, 1 + 9*(commits/2)}, time.Hour)
		require.Equal(t, commits < 2, err != nil, "%v", err)
		for n := 0; n < phones; n += 37 {
			page, err := Find(t.Context(), s, all, Query{Phone: fmt.Sprint("+86", n)})
			require.NoError(t, err)
			require.Len(t, page.Messages, each*(commits+1))
		}
	}
}
