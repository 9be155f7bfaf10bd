package refusals

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/tagged"
)

// Each entry's name begins with its day, so that a day expires as one range. An expiry
// on each entry would cost the embedded store a row for every time that it is rewritten.
const (
	day        = 24 * time.Hour
	ledgerMark = "l"
	recordMark = "r"
	separator  = "\x00"
)

// unixHour and unixDay count from 1970, in UTC.
type (
	unixHour int64
	unixDay  int64
)

func hourOf(t message.Time) unixHour { return unixHour(int64(t) / time.Hour.Milliseconds()) }
func dayOf(t time.Time) unixDay      { return hourOf(message.At(t)).day() }

func (h unixHour) day() unixDay { return unixDay(h / 24) }

func (d unixDay) prefix() string { return string(binary.BigEndian.AppendUint32(nil, uint32(d))) }

// under is the entries whose names begin with a prefix and a separator.
func under(prefix string) store.EntryRange {
	return store.EntryRange{Space: store.Refusals, From: prefix + separator, To: prefix + "\x01", Limit: store.JournalPage}
}

// recordKey is what the refusals that fold into one record have in common.
type recordKey struct {
	hour                       unixHour
	address, tenant, via, code string
}

func recordsPrefix(d unixDay, address string) string { return d.prefix() + recordMark + address }

func (k *recordKey) stored() store.Key {
	hour := string(rune('a' + k.hour%24))
	name := strings.Join([]string{recordsPrefix(k.hour.day(), k.address), hour, k.tenant, k.via, k.code}, separator)
	return store.Key{Space: store.Refusals, Name: name}
}

// recordOf reads an entry of a range of one address's records.
func recordOf(e *store.Entry, in store.EntryRange) (r Record, t tally) {
	_, rest, _ := strings.Cut(e.Name[len(in.From):], separator)
	r.Tenant, rest, _ = strings.Cut(rest, separator)
	r.Via, r.Code, _ = strings.Cut(rest, separator)
	t = decode[tally](e.Value)
	r.Count, r.First, r.Last = t.count, t.first.Time(), t.last.Time()
	return r, t
}

// ledgerKey names what one share has stored and missed in one day.
type ledgerKey struct {
	day unixDay
	share
}

func ledgersPrefix(d unixDay) string { return d.prefix() + ledgerMark }

func (k *ledgerKey) stored() store.Key {
	kind := "final"
	if k.retryable {
		kind = "retryable"
	}
	return store.Key{Space: store.Refusals, Name: strings.Join([]string{ledgersPrefix(k.day), k.tenant, kind}, separator)}
}

func tenantOfLedger(name string) string {
	tenant, _, _ := strings.Cut(name[len(ledgersPrefix(0)+separator):], separator)
	return tenant
}

// room is how many records the ledger may have by some time of its day, in the whole cluster.
// It grows through the day, so that a flood in the morning does not use up the evening's.
func (k *ledgerKey) room(at message.Time) int64 {
	seconds := at.Time().Unix() % int64(day.Seconds())
	if k.retryable {
		return 5_000 + seconds/10
	}
	return 50_000 + seconds/2
}

// tally is how often something happened, and between which times.
type tally struct {
	count       int64
	first, last message.Time
}

func once(at message.Time) tally { return tally{1, at, at} }

func (t *tally) add(other tally) {
	switch {
	case t.count == 0:
		*t = other
	case other.count > 0:
		*t = tally{t.count + other.count, min(t.first, other.first), max(t.last, other.last)}
	}
}

func (t *tally) walk(w *tagged.Walker) { t.walkFrom(w, 1) }

func (t *tally) walkFrom(w *tagged.Walker, field tagged.Field) {
	tagged.Int(w, field, &t.count)
	tagged.Int(w, field+1, &t.first)
	tagged.Offset(w, field+2, &t.last, t.first)
}

// missed is the refusals that have no record.
type missed struct{ dropped, unread tally }

func (m *missed) add(other missed) {
	m.dropped.add(other.dropped)
	m.unread.add(other.unread)
}

type ledger struct {
	records int64
	missed
}

func (l *ledger) walk(w *tagged.Walker) {
	tagged.Int(w, 1, &l.records)
	l.dropped.walkFrom(w, 2)
	l.unread.walkFrom(w, 5)
}

type walkable[T any] interface {
	*T
	walk(*tagged.Walker)
}

// decode gives the zero value for an entry that does not exist.
func decode[T any, P walkable[T]](data []byte) (value T) {
	w := tagged.Reader(data)
	P(&value).walk(&w)
	return value
}

// rewrite is the write that replaces an entry, unless it has changed since it was read.
func rewrite[T any, P walkable[T]](e store.Entry, value T) store.EntryWrite {
	w := tagged.Writer(nil)
	P(&value).walk(&w)
	e.Value = w.Bytes()
	return store.EntryWrite{Entry: e, Checked: true}
}
