package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

const copyBatch = 1000

// largeEntriesBatch is smaller, as an entry of Uploads holds up to 256 KiB of a file, and one of Reports a few MiB.
const largeEntriesBatch = 16

// ErrNotEmpty is Copy's refusal of a destination that already holds data.
var ErrNotEmpty = errors.New("the destination store is not empty")

// pastEveryName sorts after any counter's name.
var pastEveryName = strings.Repeat("\xff", 1025)

// Copy copies every record, entry and counter into an empty store. Nothing else
// may write to either meanwhile. Versions start afresh, and claimed records count
// as abandoned once to is closed. After each batch progress, unless nil, is given
// the number of items in that batch.
func Copy(ctx context.Context, from, to Store, progress func(n int)) error {
	if err := export(ctx, to, func(*Batch) error { return ErrNotEmpty }); err != nil {
		return err
	}
	return export(ctx, from, func(batch *Batch) error {
		if err := Write(ctx, to, batch); err != nil {
			return fmt.Errorf("write to the destination store: %w", err)
		}
		if progress != nil {
			progress(len(batch.Changes) + len(batch.Entries) + len(batch.Counters))
		}
		return nil
	})
}

// export yields batches, none of them empty, that would create what r holds.
func export(ctx context.Context, r Reader, yield func(*Batch) error) error {
	if err := exportRecords(ctx, r, yield); err != nil {
		return err
	}
	for space := range math.MaxUint8 {
		if err := exportEntries(ctx, r, Space(space+1), yield); err != nil {
			return err
		}
	}
	return exportCounters(ctx, r, yield)
}

// EachPage visits every record, some at a time. One that has been removed or is damaged may be there as Absent.
func EachPage(ctx context.Context, r Reader, visit func([]Record) error) error {
	messages := func(ctx context.Context, after protocol.ID, limit int) ([]protocol.ID, error) {
		return r.MessageIDs(ctx, IDRange{From: after + 1, To: math.MaxUint64, Limit: limit})
	}
	for _, list := range [...]func(context.Context, protocol.ID, int) ([]protocol.ID, error){messages, r.OtherIDs} {
		for ids, err := list(ctx, 0, copyBatch); len(ids) > 0 || err != nil; ids, err = list(ctx, ids[len(ids)-1], copyBatch) {
			var records []Record
			if err == nil {
				records, err = r.Records(ctx, ids)
			}
			if err == nil {
				err = visit(records)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func exportRecords(ctx context.Context, r Reader, yield func(*Batch) error) error {
	return EachPage(ctx, r, func(records []Record) error {
		var batch Batch
		for _, record := range records {
			if record.Version = 0; record.Stage != message.Absent {
				batch.Changes = append(batch.Changes, &Change{Record: record})
			}
		}
		if batch.Empty() {
			return nil
		}
		return yield(&batch)
	})
}

func exportEntries(ctx context.Context, r Reader, space Space, yield func(*Batch) error) error {
	page := EntryRange{Space: space, Limit: copyBatch}
	if space == Uploads || space == Reports {
		page.Limit = largeEntriesBatch
	}
	for {
		entries, err := r.ScanEntries(ctx, page)
		if err != nil || len(entries) == 0 {
			return err
		}
		var batch Batch
		for _, entry := range entries {
			batch.Entries = append(batch.Entries, EntryWrite{Entry: entry})
		}
		if err := yield(&batch); err != nil {
			return err
		}
		page.From = entries[len(entries)-1].Name + "\x00"
	}
}

func exportCounters(ctx context.Context, r Reader, yield func(*Batch) error) error {
	counters, err := r.ScanCounters(ctx, "", pastEveryName)
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(counters, copyBatch) {
		var batch Batch
		for _, counter := range chunk {
			batch.Counters = append(batch.Counters, Addition{Name: counter.Name, Delta: counter.Value})
		}
		if err := yield(&batch); err != nil {
			return err
		}
	}
	return nil
}
