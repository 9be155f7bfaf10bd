package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/tagged"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// commitBytes is small because messages' commits wait for the index's.
	commitBytes = 192 << 10
	// sortedAtOnce bounds the memory of a fold.
	sortedAtOnce = 300_000
	// mergeTime is how long one Fold merges, so that a large merge does not hold up the journal.
	mergeTime = time.Second
)

// idleSorter keeps a sorter's buffers for the next Fold. A sync.Pool would lose them to the collector.
var idleSorter atomic.Pointer[sorter]

// Fold drops what is older than retention, moves the journal into the index, and goes on
// with any merges that are due. If it meets another node's Fold, it leaves the work to that.
func Fold(ctx context.Context, s store.Store, retention time.Duration) error {
	m, err := readManifest(ctx, s)
	if err != nil {
		return err
	}
	f := folder{
		manifest: m, sorter: cmp.Or(idleSorter.Swap(nil), new(sorter)), store: s,
		keep: protocol.FirstID(time.Now().Add(-retention)), period: protocol.ID(max(retention/periods/time.Second, 1)) << 32,
	}
	defer idleSorter.Store(f.sorter)
	if err := f.dropUnlisted(ctx); err != nil {
		return err
	}
	// Dropping comes first, as it is what a full disk still allows.
	if f.drop(func(r run) bool { return r.newest < f.keep }); !f.batch.Empty() {
		err = f.commit(ctx)
	}
	for more := true; more && err == nil; {
		more, err = f.foldJournal(ctx)
	}
	for stop := time.Now().Add(mergeTime); err == nil && time.Now().Before(stop); {
		output := f.nextMerge()
		if output == nil {
			break
		}
		err = f.merge(ctx, output, stop)
	}
	if errors.Is(err, store.ErrConflict) {
		return nil
	}
	return err
}

// folder is the state of one Fold.
type folder struct {
	manifest
	*sorter
	store store.Store
	// keep is the lowest id within retention, and period is a fraction of retention.
	keep, period protocol.ID
	// batch is the next commit, and blocks has the values of its blocks.
	batch  store.Batch
	blocks []byte
}

// foldJournal makes a run of the journal's start, and reports whether it left some. Only
// its last commit removes entries. If it is cut short, its run has repeats of the journal.
func (f *folder) foldJournal(ctx context.Context) (more bool, _ error) {
	var folded []store.EntryWrite
	r, postings := run{oldest: math.MaxUint64}, f.postings[:0]
	for entry, err := range journal(ctx, f.store) {
		if err != nil {
			return false, err
		}
		size := len(entry.Value) / postingSize
		if more = len(folded) == store.JournalPage || len(folded) > 0 && len(postings)+size > sortedAtOnce; more {
			break
		}
		for data := entry.Value; len(data) > 0; data = data[postingSize:] {
			p := postingAt(data)
			postings, r.oldest, r.newest = append(postings, p), min(r.oldest, p.id), max(r.newest, p.id)
		}
		entry.Value = nil
		folded = append(folded, store.EntryWrite{Entry: entry, Delete: true})
	}
	if len(folded) == 0 {
		return false, nil
	}
	if f.postings = postings; len(postings) > 0 {
		if len(f.runs) > 0 {
			// A run of old messages' carrier ids must not reopen a period that has been merged.
			r.newest = max(r.newest, min(f.runs[len(f.runs)-1].newest, protocol.FirstID(time.Now())))
		}
		if err := f.extend(ctx, f.insert(len(f.runs), r), f.sort(0, math.MaxUint32)); err != nil {
			return false, err
		}
	}
	f.batch.Entries = append(f.batch.Entries, folded...)
	return more, f.commit(ctx)
}

// insert numbers a new run and lists it.
func (f *folder) insert(at int, r run) *run {
	f.lastNumber++
	r.number = f.lastNumber
	f.runs = slices.Insert(f.runs, at, r)
	return &f.runs[at]
}

// extend adds sorted postings to the end of a run. It leaves the last of them in the batch.
func (f *folder) extend(ctx context.Context, r *run, postings []posting) error {
	for len(postings) > 0 {
		if len(f.blocks) >= commitBytes {
			if err := f.commit(ctx); err != nil {
				return err
			}
		}
		first := postings[0]
		if r.size == 0 {
			first = posting{}
		}
		blocks, n := r.appendBlock(f.blocks, postings)
		f.batch.Entries = append(f.batch.Entries, store.EntryWrite{Entry: store.Entry{
			Key: store.Key{Space: store.Search, Name: blockName(r.number, first)}, Value: blocks[len(f.blocks):],
		}})
		f.blocks = blocks
		r.size, r.next, postings = r.size+n, posting{postings[n-1].hash, postings[n-1].id + 1}, postings[n:]
	}
	return nil
}

// drop removes runs. Those with no other run's number between theirs leave as one range.
func (f *folder) drop(unwanted func(run) bool) {
	byNumber := slices.SortedFunc(slices.Values(f.runs), func(a, b run) int { return int(a.number - b.number) })
	for i, r := range byNumber {
		switch blocks := blocksOf(r.number, r.number+1); {
		case !unwanted(r):
		case i > 0 && unwanted(byNumber[i-1]):
			f.batch.Cleared[len(f.batch.Cleared)-1].To = blocks.To
		default:
			f.batch.Cleared = append(f.batch.Cleared, blocks)
		}
	}
	f.runs = slices.DeleteFunc(f.runs, unwanted)
}

// dropUnlisted removes the runs that a manifest has lost through damage, since new runs would take their numbers.
// If they are another node's latest instead, the commit is a conflict.
func (f *folder) dropUnlisted(ctx context.Context) error {
	unlisted := blocksOf(f.lastNumber+1, math.MaxUint64)
	unlisted.Limit = 1
	found, err := f.store.ScanEntries(ctx, unlisted)
	if len(found) > 0 {
		f.batch.Cleared, f.batch.Entries = append(f.batch.Cleared, unlisted), append(f.batch.Entries, damagedIndex.Write())
	}
	return err
}

// commit writes the batch with the manifest, and reads back the manifest's new version.
func (f *folder) commit(ctx context.Context) error {
	w := tagged.Writer(nil)
	f.walk(&w)
	f.batch.Entries = append(f.batch.Entries, store.EntryWrite{
		Entry: store.Entry{Key: manifestKey, Version: f.version, Value: w.Bytes()}, Checked: true,
	})
	if err := store.Write(ctx, f.store, &f.batch); err != nil {
		return err
	}
	f.batch.Reset()
	stored, err := f.store.Entries(ctx, []store.Key{manifestKey})
	if err != nil {
		return err
	}
	if !slices.Equal(stored[0].Value, w.Bytes()) {
		return store.ErrConflict
	}
	f.version, f.blocks = stored[0].Version, f.blocks[:0]
	return nil
}
