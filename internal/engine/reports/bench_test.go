package reports_test

import (
	"cmp"
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
)

var (
	factsInMonth = flag.Int("facts", 100_000_000, "how many facts BenchmarkMonth has in 30 days")
	seededDays   = flag.Int("days", 31, "how many days BenchmarkMonth seeds at that rate; its reports cover one fewer")
	keptMonth    = flag.String("store", "", "a folder in which BenchmarkMonth keeps its month for the next run")
)

// seedMonth journals each minute's facts and folds each hour's. One receipt in twenty comes after a fold.
func seedMonth(b *testing.B, g *gateway) {
	const minutesInMonth = 30 * 24 * 60
	var m message.Message
	var late []*message.Message
	var batch store.Batch
	began, minutes, seeded := time.Now(), *seededDays*24*60, 0
	for minute := range minutes {
		at := start.Add(time.Duration(minute) * time.Minute)
		for ; seeded < *factsInMonth*(minute+1)/minutesInMonth; seeded++ {
			next := &m
			if seeded%20 == 0 {
				next = new(message.Message)
				late = append(late, next)
			}
			if g.send(next, at); next == &m {
				g.end(next, usually(next))
			}
			g.count(next, 1)
		}
		if batch.Entries = append(batch.Entries, g.journal()); minute%60 < 59 {
			continue
		}
		require.NoError(b, store.Write(b.Context(), g.store, &batch))
		require.NoError(b, g.Fold(b.Context()))
		for _, each := range late {
			g.count(each, -1)
			g.end(each, usually(each))
			g.count(each, 1)
		}
		late, batch.Entries = late[:0], append(batch.Entries[:0], g.journal())
	}
	require.NoError(b, store.Write(b.Context(), g.store, &batch))
	total := g.total(reports.Query{Period: period(0, time.Duration(*seededDays)*day)})
	require.Equal(b, []int64{int64(seeded), 0}, []int64{total.Attempts(), total.Counts[reports.Pending]})
	took := time.Since(began)
	b.Logf("%d facts took %v to make and fold, and are stored in %d MB before compression", seeded, took.Round(time.Second), g.storedBytes()/1e6)
}

// BenchmarkMonth times reports over 30 days on each store. Run it with -benchtime 3x -timeout 1h -v.
// The month is folded once, and then copied to PostgreSQL.
func BenchmarkMonth(b *testing.B) {
	s, err := pebblestore.Open(cmp.Or(*keptMonth, b.TempDir()), pebblestore.Options{})
	require.NoError(b, err)
	embedded := newGateway(b, s)
	if len(embedded.read(reports.Query{Period: period(0, day)})) == 0 {
		seedMonth(b, embedded)
	}
	b.Run("pebble", func(b *testing.B) { timeReports(b, embedded) })
	b.Run("postgres", func(b *testing.B) {
		shared := onPostgres(b, postgres.Database(b))
		require.NoError(b, store.Copy(b.Context(), embedded.store, shared.store, nil))
		timeReports(b, shared)
	})
}

func timeReports(b *testing.B, g *gateway) {
	type query = reports.Query
	end, by := time.Duration(*seededDays)*day, reports.SetOf
	// ragged begins and ends within an hour, as "the last 30 days" does.
	const intoDay = 10*time.Hour + 17*time.Minute
	month, ragged, lastDay := period(day, end), period(intoDay, end-day+intoDay), period(end-2*day+intoDay, end-day+intoDay)
	timed := func(name string, q query) {
		b.Run(name, func(b *testing.B) {
			rows := 0
			for b.Loop() {
				rows = len(g.read(q))
			}
			b.ReportMetric(float64(rows), "rows")
		})
	}
	for d := range reports.Dimensions {
		timed("by "+d.String(), query{Period: ragged, By: by(d)})
	}
	timed("by channel,network", query{Period: ragged, By: by(reports.Channel, reports.Network)})
	timed("by channel,network daily", query{Period: month, By: by(reports.Channel, reports.Network), Step: reports.EachDay})
	timed("by channel hourly", query{Period: month, By: by(reports.Channel), Step: reports.EachHour})
	timed("by tenant daily", query{Period: month, By: by(reports.Tenant), Step: reports.EachDay})
	timed("by tenant,channel,network", query{Period: ragged, By: by(reports.Tenant, reports.Channel, reports.Network)})
	timed("by tenant,channel,network,reason", query{Period: month, By: by(reports.Tenant, reports.Channel, reports.Network, reports.Reason), Filter: filter(reports.Country, "CN")})
	timed("by channel,province,reason", query{Period: ragged, By: by(reports.Channel, reports.Province, reports.Reason)})
	timed("by tenant,campaign", query{Period: ragged, By: by(reports.Tenant, reports.Campaign)})
	timed("largest tenant by template,province", query{Period: month, By: by(reports.Template, reports.Province), Filter: filter(reports.Tenant, tenants[0])})
	timed("a day by minute", query{Period: lastDay, By: by(reports.Channel), Step: reports.EachMinute})
	b.Run("slowest pair", func(b *testing.B) { timeSlowestPair(b, g, ragged) })
	timed("no narrow roll-up", query{Period: month, By: by(reports.Account, reports.Template, reports.Province)})
	for name, p := range map[string]reports.Period{"changes in a day": lastDay, "changes in half the month": period(end-(end/2).Truncate(day), end)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := g.Explain(b.Context(), p, reports.Filter{})
				require.NoError(b, err)
			}
		})
	}
}

// timeSlowestPair tries every two dimensions once, and then times the pair that took longest.
func timeSlowestPair(b *testing.B, g *gateway, p reports.Period) {
	var slowest [2]reports.Dimension
	var longest time.Duration
	for second := range reports.Dimensions {
		for first := range second {
			began := time.Now()
			g.read(reports.Query{Period: p, By: reports.SetOf(first, second)})
			if took := time.Since(began); took > longest {
				slowest, longest = [2]reports.Dimension{first, second}, took
			}
		}
	}
	b.Log(slowest)
	for b.Loop() {
		g.read(reports.Query{Period: p, By: reports.SetOf(slowest[:]...)})
	}
}
