package reports

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/tagged"
)

// The first byte of a name in store.Reports. The day's start follows it.
const (
	dayKind     = "d"
	segmentKind = "s"
	labelsKind  = "l"
)

const (
	minutesInHour = 60
	// longestDay is more than any zone's.
	longestDay = 2 * 24 * minutesInHour
)

// day lists the segments of one day. Its bounds are those of the billing time zone when its first fact was
// folded, and never change, so after a change of zone a day may be short, but no two overlap.
type day struct {
	start, end minute
	// segments are in the order of their writing. None is ever changed: a merge writes a new one.
	segments   []segmentRef
	lastSerial int
	version    uint64
}

type segmentRef struct {
	block
	serial, rows int
}

func dayName(kind string, start minute) string { return fmt.Sprintf("%s%08x", kind, int64(start)) }

func (d *day) key() store.Key {
	return store.Key{Space: store.Reports, Name: dayName(dayKind, d.start)}
}

func (d *day) segmentKey(ref segmentRef) store.Key {
	name := fmt.Sprintf("%s%c%c%02d-%x", dayName(segmentKind, d.start), ref.rollup, ref.grain, ref.part, ref.serial)
	return store.Key{Space: store.Reports, Name: name}
}

func (d *day) segmentsOf(b block) (refs []segmentRef) {
	for _, ref := range d.segments {
		if ref.block == b {
			refs = append(refs, ref)
		}
	}
	return refs
}

func (d *day) hourStart(hour int) minute { return d.start + minute(hour*minutesInHour) }

func (d *day) walk(w *tagged.Walker) {
	tagged.Int(w, 1, &d.start)
	tagged.Int(w, 2, &d.end)
	tagged.Int(w, 3, &d.lastSerial)
	for i := 0; tagged.Item(w, 4, &d.segments, i); i++ {
		ref := &d.segments[i]
		tagged.Int(w, 1, &ref.rollup)
		tagged.Int(w, 2, &ref.grain)
		tagged.Int(w, 3, &ref.part)
		tagged.Int(w, 4, &ref.serial)
		tagged.Int(w, 5, &ref.rows)
		w.End()
	}
}

func (d *day) write() store.EntryWrite {
	w := tagged.Writer(nil)
	d.walk(&w)
	return store.EntryWrite{Entry: store.Entry{Key: d.key(), Value: w.Bytes()}}
}

// calendar is some days, in order.
type calendar []*day

// readDays returns the days that begin in [from, to). One that cannot be decoded is reported and left out.
func readDays(ctx context.Context, s store.Reader, from, to minute) (days calendar, _ error) {
	span := store.EntryRange{Space: store.Reports, From: dayName(dayKind, max(from, 0)), To: dayName(dayKind, max(to, 0)), Limit: store.JournalPage}
	for entry, err := range store.Entries(ctx, s, span) {
		if err != nil {
			return nil, err
		}
		d, w := &day{version: entry.Version}, tagged.Reader(entry.Value)
		if d.walk(&w); w.Err() != nil {
			s.ReportDamage(store.UndecodableEntry("reports", entry.Name, w.Err()))
			continue
		}
		days = append(days, d)
	}
	return days, nil
}

// dayOf returns the day that holds a minute, and adds it if there is none.
func (c *calendar) dayOf(m minute, zone *time.Location) *day {
	i, _ := slices.BinarySearchFunc(*c, m, func(d *day, m minute) int { return int(d.end - 1 - m) })
	if i < len(*c) && (*c)[i].start <= m {
		return (*c)[i]
	}
	d := &day{start: min(m, minuteOf(midnight(m.time().In(zone), 0))), end: max(m+1, minuteOf(midnight(m.time().In(zone), 1)))}
	if i > 0 {
		d.start = max(d.start, (*c)[i-1].end)
	}
	if i < len(*c) {
		d.end = min(d.end, (*c)[i].start)
	}
	*c = slices.Insert(*c, i, d)
	return d
}

// midnight is the start of the day so many after t's, in t's zone.
func midnight(t time.Time, daysLater int) time.Time {
	year, month, date := t.Date()
	start := time.Date(year, month, date+daysLater, 0, 0, 0, 0, t.Location())
	if start.Hour() == 23 { // The clocks skip midnight, and the library has answered with the hour before.
		return start.Add(time.Hour)
	}
	return start
}

// readSegments gives nil for a segment that is not stored, or is reported as damaged.
func readSegments(ctx context.Context, s store.Reader, d *day, refs []segmentRef) ([]*segment, error) {
	keys := make([]store.Key, len(refs))
	for i, ref := range refs {
		keys[i] = d.segmentKey(ref)
	}
	entries, err := s.Entries(ctx, keys)
	if err != nil {
		return nil, err
	}
	segments := make([]*segment, len(refs))
	for i, entry := range entries {
		if entry.Version == 0 {
			continue
		}
		if segments[i], err = parseSegment(entry.Value); err != nil {
			s.ReportDamage(store.UndecodableEntry("reports", entry.Name, err))
		}
	}
	return segments, nil
}
