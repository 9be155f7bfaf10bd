package store

import "context"

// Batch is one atomic write. It names each record, entry and counter at most once.
type Batch struct {
	Records  []RecordWrite
	Entries  []EntryWrite
	Counters []Addition
}

// RecordWrite creates, changes or deletes a record.
type RecordWrite struct {
	// Record is the new state, with the Version that was read: 0 to create it.
	// If another process has written the record since, the batch conflicts.
	Record
	// Was is the place that was read, which spares the store a look-up.
	Was Place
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
func (b *Batch) Empty() bool { return len(b.Records)+len(b.Entries)+len(b.Counters) == 0 }

// Reset empties the batch and keeps its buffers.
func (b *Batch) Reset() {
	clear(b.Records)
	clear(b.Entries)
	*b = Batch{b.Records[:0], b.Entries[:0], b.Counters[:0]}
}

// Write commits a batch that needs to take nothing first.
func Write(ctx context.Context, s Store, batch *Batch) error { return s.Begin(ctx).Commit(batch) }
