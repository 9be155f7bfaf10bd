package storetest

import (
	"errors"
	"fmt"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

func redactionsAndPurges(s *subject) {
	places := []store.Place{{Stage: message.Archived}, Queued("q"), Timed(message.Never - 1), {Stage: message.InFlight, Claim: 7}}
	var want []store.Record
	for n := range 3 * len(places) {
		r := NewMessage(s.id(n))
		Accept(r.Message, message.ReceiptKey(n+1))
		want = append(want, s.put(s.put(r, Queued("first")), places[n%len(places)]))
	}
	stale := Move(want[0], want[0].Place)
	for n := range want[:2*len(places)] {
		c := Move(want[n], want[n].Place)
		c.Message.Erase()
		c.BodyChanged, c.Redacts = true, true
		want[n] = s.write(c)[0]
	}
	if stale.BodyChanged, stale.Redacts = true, true; s.store.Shared() {
		require.ErrorIs(s, s.commit(store.Batch{Changes: []*store.Change{stale}}), store.ErrConflict)
	}
	expiring, rewritten := value("expiring", "1"), value("rewritten", "2")
	expiring.Expires, rewritten.Expires = s.now.Unix()+10, s.now.Unix()+10
	s.set(expiring, rewritten)
	s.set(value("rewritten", "3"))
	restored, err := s.store.RestoredFrom(s.Context())
	require.NoError(s, err)

	// Writes go on meanwhile, and none may be lost.
	purged, written := make(chan error, 1), 0
	go func() { purged <- s.store.Purge(s.Context(), time.Now()) }()
	for ; written == 0 || len(purged) == 0 && written < 300; written++ {
		added := Move(NewMessage(s.id(100+written)), places[0])
		err := store.ErrConflict
		for errors.Is(err, store.ErrConflict) {
			err = s.commit(store.Batch{Changes: []*store.Change{added}})
		}
		require.NoError(s, err)
		want = append(want, recordsAfter([]*store.Change{added})...)
		s.set(value(fmt.Sprint("n", written), "new"), removal(fmt.Sprint("n", written-1)))
	}
	require.NoError(s, <-purged)

	s.same(want, s.allRecords())
	require.Equal(s, want[2].ID, s.awaiting(3)[0].ID)
	require.Empty(s, s.awaiting(3)[0].Message.To)
	now, err := s.store.RestoredFrom(s.Context())
	require.NoError(s, err)
	require.Equal(s, restored, now)
	require.NoError(s, s.store.Sweep(s.Context(), s.now.Add(time.Minute), time.Time{}))
	require.Equal(s, []string{fmt.Sprint("n", written-1), "rewritten"}, s.names(store.EntryRange{Space: store.Catalog, Limit: 10}))
	s.restart()
	s.same(want, s.allRecords())
	require.NoError(s, s.store.Purge(s.Context(), time.Now()))
	s.same(want, s.allRecords())
}

func addressedFactsAreFound(s *subject) {
	const person = "+861380001500"
	var writes []store.EntryWrite
	var ofShop, ofAll []store.Key
	add := func(tenant, address string, facts ...store.EntryWrite) {
		for _, fact := range facts {
			if writes = append(writes, fact); address == person {
				ofAll = append(ofAll, fact.Key)
			}
			if address == person && tenant == "shop" {
				ofShop = append(ofShop, fact.Key)
			}
		}
	}
	for _, tenant := range []string{"shop", "shop2"} {
		for n := range 1000 {
			address := fmt.Sprint("+86138000", 1000+n)
			add(tenant, address, store.LastWriter(tenant, address).Write(store.Conversation{Tenant: tenant}, 0),
				store.CampaignTexts(tenant, fmt.Sprint(n%2), address).Write(nil, 0))
		}
		add(tenant, person, store.CampaignTexts(tenant, "small", person).Write(nil, 0))
	}
	s.set(writes...)
	for tenant, want := range map[string][]store.Key{"shop": ofShop, "": ofAll} {
		var found []store.Key
		for facts, pages := store.FactsAbout(tenant, []string{person}), 0; !facts.Done(); pages++ {
			entries, err := facts.Next(s.Context(), s.store)
			require.NoError(s, err)
			require.Less(s, pages, 15)
			for _, e := range entries {
				found = append(found, e.Key)
			}
		}
		require.ElementsMatch(s, want, found)
	}
}
