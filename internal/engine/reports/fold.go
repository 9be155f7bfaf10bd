package reports

import (
	"context"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// A block's last segment is merged with what is new if it has at most mergeRatio times the rows, or fewRows.
	// So a block has few segments, and a row is rewritten only a few times.
	mergeRatio = 2
	fewRows    = 256
	// mostMergedRows bounds the memory of a merge.
	mostMergedRows = 100_000
)

// folder moves one page of the journal into the roll-ups.
type folder struct {
	ctx   context.Context
	store store.Store
	zone  *time.Location
	batch *store.Batch
	// news has the page's rows, and scratch each roll-up's in turn.
	news, scratch table
}

// addition is new rows for a block.
type addition struct {
	block
	*segment
}

func fold(ctx context.Context, s store.Store, zone *time.Location) error {
	f := folder{ctx: ctx, store: s, zone: zone}
	return store.Fold(ctx, s, store.Deliveries, f.foldPage)
}

func (f *folder) foldPage(entries []store.Entry, batch *store.Batch) error {
	f.batch = batch
	f.news.reset()
	for _, entry := range entries {
		s, err := parseSegment(entry.Value)
		if err != nil {
			// The fold removes it, so one commit's facts are lost rather than all that follow.
			damage := store.UndecodableEntry("reports", entry.Name, err)
			f.store.ReportDamage(damage)
			batch.Entries = append(batch.Entries, damage.Write())
		} else if s.rows > 0 {
			f.news.add(s, &everything)
		}
	}
	rows := f.news.liveRows()
	if len(rows) == 0 {
		return nil
	}
	minutes := make([]minute, len(f.news.words[when].words))
	for code, word := range f.news.words[when].words {
		minutes[code] = minuteIn(word)
	}
	days, err := readDays(f.ctx, f.store, slices.Min(minutes)-2*longestDay, slices.Max(minutes)+longestDay)
	if err != nil {
		return err
	}
	for d, itsRows := range groupRows(&f.news, rows, when, func(code int32) *day { return days.dayOf(minutes[code], f.zone) }) {
		if err := boundLabels(f.ctx, f.store, d, &f.news, itsRows, batch); err != nil {
			return err
		}
		hours := groupRows(&f.news, itsRows, when, func(code int32) int { return int(minutes[code]-d.start) / minutesInHour })
		if err := f.addTo(d, f.rollUp(hours)); err != nil {
			return err
		}
	}
	return nil
}

// groupRows divides rows by what groupOf makes of their codes in one column.
func groupRows[G comparable](t *table, rows []int32, d Dimension, groupOf func(code int32) G) map[G][]int32 {
	byCode := make([][]int32, len(t.words[d].words))
	for _, row := range rows {
		byCode[t.keys[row][d]] = append(byCode[t.keys[row][d]], row)
	}
	groups := map[G][]int32{}
	for code, itsRows := range byCode {
		if len(itsRows) > 0 {
			group := groupOf(int32(code))
			groups[group] = append(groups[group], itsRows...)
		}
	}
	return groups
}

// rollUp works out what the new rows of a day's hours add to each block.
func (f *folder) rollUp(hours map[int][]int32) (additions []addition) {
	pieces := map[block][]*segment{}
	for hour, rows := range hours {
		f.rollUpHour(hour, rows, func(b block, s *segment) { pieces[b] = append(pieces[b], s) })
	}
	for b, segments := range pieces {
		all := segments[0]
		if len(segments) > 1 {
			all = f.sum(&everything, segments...)
		}
		if all.rows > 0 {
			additions = append(additions, addition{b, all})
		}
	}
	return additions
}

func (f *folder) rollUpHour(hour int, rows []int32, add func(block, *segment)) {
	minutes := f.news.segment(rows)
	if slices.Contains(minutes.words[Campaign], Other) || slices.Contains(minutes.words[Template], Other) {
		minutes = f.sum(&everything, minutes) // Rows that differed only in a label have become alike.
	}
	t, made := &f.scratch, make([]*segment, len(rollups))
	for i, r := range rollups {
		source := minutes
		if r.keeps(byMinute) {
			if r.by != everything.by {
				source = f.sum(&projection{by: r.by}, minutes)
			}
			add(block{r.id, byMinute, hour}, source)
		}
		for j, wider := range rollups[:i] {
			if wider.by.covers(r.by) && made[j].rows < source.rows {
				source = made[j]
			}
		}
		live := f.gather(&projection{by: r.by, period: noPeriod}, []*segment{source})
		if made[i] = t.segment(live); !r.isWide() {
			add(block{r.id, byHour, hour}, made[i])
			add(block{r.id, byDay, 0}, made[i])
			continue
		}
		for part, itsRows := range groupRows(t, live, Tenant, func(code int32) int { return partOfTenant(t.words[Tenant].words[code]) }) {
			add(block{r.id, byDay, part}, t.segment(itsRows))
		}
	}
}

func noPeriod(string) (_ string, kept bool) { return "", true }

// gather adds up segments in the scratch table, and returns its live rows.
func (f *folder) gather(p *projection, segments []*segment) []int32 {
	f.scratch.reset()
	for _, s := range segments {
		if s != nil && s.rows > 0 {
			f.scratch.add(s, p)
		}
	}
	return f.scratch.liveRows()
}

func (f *folder) sum(p *projection, segments ...*segment) *segment {
	return f.scratch.segment(f.gather(p, segments))
}

// addTo stores additions in a day. A segment that cannot be read has been merged by another
// fold, which makes this one conflict, or else is lost.
func (f *folder) addTo(d *day, additions []addition) error {
	var merged []segmentRef
	ends := make([]int, len(additions))
	for i, a := range additions {
		merged = append(merged, d.takeForMerge(a.block, a.rows)...)
		ends[i] = len(merged)
	}
	stored, err := readSegments(f.ctx, f.store, d, merged)
	if err != nil {
		return err
	}
	for _, ref := range merged {
		f.batch.Entries = append(f.batch.Entries, store.EntryWrite{Entry: store.Entry{Key: d.segmentKey(ref)}, Delete: true})
	}
	start := 0
	for i, a := range additions {
		if older := stored[start:ends[i]]; len(older) > 0 {
			a.segment = f.sum(&everything, append(slices.Clone(older), a.segment)...)
		}
		if start = ends[i]; a.rows > 0 {
			d.lastSerial++
			ref := segmentRef{a.block, d.lastSerial, a.rows}
			d.segments = append(d.segments, ref)
			f.batch.Entries = append(f.batch.Entries, store.EntryWrite{Entry: store.Entry{Key: d.segmentKey(ref), Value: a.data}})
		}
	}
	f.batch.Entries = append(f.batch.Entries, d.write())
	return nil
}

// takeForMerge removes from the list those of a block's last segments that are to be merged with so many new rows.
func (d *day) takeForMerge(b block, rows int) (taken []segmentRef) {
	for i := len(d.segments) - 1; i >= 0; i-- {
		ref := d.segments[i]
		if ref.block != b {
			continue
		}
		if ref.rows > max(mergeRatio*rows, fewRows) || ref.rows+rows > mostMergedRows {
			break
		}
		taken, rows, d.segments = append(taken, ref), rows+ref.rows, slices.Delete(d.segments, i, i+1)
	}
	return taken
}
