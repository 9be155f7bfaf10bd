package catalog

import (
	"context"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// loadPage is small, since an entry may be a template of many kilobytes.
const loadPage = 2000

func (c *Catalog) load(ctx context.Context) error {
	// Reading the head first means that a change made during the scan is replayed.
	latest, err := c.readHead(ctx)
	if err != nil {
		return err
	}
	span := store.EntryRange{Space: store.Catalog, From: firstKind, To: pastKinds, Limit: loadPage}
	for entry, err := range store.Entries(ctx, c.store, span) {
		if err != nil {
			return err
		}
		c.remember(entry.Name, entry.Value)
	}
	c.head = latest
	return nil
}

// remember brings memory into line with one entry. An empty value is a deletion.
func (c *Catalog) remember(name string, value []byte) {
	var err error
	switch kind, scope, item := splitName(name); kind {
	case blockKind, optOutKind, portedKind, deadKind:
		c.rememberNumber(kind, scope, item, value)
	case networksKind, pricesKind:
		err = c.tariffs.remember(kind, scope, item, value)
	case templateKind:
		err = c.Tenant(scope).rememberTemplate(item, value)
	case signatureKind:
		err = c.Tenant(scope).rememberSignature(item, value)
	case campaignKind:
		err = c.Tenant(scope).rememberCampaign(item, value)
	case overrideKind:
		err = c.rememberOverride(overrideKey{scope, item}, value)
	}
	if err != nil {
		c.reportUndecodable(name, err)
	}
}

// reportUndecodable reports an entry that cannot be decoded. It counts as absent until it is written again.
func (c *Catalog) reportUndecodable(name string, cause error) {
	c.store.ReportDamage(store.UndecodableEntry("catalog", name, cause))
}

// reload replaces each part whole, so that no list is ever seen empty or half read.
func (c *Catalog) reload(ctx context.Context) error {
	fresh := &Catalog{store: c.store, operators: c.operators}
	if err := fresh.load(ctx); err != nil {
		return err
	}
	c.blocked.replace(&fresh.blocked)
	c.ported.replace(&fresh.ported)
	c.tariffs.replace(&fresh.tariffs)
	for name := range fresh.tenants.Range {
		c.Tenant(name.(string))
	}
	for name, held := range c.tenants.Range {
		held.(*Tenant).replace(fresh.Tenant(name.(string)))
	}
	for key, override := range fresh.overrides.Range {
		c.overrides.Store(key, override)
	}
	for key := range c.overrides.Range {
		if _, kept := fresh.overrides.Load(key); !kept {
			c.overrides.Delete(key)
		}
	}
	for tenant, ids := range fresh.cancelled.take() {
		c.cancelled.note(tenant, ids...)
	}
	c.listChanges.Add(1)
	c.head = fresh.head
	return nil
}

func (t *Tenant) replace(fresh *Tenant) {
	t.blocked.replace(&fresh.blocked)
	t.optOuts.replace(&fresh.optOuts)
	t.dead.replace(&fresh.dead)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.patterns, t.specific, t.templates = fresh.patterns, fresh.specific, fresh.templates
	t.signatures, t.campaigns, t.registered = fresh.signatures, fresh.campaigns, fresh.registered
}
