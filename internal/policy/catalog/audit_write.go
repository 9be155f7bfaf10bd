package catalog

import "github.com/shortwire-sms/shortwire/internal/store"

// AuditWrite returns the write that records an act, for the batch of a change that is not the catalog's own.
func (c *Catalog) AuditWrite(act Act) store.EntryWrite { return c.auditEntry(act) }
