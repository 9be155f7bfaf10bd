package ledger

import (
	"github.com/bits-and-blooms/bloom/v3"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// The filter takes 5 MB, and is started afresh when it has this many of either.
const (
	filteredPhones    = 4_000_000
	filteredCampaigns = 10_000
)

// reachedFilter spares a single node the look-up of each phone of a campaign, which
// nearly always finds nothing. It has every phone of the campaigns that began under it.
type reachedFilter struct {
	phones *bloom.BloomFilter
	added  int
	// covers says, of each campaign seen, whether it began under the filter.
	covers map[campaignName]bool
}

type campaignName struct{ tenant, id string }

func reachedKey(m *message.Message) store.Key {
	return entryKey(store.Reached, m.Tenant, m.Campaign, m.To)
}

func (f *reachedFilter) add(key store.Key) {
	if f.phones != nil {
		f.phones.AddString(key.Name)
		f.added++
	}
}

// mayHaveReached is false only if the store has no entry under key, which is the
// message's reachedKey. It must be asked before the round accepts anything.
func (r *round) mayHaveReached(m *message.Message, key store.Key) bool {
	if r.shared {
		return true
	}
	f := &r.reached
	if f.phones == nil || f.added >= filteredPhones || len(f.covers) >= filteredCampaigns {
		*f = reachedFilter{phones: bloom.NewWithEstimates(filteredPhones, 0.01), covers: map[campaignName]bool{}}
	}
	name := campaignName{m.Tenant, m.Campaign}
	covered, seen := f.covers[name]
	if !seen && r.mayRead() {
		prefix := entryKey(store.Reached, m.Tenant, m.Campaign).Name
		earlier, err := r.store.ScanEntries(r.ctx, store.EntryRange{Space: store.Reached, From: prefix + "\x00", To: prefix + "\x01", Limit: 1})
		r.fail(err)
		covered = err == nil && len(earlier) == 0
		f.covers[name] = covered
	}
	return !covered || f.phones.TestString(key.Name)
}
