package reports_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// known is a fact as the test remembers it, apart from the store.
type known struct {
	*message.Message
	delay time.Duration
}

// history sends n messages over a period and folds now and then. Their outcomes come late, and some never.
func (g *gateway) history(p reports.Period, n int) (all []known) {
	for i := range n {
		m := new(message.Message)
		g.send(m, p.Since.Add(time.Duration(g.random.Int64N(int64(p.Until.Sub(p.Since))))))
		g.count(m, 1)
		all = append(all, known{Message: m})
		if earlier := &all[g.random.IntN(len(all))]; earlier.Attempts[0].Counted.Status != message.Failed {
			g.count(earlier.Message, -1) // A delivery may be corrected too.
			earlier.delay = g.end(earlier.Message, 0.8)
			g.count(earlier.Message, 1)
		}
		if i%50 == 0 {
			g.commit()
		}
		if i%(n/5) == 0 {
			require.NoError(g, g.Fold(g.Context()))
		}
	}
	g.commit()
	return all
}

type cell struct {
	start int64
	slice reports.Slice
}

type expected struct {
	reports.Counts
	money  map[string]model.Money
	delays []time.Duration
}

// countByHand answers a query from the facts themselves.
func countByHand(all []known, q *reports.Query, starts []time.Time) map[cell]*expected {
	cells, selection := map[cell]*expected{}, reports.Selection{Filter: q.Filter, Since: q.Since, Until: q.Until}
	for _, each := range all {
		if !selection.Matches(each.Message) {
			continue
		}
		for fact := range reports.Facts(each.Message) {
			next, _ := slices.BinarySearchFunc(starts, fact.At.Add(1), time.Time.Compare)
			at := cell{start: starts[next-1].Unix()}
			for d := range reports.Dimensions {
				if q.By.Has(d) {
					at.slice[d] = fact.Slice[d]
				}
			}
			e := cmp.Or(cells[at], &expected{money: map[string]model.Money{}})
			e.Counts[fact.Status]++
			e.Counts[reports.ChargedParts]++
			e.Counts[reports.BillableParts]++
			e.money["charge "+each.Currency] += each.Price
			e.money["cost "+each.Attempts[0].Currency] += each.Attempts[0].Cost
			if cells[at] = e; fact.Status == message.Delivered {
				e.delays = append(e.delays, each.delay)
			}
		}
	}
	return cells
}

func (g *gateway) requireAgrees(all []known, q reports.Query) {
	starts, err := q.Starts(q.Step)
	require.NoError(g, err)
	want, rows := countByHand(all, &q, starts), g.read(q)
	require.Equal(g, len(want), len(rows), "%+v", q)
	for _, row := range rows {
		e, money := want[cell{row.Start.Unix(), row.Slice}], map[string]model.Money{}
		for _, a := range row.Money {
			money["charge "+a.Currency], money["cost "+a.Currency] = a.Charge, a.Cost
		}
		if e == nil || e.Counts != row.Counts || slices.ContainsFunc([]string{"charge CNY", "charge USD", "cost CNY", "cost USD"}, func(k string) bool { return e.money[k] != money[k] }) {
			g.Fatalf("%+v\ngives %+v\nand not %+v", q, row, e)
		}
		slices.Sort(e.delays)
		for _, percent := range []int{50, 95} {
			got, found := row.Delays.Percentile(int64(percent))
			if require.Equal(g, len(e.delays) > 0, found); found {
				require.InEpsilon(g, e.delays[(len(e.delays)*percent+99)/100-1], got, 0.05)
			}
		}
	}
}

func (g *gateway) randomQuery(all []known, span time.Duration) (q reports.Query) {
	unit := []time.Duration{time.Minute, time.Hour, day}[g.random.IntN(3)]
	since := time.Duration(g.random.Int64N(int64(span))).Truncate(unit)
	q.Period, q.Step = period(since, since+unit+time.Duration(g.random.Int64N(int64(span))).Truncate(unit)), reports.Step(g.random.IntN(4))
	if q.Step == reports.EachMinute {
		q.Until = q.Since.Add(3 * time.Hour)
	}
	for range g.random.IntN(4) {
		q.By |= reports.SetOf(reports.Dimension(g.random.IntN(int(reports.Dimensions))))
	}
	for fact := range reports.Facts(all[g.random.IntN(len(all))].Message) {
		for range g.random.IntN(3) {
			d := reports.Dimension(g.random.IntN(int(reports.Dimensions)))
			q.Filter.Set(d, fact.Slice[d])
		}
	}
	return q
}

func TestAnyReportAgreesWithItsFactsThoughTheZoneChanges(t *testing.T) {
	t.Parallel()
	g := inMemory(t)
	all := g.history(period(0, 2*day), 1500)
	g.config.Billing.TimeZone.Location = time.FixedZone("Kathmandu", (5*60+45)*60)
	all = append(all, g.history(period(-day, 3*day), 1000)...)
	for i := range 150 {
		q := g.randomQuery(all, 3*day)
		if i%3 == 0 {
			q.Since = q.Since.In(g.config.Billing.TimeZone.Location)
		}
		g.requireAgrees(all, q)
	}
}

func TestNodesThatFoldAtOnceCountEachFactOnce(t *testing.T) {
	t.Parallel()
	url, p := postgres.Database(t), period(0, 2*time.Hour)
	nodes, histories := []*gateway{onPostgres(t, url), onPostgres(t, url), onPostgres(t, url)}, make([][]known, 3)
	var group sync.WaitGroup
	for i, node := range nodes {
		group.Go(func() { histories[i] = node.history(p, 400) })
	}
	group.Wait()
	for _, node := range nodes {
		node.requireAgrees(slices.Concat(histories...), reports.Query{Period: p, By: reports.SetOf(reports.Channel, reports.Reason)})
	}
}

// interrupted runs a function before its first read of entries that are not a fold's guard.
type interrupted struct {
	store.Store
	once      sync.Once
	interrupt func()
}

func (s *interrupted) Entries(ctx context.Context, keys []store.Key) ([]store.Entry, error) {
	if len(keys) > 0 && keys[0].Space == store.Reports {
		s.once.Do(s.interrupt)
	}
	return s.Store.Entries(ctx, keys)
}

func TestAReportFindsWhatAnotherNodeMergesMeanwhile(t *testing.T) {
	t.Parallel()
	g, p := inMemory(t), period(0, day)
	g.carry(p, 10, usually)
	require.NoError(t, g.Fold(t.Context()))
	reader := reports.NewKeeper(&interrupted{Store: g.store, interrupt: func() {
		g.carry(p, 5, usually)
		require.NoError(t, g.Fold(t.Context()))
	}}, func() *model.Config { return g.config })
	rows, err := reader.Read(t.Context(), reports.Query{Period: p})
	require.NoError(t, err)
	require.EqualValues(t, 15, rows[0].Attempts())
}

func (g *gateway) storedBytes() (size int) {
	for entry, err := range store.Entries(g.Context(), g.store, store.EntryRange{Space: store.Reports, Limit: 16}) {
		require.NoError(g, err)
		size += len(entry.Name) + len(entry.Value)
	}
	return size
}

func TestInventedCampaignsAreBoundedAndStillCounted(t *testing.T) {
	t.Parallel()
	g, m := inMemory(t), new(message.Message)
	g.send(m, start)
	each := func(from, to int, do func()) int {
		for i := from; i < to; i++ {
			m.Campaign = fmt.Sprint("invented ", i)
			do()
		}
		g.commit()
		require.NoError(t, g.Fold(t.Context()))
		return g.storedBytes()
	}
	few, many := each(0, 300, func() { g.count(m, 1) }), each(300, 3000, func() { g.count(m, 1) })
	require.Less(t, many, few*5/4)
	c := m.Attempts[0].Counted
	each(0, 3000, func() {
		c.Status = message.Queued
		g.count(m, -1)
		c.Status = message.Delivered
		g.count(m, 1)
	})
	rows := g.read(reports.Query{Period: period(0, day), By: reports.SetOf(reports.Campaign)})
	require.Len(t, rows, reports.MaxLabels+1)
	for _, row := range rows {
		want := int64(1)
		if row.Slice[reports.Campaign] == reports.Other {
			want = 3000 - reports.MaxLabels
		}
		require.Equal(t, []int64{want, want}, []int64{row.Attempts(), row.Counts[reports.Delivered]}, row.Slice)
	}
}

func TestADayIsKeptFor13Months(t *testing.T) {
	t.Parallel()
	g, q := inMemory(t), reports.Query{Period: period(0, day)}
	g.carry(q.Period, 10, usually)
	require.NoError(t, g.Fold(t.Context()))
	require.NoError(t, g.Trim(t.Context(), q.Until.AddDate(0, 13, 0)))
	require.Len(t, g.read(q), 1)
	require.NoError(t, g.Trim(t.Context(), q.Until.AddDate(0, 13, 2)))
	require.Zero(t, g.storedBytes())
}

func TestADamagedJournalEntryLosesOnlyItself(t *testing.T) {
	t.Parallel()
	g, q := inMemory(t), reports.Query{Period: period(0, day)}
	damaged := g.journal()
	damaged.Value[0]++
	require.NoError(t, store.Write(t.Context(), g.store, &store.Batch{Entries: []store.EntryWrite{damaged}}))
	g.carry(q.Period, 10, usually)
	require.EqualValues(t, 10, g.read(q)[0].Attempts())
	require.Len(t, g.store.Damage(), 1)
}

func TestDaysFollowTheClocks(t *testing.T) {
	for name, date := range map[string]string{"Europe/Berlin": "2027-03-28", "America/Santiago": "2027-09-05", "Australia/Lord_Howe": "2027-10-03"} {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		noon, err := time.ParseInLocation(time.DateTime, date+" 12:00:00", zone)
		require.NoError(t, err)
		short := reports.Days(noon, noon)
		require.Less(t, short.Until.Sub(short.Since), day, name)
		require.Equal(t, day, short.Previous().Until.Sub(short.Previous().Since), name)
		starts, err := reports.Days(noon.AddDate(0, 0, -1), noon.AddDate(0, 0, 1)).Starts(reports.EachDay)
		require.NoError(t, err)
		require.Equal(t, []time.Time{short.Previous().Since, short.Since, short.Until}, starts, name)
	}
}
