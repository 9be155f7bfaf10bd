package catalog

import (
	"context"
	"fmt"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// Act is one line of the audit log.
type Act struct {
	At time.Time `json:"at"`
	// Who is an admin token's name, or a tenant's.
	Who string `json:"who"`
	// What is a stable name, such as "channel.pause".
	What    string `json:"what"`
	Subject string `json:"subject,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

// Record adds an act to the audit log, and sets its time. The catalog records
// its own changes.
func (c *Catalog) Record(ctx context.Context, act Act) error {
	return store.Write(ctx, c.store, &store.Batch{Entries: []store.EntryWrite{c.AuditWrite(act)}})
}

// Audit lists the audit log, newest first.
func (c *Catalog) Audit(ctx context.Context, q Query) (Page[Act], error) {
	return list(ctx, c, store.EntryRange{Space: store.Audit, Reverse: true}, q, document[Act])
}

// AuditWrite returns the write that records an act, for the batch of the change itself.
func (c *Catalog) AuditWrite(act Act) store.EntryWrite {
	act.At = now()
	name := fmt.Sprintf("%016x%04x%08x", act.At.UnixMilli(), c.store.Code(), c.audited.Add(1))
	return store.EntryWrite{Entry: store.Entry{Key: store.Key{Space: store.Audit, Name: name}, Value: encode(act)}}
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
