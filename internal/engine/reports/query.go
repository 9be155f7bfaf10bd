package reports

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// MaxRows bounds the memory of one report.
const MaxRows = 100_000

// ErrTooManyRows refuses a report of more than MaxRows.
var ErrTooManyRows = fmt.Errorf("the report would have more than %d rows; divide it by less, filter it, or choose a shorter period", MaxRows)

// mostReaders add up a report side by side, each in a table of its own.
const mostReaders = 4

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
	unread := r.blocksToRead(days)
	tables := make([]table, min(runtime.GOMAXPROCS(0), mostReaders))
	group, ctx := errgroup.WithContext(ctx)
	for i := range tables {
		group.Go(func() error {
			for b := range unread {
				if err := r.addBlock(ctx, &tables[i], b); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return r.rows(tables)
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

// addBlock adds all of a block's segments as they were at one moment.
func (r *reading) addBlock(ctx context.Context, t *table, b dayBlock) error {
	segments, err := readSegments(ctx, r.store, b.day, b.day.segmentsOf(b.block))
	if err != nil {
		return err
	}
	if slices.Contains(segments, nil) {
		// If the day has changed, a fold has merged them. Otherwise they are lost.
		now, err := readDays(ctx, r.store, b.day.start, b.day.start+1)
		if err != nil || len(now) == 0 {
			return err
		}
		if now[0].version != b.day.version {
			return r.addBlock(ctx, t, dayBlock{now[0], b.block})
		}
	}
	start := b.day.start
	if b.grain != byDay {
		start = b.day.hourStart(b.part)
	}
	for _, s := range segments {
		if s == nil {
			continue
		}
		if t.add(s, r.projectionOf(start)); len(t.keys) > MaxRows {
			return ErrTooManyRows
		}
	}
	return nil
}

// rows joins the tables' rows that differ only in their currencies, or not at all.
func (r *reading) rows(tables []table) (rows []Row, _ error) {
	type rowName struct {
		when  string
		slice Slice
	}
	index := map[rowName]int{}
	for i := range tables {
		t := &tables[i]
		for _, row := range t.liveRows() {
			name := rowName{when: t.word(row, when)}
			for d := range Dimensions {
				name.slice[d] = t.word(row, d)
			}
			at, known := index[name]
			if !known {
				at, rows = len(rows), append(rows, Row{Start: minuteIn(name.when).time().In(r.Since.Location()), Slice: name.slice})
				index[name] = at
			}
			rows[at].Add(t.figures(row))
		}
		if len(rows) > MaxRows {
			return nil, ErrTooManyRows
		}
	}
	return rows, nil
}

func (t *table) figures(row int32) *Figures {
	sums, sold, bought := t.sumsOf(row), t.word(row, chargeCurrency), t.word(row, costCurrency)
	mixed := sold != bought && sums[charge] != 0 && sums[cost] != 0
	return &Figures{Counts: Counts(sums[:charge]), Delays: slices.Clone(t.delaysOf(row)), Money: []Amounts{
		{Currency: sold, Charge: model.Money(sums[charge]), Mixed: mixed},
		{Currency: cmp.Or(bought, sold), Cost: model.Money(sums[cost]), Mixed: mixed},
	}}
}
