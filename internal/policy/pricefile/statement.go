package pricefile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// MaxStatementRows is the most in one supplier's statement.
const MaxStatementRows = 1_000_000

// StatementOptions say what cannot be told from a supplier's statement.
type StatementOptions struct {
	// Options must have Spell.
	sheet.Options
	// Columns, DateOrder, Decimal and Zone settle ambiguities. Each may be zero.
	Columns   StatementColumns
	DateOrder string
	Decimal   byte
	Zone      *time.Location
	// BillsOnDelivery has the column of statuses read. Delivered, unless empty, lists those that mean delivered.
	BillsOnDelivery bool
	Delivered       []string
	// Negative is Credits, Charges or, if the operator has not said, empty.
	Negative string
	// UsualZone is for a file that names none.
	UsualZone *time.Location
	// Currency is what the amounts must be in. CurrencyStated says that the operator has named it.
	Currency       string
	CurrencyStated bool
	// Channel is the name whose rows are read from the gateway's own exports.
	Channel string
}

// Statement is what a supplier bills: for each message if it has a column of ids, and otherwise for each day.
type Statement struct {
	Columns StatementColumns
	// Own is set for one of the gateway's own exports. OtherChannels counts its rows that were left out.
	Own           bool
	OtherChannels int
	// Zone is that of the days.
	Zone    *time.Location
	Charges []Charge
	sheet.LeftOut
}

// HasMoney reports whether the statement has amounts or prices.
func (s *Statement) HasMoney() bool { return s.Columns.Amount != "" || s.Columns.Price != "" }

// Charge is one row of a statement.
type Charge struct {
	// ID is the carrier's, or with OwnID the gateway's, for a part that no carrier answered.
	ID    string
	OwnID bool
	Line  int32
	// Day is 0 if the row has none.
	Day usage.Day
	// Parts is 1 if the statement has no counts, and 0 if the row's status says that it is not billed.
	Parts  int64
	Amount model.Money
}

// IsCredit reports whether the row gives something back. Neither of its figures is then above 0.
func (c *Charge) IsCredit() bool { return c.Amount < 0 || c.Parts < 0 }

// pendingCharge is what a charge lacks until every row has been read.
type pendingCharge struct {
	// day and amount are indexes in the reader's days and amounts.
	day, amount         int32
	credit, undelivered bool
}

// statementReader reads one statement. Its rows share few dates and amounts, which wait in
// lists of their own for what the other rows show of their form.
type statementReader struct {
	StatementOptions
	file   *sheet.File
	places statementPlaces
	out    Statement
	ids    idReader

	currencies currencies
	decimals   decimals
	dates      dates

	days    waiting[moment, moment]
	amounts waiting[numberCell, amount]
	// pending has one for each charge.
	pending []pendingCharge
}

// waiting lists distinct values, each with the first line that has it.
type waiting[K comparable, V any] struct {
	index  map[K]int32
	values []V
	lines  []int
}

func (w *waiting[K, V]) add(key K, line int, read func() (V, error)) (int32, error) {
	if i, known := w.index[key]; known {
		return i, nil
	}
	value, err := read()
	if err != nil {
		return 0, err
	}
	if w.index == nil {
		w.index = map[K]int32{}
	}
	w.index[key], w.values, w.lines = int32(len(w.values)), append(w.values, value), append(w.lines, line)
	return w.index[key], nil
}

// settled is a waiting value that has been read, or why it cannot be.
type settled[T any] struct {
	value T
	err   error
}

func settle[K comparable, V, T any](w *waiting[K, V], read func(V) (T, error)) ([]settled[T], error) {
	all := make([]settled[T], len(w.values))
	for i, value := range w.values {
		all[i].value, all[i].err = read(value)
		if doubt, ok := errors.AsType[*AmbiguityError](all[i].err); ok {
			return nil, ambiguous(doubt.Option, "line %d: %s", w.lines[i], doubt.Detail)
		}
	}
	return all, nil
}

// ReadStatement reads a supplier's statement. Unless it fails, it closes the file.
func ReadStatement(file *os.File, o StatementOptions) (*Statement, error) {
	o.Table = &sheet.Table{
		IsHeader: o.Columns.isHeader,
		Wanted: fmt.Sprintf("a column such as message ID, or one such as date beside a count or an amount; name others with %s, or with %s and %s",
			o.Spell(IDColumn, ""), o.Spell(DateColumn, ""), o.Spell(CountColumn, "")),
	}
	f, err := sheet.Read(file, o.Options)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r := &statementReader{
		StatementOptions: o, file: f, decimals: decimals{stated: o.Decimal, spell: o.Spell}, dates: dates{stated: o.DateOrder, spell: o.Spell},
		currencies: currencies{owners: o.Currency, certain: o.CurrencyStated, spell: o.Spell, mismatch: "the statement is in %s, and would be compared with costs in %s; amounts are not converted"},
	}
	if err := r.findColumns(); err != nil {
		return nil, err
	}
	r.out.Zone = cmp.Or(o.Zone, r.statedZone(), o.UsualZone)
	r.dates.zone = r.out.Zone
	if r.out.HasMoney() {
		if err := r.currencies.seeAbove(f, r.places.money, r.places.currency); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(eachRow(f, &r.out.LeftOut, MaxStatementRows, r.readRow), r.currencies.settled(), r.ids.settled()); err != nil {
		return nil, err
	}
	if err := r.resolve(); err != nil {
		return nil, err
	}
	return new(r.out), nil
}

var totalLabel = regexp.MustCompile(`(?i)^(?:(?:grand |sub ?-?)?totals?|totale|sum|summe|gesamt(?:summe|betrag)?|zwischensumme)(?:$|[ :(（：])|^(?:本[页月日])?(?:合 *计|总 *计|小 *计|汇总|總計|合計)`)

// isTotal looks for the label where a row of sums has it: in place of the id or the date, or first in a row that lacks them.
func (r *statementReader) isTotal(row *sheet.Row) bool {
	key := row.Cell(r.places.id)
	if r.places.id == noColumn {
		key = row.Cell(r.places.date)
	}
	if key == "" {
		return slices.ContainsFunc(row.Cells, totalLabel.MatchString)
	}
	return totalLabel.MatchString(key) || totalLabel.MatchString(row.Cell(0))
}

func (r *statementReader) readRow(row *sheet.Row) (err error) {
	switch p := &r.places; {
	case r.isTotal(row):
		r.out.HeadingLines++
		return nil
	case p.channel != noColumn && sheet.Phone(row.Cell(p.channel)) != r.Channel:
		r.out.OtherChannels++
		return nil
	}
	c := Charge{Line: int32(row.Line), Parts: 1}
	cell, negative := numberIn(row, r.places.money).unsigned()
	p := pendingCharge{credit: negative != (r.Negative == Charges)}
	if r.places.id != noColumn {
		c.ID, c.OwnID, err = r.ids.read(row, r.places.id, r.places.ownID)
		if errors.Is(err, errNoID) && p.credit && !isBlank(cell.shown) { // A rebate is for no one message.
			c.Parts = 0
		} else if err != nil {
			return err
		}
	}
	if r.places.count != noColumn && (!p.credit || !isBlank(row.Cell(r.places.count))) {
		if c.Parts, err = countIn(row, r.places.count); err != nil {
			return err
		}
	}
	if c.Parts < 0 {
		c.Parts, p.credit = -c.Parts, true
	}
	if r.places.unsure && c.Parts > 1 {
		name := r.out.Columns.Price
		return ambiguous(PriceColumn, "%.40q could be for one part or for the row's %d; give %s for a part, or %s for the row", name, c.Parts, r.Spell(PriceColumn, name), r.Spell(AmountColumn, name))
	}
	if p.day, err = r.readDay(row); err != nil {
		return err
	}
	if p.amount, err = r.readMoney(row, cell); err != nil {
		return err
	}
	if p.undelivered, err = r.readStatus(row); err != nil {
		return err
	}
	r.out.Charges, r.pending = append(r.out.Charges, c), append(r.pending, p)
	return nil
}

func (r *statementReader) readDay(row *sheet.Row) (int32, error) {
	m, err := r.dates.inCell(r.file, row, r.places.date)
	switch {
	case err != nil:
		return 0, err
	case m.text == "" && r.places.id == noColumn:
		return 0, errors.New("it has no date")
	case m.zone != nil && !m.unordered:
		at, err := r.dates.resolve(m)
		if err != nil {
			return 0, err
		}
		year, month, day := at.In(r.out.Zone).Date()
		m = moment{text: m.text, year: year, month: int(month), day: day}
	}
	if m.zone == nil { // Noon is in every day, whatever the clocks do.
		m.hour, m.minute, m.second = 12, 0, 0
	}
	key := m
	key.text = ""
	return r.days.add(key, row.Line, func() (moment, error) { return m, nil })
}

// readMoney takes an empty cell or a dash for nothing, as statements write a message that they do not bill.
func (r *statementReader) readMoney(row *sheet.Row, cell numberCell) (int32, error) {
	if r.out.HasMoney() {
		if err := r.currencies.see(row.Cell(r.places.currency)); err != nil {
			return 0, err
		}
	}
	return r.amounts.add(cell, row.Line, func() (amount, error) {
		if isBlank(cell.shown) && cell.value == 0 {
			return amount{}, nil
		}
		a, mark, err := r.decimals.split(cell)
		return a, cmp.Or(err, r.currencies.see(mark))
	})
}

func (r *statementReader) resolve() error {
	days, err := settle(&r.days, func(m moment) (usage.Day, error) {
		at, err := r.dates.resolve(m)
		if at.IsZero() {
			return 0, err
		}
		return usage.DayOf(at.In(r.out.Zone)), nil
	})
	if err != nil {
		return err
	}
	amounts, err := settle(&r.amounts, func(a amount) (model.Money, error) {
		money, _, err := r.decimals.money(a)
		return money, err
	})
	if err != nil {
		return err
	}
	var late sheet.BadLines
	good, sum := r.out.Charges[:0], 0.0
	for i, c := range r.out.Charges {
		p := r.pending[i]
		day, money, times := days[p.day], amounts[p.amount], int64(1)
		if err := cmp.Or(day.err, money.err); err != nil {
			late.Reject(int(c.Line), err)
			continue
		}
		if r.places.perPart && (c.Parts > 0 || !p.credit) {
			times = c.Parts
		}
		if sum += float64(money.value) * float64(times); sum > math.MaxInt64/2 {
			return fmt.Errorf("by line %d its amounts add up to more than can be counted", c.Line)
		}
		c.Day, c.Amount = day.value, money.value*model.Money(times)
		switch {
		case p.credit && (c.Amount != 0 || r.Negative != Charges):
			c.Parts, c.Amount = -c.Parts, -c.Amount
		case p.undelivered && (r.places.perPart || c.Amount == 0): // An amount is billed whatever its status.
			c.Parts, c.Amount = 0, 0
		}
		good = append(good, c)
	}
	r.out.Charges = good
	r.out.Merge(late)
	return r.checkSigns()
}

// checkSigns asks about a file that has only credits, since some suppliers write what they charge as negative.
func (r *statementReader) checkSigns() error {
	has := func(sign model.Money) bool {
		return slices.ContainsFunc(r.out.Charges, func(c Charge) bool { return c.Amount*sign > 0 })
	}
	if r.Negative != "" || !has(-1) || has(1) {
		return nil
	}
	return ambiguous(Negative, "every amount is negative; give %s if they are what the supplier bills, or %s if they are what it gives back", r.Spell(Negative, Charges), r.Spell(Negative, Credits))
}
