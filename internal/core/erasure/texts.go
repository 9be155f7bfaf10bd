package erasure

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/inboxes"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// storedWithin is the longest that a message takes from getting its id to being stored.
const storedWithin = time.Minute

// dropOldTexts passes over each message once, in the order of ids.
func (e *Eraser) dropOldTexts(ctx context.Context) (err error) {
	now := time.Now()
	since := e.config.Load().Store.TextsSince(now)
	end := min(protocol.FirstID(since), protocol.FirstID(now.Add(-storedWithin)))
	for more := !since.IsZero(); more && err == nil; {
		err = e.inTurn(ctx, func() (err error) {
			// Of two nodes that meet here, one goes on.
			if more, err = e.dropPage(ctx, end); errors.Is(err, store.ErrConflict) {
				more, err = false, nil
			}
			return err
		})
	}
	return err
}

// dropPage writes archived messages itself, to keep that work from the committer. The turn keeps it apart from erasures.
func (e *Eraser) dropPage(ctx context.Context, end protocol.ID) (more bool, _ error) {
	from, version, err := get[protocol.ID](ctx, e.o.Store, textsKey)
	if err != nil || from >= end {
		return false, err
	}
	records, next, err := e.readPage(ctx, from, end)
	if err != nil || len(records) == 0 {
		return false, err
	}
	var batch store.Batch
	var unfinished []protocol.ID
	for _, r := range records {
		switch m := r.Message; {
		case r.Event != nil && r.Event.Kind == message.Reply, m != nil && !m.Ephemeral && r.Stage != message.Archived:
			unfinished = append(unfinished, r.ID)
		case m != nil && !m.Ephemeral:
			m.DropText()
			batch.Changes = append(batch.Changes, &store.Change{Record: r, Was: r.Place, BodyChanged: true, Redacts: true})
			batch.Entries = append(batch.Entries, inboxes.Removals(m)...)
		}
	}
	if len(unfinished) > 0 {
		if err := e.o.Committer.DropTexts(ctx, unfinished); err != nil {
			return false, err
		}
	}
	// One purge at the end of the hour serves all of its texts.
	progress := put(textsKey, next)
	progress.Version, progress.Checked = version, true
	batch.Entries = append(batch.Entries, progress, purgeNeeded(time.Now().Truncate(time.Hour).Add(time.Hour)))
	return next < end, store.Write(ctx, e.o.Store, &batch)
}

// readPage returns the records with ids in [from, next). It stops before a message that still lacks parts.
func (e *Eraser) readPage(ctx context.Context, from, end protocol.ID) (_ []store.Record, next protocol.ID, _ error) {
	messages, err := e.o.Store.MessageIDs(ctx, store.IDRange{From: from, To: end, Limit: pageSize})
	if err != nil {
		return nil, 0, err
	}
	others, err := e.o.Store.OtherIDs(ctx, max(from, 1)-1, pageSize)
	if err != nil {
		return nil, 0, err
	}
	next = end
	for _, ids := range [][]protocol.ID{messages, others} {
		if len(ids) == pageSize {
			next = min(next, ids[pageSize-1]+1)
		}
	}
	ids := slices.DeleteFunc(slices.Sorted(slices.Values(append(messages, others...))), func(id protocol.ID) bool { return id >= next })
	records, err := e.o.Store.Records(ctx, ids)
	if i := slices.IndexFunc(records, func(r store.Record) bool { return r.Message != nil && len(r.Message.Fragments) > 0 }); i >= 0 {
		records, next = records[:i], records[i].ID
	}
	return records, next, err
}
