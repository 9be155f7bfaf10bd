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

// CurrentBook holds an owner's price lists, and is nil inside while there are none. It stays current, so it may be kept.
type CurrentBook = atomic.Pointer[tariff.Book]

// tariffs is what memory holds of networks and prices.
type tariffs struct {
	networks atomic.Pointer[tariff.Networks]
	books    sync.Map // of PriceOwner to *CurrentBook
	changes  atomic.Uint64
}

func (t *tariffs) bookOf(owner PriceOwner) *CurrentBook {
	book, _ := t.books.LoadOrStore(owner, new(CurrentBook))
	return book.(*CurrentBook)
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
	return storeIndexed(t.bookOf(PriceOwner{scope, item}), value, func(lists *tariff.Lists) *tariff.Book { return tariff.NewBook(*lists) })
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
	for owner := range fresh.books.Range {
		t.bookOf(owner.(PriceOwner))
	}
	for owner, book := range t.books.Range {
		book.(*CurrentBook).Store(fresh.bookOf(owner.(PriceOwner)).Load())
	}
	t.changes.Add(1)
}

var noNetworks tariff.Networks

// Networks returns the table of networks, which may be empty.
func (c *Catalog) Networks() *tariff.Networks { return cmp.Or(c.tariffs.networks.Load(), &noNetworks) }

// CurrentBook returns an owner's price lists, as a pointer that follows every change.
func (c *Catalog) CurrentBook(owner PriceOwner) *CurrentBook { return c.tariffs.bookOf(owner) }

// TariffsVersion changes once any price list has. Read it before a look-up.
func (c *Catalog) TariffsVersion() uint64 { return c.tariffs.changes.Load() }
