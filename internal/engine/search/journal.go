// Package search finds messages by phone, carrier id, reference, campaign, tenant and time.
//
// A key for each message would be a random write on the message's path. Instead each
// commit stores its postings as one journal entry. A fold sorts the journal into a run,
// in which a look-up reads one block. Runs merge as they gather and leave as they age,
// so there are a few dozen however old the store is. One entry, the manifest, lists them.
//
// A search reads the journal too, so it finds whatever has been committed.
package search

import (
	"context"
	"encoding/binary"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// field keeps apart terms that have the same text. The values are part of the stored hashes.
type field uint32

const (
	phoneField field = iota
	carrierIDField
	referenceField
	campaignField
	outboundTenantField
	inboundTenantField
)

func (f field) hash(term string) uint32 { return uint32(xxhash.Sum64String(term)) + uint32(f) }

// carrierTerm lets an id be found whatever its case and padding.
func carrierTerm(id string) string { return strings.TrimLeft(strings.ToLower(id), "0") }

// carrierHash is the hash of an id's carrierTerm. It allocates nothing for a usual id.
func carrierHash(id string) uint32 {
	term := append(make([]byte, 0, 64), strings.TrimLeft(id, "0")...)
	for i, c := range term {
		if c >= utf8.RuneSelf {
			return carrierIDField.hash(carrierTerm(id))
		}
		var shift byte
		if c-'A' <= 'Z'-'A' {
			shift = 'a' - 'A'
		}
		term[i] = c + shift
	}
	return uint32(xxhash.Sum64(term)) + uint32(carrierIDField)
}

// Postings gathers one commit's additions to the index. The zero value is ready.
type Postings struct{ data []byte }

func (p *Postings) add(hash uint32, id protocol.ID) { p.data = posting{hash, id}.append(p.data) }

// AddMessage makes a message findable by its phone, tenant, reference and campaign.
func (p *Postings) AddMessage(m *message.Message) {
	p.add(phoneField.hash(m.Listed()), m.ID)
	if known := m.KnownPhone(); known != m.To {
		p.add(phoneField.hash(known), m.ID)
	}
	for i := range m.Steps {
		if step := &m.Steps[i]; step.Address != m.To {
			p.add(phoneField.hash(step.Medium.Listed(step.Address)), m.ID)
		}
	}
	if m.Inbound {
		p.add(inboundTenantField.hash(m.Tenant), m.ID)
	} else {
		p.add(outboundTenantField.hash(m.Tenant), m.ID)
	}
	if m.Reference != "" {
		p.add(referenceField.hash(Trim(m.Reference)), m.ID)
	}
	if m.Campaign != "" {
		p.add(campaignField.hash(Trim(m.Campaign)), m.ID)
	}
}

// AddCarrierID makes a message findable by an id that a carrier has for it.
func (p *Postings) AddCarrierID(carrierID string, id protocol.ID) {
	if carrierID != "" {
		p.add(carrierHash(carrierID), id)
	}
}

// Len is the number of postings; 0 when there is nothing to store.
func (p *Postings) Len() int { return len(p.data) / postingSize }

// Reset empties the postings.
func (p *Postings) Reset() { p.data = p.data[:0] }

// Journal returns the entry that stores the postings, under a fresh id.
func (p *Postings) Journal(id protocol.ID) store.EntryWrite {
	return store.EntryWrite{Entry: store.Entry{Key: store.Key{Space: store.Postings, Name: id.String()}, Value: slices.Clone(p.data)}}
}

func postingAt(b []byte) posting {
	return posting{binary.BigEndian.Uint32(b), protocol.ID(binary.BigEndian.Uint64(b[4:]))}
}

// journal yields the journal's entries. They differ widely in size, so each page
// is sized by the one before it to hold about a megabyte.
func journal(ctx context.Context, s store.Reader) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for r := (store.EntryRange{Space: store.Postings, Limit: 4}); ; {
			page, err := s.ScanEntries(ctx, r)
			if err != nil {
				yield(store.Entry{}, err)
				return
			}
			size := 1
			for _, entry := range page {
				if size += len(entry.Value); len(entry.Value)%postingSize != 0 {
					s.ReportDamage(damagedIndex)
					entry.Value = nil
				}
				if !yield(entry, nil) {
					return
				}
			}
			if len(page) < r.Limit {
				return
			}
			r.From, r.Limit = page[len(page)-1].Name+"\x00", min(1+r.Limit<<20/size, 16*r.Limit, store.JournalPage)
		}
	}
}
