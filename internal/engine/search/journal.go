// Package search finds messages by phone, carrier id, tenant and time.
//
// A key for each message would be a random write on the message's path. Instead
// each commit stores its postings as one journal entry, and the journal is folded
// later, in sorted batches, into two indexes:
//
//   - Terms (phones and carrier ids) are hashed into buckets. A bucket has one
//     entry for each day and fold, so a look-up reads a thousandth of one day.
//   - Lists (a tenant's messages) have one entry for each second and fold.
//
// A search reads the journal too, so it finds whatever has been committed.
package search

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/packed"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A posting is a term's hash and a message's id.
const (
	idSize      = 8
	postingSize = 4 + idSize
)

// Postings gathers one commit's additions to the indexes. The zero value is ready.
type Postings struct {
	terms []byte
	lists []list
	index map[listName]int
	last  int
}

type listName struct {
	tenant  string
	inbound bool
}

type list struct {
	listName
	ids []byte
}

func hashOf(term string) uint32 { return uint32(xxhash.Sum64String(term)) }

// carrierTerm lets an id be found whatever its case and padding.
func carrierTerm(id string) string { return strings.TrimLeft(strings.ToLower(id), "0") }

func (p *Postings) addTerm(term string, id protocol.ID) {
	p.terms = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(p.terms, hashOf(term)), uint64(id))
}

// AddMessage makes a message findable by its phone and its tenant.
func (p *Postings) AddMessage(m *message.Message) {
	p.addTerm(m.Phone(), m.ID)
	if name := (listName{m.Tenant, m.Inbound}); p.last >= len(p.lists) || p.lists[p.last].listName != name {
		var known bool
		if p.last, known = p.index[name]; !known {
			if p.index == nil {
				p.index = map[listName]int{}
			}
			p.last, p.index[name] = len(p.lists), len(p.lists)
			p.lists = append(p.lists, list{listName: name})
		}
	}
	p.lists[p.last].ids = binary.BigEndian.AppendUint64(p.lists[p.last].ids, uint64(m.ID))
}

// AddCarrierID makes a message findable by an id that a carrier has for it.
func (p *Postings) AddCarrierID(carrierID string, id protocol.ID) {
	if carrierID != "" {
		p.addTerm(carrierTerm(carrierID), id)
	}
}

// Len is the number of postings under terms; 0 when there is nothing to store.
func (p *Postings) Len() int { return len(p.terms) / postingSize }

// Reset empties the postings.
func (p *Postings) Reset() {
	clear(p.index)
	p.terms, p.lists = p.terms[:0], p.lists[:0]
}

// Journal returns the entry that stores the postings, under a fresh id.
func (p *Postings) Journal(id protocol.ID) store.EntryWrite {
	w := packed.Writer(make([]byte, 0, 2*len(p.terms)+64))
	p.walk(&w)
	return store.EntryWrite{Entry: store.Entry{Key: store.Key{Space: store.Postings, Name: id.String()}, Value: w.Bytes()}}
}

func (p *Postings) walk(w *packed.Walker) {
	w.Blob(&p.terms)
	for i := range packed.Len(w, &p.lists) {
		w.Strings(&p.lists[i].tenant)
		w.Flags(&p.lists[i].inbound)
		w.Blob(&p.lists[i].ids)
	}
}

func readJournal(entry *store.Entry) (*Postings, error) {
	p, w := new(Postings), packed.Reader(entry.Value)
	p.walk(&w)
	if err := w.Err(); err != nil {
		return nil, fmt.Errorf("search journal %s: %w", entry.Name, err)
	}
	return p, nil
}

func idAt(b []byte) protocol.ID { return protocol.ID(binary.BigEndian.Uint64(b)) }

// appendMatches adds the ids of those postings that have a hash.
func appendMatches(ids []protocol.ID, postings []byte, hash uint32) []protocol.ID {
	for ; len(postings) >= postingSize; postings = postings[postingSize:] {
		if binary.BigEndian.Uint32(postings) == hash {
			ids = append(ids, idAt(postings[4:]))
		}
	}
	return ids
}

func appendIDs(ids []protocol.ID, list []byte) []protocol.ID {
	for ; len(list) >= idSize; list = list[idSize:] {
		ids = append(ids, idAt(list))
	}
	return ids
}
