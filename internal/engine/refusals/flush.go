package refusals

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// commitSize keeps each commit short, since those of accepted messages may wait behind it.
	commitSize   = 250
	flushTimeout = 5 * time.Second
)

// piece is some of what has gathered for one ledger.
type piece struct {
	ledger  ledgerKey
	records []pendingRecord
	missed  missed
}

type pendingRecord struct {
	key recordKey
	tally
}

// flush stores what has gathered. What the store does not take is counted as
// dropped, so that no address stays in memory after it may have been erased.
func (l *Log) flush() {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	l.mu.Lock()
	taken := l.pending
	l.pending, l.held = map[ledgerKey]*pending{}, 0
	l.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	var err error
	for _, pieces := range commitsOf(taken) {
		if err == nil {
			err = l.commit(ctx, pieces)
		}
		if err != nil {
			l.drop(pieces)
		}
	}
	if err != nil && !l.failing {
		l.log.Warn().Err(err).Msg("refusals cannot be stored just now, and are only counted")
	}
	l.failing = err != nil
}

// commitsOf puts the smallest ledgers first, so that a flood waits for the others. No commit has a ledger twice.
func commitsOf(taken map[ledgerKey]*pending) (commits [][]piece) {
	bySize := func(a, b ledgerKey) int { return cmp.Compare(len(taken[a].records), len(taken[b].records)) }
	size := commitSize
	add := func(p piece) {
		if size >= commitSize {
			commits, size = append(commits, nil), 0
		}
		commits[len(commits)-1], size = append(commits[len(commits)-1], p), size+1+len(p.records)
	}
	for _, key := range slices.SortedFunc(maps.Keys(taken), bySize) {
		p := piece{ledger: key, missed: taken[key].missed}
		for record, t := range taken[key].records {
			if len(p.records) == commitSize {
				add(p)
				p = piece{ledger: key}
			}
			p.records = append(p.records, pendingRecord{record, *t})
		}
		add(p)
	}
	return commits
}

// commit begins again when another node, or an erasure, has changed one of the entries.
func (l *Log) commit(ctx context.Context, pieces []piece) error {
	var keys []store.Key
	for _, p := range pieces {
		keys = append(keys, p.ledger.stored())
		for _, r := range p.records {
			keys = append(keys, r.key.stored())
		}
	}
	for {
		entries, err := l.store.Entries(ctx, keys)
		if err != nil {
			return err
		}
		var batch store.Batch
		var dropped int64
		for _, p := range pieces {
			dropped += p.merge(&batch, entries[0], entries[1:])
			entries = entries[1+len(p.records):]
		}
		if err = store.Write(ctx, l.store, &batch); err == nil {
			l.dropped.AddInt64(dropped)
		}
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

// merge adds the piece to its stored ledger and records, and returns how many refusals found no room.
func (p *piece) merge(batch *store.Batch, storedLedger store.Entry, stored []store.Entry) (dropped int64) {
	before := decode[ledger](storedLedger.Value)
	after := before
	after.add(p.missed)
	for i, r := range p.records {
		if stored[i].Version == 0 {
			if after.records >= p.ledger.room(r.last) {
				after.dropped.add(r.tally)
				dropped += r.count
				continue
			}
			after.records++
		}
		r.add(decode[tally](stored[i].Value))
		batch.Entries = append(batch.Entries, rewrite(stored[i], r.tally))
	}
	if after != before {
		batch.Entries = append(batch.Entries, rewrite(storedLedger, after))
	}
	return dropped
}

func (l *Log) drop(pieces []piece) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range pieces {
		for _, r := range p.records {
			p.missed.dropped.add(r.tally)
			l.dropped.AddInt64(r.count)
		}
		l.pendingOf(p.ledger).missed.add(p.missed)
	}
}
