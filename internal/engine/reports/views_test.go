package reports_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/identity"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// firstOfEach has the names of the made-up traffic, with the suffix 00.
const firstOfEach = `
tenants: [{name: tenant%[1]s, api_key: shop-0123456789abcdef, sender: "10690001"}]
channels: [{name: channel%[1]s, protocol: smpp, address: "127.0.0.1:1", accounts: [{name: main, login: a, password: p}]}]
routes: [{name: route%[1]s, channels: [channel%[1]s]}]
billing: {time_zone: Asia/Shanghai}
`

func TestPostgreSQLsViewsAgreeWithTheAPI(t *testing.T) {
	t.Parallel()
	url := postgres.Database(t)
	g := onPostgres(t, url)
	for _, suffix := range []string{"00", "-renamed"} {
		parsed, err := config.Parse(fmt.Appendf(nil, firstOfEach, suffix), t.TempDir())
		require.NoError(t, err)
		g.config, err = identity.NewAssigner(g.store).Assign(t.Context(), parsed)
		require.NoError(t, err)
	}
	g.history(period(0, 2*day), 600)
	// Every outcome, and sums that need 8 bytes.
	for i, standing := range []message.Standing{
		{Status: message.Sent}, {Status: message.Expired}, {Status: message.Cancelled}, {Status: message.Unknown},
		{Status: message.Failed, Retried: true}, {Status: message.Unknown, Retried: true},
	} {
		m := new(message.Message)
		g.send(m, start)
		m.Attempts[0].Counted.Standing, m.Price = standing, model.Money(i)<<40
		g.count(m, int64(i+1))
	}
	g.commit()

	// A BI tool's role has no right but to read the views.
	db, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer db.Close(t.Context())
	role := "bi_" + db.Config().Database
	_, err = db.Exec(t.Context(), fmt.Sprintf(`CREATE ROLE %[1]q; GRANT SELECT ON delivery_by_day, delivery_by_hour, delivery_by_minute, delivery_times TO %[1]q; SET ROLE %[1]q`, role))
	require.NoError(t, err)
	lines := func(sql string) []string {
		rows, _ := db.Query(t.Context(), sql) // CollectRows has the error.
		found, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		return found
	}
	answer := func(query map[string][]string) *view.DeliveryReport {
		params := view.NewParams(query)
		request := params.Report(g.config, nil, start.Add(2*day-1))
		require.Nil(t, params.Problem())
		report, err := request.Answer(t.Context(), g.Keeper, new(tariff.Networks))
		require.NoError(t, err)
		return report
	}

	const every = "tenant,medium,channel,account,route,country,network,province,class,template,campaign,reason"
	for step, by := range map[string]string{"day": every, "hour": "medium,channel,account,route,country,network,class,reason", "minute": every} {
		var want []string
		for _, row := range answer(map[string][]string{"by": {by}, "step": {step}, "first_day": {"2027-03-01"}, "last_day": {"2027-03-01"}}).Items {
			want = append(want, lineOf(&row))
		}
		require.Contains(t, strings.Join(want, "\n"), "channel-renamed/main")
		require.ElementsMatch(t, want, lines(fmt.Sprintf(`
			SELECT concat_ws(' ', extract(epoch FROM %[1]s)::bigint, %[2]s, sum(attempts), sum(delivered), sum(failed), sum(expired), sum(unknown), sum(cancelled),
				sum(unconfirmed), sum(pending), sum(retried), sum(charged_parts), sum(billable_parts), (1e6 * sum(revenue))::bigint, (1e6 * sum(cost))::bigint)
			FROM delivery_by_%[1]s WHERE day = '2027-03-01 00:00+08' GROUP BY %[1]s, %[2]s`, step, by)), step)
	}

	var want []string
	for _, row := range answer(map[string][]string{"by": {"channel"}, "first_day": {"2027-03-01"}}).Items {
		if row.P95Seconds != nil {
			want = append(want, fmt.Sprintf("%s %.3f", *row.Channel, *row.P95Seconds))
		}
	}
	require.ElementsMatch(t, want, lines(`
		SELECT channel || ' ' || round(min(seconds), 3) FROM (
			SELECT channel, seconds, sum(delivered) OVER (PARTITION BY channel ORDER BY seconds) / sum(delivered) OVER (PARTITION BY channel) AS share
			FROM delivery_times) t
		WHERE share >= 0.95 GROUP BY channel`))
}

func lineOf(row *view.DeliveryRow) string {
	cells := []any{row.At.Unix()}
	for _, value := range []*string{
		row.Tenant, row.Medium, row.Channel, row.Account, row.Route, row.Country, row.Network, row.Province, row.Class, row.Template, row.Campaign, row.Reason,
	} {
		if value != nil && *value != "" {
			cells = append(cells, *value)
		}
	}
	var revenue, cost model.Money
	for _, money := range row.Money {
		moreRevenue, _ := model.ParseMoney(money.Revenue)
		moreCost, _ := model.ParseMoney(money.Cost)
		revenue, cost = revenue+moreRevenue, cost+moreCost
	}
	return strings.TrimSpace(fmt.Sprintln(append(cells, row.Attempts, row.Delivered, row.Failed, row.Expired, row.Unknown, row.Cancelled,
		row.Unconfirmed, row.Pending, *row.Retried, row.ChargedParts, *row.BillableParts, int64(revenue), int64(cost))...))
}
