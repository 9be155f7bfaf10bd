package catalog

import (
	"bytes"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/mention"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// EraseFromAct takes an address out of an entry of the audit log, if that records its being put on
// a list or taken off, and reports whether it did. Unless tenant is empty, the list must be that tenant's.
func (c *Catalog) EraseFromAct(e *store.Entry, tenant, address string) bool {
	if !bytes.Contains(e.Value, []byte(`.add"`)) && !bytes.Contains(e.Value, []byte(`.remove"`)) {
		return false
	}
	act, err := document[Act](*e)
	if err != nil || act.Detail != address {
		return false
	}
	// A tenant's id is its first name.
	if tenant != "" && !slices.Contains([]string{tenant, c.tenantName(tenant)}, act.Subject) {
		return false
	}
	act.Detail = mention.Mark
	e.Value = encode(act)
	return true
}
