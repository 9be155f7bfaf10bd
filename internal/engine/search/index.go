package search

import (
	"context"
	"encoding/binary"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	buckets    = 1024
	sliceBytes = 192 << 10
	daySeconds = 24 * 60 * 60
)

func secondOf(id protocol.ID) uint32 { return uint32(id >> 32) }

func dayOf(id protocol.ID) uint32 { return secondOf(id) / daySeconds }

// An index entry's name is one of these prefixes and then a digest of the names of the
// journal entries that were folded into it.

func bucketPrefix(day uint32, hash uint32) string {
	return string(binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32([]byte{'t'}, day), uint16(hash%buckets)))
}

func (n listName) prefix() string {
	if n.inbound {
		return "i" + n.tenant + "\x00"
	}
	return "o" + n.tenant + "\x00"
}

func (n listName) secondPrefix(second uint32) string {
	return string(binary.BigEndian.AppendUint32([]byte(n.prefix()), second))
}

// afterPrefix is above every name that has the prefix, as a fold's name is ASCII.
func afterPrefix(prefix string) string { return prefix + "\xff" }

// Fold moves the journal into the indexes, which keep it for as long as history is kept.
// Messages' commits wait for its own, so it adds to the indexes in slices, and only the
// last removes the journal. A fold that is cut short leaves repeats, which a search drops.
func Fold(ctx context.Context, s store.Store, retention time.Duration) error {
	return store.Fold(ctx, s, store.Postings, func(journal []store.Entry, batch *store.Batch) error {
		f := folding{days: map[uint32]*[buckets][]byte{}, seconds: map[listSecond][]byte{}}
		name := xxhash.New()
		for i := range journal {
			_, _ = name.WriteString(journal[i].Name) // It never fails.
			postings, err := readJournal(&journal[i])
			if err != nil {
				return err
			}
			f.addTerms(postings.terms)
			for _, list := range postings.lists {
				f.addList(list)
			}
		}
		entries := f.entries(strconv.FormatUint(name.Sum64(), 36), retention)
		for n := fitting(entries); n < len(entries); n = fitting(entries) {
			if err := store.Write(ctx, s, &store.Batch{Entries: entries[:n]}); err != nil {
				return err
			}
			entries = entries[n:]
		}
		batch.Entries = append(batch.Entries, entries...)
		return nil
	})
}

// fitting counts the first entries that make up one slice.
func fitting(entries []store.EntryWrite) (n int) {
	for size := 0; n < len(entries) && size < sliceBytes; n++ {
		size += len(entries[n].Value)
	}
	return n
}

type listSecond struct {
	listName
	second uint32
}

// folding is one page of the journal, sorted into index entries.
type folding struct {
	days    map[uint32]*[buckets][]byte
	seconds map[listSecond][]byte
}

func (f *folding) addTerms(postings []byte) {
	var day uint32
	var values *[buckets][]byte
	for ; len(postings) >= postingSize; postings = postings[postingSize:] {
		if its := dayOf(idAt(postings[4:])); values == nil || its != day {
			if day, values = its, f.days[its]; values == nil {
				values = new([buckets][]byte)
				f.days[day] = values
			}
		}
		bucket := &values[binary.BigEndian.Uint32(postings)%buckets]
		*bucket = append(*bucket, postings[:postingSize]...)
	}
}

func (f *folding) addList(l list) {
	for ids := l.ids; len(ids) >= idSize; {
		key, run := listSecond{l.listName, secondOf(idAt(ids))}, idSize
		for run+idSize <= len(ids) && secondOf(idAt(ids[run:])) == key.second {
			run += idSize
		}
		f.seconds[key], ids = append(f.seconds[key], ids[:run]...), ids[run:]
	}
}

func (f *folding) entries(fold string, retention time.Duration) (entries []store.EntryWrite) {
	add := func(prefix string, day uint32, value []byte) {
		entries = append(entries, store.EntryWrite{Entry: store.Entry{
			Key: store.Key{Space: store.Search, Name: prefix + fold}, Value: value,
			Expires: int64(day+1)*daySeconds + int64(retention.Seconds()),
		}})
	}
	for day, values := range f.days {
		for bucket, value := range values {
			if len(value) > 0 {
				add(bucketPrefix(day, uint32(bucket)), day, value)
			}
		}
	}
	for key, ids := range f.seconds {
		add(key.secondPrefix(key.second), key.second/daySeconds, ids)
	}
	return entries
}
