package ledger

import (
	"encoding/binary"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// prefetch reads, in a few batches, what accepting the jobs will look up.
func (r *round) prefetch(jobs []job) {
	r.keys = r.keys[:0]
	var counters []string
	for i := range jobs {
		w := jobs[i].work
		if w == nil {
			continue
		}
		if w.Idempotency != nil {
			r.keys = append(r.keys, w.Idempotency.key())
		}
		for j := range w.Submits {
			m := w.Submits[j].Message
			if len(m.Fragments) > 0 {
				r.keys = append(r.keys, assemblyKey(m))
			}
			if w.Once != 0 {
				if key := reachedKey(m); r.mayHaveReached(m, key) {
					r.keys = append(r.keys, key)
				} else {
					r.blind(key)
				}
			}
			r.keys, counters = r.limitsOf(m, r.keys, counters)
		}
		for j := range w.Replies {
			r.keys = r.keysOfReply(&w.Replies[j], r.keys)
		}
	}
	r.loadEntries(r.keys)
	r.loadCounters(counters)
	r.wanted = r.wanted[:0]
	for _, key := range r.keys {
		if key.Space == store.Assemblies {
			r.wanted = append(r.wanted, decodeIDs(r.entry(key).Value)...)
		}
	}
	r.loadItems(r.wanted)
}

func (i *Idempotency) key() store.Key { return entryKey(store.Idempotency, i.Tenant, i.Key) }

func (r *round) accept(w *Work) {
	var once *entry
	if w.Idempotency != nil {
		once, w.Idempotency.Earlier = r.guarded(w.Idempotency.key()), nil
		if once.present {
			w.Idempotency.Earlier = once.Value
			return
		}
	}
	if !r.applyLimits(w) {
		return
	}
	for i := range w.Submits {
		if submit := &w.Submits[i]; submit.Refusal == nil {
			r.admit(submit)
		}
	}
	if once != nil {
		once.set(w.Idempotency.Answer(), r.now.Add(r.config.Messages.IdempotencyWindow))
	}
}

func (r *round) admit(submit *Submit) {
	m := submit.Message
	if submit.Alias {
		for _, id := range m.Origin.IDs {
			// The recipients of one submit may share the id, and come in one round.
			e := r.blind(entryKey(store.Aliases, m.Tenant, id))
			e.set(append(e.Value, encodeIDs(m.ID)...), m.ValidUntil.Add(r.config.Messages.ReceiptTimeout))
		}
	}
	if len(m.Fragments) > 0 {
		r.assemble(m)
		return
	}
	// An earlier try of this round may have moved it on.
	m.Status, m.Reason, m.Done, m.Attempts, m.Setbacks = message.Queued, "", 0, nil, nil
	if !r.config.Classes.Of(m.Class).KeepText {
		m.SharedBody = 0
	}
	if m.SharedBody != 0 {
		if e := r.blind(sharedBodyKey(m.SharedBody)); !e.present {
			life := r.config.Messages.ReceiptTimeout + r.config.Store.Retention
			e.set([]byte(m.Content.Body), m.ValidUntil.Add(life))
		}
	}
	r.countAccepted(m)
	r.queueForSending(r.create(m.ID, message.Stored{Message: m}), nil)
}

func encodeIDs(ids ...protocol.ID) []byte {
	value := make([]byte, 0, 8*len(ids))
	for _, id := range ids {
		value = binary.BigEndian.AppendUint64(value, uint64(id))
	}
	return value
}

func decodeIDs(value []byte) []protocol.ID {
	var ids []protocol.ID
	for ; len(value) >= 8; value = value[8:] {
		ids = append(ids, protocol.ID(binary.BigEndian.Uint64(value)))
	}
	return ids
}
