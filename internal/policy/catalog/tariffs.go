package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"sync"
	"sync/atomic"

	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
)

// The table of networks is one entry, and so are each owner's price lists, so that no change is seen half made.
const (
	networksKind kind = "n"
	pricesKind   kind = "r"
)

// PriceOwner is a channel or a tenant, by id.
type PriceOwner struct{ Kind, ID string }

// The kinds of PriceOwner.
const (
	OfChannel = "channel"
	OfTenant  = "tenant"
)

// Shelf holds an owner's price lists, and is nil inside while there are none. It stays current, so it may be kept.
type Shelf = atomic.Pointer[tariff.Book]

// tariffs is what memory holds of networks and prices.
type tariffs struct {
	networks atomic.Pointer[tariff.Networks]
	shelves  sync.Map // of PriceOwner to *Shelf
	changes  atomic.Uint64
}

func (t *tariffs) shelf(owner PriceOwner) *Shelf {
	shelf, _ := t.shelves.LoadOrStore(owner, new(Shelf))
	return shelf.(*Shelf)
}

// versionOf is the same on every node for the same stored value.
func versionOf(value []byte) string {
	digest := sha256.Sum256(value)
	return hex.EncodeToString(digest[:8])
}

func (t *tariffs) remember(k kind, scope, item string, value []byte) error {
	defer t.changes.Add(1)
	if k == networksKind {
		return storeIndexed(&t.networks, value, tariff.NewNetworks)
	}
	return storeIndexed(t.shelf(PriceOwner{scope, item}), value, func(lists *tariff.Lists) *tariff.Book { return tariff.NewBook(*lists) })
}

func storeIndexed[Stored, Indexed any](into *atomic.Pointer[Indexed], value []byte, index func(*Stored) *Indexed) error {
	switch stored, err := decode[Stored](value); {
	case err != nil:
		return err
	case stored == nil:
		into.Store(nil)
	default:
		into.Store(index(stored))
	}
	return nil
}

func (t *tariffs) replace(fresh *tariffs) {
	t.networks.Store(fresh.networks.Load())
	for owner := range fresh.shelves.Range {
		t.shelf(owner.(PriceOwner))
	}
	for owner, shelf := range t.shelves.Range {
		shelf.(*Shelf).Store(fresh.shelf(owner.(PriceOwner)).Load())
	}
	t.changes.Add(1)
}

var noNetworks tariff.Networks

// Networks returns the table of networks, which may be empty.
func (c *Catalog) Networks() *tariff.Networks { return cmp.Or(c.tariffs.networks.Load(), &noNetworks) }

// Shelf returns the place of an owner's price lists.
func (c *Catalog) Shelf(owner PriceOwner) *Shelf { return c.tariffs.shelf(owner) }

// TariffsVersion changes once any price list has. Read it before a look-up.
func (c *Catalog) TariffsVersion() uint64 { return c.tariffs.changes.Load() }
