package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// MaxPrefixes is the most in the table of networks.
const MaxPrefixes = 1_000_000

// Import says who imports a file, and whether it is to be stored.
type Import struct {
	Who     string
	Preview bool
	// Version, unless empty, is that of a preview. The import fails if what the preview was compared with has changed.
	Version string
}

// Outcome is what became of an Import.
type Outcome struct {
	// Differs is false when the file is what is stored already, and so is not stored again.
	Differs bool `json:"differs"`
	Applied bool `json:"applied"`
	// Version is of what the file was compared with.
	Version string `json:"version"`
}

// importDocument replaces a document with what merge makes of it, unless that is nil. An absent document is zero.
func importDocument[T any](ctx context.Context, c *Catalog, i Import, act *Act, name string, merge func(old *T) (*T, error)) (o Outcome, _ error) {
	prepare := func() ([]store.EntryWrite, error) {
		entries, err := c.store.Entries(ctx, []store.Key{key(name)})
		if err != nil {
			return nil, err
		}
		var old T
		if len(entries[0].Value) > 0 {
			if old, err = document[T](entries[0]); err != nil {
				return nil, err
			}
		}
		next, err := merge(&old)
		o = Outcome{Differs: next != nil, Applied: next != nil && !i.Preview, Version: versionOf(entries[0].Value)}
		if err != nil || !o.Applied {
			return nil, err
		}
		if i.Version != "" && i.Version != o.Version {
			return nil, fmt.Errorf("%w: something else was imported or withdrawn since the preview; preview the file again", ErrConflict)
		}
		value, err := json.Marshal(next)
		return []store.EntryWrite{set(name, value)}, err
	}
	if i.Preview {
		_, err := prepare()
		return o, err
	}
	err := c.commit(ctx, act, prepare)
	return o, err
}

var networksName = networksKind.name("", "")

// ImportNetworks replaces the table of networks or, if partial, only the prefixes that it is given.
func (c *Catalog) ImportNetworks(ctx context.Context, i Import, ranges tariff.Ranges, partial bool) (_ Outcome, moves tariff.Moves, _ error) {
	act := &Act{Who: i.Who, What: "networks.import"}
	outcome, err := importDocument(ctx, c, i, act, networksName, func(table *tariff.Table) (*tariff.Table, error) {
		old, next := table.Ranges(), ranges
		if partial {
			next = old.With(ranges)
		}
		if len(next) > MaxPrefixes {
			return nil, fmt.Errorf("%w: the table would have over %d prefixes", ErrInvalid, MaxPrefixes)
		}
		if moves = tariff.MovesBetween(old, next); moves.Total() == 0 {
			return nil, nil
		}
		act.Detail = fmt.Sprintf("%d added, %d changed, %d removed", moves.Added, moves.Changed, moves.Removed)
		return &tariff.Table{Imported: now(), By: i.Who, Holders: next.Holders()}, nil
	})
	return outcome, moves, err
}

// RemoveNetworks removes the table of networks. It is ErrNotFound when there is none.
func (c *Catalog) RemoveNetworks(ctx context.Context, who string) error {
	return c.remove(ctx, Act{Who: who, What: "networks.remove"}, networksName)
}

// ImportPrices adds a list to an owner's, and completes its heading. configured are the owner's prices in the configuration.
// A list that a later one has replaced already is a *tariff.ReplacedError.
func (c *Catalog) ImportPrices(ctx context.Context, i Import, owner PriceOwner, l *tariff.List, configured model.PriceList) (_ Outcome, changes tariff.Changes, _ error) {
	act, dated := &Act{Who: i.Who, What: "prices.import", Subject: c.ownerName(owner)}, !l.From.IsZero()
	outcome, err := importDocument(ctx, c, i, act, owner.name(), func(lists *tariff.Lists) (*tariff.Lists, error) {
		l.Imported, l.By, l.Size = now(), i.Who, len(l.Rows)
		if !dated {
			l.From = lists.Present(l.Imported)
		}
		l.ID = versionOf(fmt.Append(nil, l.Heading, len(*lists)))[:8]
		if err := lists.CheckCurrent(l, l.Imported); err != nil {
			return nil, err
		}
		comparison := lists.Compare(l, lists.Present(l.Imported))
		if changes = comparison.Changes(configured, c.Networks()); !comparison.Differs() {
			return nil, nil
		}
		act.Detail = fmt.Sprintf("%s: %d added, %d raised, %d lowered, %d removed", describe(&l.Heading), changes.Added, changes.Raised, changes.Lowered, changes.Removed)
		next, err := lists.With(*l).Pruned(l.Imported)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrConflict, err)
		}
		return &next, nil
	})
	if !outcome.Applied {
		l.ID = ""
	}
	return outcome, changes, err
}

func describe(h *tariff.Heading) string {
	return fmt.Sprintf("list %s %q from %s", h.ID, h.Name, h.From.Format(time.RFC3339))
}

// WithdrawPrices removes a list, as if it had never been imported. It is ErrNotFound when the owner has no such list.
func (c *Catalog) WithdrawPrices(ctx context.Context, who string, owner PriceOwner, id string) error {
	act := &Act{Who: who, What: "prices.withdraw", Subject: c.ownerName(owner)}
	return c.commit(ctx, act, func() ([]store.EntryWrite, error) {
		lists, err := c.PriceLists(ctx, owner)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(lists, func(l tariff.List) bool { return l.ID == id })
		if i < 0 {
			return nil, fmt.Errorf("%w: %s has no price list %.40q", ErrNotFound, act.Subject, id)
		}
		if act.Detail = describe(&lists[i].Heading); len(lists) == 1 {
			return []store.EntryWrite{set(owner.name(), nil)}, nil
		}
		value, err := json.Marshal(slices.Delete(lists, i, i+1))
		return []store.EntryWrite{set(owner.name(), value)}, err
	})
}

// PriceLists reads an owner's lists with their prices.
func (c *Catalog) PriceLists(ctx context.Context, owner PriceOwner) (tariff.Lists, error) {
	lists, err := read[tariff.Lists](ctx, c, owner.name())
	if lists == nil {
		return nil, err
	}
	return *lists, err
}

func (o PriceOwner) name() string { return pricesKind.name(o.Kind, o.ID) }

func (c *Catalog) ownerName(o PriceOwner) string {
	if o.Kind == OfTenant {
		return o.Kind + " " + c.tenantName(o.ID)
	}
	return o.Kind + " " + c.channelName(o.ID)
}
