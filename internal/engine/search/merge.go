package search

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// Retention is cut into so many periods. A run belongs to that of its newest id, and
	// merges only within it, so the index outlasts retention by about one period.
	periods = 16
	// The latest period's runs merge once that makes a run fanIn times the largest of
	// them, so a posting is rewritten only a few times. None counts as less than smallRun.
	fanIn, smallRun = 16, 4096
	// blocksAtOnce is how many blocks of all its inputs a merge reads for one step.
	blocksAtOnce = 32
)

// nextMerge begins the merges that are due, and returns the output of the one to work on.
// That is the latest, which is the smallest, so new runs do not pile up behind a long merge.
func (f *folder) nextMerge() *run {
	for end := len(f.runs); end > 0; end-- {
		if start := f.dueFrom(end); start < end {
			output := run{oldest: math.MaxUint64, unfinished: true}
			for i := start; i < end; i++ {
				r := &f.runs[i]
				r.into, output.oldest, output.newest = f.lastNumber+1, min(output.oldest, r.oldest), max(output.newest, r.newest)
			}
			output.oldest = max(output.oldest, f.keep)
			return f.insert(end, output)
		}
		if f.runs[end-1].unfinished {
			return &f.runs[end-1]
		}
	}
	return nil
}

// dueFrom returns the start of the runs that are due to be merged with the one before end; end if none are.
func (f *folder) dueFrom(end int) int {
	last := &f.runs[end-1]
	period := last.newest / f.period
	ended := period < f.runs[len(f.runs)-1].newest/f.period
	// A run that is mostly too old, as after retention is shortened, is rewritten even alone.
	stale := last.oldest+f.period < f.keep && last.oldest/2+last.newest/2 < f.keep
	start, total, largest := end, 0, smallRun
	for i := end - 1; i >= 0 && f.runs[i].newest/f.period == period && f.runs[i].into == 0 && !f.runs[i].unfinished; i-- {
		total, largest = total+max(f.runs[i].size, smallRun), max(largest, f.runs[i].size)
		if i == end-1 && stale || i < end-1 && ended || total >= fanIn*largest {
			start = i
		}
	}
	return start
}

// input reads one of a merge's runs in order.
type input struct {
	*run
	// unread is the blocks that come after postings. Its Limit is 0 when there are none.
	unread   store.EntryRange
	postings []posting
}

// fill reads on until the input has a page of postings that are not before from, or has no more.
func (in *input) fill(ctx context.Context, s store.Reader, from posting) error {
	for {
		in.postings = in.postings[:copy(in.postings, in.postings[countBefore(in.postings, from):])]
		if len(in.postings) >= in.unread.Limit*blockBytes/postingSize {
			return nil
		}
		blocks, err := s.ScanEntries(ctx, in.unread)
		if err != nil {
			return err
		}
		for _, block := range blocks {
			in.postings, in.unread.From = in.appendPostings(s, in.postings, block.Value), block.Name+"\x00"
		}
		if len(blocks) < in.unread.Limit {
			in.unread.Limit = 0
		}
	}
}

// merge extends a run from its inputs until they are used up or it is time to stop.
// The manifest has its progress, so any node can go on with it later.
func (f *folder) merge(ctx context.Context, output *run, stop time.Time) error {
	var inputs []input
	for i := range f.runs {
		if r := &f.runs[i]; r.into == output.number {
			in := input{run: r, unread: blocksOf(r.number, r.number+1)}
			resumed, err := r.blockBefore(ctx, f.store, output.next)
			if err != nil {
				return err
			}
			if len(resumed) > 0 {
				in.unread.From = resumed[0].Name
			}
			inputs = append(inputs, in)
		}
	}
	for i := range inputs {
		inputs[i].unread.Limit = 1 + blocksAtOnce/len(inputs)
	}
	for end := (posting{math.MaxUint32, math.MaxUint64}); output.next != end; {
		// A step takes the postings in [output.next, to), all of which have been read.
		to := end
		for i := range inputs {
			in := &inputs[i]
			if err := in.fill(ctx, f.store, output.next); err != nil {
				return err
			}
			if in.unread.Limit > 0 && in.postings[len(in.postings)-1].before(to) {
				to = in.postings[len(in.postings)-1]
			}
		}
		f.postings = f.postings[:0]
		for _, in := range inputs {
			f.postings = append(f.postings, in.postings[:countBefore(in.postings, to)]...)
		}
		f.postings = slices.DeleteFunc(f.postings, func(p posting) bool { return p.id < output.oldest })
		if err := f.extend(ctx, output, f.sort(output.next.hash, to.hash)); err != nil {
			return err
		}
		if output.next = to; to != end && !time.Now().Before(stop) {
			return f.commit(ctx)
		}
	}
	output.unfinished, output.next = false, posting{}
	number := output.number
	f.drop(func(r run) bool { return r.into == number || r.number == number && r.size == 0 })
	return f.commit(ctx)
}
