package pebblestore

import (
	"slices"
	"sync"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// orphans lists the records that were claimed when the store was opened. One
// that has been written since is dropped when it is next looked at.
type orphans struct {
	mu     sync.Mutex
	claims []store.Record
}

func (o *orphans) load(e *engine) error {
	o.claims = e.claims.in(store.RecordRange{To: lastID})
	slices.SortFunc(o.claims, byID)
	return e.view(func(v *view) error { return v.fillFromClaims(e.claims.locate(o.claims)) })
}

func (t tx) Abandoned(limit int) ([]store.Record, error) {
	o := &t.store.orphans
	o.mu.Lock()
	defer o.mu.Unlock()
	for limit > 0 && len(o.claims) > 0 {
		ids := make([]protocol.ID, min(limit, len(o.claims)))
		for i := range ids {
			ids[i] = o.claims[i].ID
		}
		records, err := t.store.Records(t.ctx, ids)
		if err != nil {
			return nil, err
		}
		if o.dropWritten(records) == 0 {
			return records, nil
		}
	}
	return nil, nil
}

// dropWritten compares the first claims with their records as they are now.
func (o *orphans) dropWritten(records []store.Record) (dropped int) {
	dropped = len(records)
	for i := len(records) - 1; i >= 0; i-- {
		if records[i].Stage == store.Claimed && records[i].Version == o.claims[i].Version {
			dropped--
			o.claims[dropped] = o.claims[i]
		}
	}
	o.claims = o.claims[dropped:]
	return dropped
}
