package reports

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// MaxRows bounds the memory of one report.
const MaxRows = 100_000

// ErrTooManyRows refuses a report of more than MaxRows.
var ErrTooManyRows = fmt.Errorf("the report would have more than %d rows; divide it by less, filter it, or choose a shorter period", MaxRows)

const (
	// readers add up a report side by side, each in a table of its own.
	readers = 3
	// rowsAtOnce bounds one read, unless a single block is larger.
	rowsAtOnce = 200_000
)

// Query asks for a report.
type Query struct {
	Period
	Step   Step
	By     DimensionSet
	Filter Filter
	// SkipDelays leaves the histograms empty, which is quicker.
	SkipDelays bool
}

// Row is the figures of one slice in one step.
type Row struct {
	// Start is when the step begins, and for totals when the period does.
	Start time.Time
	Slice Slice
	Figures
}

// Read returns a report's rows, in no order. It includes all that has been committed.
func (k *Keeper) Read(ctx context.Context, q Query) ([]Row, error) {
	if err := k.Fold(ctx); err != nil {
		return nil, err
	}
	return read(ctx, k.store, &q)
}

// reading adds up one report. A fact and its corrections belong to one minute, and each minute is read
// from one block, so a fold meanwhile makes nothing count twice or not at all.
type reading struct {
	store store.Reader
	*Query
	// edges are the starts of the steps, and the end of the last.
	edges []minute
}

func read(ctx context.Context, s store.Reader, q *Query) ([]Row, error) {
	starts, err := q.Starts(q.Step)
	if err != nil || len(starts) == 0 {
		return nil, err
	}
	r := &reading{store: s, Query: q}
	for _, edge := range append(starts, q.Until) {
		r.edges = append(r.edges, minuteOf(edge))
	}
	days, err := readDays(ctx, s, r.edges[0]-longestDay, minuteOf(q.Until))
	if err != nil {
		return nil, err
	}
	// The first and last days go first: if they are divided, they take far longer than the others.
	unread := make(chan *day, len(days))
	for i := range days {
		unread <- days[(i+len(days)-1)%len(days)]
	}
	close(unread)
	var tables [readers]table
	group, ctx := errgroup.WithContext(ctx)
	for i := range tables {
		group.Go(func() error {
			for d := range unread {
				if err := r.addDay(ctx, &tables[i], d); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	all := &tables[0]
	for i := range tables[1:] {
		if t := &tables[i+1]; len(t.keys) > 0 {
			all.add(t.segment(t.liveRows()), &everything)
		}
	}
	if len(all.keys) > MaxRows {
		return nil, ErrTooManyRows
	}
	return r.rows(all), nil
}

// step returns the position of the step that holds a minute. It is -1 before the first, and one too many after the last.
func (r *reading) step(m minute) int {
	next, _ := slices.BinarySearch(r.edges, m+1)
	return next - 1
}

func (r *reading) isStep(i int) bool { return i >= 0 && i < len(r.edges)-1 }

// projectionOf puts the rows of a block that begins at a minute into their steps.
func (r *reading) projectionOf(start minute) *projection {
	return &projection{by: r.By, filter: r.Filter, skipDelays: r.SkipDelays, period: func(word string) (string, bool) {
		at := start
		if word != "" {
			at = minuteIn(word)
		}
		if i := r.step(at); r.isStep(i) {
			return r.edges[i].word(), true
		}
		return "", false
	}}
}

// plan chooses the blocks of a day: the whole day if it lies within one step, else the hours that do, else minutes.
func (r *reading) plan(d *day) (blocks []block) {
	rows := map[block]int{}
	for _, ref := range d.segments {
		rows[ref.block] += ref.rows
	}
	choose := func(start, end minute, undivided string, part int) (divided bool) {
		first, last := r.step(start), r.step(end-1)
		if first == last && r.isStep(first) {
			blocks = append(blocks, r.smallest(rows, undivided, part)...)
		}
		return first != last
	}
	if !choose(d.start, d.end, string(byDay), 0) {
		return blocks
	}
	for hour := 0; d.hourStart(hour) < d.end; hour++ {
		if choose(d.hourStart(hour), min(d.hourStart(hour+1), d.end), string(byHour)+string(byMinute), hour) {
			blocks = append(blocks, r.smallest(rows, string(byMinute), hour)...)
		}
	}
	return blocks
}

// smallest returns the blocks of the roll-up that answers the query with the fewest rows, at one of some grains.
func (r *reading) smallest(rows map[block]int, grains string, part int) (best []block) {
	var fewest int
	for _, each := range rollups {
		at := strings.IndexAny(grains, each.grains)
		if at < 0 || !each.by.covers(r.By|r.Filter.On) {
			continue
		}
		blocks, count := r.blocksOf(&each, grain(grains[at]), part), 0
		for _, b := range blocks {
			count += rows[b]
		}
		if best == nil || count < fewest {
			best, fewest = blocks, count
		}
	}
	return best
}

// blocksOf divides a day of a wide roll-up into the parts that the query needs.
func (r *reading) blocksOf(source *rollup, g grain, part int) (blocks []block) {
	b := block{source.id, g, part}
	if g != byDay || !source.isWide() {
		return []block{b}
	}
	for b.part = range tenantParts {
		if !r.Filter.On.Has(Tenant) || b.part == partOfTenant(r.Filter.Values[Tenant]) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func (r *reading) addDay(ctx context.Context, t *table, d *day) error {
	for blocks := r.plan(d); len(blocks) > 0; {
		refs, taken := d.segmentsOf(blocks)
		segments, err := readSegments(ctx, r.store, d, refs)
		if err != nil {
			return err
		}
		if slices.Contains(segments, nil) {
			// If the day has changed, a fold has merged them. Otherwise they are lost.
			now, err := readDays(ctx, r.store, d.start, d.start+1)
			if err != nil || len(now) == 0 {
				return err
			}
			if now[0].version != d.version {
				d = now[0]
				continue
			}
		}
		if err := r.add(t, d, refs, segments); err != nil {
			return err
		}
		blocks = blocks[taken:]
	}
	return nil
}

// segmentsOf returns the segments of as many of the first blocks as are read at once.
func (d *day) segmentsOf(blocks []block) (refs []segmentRef, taken int) {
	for rows := 0; taken < len(blocks) && rows < rowsAtOnce; taken++ {
		for _, ref := range d.segments {
			if ref.block == blocks[taken] {
				refs, rows = append(refs, ref), rows+ref.rows
			}
		}
	}
	return refs, taken
}

func (r *reading) add(t *table, d *day, refs []segmentRef, segments []*segment) error {
	for i, s := range segments {
		if s == nil {
			continue
		}
		start := d.start
		if refs[i].grain != byDay {
			start = d.hourStart(refs[i].part)
		}
		if t.add(s, r.projectionOf(start)); len(t.keys) > MaxRows {
			return ErrTooManyRows
		}
	}
	return nil
}

// rows joins the table's rows that differ only in their currencies.
func (r *reading) rows(t *table) (rows []Row) {
	index := map[rowKey]int{}
	for _, row := range t.liveRows() {
		key := t.keys[row]
		key[chargeCurrency], key[costCurrency] = 0, 0
		i, known := index[key]
		if !known {
			i, rows = len(rows), append(rows, Row{Start: minuteIn(t.word(row, when)).time().In(r.Since.Location())})
			index[key] = i
			for d := range Dimensions {
				rows[i].Slice[d] = t.word(row, d)
			}
		}
		sums, sold, bought := t.sumsOf(row), t.word(row, chargeCurrency), t.word(row, costCurrency)
		mixed := sold != bought && sums[charge] != 0 && sums[cost] != 0
		rows[i].Add(&Figures{Counts: Counts(sums[:charge]), Delays: slices.Clone(t.delaysOf(row)), Money: []Amounts{
			{Currency: sold, Charge: model.Money(sums[charge]), Mixed: mixed},
			{Currency: cmp.Or(bought, sold), Cost: model.Money(sums[cost]), Mixed: mixed},
		}})
	}
	return rows
}
