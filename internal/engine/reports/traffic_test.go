package reports_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/store/pgstore"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	day = 24 * time.Hour

	tenantCount, channelCount, routeCount     = 200, 20, 10
	templatesOfTenant, campaignsOfTenantInDay = 10, 3
	provinceCount                             = 31
)

var (
	shanghai = time.FixedZone("Shanghai", 8*60*60)
	start    = time.Date(2027, 3, 1, 0, 0, 0, 0, shanghai)

	postgres testenv.SharedPostgres

	chineseNetworks  = []string{"460-00", "460-00", "460-00", "460-00", "460-00", "460-01", "460-01", "460-03", "460-03", "460-15"}
	foreignCountries = []string{"GB", "US", "DE", "FR", "IN", "JP", "SG", "MY", "TH", "ID", "BR", "AU"}
	failures         = []reason.Code{
		reason.NoSuchNumber, reason.Absent, reason.Unreachable, reason.NumberSuspended,
		reason.BlockedByCarrier, reason.ContentRefused, reason.TooFrequent, reason.Undelivered,
	}

	tenants, channels, routes = numbered("tenant", tenantCount), numbered("channel", channelCount), numbered("route", routeCount)
	templates, campaigns      = numbered("template", templatesOfTenant), numbered("活动", 1000)
	foreignNetworks           = numbered("234-", 3*len(foreignCountries))
	accounts                  = func() (all []string) {
		for _, channel := range channels {
			all = append(all, channel+"/main", channel+"/spare")
		}
		return all
	}()
)

func TestMain(m *testing.M) {
	defer postgres.Close()
	m.Run()
}

func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf("%s%02d", prefix, i))
	}
	return names
}

// gateway stands for a node: it journals made-up facts as a committer would, and has a keeper.
type gateway struct {
	testing.TB
	*reports.Keeper
	store  store.Store
	config *model.Config
	random *rand.Rand
	ids    *protocol.IDSource
	tally  reports.Tally
}

func newGateway(t testing.TB, s store.Store) *gateway {
	g := &gateway{TB: t, store: s, config: new(model.Config), random: rand.New(rand.NewPCG(uint64(s.Code()), 2)), ids: protocol.NewIDSource(s.Code())}
	g.config.Billing.TimeZone.Location = shanghai
	g.Keeper = reports.NewKeeper(s, func() *model.Config { return g.config })
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return g
}

func inMemory(t testing.TB) *gateway {
	s, err := pebblestore.Open("store", pebblestore.Options{FS: vfs.NewMem()})
	require.NoError(t, err)
	return newGateway(t, s)
}

func onPostgres(t testing.TB, url string) *gateway {
	s, err := pgstore.Open(t.Context(), url, pgstore.Options{Node: "test"})
	require.NoError(t, err)
	return newGateway(t, s)
}

// skewed picks among n, the first ones far more often.
func (g *gateway) skewed(n int) int {
	x := g.random.Float64()
	return int(x * x * float64(n))
}

// send makes up a pending attempt. Each tenant has its templates and its campaigns, and two routes of three channels:
// one for China, which takes nine messages in ten, and one for abroad.
func (g *gateway) send(m *message.Message, at time.Time) {
	tenant, c := g.skewed(tenantCount), &message.Counted{Charged: true, BillableParts: 1}
	route := tenant % (routeCount - 2)
	*m = message.Message{Tenant: tenants[tenant], Parts: 1, Price: model.Money(40_000 + 100*tenant), Currency: "CNY", Attempts: m.Attempts[:0]}
	if template := g.skewed(templatesOfTenant + 2); template < templatesOfTenant {
		c.Template, m.Class = templates[template], model.Class(template%2)
	} else {
		m.Campaign, m.Class = campaigns[int(at.Sub(start)/day+100)*campaignsOfTenantInDay+g.skewed(campaignsOfTenantInDay)], model.Marketing
	}
	attempt := message.Attempt{Started: message.At(at), Counted: c, Currency: "CNY"}
	if g.random.IntN(10) > 0 {
		c.Country, c.Network, c.Province = "CN", chineseNetworks[g.random.IntN(len(chineseNetworks))], phone.Province(1+g.skewed(provinceCount))
	} else {
		network := g.skewed(len(foreignNetworks))
		c.Country, c.Network, route, attempt.Currency = foreignCountries[network/3], foreignNetworks[network], routeCount-1-tenant%2, "USD"
	}
	channel := (2*route + g.skewed(3)) % channelCount
	c.Route, attempt.Channel, attempt.Account = routes[route], channels[channel], accounts[2*channel+g.skewed(2)]
	attempt.Cost = model.Money(30_000 + 50*channel)
	m.Attempts = append(m.Attempts, attempt)
}

// end gives an attempt its outcome, which is a delivery as often as rate says. It returns the time that that took.
func (g *gateway) end(m *message.Message, rate float64) (delay time.Duration) {
	c := m.Attempts[0].Counted
	if g.random.Float64() >= rate {
		c.Status, c.Reason = message.Failed, failures[g.skewed(len(failures))]
		return 0
	}
	delay = time.Duration(4 * float64(time.Second) * math.Exp(g.random.NormFloat64()))
	c.Status, c.Delay = message.Delivered, reports.DelayBucket(delay)
	return delay
}

func (g *gateway) count(m *message.Message, times int64) { g.tally.Add(m, &m.Attempts[0], times) }

func (g *gateway) commit() {
	require.NoError(g, store.Write(g.Context(), g.store, &store.Batch{Entries: []store.EntryWrite{g.journal()}}))
}

func (g *gateway) journal() store.EntryWrite {
	defer g.tally.Reset()
	return g.tally.Journal(g.ids.Next(time.Now(), 1))
}

// carry counts n attempts that are spread over a period, each delivered as often as rate says of it.
func (g *gateway) carry(p reports.Period, n int, rate func(*message.Message) float64) {
	var m message.Message
	for i := range n {
		g.send(&m, p.Since.Add(p.Until.Sub(p.Since)/time.Duration(n)*time.Duration(i)))
		g.end(&m, rate(&m))
		g.count(&m, 1)
	}
	g.commit()
}

func usually(*message.Message) float64 { return 0.93 }

func period(from, to time.Duration) reports.Period {
	return reports.PeriodOf(start.Add(from), start.Add(to))
}

func (g *gateway) read(q reports.Query) []reports.Row {
	rows, err := g.Read(g.Context(), q)
	require.NoError(g, err)
	return rows
}

func (g *gateway) total(q reports.Query) (total reports.Figures) {
	for _, row := range g.read(q) {
		total.Add(&row.Figures)
	}
	return total
}

func filter(d reports.Dimension, value string) (f reports.Filter) {
	f.Set(d, value)
	return f
}
