package refusals

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/store/pgstore"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol"
)

const phone = "+8613800138000"

var (
	optedOut = &message.Refusal{Why: protocol.Forbidden, Code: "opted_out"}
	tooFast  = &message.Refusal{Why: protocol.RateExceeded, Code: "rate_exceeded"}
)

// watched counts commits, and can fail them.
type watched struct {
	store.Store
	commits atomic.Int64
	broken  atomic.Bool
}

type brokenTx struct{ store.Tx }

func (brokenTx) Commit(*store.Batch) error { return io.ErrClosedPipe }

func (w *watched) Begin(ctx context.Context) store.Tx {
	if w.commits.Add(1); w.broken.Load() {
		return brokenTx{}
	}
	return w.Store.Begin(ctx)
}

func open(t testing.TB) *watched {
	s, err := pebblestore.Open("data", pebblestore.Options{FS: vfs.NewMem()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return &watched{Store: s}
}

func start(t testing.TB, s store.Store) *Log {
	l := Start(s, 190*day, telemetry.NewMetrics().Scope(), zerolog.Nop())
	t.Cleanup(l.Close)
	return l
}

func inBubble(t *testing.T, test func(t *testing.T, s *watched, l *Log)) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t)
		test(t, s, start(t, s))
	})
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func refuse(l *Log, tenant, address string, why *message.Refusal) {
	l.Add(Refused{tenant, address, "smpp", why, time.Now()})
}

func find(t *testing.T, l *Log, tenant, address string) Found {
	t.Helper()
	found, err := l.Find(t.Context(), Query{Tenant: tenant, Address: address, Limit: 100})
	require.NoError(t, err)
	return found
}

func stored(t *testing.T, s store.Store) (n int) {
	for _, err := range store.Entries(t.Context(), s, store.EntryRange{Space: store.Refusals, Limit: store.JournalPage}) {
		require.NoError(t, err)
		n++
	}
	return n
}

func TestRepeatsFoldByTheHourWithOneCommitASecond(t *testing.T) {
	inBubble(t, func(t *testing.T, s *watched, l *Log) {
		began := time.Now().UTC()
		for range 300 {
			refuse(l, "shop", phone, optedOut)
			pass(10 * time.Millisecond)
		}
		pass(time.Hour)
		require.EqualValues(t, 3, s.commits.Load())
		refuse(l, "shop", phone, optedOut)
		refuse(l, "shop", phone+"1", optedOut)
		now := time.Now().UTC()
		both := []Record{{"shop", "smpp", "opted_out", 1, now, now}, {"shop", "smpp", "opted_out", 300, began, began.Add(2990 * time.Millisecond)}}
		require.Equal(t, both, find(t, l, "", phone).Records)
		require.Empty(t, find(t, l, "sho", phone).Records)

		for _, c := range []struct {
			query Query
			want  []Record
			more  bool
		}{
			{Query{Limit: 1}, both[:1], true},
			{Query{Limit: 1, To: now}, both[1:], false},
			{Query{Limit: 2, From: now}, both[:1], false},
			{Query{Limit: 2, From: now.AddDate(7000, 0, 0)}, nil, false},
		} {
			c.query.Address = phone
			found, err := l.Find(t.Context(), c.query)
			require.NoError(t, err)
			require.Equal(t, c.want, found.Records)
			require.Equal(t, c.more, found.More)
		}
	})
}

func TestNodesAddToTheSameRecords(t *testing.T) {
	url := testenv.Database(t, testenv.Postgres(t))
	node := func(name string) *Log {
		s, err := pgstore.Open(t.Context(), url, pgstore.Options{Node: name})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, s.Close()) })
		return start(t, s)
	}
	var nodes sync.WaitGroup
	at, reader := time.Now(), node("reader")
	for _, l := range []*Log{node("a"), node("b"), node("c")} {
		nodes.Go(func() {
			for range 20 {
				l.Add(Refused{"shop", phone, "smpp", optedOut, at})
				l.flush()
			}
		})
	}
	nodes.Wait()
	found := find(t, reader, "shop", phone)
	require.EqualValues(t, 60, found.Records[0].Count)
	require.Empty(t, found.Gaps)

	require.NoError(t, reader.Erase(t.Context(), "", phone, at))
	require.Empty(t, find(t, reader, "shop", phone).Records)
}

func heldBy(l *Log) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.held
}

func TestAFloodIsBoundedAndPushesOutNothingElse(t *testing.T) {
	inBubble(t, func(t *testing.T, s *watched, l *Log) {
		const flood, room = 60_000, 5_000
		for i := range flood {
			refuse(l, "flooder", fmt.Sprintf("+86139%08d", i), tooFast)
		}
		refuse(l, "flooder", phone, optedOut)
		refuse(l, "shop", phone, tooFast)
		require.Equal(t, maxPending+2, heldBy(l))
		pass(Delay)
		require.Equal(t, room+2+3, stored(t, s), "the records, and a ledger for each share")
		require.LessOrEqual(t, s.commits.Load(), int64(maxPending/commitSize+2))

		found := find(t, l, "", phone)
		require.Len(t, found.Records, 2)
		require.Len(t, found.Gaps, 1)
		require.Equal(t, "flooder", found.Gaps[0].Tenant)
		require.EqualValues(t, flood-room, found.Gaps[0].Dropped)
		require.EqualValues(t, flood-room, l.dropped.Get())
		require.Empty(t, find(t, l, "shop", phone).Gaps)

		for i := range 2 * writesPerSecond {
			refuse(l, "flooder", fmt.Sprintf("+86137%08d", i), tooFast)
		}
		require.Equal(t, writesPerSecond, heldBy(l), "the burst has been spent")

		pass(time.Minute)
		restarted := start(t, s)
		for i := range 100 {
			refuse(restarted, "flooder", fmt.Sprintf("+86136%08d", i), tooFast)
		}
		pass(Delay)
		require.Equal(t, room+6+2+3, stored(t, s), "room grows with time, and not with a restart")
	})
}

func TestWhatTheStoreDoesNotTakeShowsAsAGap(t *testing.T) {
	inBubble(t, func(t *testing.T, s *watched, l *Log) {
		s.broken.Store(true)
		now := time.Now().UTC()
		refuse(l, "shop", phone, optedOut)
		l.AddUnread("shop", now)
		pass(time.Minute)
		gaps := []Gap{{"shop", now, now, 1, 1}}
		require.Equal(t, gaps, find(t, l, "shop", phone).Gaps)

		s.broken.Store(false)
		pass(2 * Delay)
		require.Equal(t, gaps, find(t, start(t, s), "shop", phone).Gaps)
	})
}

func TestRecordsExpire(t *testing.T) {
	inBubble(t, func(t *testing.T, s *watched, l *Log) {
		l.SetRetention(2 * time.Hour)
		refuse(l, "shop", phone, optedOut)
		pass(time.Hour)
		require.Len(t, find(t, l, "", phone).Records, 1)
		pass(2 * time.Hour)
		require.Empty(t, find(t, l, "", phone).Records)
		pass(day)
		require.Zero(t, stored(t, s))
	})
}

func TestEraseRemovesOneAddress(t *testing.T) {
	inBubble(t, func(t *testing.T, _ *watched, l *Log) {
		l.Add(Refused{"shop", phone, "http", optedOut, time.Now().Add(-29 * day)})
		refuse(l, "shop", phone, optedOut)
		refuse(l, "bank", phone, optedOut)
		refuse(l, "shop", phone+"1", optedOut)
		asked := time.Now()
		require.NoError(t, l.Erase(t.Context(), "shop", phone, asked))
		left := find(t, l, "", phone).Records
		require.Len(t, left, 1)
		require.Equal(t, "bank", left[0].Tenant)

		pass(time.Second)
		refuse(l, "shop", phone, tooFast)
		require.NoError(t, l.Erase(t.Context(), "", phone, asked))
		left = find(t, l, "", phone).Records
		require.Len(t, left, 1)
		require.Equal(t, "rate_exceeded", left[0].Code)
		require.Len(t, find(t, l, "", phone+"1").Records, 1)
	})
}

func BenchmarkAddInAFlood(b *testing.B) {
	l, addresses := start(b, open(b)), make([]string, 1<<20)
	for i := range addresses {
		addresses[i] = fmt.Sprintf("+86139%08d", i)
	}
	for i := 0; b.Loop(); i++ {
		refuse(l, "shop", addresses[i%len(addresses)], tooFast)
	}
}
