package search

import (
	"context"
	"errors"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A source gives up to want ids, newest first: all those in [from, below) that may
// match. It chooses from, which is 0 when there is nothing older.
type source func(below protocol.ID, want int) (ids []protocol.ID, from protocol.ID, err error)

// source chooses the index if a filter is indexed, and otherwise the messages themselves.
func (q *Query) source(ctx context.Context, s store.Reader, oldest protocol.ID) (source, error) {
	l := lookup{store: s, terms: q.terms(), oldest: oldest, unfolded: map[uint32][]posting{}}
	if len(l.terms) == 0 {
		return func(below protocol.ID, want int) ([]protocol.ID, protocol.ID, error) {
			ids, err := s.MessageIDs(ctx, store.IDRange{From: oldest, To: below, Reverse: true, Limit: want})
			if len(ids) < want {
				return ids, 0, err
			}
			return ids, ids[want-1], err
		}, nil
	}
	// The journal is read before the runs, so that a fold in between shows an id twice rather than not at all.
	if err := l.readJournal(ctx); err != nil {
		return nil, err
	}
	return func(below protocol.ID, want int) ([]protocol.ID, protocol.ID, error) {
		for {
			ids, from, err := l.intersect(ctx, below, want)
			if !errors.Is(err, errRunGone) {
				return ids, from, err
			}
			version := l.version
			if err := l.readRuns(ctx); err != nil {
				return nil, 0, err
			}
			if l.blocksLost = l.version == version; l.blocksLost {
				s.ReportDamage(damagedIndex)
			}
		}
	}, l.readRuns(ctx)
}

// errRunGone means that a run was merged or dropped after the manifest was read.
var errRunGone = errors.New("a run has no blocks")

// lookup walks the postings of one query's terms, from newer ids to older.
type lookup struct {
	manifest
	store    store.Reader
	terms    [][]uint32
	oldest   protocol.ID
	unfolded map[uint32][]posting
	// blocks has, for each hash, the block of each run that was read last.
	blocks map[uint32][]block
	// blocksLost is set when a run lacks blocks though the manifest has not changed.
	blocksLost bool
}

// block is what one stored block has of one hash.
type block struct {
	postings []posting
	// exhausted is set when the run's earlier blocks have nothing of the hash.
	exhausted bool
}

func (l *lookup) readJournal(ctx context.Context) error {
	hashes := slices.Concat(l.terms...)
	for entry, err := range journal(ctx, l.store) {
		if err != nil {
			return err
		}
		for data := entry.Value; len(data) > 0; data = data[postingSize:] {
			if p := postingAt(data); slices.Contains(hashes, p.hash) {
				l.unfolded[p.hash] = append(l.unfolded[p.hash], p)
			}
		}
	}
	for _, postings := range l.unfolded {
		slices.SortFunc(postings, posting.compare)
	}
	return nil
}

func (l *lookup) readRuns(ctx context.Context) (err error) {
	l.manifest, err = readManifest(ctx, l.store)
	l.blocks = map[uint32][]block{}
	for _, hash := range slices.Concat(l.terms...) {
		l.blocks[hash] = make([]block, len(l.runs))
	}
	return err
}

// intersect is a source of the ids that every term has. Each term skips to where the
// one before it stopped, so the rarest sets the cost.
func (l *lookup) intersect(ctx context.Context, below protocol.ID, want int) (ids []protocol.ID, from protocol.ID, _ error) {
	for range want {
		agreed := true
		for i, hashes := range l.terms {
			var id protocol.ID
			for _, hash := range hashes {
				if err := l.raise(ctx, &id, posting{hash, below}); err != nil {
					return nil, 0, err
				}
			}
			if id == 0 || id < l.oldest {
				return ids, 0, nil
			}
			agreed, below = agreed && (i == 0 || id == below-1), id+1
		}
		if agreed {
			below--
			ids = append(ids, below)
		}
	}
	return ids, below, nil
}

// raise lifts id to the highest that has limit's hash and is below limit's id. It
// reads no run that cannot have a higher one.
func (l *lookup) raise(ctx context.Context, id *protocol.ID, limit posting) error {
	lift := func(postings []posting) {
		if n := countBefore(postings, limit); n > 0 {
			*id = max(*id, postings[n-1].id)
		}
	}
	lift(l.unfolded[limit.hash])
	blocks := l.blocks[limit.hash]
	for i := len(l.runs) - 1; i >= 0; i-- {
		r, b := &l.runs[i], &blocks[i]
		if r.unfinished || r.newest < max(*id, l.oldest) || r.oldest >= limit.id {
			continue
		}
		if !b.exhausted && countBefore(b.postings, limit) == 0 {
			stored, err := r.blockBefore(ctx, l.store, limit)
			if err != nil {
				return err
			}
			var all []posting
			if len(stored) > 0 {
				all = r.appendPostings(l.store, make([]posting, 0, len(stored[0].Value)/4), stored[0].Value)
			} else if !l.blocksLost {
				return errRunGone
			}
			start, end := countBefore(all, posting{hash: limit.hash}), countBefore(all, limit)
			*b = block{postings: all[start:end], exhausted: start > 0 || end == 0}
		}
		lift(b.postings)
	}
	return nil
}
