package erasure

import (
	"cmp"
	"context"
	"math"

	"github.com/shortwire-sms/shortwire/internal/engine/refusals"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Listing is a list that an address is on. Tenant is a name, and absent for one that holds for all.
type Listing struct {
	List   string `json:"list"`
	Tenant string `json:"tenant,omitzero"`
}

// Export is a page of what is kept about an address. Only the first has Lists and Refusals.
type Export struct {
	search.Page
	Lists    []Listing
	Refusals []refusals.Record
}

// Export is on record in the audit log before it reads anything. Of a tenant's, only the first page is.
func (e *Eraser) Export(ctx context.Context, request Request, cursor protocol.ID) (export Export, err error) {
	names := &e.config.Load().Names.Tenants
	if name := names.Name(request.Tenant); cursor == 0 || request.Operator != "" {
		err = e.o.Catalog.Record(ctx, catalog.Act{Who: cmp.Or(request.Operator, name), What: "address.export", Subject: name})
	}
	if err == nil {
		export.Page, err = search.Find(ctx, e.o.Store, e.o.Committer, search.Query{Tenant: request.Tenant, Phone: request.Address, Cursor: cursor})
	}
	if err == nil && cursor == 0 {
		found, failure := e.o.Admission.Refusals().Find(ctx, refusals.Query{Tenant: request.Tenant, Address: request.Address, Limit: math.MaxInt})
		export.Refusals, err = found.Records, failure
	}
	note := func(name string, list catalog.List, tenant string) {
		if cursor == 0 && e.o.Catalog.Has(list, request.Address) {
			export.Lists = append(export.Lists, Listing{name, names.Name(tenant)})
		}
	}
	if request.Operator != "" {
		note("blocked", catalog.BlockList(""), "")
		note("ported", catalog.Ported(), "")
	}
	for _, tenant := range e.tenants(request.Tenant) {
		if request.Operator != "" {
			note("blocked", catalog.BlockList(tenant), tenant)
		}
		note("opt-outs", catalog.OptOuts(tenant), tenant)
		note("dead-addresses", catalog.DeadAddresses(tenant), tenant)
	}
	return export, err
}
