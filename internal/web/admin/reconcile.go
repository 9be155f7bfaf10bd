package admin

import (
	"cmp"
	"errors"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
	"github.com/shortwire-sms/shortwire/internal/policy/reconcile"
	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const reconcileRoute = "POST /admin/channels/{channel}/reconcile"

var reconcileRoutes = []route{{reconcileRoute, viewer, reconcileStatement}}

// reconciliation is one request to compare a supplier's statement.
type reconciliation struct {
	*call
	reading   pricefile.StatementOptions
	comparing reconcile.Options
	// account is an id, or empty for all of the channel's.
	account        string
	skipBad, asCSV bool
}

func reconcileStatement(c *call) error {
	r := reconciliation{call: c}
	if err := r.readParameters(); err != nil {
		return err
	}
	c.heldBounds().turn.End() // An upload may be slow, and searches should not wait for it.
	comparison, err := r.readStatement()
	if err != nil {
		return err
	}
	addOurs, err := r.ourSide(comparison)
	switch {
	case err != nil:
		return err
	case !r.asCSV:
		if err := addOurs(); err != nil {
			return err
		}
		return c.answer(comparison.Finish())
	}
	beginCSV(c, attachmentForDays("differences", usage.DayOf(comparison.Start), usage.DayOf(comparison.End.Add(-time.Second))))
	table := listDifferences(c.w, comparison, r.comparing.Currency)
	if err = addOurs(); err == nil {
		comparison.Finish()
	}
	return endCSV(c, cmp.Or(err, table.Flush()))
}

func (r *reconciliation) readParameters() error {
	channel, err := findChannel(r.call, r.pathValue("channel"))
	if err != nil {
		return err
	}
	if name := r.params.String("account"); name != "" {
		i := slices.IndexFunc(channel.Accounts, func(a model.Account) bool { return a.Name == name })
		if i < 0 {
			return notFound("account", "the channel %s has no account %.100q", channel.Name, name)
		}
		r.account = channel.Accounts[i].ID
	}
	stated := strings.ToUpper(r.option(pricefile.Currency))
	r.reading = pricefile.StatementOptions{
		Options: fileOptions(r.call), Decimal: decimalMark(r.call), DateOrder: dateOrder(r.call),
		Zone: r.zone(), UsualZone: r.config.Billing.TimeZone.Location,
		Currency: cmp.Or(stated, channel.Currency), CurrencyStated: stated != "", Channel: channel.Name,
		BillsOnDelivery: message.TermsOf(channel).OnDelivery,
		Delivered:       strings.FieldsFunc(r.option(pricefile.Delivered), func(c rune) bool { return c == ',' || c == '，' }),
		Negative:        []string{"", pricefile.Credits, pricefile.Charges}[1+r.params.Choice(string(pricefile.Negative), pricefile.Credits, pricefile.Charges)],
		Columns: pricefile.StatementColumns{
			ID: r.option(pricefile.IDColumn), Date: r.option(pricefile.DateColumn), Count: r.option(pricefile.CountColumn),
			Amount: r.option(pricefile.AmountColumn), Price: r.option(pricefile.PriceColumn), Status: r.option(pricefile.StatusColumn),
		},
	}
	r.reading.Guard = &sheet.Guard{AfterLine: r.ctx.Err}
	r.comparing = reconcile.Options{
		Channel: channel, Currency: r.reading.Currency, First: r.day(reconcile.FirstDay), Last: r.day(reconcile.LastDay), Spell: r.reading.Spell,
		IDs: []*model.IDBase{nil, new(model.HexID), new(model.DecimalID)}[1+r.params.Choice(string(reconcile.IDs), "hex", "decimal")],
	}
	r.skipBad, r.asCSV = r.flag("skip_bad"), r.params.WantsCSV()
	return r.checked()
}

// day returns 0 for one that is not given.
func (r *reconciliation) day(name sheet.Option) usage.Day {
	text := r.option(name)
	if text == "" {
		return 0
	}
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		r.params.Refuse(string(name), "it must be a date such as 2027-03-01")
	}
	return usage.DayOf(day)
}

func (r *reconciliation) zone() *time.Location {
	var zone model.Zone
	if name := r.params.String("time_zone"); name != "" && zone.UnmarshalText([]byte(name)) != nil {
		r.params.Refuse("time_zone", "it must be a zone's name, such as Asia/Shanghai or UTC")
	}
	return zone.Location
}

var errBadLines = errors.New("it has bad lines")

func (r *reconciliation) readStatement() (comparison *reconcile.Comparison, _ error) {
	var bad sheet.BadLines
	err := readFile(r.call, func(file *os.File) error {
		s, err := pricefile.ReadStatement(file, r.reading)
		switch {
		case err != nil:
		case s.BadCount > 0 && (!r.skipBad || len(s.Charges) == 0):
			bad, err = s.BadLines, errBadLines
		default:
			comparison, err = reconcile.New(s, r.comparing)
		}
		return err
	})
	if bad.BadCount > 0 {
		return nil, refuseLinesAs("compared", bad)
	}
	return comparison, err
}

// ourSide returns what adds the gateway's figures to a comparison, unless they cannot be compared.
func (r *reconciliation) ourSide(comparison *reconcile.Comparison) (add func() error, _ error) {
	zone := r.config.Billing.TimeZone.Location
	billed := billedAttempts{
		call: r.call, channel: r.comparing.Channel.ID, first: usage.DayOf(comparison.Start.In(zone)), last: usage.DayOf(comparison.End.Add(-time.Second).In(zone)),
		visit: func(m *message.Message, a *message.Attempt) {
			if !excludes(r.account, a.Account) {
				comparison.AddAttempt(m, a)
			}
		},
	}
	rows, err := billed.usage()
	if err != nil {
		return nil, err
	}
	for i := range rows {
		if row := &rows[i]; row.Values[usage.Cost] != 0 && row.CostCurrency != r.comparing.Currency {
			return nil, problem(http.StatusConflict, "other_currency", "currency", "the channel's costs of %v are in %s, and the statement is read as %.10s; amounts are not converted, so compare each currency's days apart",
				row.Day, row.CostCurrency, r.comparing.Currency)
		}
	}
	if r.account == "" && comparison.TakesUsage(zone) {
		return func() error {
			for i := range rows {
				comparison.AddUsage(&rows[i])
			}
			return nil
		}, nil
	}
	return func() error { return billed.read(time.Time{}) }, billed.expect(rows, "compare daily totals of the whole channel by the days of "+zone.String()+", which are kept")
}

// listDifferences returns a table to which a comparison writes its differences as it finds them.
func listDifferences(w http.ResponseWriter, comparison *reconcile.Comparison, currency string) *view.CSV {
	table := view.NewCSV(w, "outcome", "day", "line", "carrier_id", "message_id", "their_parts", "our_parts", "their_amount", "our_amount", "difference", "currency", "hint")
	table.Numeric("difference")
	parts := func(side reconcile.Side) string {
		if side.Parts == nil {
			return ""
		}
		return strconv.FormatInt(*side.Parts, 10)
	}
	comparison.OnDifference = func(d *reconcile.Difference) {
		line := ""
		if d.Line > 0 {
			line = strconv.Itoa(d.Line)
		}
		table.Row(string(d.Outcome), d.Day, line, d.CarrierID, d.MessageID, parts(d.Theirs), parts(d.Ours), d.Theirs.Amount, d.Ours.Amount, d.Difference, currency, string(d.Hint))
	}
	return table
}
