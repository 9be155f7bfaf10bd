package erasure

import (
	"context"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/inboxes"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// maxAliases is more than one person has.
const maxAliases = 32

// eraseMessages deletes a page's facts before its messages, as only those tell the other forms of the address.
func (j *Job) eraseMessages(ctx context.Context) error {
	o := &j.eraser.o
	_, bare := medium.OfListed(j.Address)
	for query := (search.Query{Tenant: j.Tenant, Phone: j.Address, To: j.Through, Limit: pageSize}); ; {
		var page search.Page
		err := j.InTurn(ctx, func() (err error) {
			page, err = search.Find(ctx, o.Store, o.Committer, query)
			return err
		})
		forms, ids := []string{j.Address, bare}, make([]protocol.ID, len(page.Messages))
		for i, m := range page.Messages {
			forms, ids[i] = j.appendForms(forms, m), m.ID
			if to := m.Phone(); !j.Mentions.Is(to) && len(j.Aliases) < maxAliases && !slices.Contains(j.Aliases, to) {
				j.Aliases = append(j.Aliases, to)
			}
		}
		if err == nil {
			err = j.forgetFacts(ctx, forms)
		}
		if err == nil {
			err = j.erase(ctx, ids)
		}
		if query.Cursor = page.Next; err != nil || page.Next == 0 {
			return err
		}
	}
}

func (j *Job) appendForms(forms []string, m *message.Message) []string {
	forms = append(append(forms, m.Addresses()...), m.Phone())
	for _, attempt := range m.Attempts {
		if r := attempt.Rewritten; r != nil && r.To != "" {
			national, _ := j.eraser.o.Admission.Number(r.To)
			forms = append(forms, r.To, "+"+r.To, national)
		}
	}
	return forms
}

// erase takes the ids of messages or of events.
func (j *Job) erase(ctx context.Context, ids []protocol.ID) error {
	if len(ids) == 0 {
		return nil
	}
	return j.InTurn(ctx, func() error {
		count, err := j.eraser.o.Committer.Erase(ctx, j.Asker, j.Mentions, ids)
		if count.Messages == 0 {
			return err
		}
		return j.update(ctx, func(r *record, _ *store.Batch) {
			r.Messages, r.Cancelled = r.Messages+count.Messages, r.Cancelled+count.Cancelled
		})
	})
}

// eraseAssemblies erases the long messages that still lack parts, which no search finds.
// The entry that lists them is deleted once all of its messages are erased.
func (j *Job) eraseAssemblies(ctx context.Context) error {
	lists := map[string][]protocol.ID{}
	err := j.Edit(ctx, store.Assemblies, func(e *store.EntryWrite) bool {
		if ids := store.AssembledWith(&e.Entry, j.forms); ids != nil {
			lists[e.Name] = ids
		}
		return false
	})
	if err != nil || len(lists) == 0 {
		return err
	}
	for name, ids := range lists {
		messages, err := j.eraser.o.Committer.Messages(ctx, ids)
		var theirs []protocol.ID
		for _, m := range messages {
			switch {
			case m == nil || m.Erased:
			case j.covers(m.Tenant) && m.Created.Time().Before(j.Through) && slices.Contains(m.Addresses(), j.Address):
				theirs = append(theirs, m.ID)
			default:
				delete(lists, name)
			}
		}
		if err == nil {
			err = j.erase(ctx, theirs)
		}
		if err != nil {
			return err
		}
	}
	return j.Edit(ctx, store.Assemblies, func(e *store.EntryWrite) bool {
		e.Delete = lists[e.Name] != nil
		return e.Delete
	})
}

// eraseEvents reads them by id, since an event may change queues at any moment.
func (j *Job) eraseEvents(ctx context.Context) (err error) {
	for after, more := protocol.ID(0), true; more && err == nil; {
		var theirs []protocol.ID
		err = j.InTurn(ctx, func() error {
			ids, err := j.eraser.o.Store.OtherIDs(ctx, after, pageSize)
			if more = len(ids) == pageSize; len(ids) > 0 {
				after = ids[len(ids)-1]
				theirs, err = j.eventsAmong(ctx, ids)
			}
			return err
		})
		if err == nil {
			err = j.erase(ctx, theirs)
		}
	}
	return err
}

// eventsAmong asks an event's message too, since a plan or a rule may have given that another address.
func (j *Job) eventsAmong(ctx context.Context, ids []protocol.ID) (theirs []protocol.ID, _ error) {
	records, err := j.eraser.o.Store.Records(ctx, ids)
	if err != nil {
		return nil, err
	}
	var others, about []protocol.ID
	for i := range records {
		switch e := records[i].Event; {
		case e == nil || !j.covers(e.Tenant) || e.To == "" && e.Kind != message.Reply || !e.Submitted.Time().Before(j.Through):
		case e.Kind == message.Reply && j.Mentions.Is(e.From), e.Kind != message.Reply && j.Mentions.Is(e.To):
			theirs = append(theirs, e.ID)
		default:
			others, about = append(others, e.ID), append(about, e.Message)
		}
	}
	messages, err := j.eraser.o.Committer.Messages(ctx, about)
	for i, m := range messages {
		if m != nil && m.Erased {
			theirs = append(theirs, others[i])
		}
	}
	return theirs, err
}

// emptyInboxes removes the items that have outlived their messages.
func (j *Job) emptyInboxes(ctx context.Context) error {
	in, user := medium.OfListed(j.Address)
	if in != medium.Inbox {
		return nil
	}
	for _, tenant := range j.eraser.tenants(j.Tenant) {
		for _, items := range (inboxes.Box{Tenant: tenant, User: user}).Below(protocol.FirstID(j.Through)) {
			items.Limit = 50 // An item may have 64 KiB.
			if err := j.Edit(ctx, items, func(e *store.EntryWrite) bool { e.Delete = true; return true }); err != nil {
				return err
			}
		}
	}
	return nil
}

// tenants returns one id, or for "" those of all tenants, present or removed.
func (e *Eraser) tenants(one string) (ids []string) {
	if one != "" {
		return []string{one}
	}
	cfg := e.config.Load()
	for i := range cfg.Tenants {
		ids = append(ids, cfg.Tenants[i].ID)
	}
	for i := range cfg.Names.RemovedTenants {
		ids = append(ids, cfg.Names.RemovedTenants[i].ID)
	}
	return ids
}

func (j *Job) eraseFromAudit(ctx context.Context) error {
	return j.Edit(ctx, store.EntryRange{Space: store.Audit}, func(e *store.EntryWrite) bool {
		return j.eraser.o.Catalog.EraseFromAct(&e.Entry, j.Tenant, j.Address)
	})
}

// eraseRefusals gives other nodes time to store those that they have gathered.
func (j *Job) eraseRefusals(ctx context.Context) error {
	if j.eraser.config.Load().Cluster.Consul != "" {
		if err := pause.For(ctx, time.Until(j.Through)); err != nil {
			return err
		}
	}
	return j.InTurn(ctx, func() error { return j.eraser.o.Admission.Refusals().Erase(ctx, j.Tenant, j.Address, j.Through) })
}
