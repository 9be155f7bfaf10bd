package search

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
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

const day, retention = 24 * time.Hour, 190 * 24 * time.Hour

// world is a store whose commits can fail and whose reads can be watched, and a plain list of its messages.
type world struct {
	store.Store
	t      *testing.T
	files  vfs.FS
	random *rand.Rand
	nodes  [2]*protocol.IDSource
	all    history
	order  []*message.Message
	// onCommit and onScan run before those calls. An error of onCommit fails the commit.
	onCommit func() error
	onScan   func(store.EntryRange)
	// read counts the entries that scans have returned.
	read int
}

// inWorld runs a test in virtual time.
func inWorld(t *testing.T, seed uint64, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{
			t: t, files: vfs.NewMem(), random: rand.New(rand.NewPCG(seed, 4)), all: history{},
			nodes: [2]*protocol.IDSource{protocol.NewIDSource(2), protocol.NewIDSource(1)},
		}
		w.restart()
		defer func() { require.NoError(t, w.Close()) }()
		test(t, w)
	})
}

func (w *world) restart() {
	if w.Store != nil {
		require.NoError(w.t, w.Close())
	}
	s, err := pebblestore.Open("store", pebblestore.Options{FS: w.files})
	require.NoError(w.t, err)
	w.Store = s
}

// sleep passes time with the store closed, whose timers would all have to fire.
func (w *world) sleep(d time.Duration) {
	require.NoError(w.t, w.Close())
	time.Sleep(d)
	w.Store = nil
	w.restart()
}

type failedTx struct {
	store.Tx
	err error
}

func (f failedTx) Commit(*store.Batch) error { return f.err }

func (w *world) Begin(ctx context.Context) store.Tx {
	if w.onCommit != nil {
		if err := w.onCommit(); err != nil {
			return failedTx{err: err}
		}
	}
	return w.Store.Begin(ctx)
}

func (w *world) ScanEntries(ctx context.Context, r store.EntryRange) ([]store.Entry, error) {
	if w.onScan != nil {
		w.onScan(r)
	}
	entries, err := w.Store.ScanEntries(ctx, r)
	w.read += len(entries)
	return entries, err
}

func (w *world) MessageIDs(_ context.Context, r store.IDRange) (ids []protocol.ID, _ error) {
	for id := range w.all {
		if id >= r.From && id < r.To {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	slices.Reverse(ids)
	return ids[:min(r.Limit, len(ids))], nil
}

func (w *world) sometimes(format string, kinds int) string {
	return []string{fmt.Sprintf(format, 1+w.random.IntN(kinds)), "", ""}[w.random.IntN(3)]
}

// accept journals n messages of one node, and as many carrier ids for messages up to lag places back.
func (w *world) accept(now time.Time, n, lag int) {
	var postings Postings
	ids := w.nodes[w.random.IntN(2)]
	for range n {
		m := &message.Message{
			ID: ids.Next(now, 1), Created: message.At(now), Tenant: fmt.Sprint("t", 1+w.random.IntN(3)), Inbound: w.random.IntN(5) == 0,
			From: fmt.Sprint("+86", 1+w.random.IntN(200)), To: fmt.Sprint("+86", 1+w.random.IntN(200)),
			Reference: w.sometimes(" r%d", 50), Campaign: w.sometimes("c%d ", 3),
		}
		w.all[m.ID], w.order = m, append(w.order, m)
		postings.AddMessage(m)
		sent, carrierID := w.order[len(w.order)-1-w.random.IntN(min(lag, len(w.order)))], fmt.Sprintf("%06X", 1+w.random.IntN(3000))
		sent.Attempts = append(sent.Attempts, message.Attempt{Parts: []message.Part{{CarrierID: carrierID}}})
		postings.AddCarrierID(carrierID, sent.ID)
	}
	require.NoError(w.t, store.Write(w.t.Context(), w.Store, &store.Batch{Entries: []store.EntryWrite{postings.Journal(ids.Next(now, 1))}}))
}

// fold removes the messages that are too old, as Sweep would, and folds.
func (w *world) fold(retention time.Duration) error {
	for keep := protocol.FirstID(time.Now().Add(-retention)); len(w.order) > 0 && w.order[0].ID < keep; w.order = w.order[1:] {
		delete(w.all, w.order[0].ID)
	}
	return Fold(w.t.Context(), w, retention)
}

func (w *world) manifest() manifest {
	m, err := readManifest(w.t.Context(), w)
	require.NoError(w.t, err)
	return m
}

// size is the bytes of all the index's blocks, each of which must be of a listed run.
func (w *world) size() (bytes int) {
	runs := w.manifest().runs
	for entry, err := range store.Entries(w.t.Context(), w.Store, store.EntryRange{Space: store.Search, From: "r", Limit: 100}) {
		require.NoError(w.t, err)
		require.True(w.t, slices.ContainsFunc(runs, func(r run) bool { return entry.Name[:9] == blockName(r.number, posting{})[:9] }))
		bytes += len(entry.Value)
	}
	return bytes
}

// check compares all the pages of a query with a scan of the list, and counts what they hold.
func (w *world) check(q Query) int {
	var want, got []protocol.ID
	is := func(filter, value string) bool { return filter == "" || filter == strings.TrimSpace(value) }
	for _, m := range w.order {
		created := m.Created.Time()
		if is(q.Tenant, m.Tenant) && is(q.Phone, m.Phone()) && is(q.Reference, m.Reference) && is(q.Campaign, m.Campaign) &&
			(q.CarrierID == "" || slices.ContainsFunc(m.Attempts, func(a message.Attempt) bool {
				return strings.EqualFold(q.CarrierID, strings.TrimLeft(a.Parts[0].CarrierID, "0"))
			})) &&
			(q.Direction == Either || m.Inbound == (q.Direction == Inbound)) &&
			(q.To.IsZero() || !created.Before(q.From) && created.Before(q.To)) {
			want = append(want, m.ID)
		}
	}
	slices.Sort(want)
	slices.Reverse(want)
	for more := true; more; {
		page, err := Find(w.t.Context(), w, w.all, q)
		require.NoError(w.t, err)
		require.LessOrEqual(w.t, len(page.Messages), q.Limit)
		for _, m := range page.Messages {
			got = append(got, m.ID)
		}
		q.Cursor, more = page.Next, page.Next != 0
	}
	require.True(w.t, slices.Equal(want, got), "%+v: %d found, not %d", q, len(got), len(want))
	return len(got)
}

func (w *world) checkAnyQuery() int {
	q := Query{
		Tenant: w.sometimes("t%d", 3), Phone: w.sometimes("+86%d", 200), Reference: w.sometimes("r%d", 50), Campaign: w.sometimes("c%d", 3),
		Direction: Direction(w.random.IntN(3)), Limit: 5 + w.random.IntN(995),
	}
	if w.random.IntN(5) == 0 {
		q = Query{CarrierID: fmt.Sprintf("%x", 1+w.random.IntN(3000)), Limit: 3}
	}
	if w.random.IntN(2) == 0 || len(q.terms()) == 0 {
		q.From = time.Now().Add(-time.Duration(w.random.Int64N(int64(4 * time.Hour))))
		q.To = q.From.Add(20 * time.Minute)
	}
	return w.check(q)
}

var errCut = errors.New("cut short")

func TestPagesHoldExactlyWhatAFullScanFinds(t *testing.T) {
	inWorld(t, 0, func(t *testing.T, w *world) {
		found, unfinished, kept := 0, 0, 16*time.Hour
		for step := range 250 {
			time.Sleep([]time.Duration{0, 0, 300 * time.Millisecond, time.Second, 5 * time.Minute}[w.random.IntN(5)])
			w.accept(time.Now(), 1+w.random.IntN([]int{10, 100, 1000, 3000}[w.random.IntN(4)]), 5000)
			if step == 200 {
				kept = 30 * time.Minute
			}
			// Either a commit fails, or another node's fold overtakes it, or each uses up the time for merges.
			left, trouble := w.random.IntN(4), w.random.IntN(4)
			w.onCommit = func() error {
				switch left--; {
				case trouble > 1:
					time.Sleep(mergeTime)
				case left != -1:
				case trouble == 0:
					return errCut
				case trouble == 1:
					return Fold(t.Context(), w.Store, kept)
				}
				return nil
			}
			if err := w.fold(kept); !errors.Is(err, errCut) {
				require.NoError(t, err)
			}
			if slices.ContainsFunc(w.manifest().runs, func(r run) bool { return r.unfinished }) {
				unfinished++
			}
			if w.random.IntN(25) == 0 {
				w.restart()
				w.size()
			}
			found += w.checkAnyQuery()
		}
		require.Greater(t, found, 10_000)
		require.Positive(t, unfinished)
	})
}

func TestAFoldThatIsCutShortLosesAndRepeatsNothing(t *testing.T) {
	inWorld(t, 1, func(t *testing.T, w *world) {
		for range 4 {
			w.accept(time.Now(), 25_000, 100)
		}
		for err, allowed := errCut, 1; err != nil; allowed++ {
			left := allowed
			w.onCommit = func() error {
				if left--; left < 0 {
					return errCut
				}
				return nil
			}
			if err = w.fold(retention); allowed == 1 || err != nil {
				require.ErrorIs(t, err, errCut)
			}
			require.Positive(t, w.check(Query{Phone: fmt.Sprint("+86", allowed), Limit: 1000}))
		}
		require.Positive(t, w.check(Query{Tenant: "t1", Limit: 1000}))
	})
}

func TestASearchReadsAgainWhenAMergeTakesItsRuns(t *testing.T) {
	inWorld(t, 1, func(t *testing.T, w *world) {
		for range fanIn - 1 {
			w.accept(time.Now(), 500, 1)
			require.NoError(t, w.fold(retention))
		}
		w.accept(time.Now(), 500, 1)
		blocks := 0
		w.onScan = func(r store.EntryRange) {
			if r.Space == store.Search {
				if blocks++; blocks == 3 {
					require.NoError(t, Fold(t.Context(), w.Store, retention))
				}
			}
		}
		require.Positive(t, w.check(Query{Phone: "+867", Limit: 1000}))
		require.Len(t, w.manifest().runs, 1)
		require.Empty(t, w.Damage())
	})
}

func TestDamageToTheIndexIsReportedAndLaterMessagesAreFound(t *testing.T) {
	cut := func(key store.Key) store.Batch {
		return store.Batch{Entries: []store.EntryWrite{{Entry: store.Entry{Key: key, Value: []byte{0xff}}}}}
	}
	for name, damage := range map[string]store.Batch{
		"a journal entry": cut(store.Key{Space: store.Postings, Name: "0"}),
		"a block":         cut(store.Key{Space: store.Search, Name: blockName(1, posting{})}),
		"the manifest":    cut(manifestKey),
		"no manifest":     {Entries: []store.EntryWrite{{Entry: store.Entry{Key: manifestKey}, Delete: true}}},
		"no blocks":       {Cleared: []store.EntryRange{blocksOf(0, 100)}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 1, func(t *testing.T, w *world) {
				w.accept(time.Now(), 3000, 1)
				require.NoError(t, w.fold(retention))
				require.NoError(t, store.Write(t.Context(), w, &damage))
				_, err := Find(t.Context(), w, w.all, Query{Phone: "+867"})
				require.NoError(t, err)

				// From here on, the earlier messages count as gone.
				clear(w.all)
				w.order = nil
				for range 2 * fanIn {
					w.accept(time.Now(), 100, 1)
					require.NoError(t, w.fold(retention))
				}
				require.NoError(t, w.Sweep(t.Context(), time.Now(), time.Time{}))
				require.Equal(t, []store.Damage{damagedIndex}, w.Damage())
				require.Positive(t, w.size())
				require.Positive(t, w.check(Query{Phone: "+867", Limit: 1000}))
			})
		})
	}
}

func TestSearchesAndSizeStayFlatAsTheStoreAges(t *testing.T) {
	inWorld(t, 1, func(t *testing.T, w *world) {
		var reads, sizes []int
		for range 300 {
			most := 0
			for range 8 {
				w.accept(time.Now(), 20, 1000)
				require.NoError(t, w.fold(retention))
				// A phone that has no messages is looked for in every run.
				w.read = 0
				_, err := Find(t.Context(), w, w.all, Query{Phone: "+1"})
				require.NoError(t, err)
				most = max(most, w.read)
			}
			reads, sizes = append(reads, most), append(sizes, w.size())
			w.sleep(day)
		}
		t.Log("most entries read on day 1, by day 190 and by day 300:", reads[0], slices.Max(reads[:190]), slices.Max(reads))
		require.LessOrEqual(t, slices.Max(reads), reads[0]+2*periods)
		require.LessOrEqual(t, slices.Max(reads[245:]), slices.Max(reads[190:245]))
		require.InEpsilon(t, sizes[189], slices.Max(sizes[190:]), 0.1)
		require.Positive(t, w.check(Query{Phone: "+867", Limit: 100}))

		require.NoError(t, w.fold(2*day))
		require.Less(t, w.size(), sizes[189]*4/190, "after retention is shortened")
		require.Positive(t, w.check(Query{Tenant: "t1", Limit: 100}))
		w.sleep(2 * day)
		require.NoError(t, w.fold(2*day))
		require.Zero(t, w.size())
	})
}

func TestHistoryCanBeIndexedLongAfterwards(t *testing.T) {
	inWorld(t, 1, func(t *testing.T, w *world) {
		for age := retention; age > 0; age -= day / 2 {
			w.accept(time.Now().Add(-age), 20, 1)
			require.NoError(t, w.fold(retention))
		}
		require.LessOrEqual(t, len(w.manifest().runs), 1+periods+fanIn)
		require.Positive(t, w.check(Query{Tenant: "t2", Limit: 100}))

		w.read, w.onCommit = 0, func() error { return errCut }
		require.NoError(t, w.fold(retention), "an idle fold writes nothing")
		require.Zero(t, w.read)
	})
}

func TestARareReferenceOrCampaignIsFoundWithoutLoadingOtherMessages(t *testing.T) {
	inWorld(t, 1, func(t *testing.T, w *world) {
		sought := &message.Message{ID: w.nodes[0].Next(time.Now(), 1), Created: message.At(time.Now()), Tenant: "t1", Reference: "order", Campaign: "spring"}
		var postings Postings
		postings.AddMessage(sought)
		w.all[sought.ID] = sought
		require.NoError(t, store.Write(t.Context(), w, &store.Batch{Entries: []store.EntryWrite{postings.Journal(sought.ID)}}))
		w.accept(time.Now().Add(time.Second), 60_000, 1)
		require.NoError(t, w.fold(retention))
		for _, q := range []Query{{Reference: "order"}, {Campaign: "spring"}, {Tenant: "t1", Reference: "order", Campaign: "spring"}} {
			began := time.Now()
			page, err := Find(t.Context(), w, slowHistory{w.all}, q)
			require.NoError(t, err)
			require.Equal(t, Page{Messages: []*message.Message{sought}}, page)
			require.Equal(t, time.Second, time.Since(began), "one batch is loaded")
		}
	})
}

func TestACarrierIDHasTheHashOfItsTerm(t *testing.T) {
	for _, id := range []string{"00AbZ@[9", "000", "0É1", "\xff0A", strings.Repeat("Q", 100)} {
		require.Equal(t, carrierIDField.hash(carrierTerm(id)), carrierHash(id), id)
	}
}
