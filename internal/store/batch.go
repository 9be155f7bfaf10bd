package store

import "context"

// Batch is one atomic write. It names each record, entry and counter at most once.
type Batch struct {
	Changes []*Change
	// Cleared removes whole ranges of entries, before Entries are written. Their Limit is not read.
	Cleared  []EntryRange
	Entries  []EntryWrite
	Counters []Addition
}

// EntryWrite sets or deletes an entry.
type EntryWrite struct {
	Entry
	Delete bool
	// Checked makes the batch conflict unless the entry still has Entry.Version;
	// with version 0 that is insert-if-absent.
	Checked bool
}

// Addition changes a counter.
type Addition struct {
	Name  string
	Delta int64
	// Ceiling, when above 0, makes the batch conflict if the sum would pass it.
	Ceiling int64
}

// Empty reports whether there is nothing to write.
func (b *Batch) Empty() bool {
	return len(b.Changes)+len(b.Cleared)+len(b.Entries)+len(b.Counters) == 0
}

// Reset empties the batch and keeps its buffers.
func (b *Batch) Reset() {
	clear(b.Changes)
	clear(b.Entries)
	*b = Batch{b.Changes[:0], nil, b.Entries[:0], b.Counters[:0]}
}

// Write commits a batch that needs to take nothing first.
func Write(ctx context.Context, s Store, batch *Batch) error { return s.Begin(ctx).Commit(batch) }
