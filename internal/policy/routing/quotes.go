package routing

import (
	"math"
	"strings"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
)

// quote is what a route's channels charge to one place. It is never changed.
type quote struct {
	// costs are in the order of Route.Members: tariff.NoPrice for a channel whose prices
	// leave the place out, and unpriced for one that has no prices.
	costs []model.Money
	// The zones are empty unless the strategy is cheapest.
	briefZone, fullZone string
}

const unpriced model.Money = -2

// maxQuotes is the most places that a route remembers. Lists of long prefixes can have more.
const maxQuotes = 1 << 15

// quotes remembers a route's quotes for as long as no price changes, so that a
// message costs one look-up however many channels the route has.
type quotes struct {
	// version is the catalog's; from and until are Unix milliseconds.
	version     uint64
	from, until int64

	indexes []tariff.Indexes
	// withPrefixes are the indexes for which a number's digits matter.
	withPrefixes []*tariff.Index
	digitsOnly   bool

	mu      sync.RWMutex
	byPlace map[tariff.Place]*quote
}

func (r *Route) quotesAt(in medium.Medium, now time.Time) *quotes {
	version, moment := r.catalog.TariffsVersion(), now.UnixMilli()
	if q := r.quotes[in].Load(); q != nil && q.version == version && q.from <= moment && moment < q.until {
		return q
	}
	q := &quotes{version: version, from: math.MinInt64, until: math.MaxInt64, digitsOnly: true, byPlace: map[tariff.Place]*quote{}}
	for _, channel := range r.Members {
		indexes := channel.prices.indexes(in)
		q.indexes, q.digitsOnly = append(q.indexes, indexes), q.digitsOnly && indexes.ByPrefixOnly()
		for _, index := range indexes {
			from, until := index.Steady(now)
			if q.from, q.until = max(q.from, from), min(q.until, until); index.HasLongPrefixes() {
				q.withPrefixes = append(q.withPrefixes, index)
			}
		}
	}
	r.quotes[in].Store(q)
	return q
}

func (r *Route) quote(to Target, now time.Time) *quote {
	all := r.quotesAt(to.Medium, now)
	place, longest := placeOf(r.catalog, to.Number, all.digitsOnly), 0
	for _, index := range all.withPrefixes {
		longest = max(longest, index.LongestPrefix(place.Digits))
	}
	place.Digits = place.Digits[:longest]
	all.mu.RLock()
	q := all.byPlace[place]
	all.mu.RUnlock()
	if q != nil {
		return q
	}
	q, place.Digits = r.quoteFor(all, &place, now), strings.Clone(place.Digits)
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.byPlace) == maxQuotes {
		clear(all.byPlace)
	}
	all.byPlace[place] = q
	return q
}

func (r *Route) quoteFor(all *quotes, place *tariff.Place, now time.Time) *quote {
	q := &quote{costs: make([]model.Money, len(r.Members))}
	for i, channel := range r.Members {
		switch cost, ok := all.indexes[i].At(place, now); {
		case ok:
			q.costs[i] = cost
		case channel.prices.exist(now):
			q.costs[i] = tariff.NoPrice
		default:
			q.costs[i] = unpriced
		}
	}
	if r.Strategy == model.Cheapest {
		q.briefZone, q.fullZone = r.zonesOf(q.costs)
	}
	return q
}
