package pebblestore

import (
	"context"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
	"github.com/shortwire-sms/shortwire/protocol"
)

// MessageIDs implements store.Reader. It reads only the keys of the bodies' pages.
func (s *Store) MessageIDs(ctx context.Context, r store.IDRange) ([]protocol.ID, error) {
	return query(ctx, s, func(v *view) (ids []protocol.ID, _ error) {
		pages := span{from: numberKey(nil, bodyTable, groupOf(r.From)), to: numberKey(nil, bodyTable, r.To), reverse: r.Reverse}
		var last protocol.ID
		var seen idSet
		err := v.eachKey(pages, func() (more bool, _ error) {
			group, has := pageKey(v.iter.Key())
			if group != last {
				if last, seen = group, 0; len(ids) >= r.Limit {
					return false, nil
				}
			}
			for id := range (has &^ seen).in(group) {
				if r.From <= id && id < r.To {
					ids = append(ids, id)
				}
			}
			seen |= has
			return true, nil
		})
		if slices.Sort(ids); r.Reverse {
			slices.Reverse(ids)
		}
		return ids[:min(len(ids), max(r.Limit, 0))], err
	})
}

// OtherIDs implements store.Reader.
func (s *Store) OtherIDs(ctx context.Context, after protocol.ID, limit int) (ids []protocol.ID, err error) {
	err = s.locked(ctx, func(e *engine, v *view) error {
		ids, err = e.inFlightIDs(v, func(_ uint16, kind encoding.Kind) bool { return kind != encoding.MessageKind })
		if err == nil {
			ids = slices.DeleteFunc(ids, func(id protocol.ID) bool { return id <= after })
			ids, err = v.appendIDs(ids, span{from: numberKey(nil, waitingTable, after+1), to: wholeTable(waitingTable).to}, limit)
		}
		return err
	})
	slices.Sort(ids)
	return ids[:min(len(ids), limit)], err
}

// appendIDs appends the ids that end up to limit keys of a span.
func (v *view) appendIDs(ids []protocol.ID, keys span, limit int) ([]protocol.ID, error) {
	return scan(v, ids, keys, limit, func(key, _ []byte) (protocol.ID, error) { return protocol.ID(lastNumber(key)), nil })
}
