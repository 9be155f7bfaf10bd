package ledger

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// ErrTooLate refuses to cancel a message that has left, or may have.
var ErrTooLate = errors.New("the message has already left or ended")

// Cancel ends those of a tenant's messages that have not left, and succeeds if that
// is all of them. Cancelling again succeeds.
func (l *Ledger) Cancel(ctx context.Context, tenant string, ids ...protocol.ID) error {
	var verdict error
	err := l.await(ctx, job{step: func(r *round) {
		verdict = nil
		r.loadItems(ids)
		for _, id := range ids {
			verdict = cmp.Or(r.cancel(tenant, id), verdict)
		}
	}})
	if err != nil {
		return err
	}
	return verdict
}

func (r *round) cancel(tenant string, id protocol.ID) error {
	it := r.item(id)
	if it != nil && it.PartOf != 0 {
		it = r.item(it.PartOf)
	}
	if it == nil || it.Message == nil || it.Message.Tenant != tenant {
		return ErrNotFound
	}
	m := it.Message
	if m.Status == message.Cancelled {
		return nil
	}
	if it.place.Stage != store.Waiting || m.Done != 0 || mayHaveLeft(m) {
		return ErrTooLate
	}
	if len(m.Fragments) > 0 {
		r.countAccepted(m)
	}
	r.finish(it, message.Cancelled, "the tenant cancelled it")
	return nil
}

// Replay offers events that were set aside to their tenant again, and returns how
// many of the ids were such events.
func (l *Ledger) Replay(ctx context.Context, ids []protocol.ID) (int, error) {
	return l.changeEvents(ctx, ids, func(r *round, it *item) bool {
		if it.place.Queue != deadKey(it.Event.Tenant).String() {
			return false
		}
		it.Event.Offered, it.Event.Failures, it.Event.LastError = r.now, 0, ""
		r.offer(it)
		return true
	})
}

// Acknowledge removes replies that a tenant has fetched, by their event ids, and
// returns how many were still waiting.
func (l *Ledger) Acknowledge(ctx context.Context, tenant string, ids []protocol.ID) (int, error) {
	return l.changeEvents(ctx, ids, func(r *round, it *item) bool {
		if it.Event.Tenant != tenant || it.Event.Kind != message.Reply {
			return false
		}
		r.remove(it)
		return true
	})
}

// changeEvents applies change to each unclaimed event, and counts those it changed.
func (l *Ledger) changeEvents(ctx context.Context, ids []protocol.ID, change func(*round, *item) bool) (int, error) {
	var changed int
	err := l.await(ctx, job{step: func(r *round) {
		changed = 0
		r.loadItems(ids)
		for _, id := range ids {
			if it := r.item(id); it != nil && it.Event != nil && it.place.Stage == store.Waiting && change(r, it) {
				changed++
			}
		}
	}})
	if err != nil {
		return 0, err
	}
	return changed, nil
}

const shortIDBlock = 4096

// shortIDs is a block of 32-bit ids that this process has leased from the store.
type shortIDs struct {
	mu        sync.Mutex
	next, end int64
}

// ShortID returns an id for a peer that takes only 32 bits. It is unique across
// nodes and restarts until they run out. Once in thousands of calls it commits.
func (l *Ledger) ShortID() (uint32, error) {
	const name = "short-ids"
	s := &l.shortIDs
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.next == s.end {
		used, err := l.store.Counters(l.ctx, []string{name})
		if err != nil {
			return 0, err
		}
		// The ceiling makes the block ours only if nobody has taken one since.
		end := used[0] + shortIDBlock
		err = store.Write(l.ctx, l.store, &store.Batch{Counters: []store.Addition{{Name: name, Delta: shortIDBlock, Ceiling: end}}})
		if err == nil {
			s.next, s.end = used[0], end
		} else if !errors.Is(err, store.ErrConflict) {
			return 0, err
		}
	}
	s.next++
	return uint32(s.next), nil
}
