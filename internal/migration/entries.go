package migration

import (
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/released"
	"github.com/shortwire-sms/shortwire/protocol"
)

// entriesOf is the step that converts each entry of a space.
func entriesOf(space store.Space, convert func(*store.Entry, *store.Batch) error) func(*migration, *page) error {
	return func(m *migration, p *page) error {
		entries, err := m.to.ScanEntries(p.ctx, store.EntryRange{Space: space, From: string(p.At), Limit: released.PageSize})
		if err != nil {
			return err
		}
		if p.At = nil; len(entries) == released.PageSize {
			p.At = released.Cursor(entries[len(entries)-1].Name + "\x00")
		}
		return p.convertEach(entries, convert)
	}
}

func (p *page) convertEach(entries []store.Entry, convert func(*store.Entry, *store.Batch) error) (err error) {
	for i := 0; i < len(entries) && err == nil; i++ {
		err = convert(&entries[i], &p.Batch)
	}
	// Two of a carrier's ids may lead to one part, and a batch names an entry once.
	slices.SortFunc(p.Entries, func(a, b store.EntryWrite) int { return strings.Compare(a.Name, b.Name) })
	p.Entries = slices.CompactFunc(p.Entries, func(a, b store.EntryWrite) bool { return a.Key == b.Key })
	p.Items += len(entries)
	return err
}

// convertUsage writes an entry of the journal again under its own name, which dates a campaign's start.
func convertUsage(e *store.Entry, batch *store.Batch) error {
	id, err := protocol.ParseID(e.Name)
	if err != nil {
		return err
	}
	rows, err := released.DecodeUsage(e)
	var tally usage.Tally
	for _, r := range rows {
		copy(tally.At(&usage.Key{
			Day: usage.Day(r.Day), Tenant: r.Tenant, Label: r.Label, Channel: r.Channel,
			Currency: r.Currency, CostCurrency: r.CostCurrency, Campaign: r.Campaign,
		})[:], r.Values)
	}
	batch.Entries = append(batch.Entries, tally.Journal(id))
	return err
}

func convertHold(e *store.Entry, batch *store.Batch) error {
	h, err := released.DecodeHold(e)
	hold := store.Hold{Tenant: h.Tenant, Route: h.Route, Account: model.AccountPath(h.Channel, h.Account), Since: h.Since}
	batch.Entries = append(batch.Entries, store.MarketingHold(h.Tenant, h.Route).Write(hold, 0))
	return err
}

// convertAssembly renames the entry of a long reply, which begins with a byte of 1, its account
// and its channel. A later page may meet the new name, which has an account's id.
func convertAssembly(e *store.Entry, batch *store.Batch) error {
	fields := strings.SplitN(e.Name, "\x00", 3)
	account, inbound := strings.CutPrefix(fields[0], "\x01")
	if !inbound || len(fields) < 3 || strings.Contains(account, "/") {
		return nil
	}
	fields[0] = "\x01" + model.AccountPath(fields[1], account)
	rename(e, strings.Join(fields, "\x00"), batch)
	return nil
}

// convertSendings renames the count of a tenant's messages to a phone, whose name had the number. A later page may meet the new name.
func convertSendings(e *store.Entry, batch *store.Batch) error {
	if tenant, phone, _ := strings.Cut(e.Name, "\x00"); !strings.HasPrefix(phone, store.HashMark) {
		rename(e, store.RecentSendings(tenant, phone).Key.Name, batch)
	}
	return nil
}

func rename(e *store.Entry, name string, batch *store.Batch) {
	renamed := *e
	renamed.Name = name
	batch.Entries = append(batch.Entries, store.EntryWrite{Entry: store.Entry{Key: e.Key}, Delete: true}, store.EntryWrite{Entry: renamed})
}
