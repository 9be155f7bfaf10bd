package store

import (
	"context"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/protocol"
)

// This file finds the facts that have a person's address. A tenant is an id, or empty for all of them.

func ofTenant(space Space, tenant string) EntryRange {
	if tenant == "" {
		return EntryRange{Space: space}
	}
	return EntryRange{Space: space, From: tenant + "\x00", To: tenant + "\x01"}
}

// AnswersOf is the range of a tenant's Answer facts.
func AnswersOf(tenant string) EntryRange { return ofTenant(answers, tenant) }

// AnswerKey returns the idempotency key of one of those.
func AnswerKey(e *Entry) string {
	_, key, _ := strings.Cut(e.Name, "\x00")
	return key
}

// Assemblies is the range of all OpenAssemblies facts.
var Assemblies = EntryRange{Space: assemblies}

// AssembledWith returns the messages that one of those lists, if they are from or to an address.
func AssembledWith(e *Entry, addresses []string) []protocol.ID {
	if slices.ContainsFunc(addresses, func(address string) bool { return strings.Contains(e.Name, "\x00"+address+"\x00") }) {
		return idsForm.decode(e.Value)
	}
	return nil
}

// AddressedFacts finds the facts whose names end in one of some addresses: LastWriter and CampaignTexts.
type AddressedFacts struct {
	tenant string
	ends   []string
	unread []EntryRange
}

// FactsAbout begins a search.
func FactsAbout(tenant string, addresses []string) *AddressedFacts {
	return &AddressedFacts{tenant: tenant, ends: addresses, unread: []EntryRange{{Space: conversations}, ofTenant(campaignTexts, tenant)}}
}

// Done reports whether all have been found.
func (f *AddressedFacts) Done() bool { return len(f.unread) == 0 }

// Next reads a page. Of the names that begin as its last does, which may be millions, it reads only those that it seeks.
func (f *AddressedFacts) Next(ctx context.Context, from Reader) (found []Entry, _ error) {
	r := &f.unread[0]
	r.Limit = 100
	page, err := from.ScanEntries(ctx, *r)
	if err != nil {
		return nil, err
	}
	if len(page) < r.Limit {
		f.unread = f.unread[1:]
	} else {
		last := page[len(page)-1].Name
		stem := last[:strings.LastIndexByte(last, 0)]
		keys := make([]Key, len(f.ends))
		for i, end := range f.ends {
			keys[i] = Key{r.Space, stem + "\x00" + end}
		}
		sought, err := from.Entries(ctx, keys)
		if err != nil {
			return nil, err
		}
		page, r.From = append(page, sought...), stem+"\x01"
	}
	for _, e := range page {
		others := e.Space == conversations && f.tenant != "" && conversationForm.decode(e.Value).Tenant != f.tenant
		if e.Version != 0 && !others && slices.Contains(f.ends, e.Name[strings.LastIndexByte(e.Name, 0)+1:]) && !slices.ContainsFunc(found, func(other Entry) bool { return other.Key == e.Key }) {
			found = append(found, e)
		}
	}
	return found, nil
}

// Forget returns the writes that take the address out of a fact that Next has found.
func Forget(e *Entry) []EntryWrite {
	writes := []EntryWrite{{Entry: Entry{Key: e.Key}, Delete: true}}
	if e.Space == conversations {
		ours, phone, _ := strings.Cut(e.Name, "\x00")
		was := conversationForm.decode(e.Value)
		kept := ErasedWriter(ours, phone).Write(Conversation{Tenant: was.Tenant, Sender: was.Sender}, 0)
		kept.Expires = e.Expires
		writes = append(writes, kept)
	}
	return writes
}
