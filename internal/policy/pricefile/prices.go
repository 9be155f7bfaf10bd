package pricefile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// MaxRows is the most in one price list.
const MaxRows = 200_000

// Options say what cannot be told from a price list.
type Options struct {
	// Options must have Spell.
	sheet.Options
	// PriceColumn, Decimal (a point or a comma), DateOrder, Currency and From settle ambiguities. Each may be zero.
	PriceColumn, DateOrder, Currency, From string
	Decimal                                byte

	// OwnersCurrency is that of the channel or the tenant.
	OwnersCurrency string
	// Zone is for dates that name none.
	Zone     *time.Location
	Networks *tariff.Networks
	Now      time.Time
}

// Reading says how a price list was read.
type Reading struct {
	PriceColumn string `json:"price_column"`
	// Rounded counts the prices that had more than six decimals.
	Rounded int `json:"rounded"`
	// Unmatched counts the prices for a network or a carrier that the table of networks gives no number to.
	Unmatched int `json:"unmatched"`
	sheet.LeftOut
}

// PricesReport is what the import of a price list did, or would do.
type PricesReport struct {
	catalog.Outcome
	List tariff.Heading `json:"list"`
	tariff.Changes
	Reading
}

const otherCurrency = "the list has prices in %s, and the currency here is %s; set currency in the configuration to the list's, since prices are not converted"

var errNoPrice = errors.New("it has no price")

// entry is a row whose price and date wait for what the other rows show of their form.
type entry struct {
	line    int
	to      []model.Destination
	amount  amount
	removed bool
	from    moment
}

// listReader reads one price list.
type listReader struct {
	Options
	Reading
	file *sheet.File

	places                               placeColumns
	price, currency, date, clock, status int

	currencies currencies
	decimals   decimals
	dates      dates
	entries    []entry
}

// ReadPrices reads a price list, whose From is zero if it takes effect at once. Unless it fails, it closes the file.
func ReadPrices(file *os.File, o Options) (*tariff.List, Reading, error) {
	o.Table = &sheet.Table{
		Wanted: fmt.Sprintf("a column such as MCC, MCCMNC, prefix, country or operator, and one such as price or rate; name another with %s", o.Spell(PriceColumn, "")),
		IsHeader: func(cells []string) bool {
			return o.priceColumns(cells) != nil && hasAny(cells, mccHeadings, networkHeadings, prefixHeadings, callingHeadings, countryHeadings, carrierHeadings)
		},
	}
	f, err := sheet.Read(file, o.Options)
	if err != nil {
		return nil, Reading{}, err
	}
	defer f.Close()
	r := &listReader{
		Options: o, file: f, currencies: currencies{owners: o.OwnersCurrency, spell: o.Spell, mismatch: otherCurrency},
		decimals: decimals{stated: o.Decimal, spell: o.Spell}, dates: dates{stated: o.DateOrder, zone: o.Zone, spell: o.Spell},
	}
	list, err := r.read()
	return list, r.Reading, err
}

func (o *Options) priceColumns(cells []string) (found []int) {
	if o.PriceColumn == "" {
		return priceHeadings.columns(cells)
	}
	if i := placeOf(cells, o.PriceColumn); i != noColumn {
		return []int{i}
	}
	return nil
}

func (r *listReader) read() (*tariff.List, error) {
	if err := r.findColumns(); err != nil {
		return nil, err
	}
	if err := cmp.Or(r.currencies.see(r.Currency), r.currencies.seeAbove(r.file, r.price, r.currency)); err != nil {
		return nil, err
	}
	from, err := r.readDate()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(eachRow(r.file, &r.LeftOut, MaxRows, r.readRow), r.currencies.settled()); err != nil {
		return nil, err
	}
	list := &tariff.List{Heading: tariff.Heading{Currency: r.OwnersCurrency}}
	if list.From, err = r.dates.resolve(from); err != nil {
		return nil, err
	}
	if list.Rows, err = r.resolve(); err != nil {
		return nil, err
	}
	// A list whose every price is for later is a list for later.
	if list.From.IsZero() && r.From == "" && len(list.Rows) > 0 && list.Rows[0].From.After(r.Now) {
		list.From = list.Rows[0].From
	}
	return list, nil
}

// otherUnit is in the heading of prices that are not in whole units for one part.
var otherUnit = regexp.MustCompile(`(?i)cents?\b|\bct\b|pence|[(（/]分|厘|1[,. ]?000|\b100\b|千条|万条`)

func (r *listReader) findColumns() error {
	h := header{cells: r.file.Header}
	prices := r.priceColumns(h.cells)
	if len(prices) > 1 {
		return ambiguous(PriceColumn, "the columns %.40q and %.40q could both be the price; choose one with %s", h.cells[prices[0]], h.cells[prices[1]], r.Spell(PriceColumn, ""))
	}
	r.price, r.Reading.PriceColumn = prices[0], h.cells[prices[0]]
	if otherUnit.MatchString(r.Reading.PriceColumn) {
		return fmt.Errorf("the column %.40q seems not to be in whole %s for one part; convert it, and rename it", r.Reading.PriceColumn, r.OwnersCurrency)
	}
	r.places = placeColumns{h.operatorColumns(), h.prefixColumns(r.file), h.column(countryHeadings), r.Networks}
	r.currency, r.date, r.clock = h.column(currencyHeadings), h.column(dateHeadings), h.column(timeHeadings)
	if r.date == noColumn { // An "effective time" alone has the date too.
		r.date, r.clock = r.clock, noColumn
	}
	r.status = append(statusHeadings.columns(h.cells), noColumn)[0]
	return h.err
}

func (r *listReader) readDate() (moment, error) {
	header := sheet.Row{Cells: r.file.Header}
	if match := zoneInText.FindStringSubmatch(lower(header.Cell(r.date) + " " + header.Cell(r.clock))); match != nil {
		r.dates.zone = zoneOf(match[1:])
	}
	switch strings.ToLower(r.From) {
	case "":
		return r.dates.inTitles(r.file)
	case "now":
		return moment{}, nil
	}
	// The operator's own date says nothing of the file's, nor the file's of it.
	own := dates{stated: r.DateOrder, zone: r.Zone, spell: r.Spell}
	m, err := own.parse(r.From)
	if err != nil {
		return m, err
	}
	at, err := own.resolve(m)
	if err != nil {
		return m, err
	}
	return own.parse(at.Format(time.RFC3339))
}

var removalWords = strings.Fields("removed remove deleted delete closed blocked discontinued 删除 已删除 关闭 停用")

func (r *listReader) readRow(row *sheet.Row) (err error) {
	e := entry{line: row.Line, removed: slices.Contains(removalWords, sheet.Fold(row.Cell(r.status)))}
	if e.to, err = r.places.read(row); err != nil {
		return err
	}
	if !e.removed {
		var mark string
		if e.amount, mark, err = r.decimals.split(numberIn(row, r.price)); err != nil {
			return err
		}
		if err = cmp.Or(r.currencies.see(mark), r.currencies.see(row.Cell(r.currency))); err != nil {
			return err
		}
	}
	if e.from, err = r.dates.inCell(r.file, row, r.date); err != nil {
		return err
	}
	if clock := row.Cell(r.clock); clock != "" && e.from.text != "" {
		timed, err := r.dates.parse("2000-01-01 " + clock)
		if err != nil {
			return fmt.Errorf("%.20q is not a time of day; write it like 08:00", clock)
		}
		e.from.hour, e.from.minute, e.from.second, e.from.zone = timed.hour, timed.minute, timed.second, cmp.Or(timed.zone, e.from.zone)
	}
	r.entries = append(r.entries, e)
	return nil
}

// resolve turns the entries into rows, in an order that does not depend on the file's.
func (r *listReader) resolve() (rows []tariff.Row, _ error) {
	type start struct {
		to   model.Destination
		from time.Time
	}
	type given struct {
		line  int
		price model.Money
	}
	seen := make(map[start]given, len(r.entries))
	// The lines that are found bad now fall among those found before.
	late := sheet.BadLines{}
	for _, e := range r.entries {
		price, from, err := r.valuesOf(&e)
		if doubt, ok := errors.AsType[*AmbiguityError](err); ok {
			return nil, ambiguous(doubt.Option, "line %d: %s", e.line, doubt.Detail)
		}
		for _, to := range e.to {
			if earlier, repeated := seen[start{to, from}]; repeated && earlier.price != price && err == nil {
				err = fmt.Errorf("line %d gives %s another price for the same date", earlier.line, to)
			}
		}
		if err != nil {
			late.Reject(e.line, err)
			continue
		}
		for _, to := range e.to {
			if _, repeated := seen[start{to, from}]; repeated {
				r.Repeated++
				continue
			}
			seen[start{to, from}], rows = given{e.line, price}, append(rows, tariff.Row{Destination: to, Price: price, From: from})
			if !r.Networks.Reaches(to) {
				r.Unmatched++
			}
		}
	}
	r.Merge(late)
	slices.SortFunc(rows, func(a, b tariff.Row) int { return cmp.Or(a.From.Compare(b.From), a.Compare(b.Destination)) })
	return rows, nil
}

func (r *listReader) valuesOf(e *entry) (price model.Money, from time.Time, err error) {
	if from, err = r.dates.resolve(e.from); err != nil || e.removed {
		return tariff.NoPrice, from, err
	}
	price, rounded, err := r.decimals.money(e.amount)
	if rounded {
		r.Rounded++
	}
	return price, from, err
}
