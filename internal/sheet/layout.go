package sheet

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// topRows is how many rows that are not empty are searched for the header.
const topRows = 50

// phoneHeaders are in folded form, the surest first.
var phoneHeaders = [][]string{
	strings.Fields("phone phonenumber phoneno mobile mobilenumber mobileno mobilephone cell cellphone msisdn " +
		"手机 手机号 手机号码 移动电话 手機 手機號 手機號碼"),
	strings.Fields("to tel telephone telephonenumber 电话 电话号码 联系电话 電話 電話號碼"),
	strings.Fields("number recipient destination 号码 號碼 接收号码"),
}

// Layout is where a list's parts are.
type Layout struct {
	// Header names the columns. It is nil when the file does not.
	Header []string
	// Titles are the rows above a Table's header.
	Titles []Row
	// Phone is the column of numbers, from 0.
	Phone int
	// FirstLine is where the recipients begin.
	FirstLine int
	// width is the number of columns that were told apart.
	width int
	// addresses is set when that column has other addresses than phone numbers.
	addresses bool
	// guessed is true when Phone was chosen by its content alone.
	guessed bool
	spell   func(Option, string) string
}

func (l *Layout) better(other *Layout) bool {
	if (l.Header == nil) != (other.Header == nil) {
		return l.Header != nil
	}
	return l.width > other.width
}

// Column returns the one column that has any of some names, whatever their case,
// spaces and punctuation. A number names a column by its place, from 1.
func (l *Layout) Column(names ...string) (int, error) {
	switch found := columnsNamed(l.Header, names); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return 0, fmt.Errorf("the columns %q and %q could both be %s; rename one", l.Header[found[0]], l.Header[found[1]], names[0])
	}
	if place, err := strconv.Atoi(names[0]); err == nil && place >= 1 && place <= l.width {
		return place - 1, nil
	}
	if l.Header == nil {
		return 0, fmt.Errorf("there is no column %q, as the file has no header; name its columns with %s", names[0], l.spell(Columns, ""))
	}
	return 0, fmt.Errorf("there is no column %q; the header has %.30q", names[0], l.Header)
}

// Width is the number of columns that can be named.
func (l *Layout) Width() int { return max(l.width, len(l.Header)) }

// Fold keeps a name's letters and digits, in lower case.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, width.Fold.String(name))
}

func columnsNamed(header, names []string) []int {
	return columnsWhere(header, func(cell string) bool {
		folded := Fold(cell)
		return slices.ContainsFunc(names, func(name string) bool { return Fold(name) == folded })
	})
}

func columnsWhere(cells []string, holds func(string) bool) (columns []int) {
	for i, cell := range cells {
		if holds(cell) {
			columns = append(columns, i)
		}
	}
	return columns
}

var date = regexp.MustCompile(`^(\d{4}[-.]\d\d?[-.]\d\d?|\d\d?[-.]\d\d?[-.]\d{4})$`)

// asAmount is a number of a phone's length that was formatted as money.
var asAmount = regexp.MustCompile(`^(\d{10,15}[.,]0+|\d{1,3}(,\d{3}){3,4})$`)

// noNumber are the words that stand where a number is missing, in folded form.
var noNumber = strings.Fields("na nan null none inf infinity")

// likePhone only finds the column. Each number is judged by the gateway.
func likePhone(cell string) bool {
	digits, _, err := phone.Clean(Phone(cell))
	return err == nil && len(digits) >= 7 && !date.MatchString(cell) || Damaged(cell) || asAmount.MatchString(cell)
}

// checkOnePhone finds a recipient who would be dropped: a number in a column that has no name.
func (l *Layout) checkOnePhone(cells []string) error {
	if l.Header == nil && !l.guessed {
		return nil
	}
	for i := len(l.Header); i < len(cells); i++ {
		if i != l.Phone && likePhone(cells[i]) {
			return fmt.Errorf("column %d has a second phone number, %s; give each its own line, or name the column in a header", i+1, cells[i])
		}
	}
	return nil
}

func hasDigit(cell string) bool { return strings.ContainsFunc(cell, unicode.IsDigit) }

var errNoRecipients = errors.New("no header such as phone or 手机号 was found, and no column of phone numbers")

// clearer reports whether an error says more than an earlier one.
func clearer(err, earlier error) bool {
	return errors.Is(earlier, errNoRecipients) && !errors.Is(err, errNoRecipients)
}

func findLayout(s source, o Options) (Layout, error) {
	var top []Row
	for row, err := range s.rows(-1) {
		if err != nil {
			return Layout{}, err
		}
		if top = append(top, row); len(top) == topRows {
			break
		}
	}
	layout, err := layoutOf(top, o)
	return layout, withRows(err, top)
}

func layoutOf(top []Row, o Options) (Layout, error) {
	if o.Table != nil {
		return tableLayout(top, o)
	}
	if o.Recipients == Addresses {
		return addressLayout(top, o)
	}
	layout, err := phoneLayout(top, o)
	if errors.Is(err, errNoRecipients) && o.Recipients == PhonesOrAddresses {
		if other, alsoFails := addressLayout(top, o); alsoFails == nil {
			return other, nil
		}
	}
	return layout, err
}

func phoneLayout(top []Row, o Options) (Layout, error) {
	if o.Columns != nil {
		return givenLayout(top, o)
	}
	for i, row := range top {
		// A title may be a column's name too.
		if len(o.phoneColumns(row.Cells)) > 0 && (i+1 == len(top) || len(o.phoneColumns(top[i+1].Cells)) == 0) {
			return o.layoutUnder(row.Cells, row.Line+1)
		}
	}
	return bareLayout(top, o)
}

// phoneColumns is empty unless the cells are a header.
func (o *Options) phoneColumns(cells []string) []int {
	if slices.ContainsFunc(cells, likePhone) {
		return nil
	}
	if o.PhoneColumn != "" {
		return columnsNamed(cells, []string{o.PhoneColumn})
	}
	for _, names := range phoneHeaders {
		if found := columnsNamed(cells, names); found != nil {
			return found
		}
	}
	return nil
}

func (o *Options) layoutUnder(header []string, firstLine int) (Layout, error) {
	found := o.phoneColumns(header)
	if len(found) != 1 {
		return Layout{}, Needs(PhoneColumn, "say which of the columns %.30q has the phone numbers, with %s", header, o.Spell(PhoneColumn, "")).under(header, firstLine)
	}
	return Layout{Header: header, Phone: found[0], FirstLine: firstLine, width: len(header), spell: o.Spell}, nil
}

// givenLayout begins at the first row that could be meant as a recipient.
func givenLayout(top []Row, o Options) (Layout, error) {
	l, err := o.layoutUnder(o.Columns, 0)
	if err != nil {
		return l, err
	}
	first := slices.IndexFunc(top, func(r Row) bool { return likePhone(r.Cell(l.Phone)) })
	if first < 0 {
		return l, Needs(Columns, "%w in place %d", errNoRecipients, l.Phone+1)
	}
	l.FirstLine, l.width = top[meantAsData(top, first, l.Phone)].Line, len(top[first].Cells)
	return l, nil
}

// meantAsData moves up over mistyped numbers, so that they are reported and not taken for a title.
func meantAsData(top []Row, first, column int) int {
	mistyped := func(r Row) bool {
		cell := r.Cell(column)
		inPlaceOfNumber := hasDigit(cell) || likeAddress(cell) || Failed(cell) || Missing(cell) || slices.Contains(noNumber, Fold(cell))
		return r.Fault != nil || inPlaceOfNumber && len(r.Cells) >= len(top[first].Cells)
	}
	for first > 0 && mistyped(top[first-1]) {
		first--
	}
	return first
}

// bareLayout is for a file with no header that names the phones' column.
func bareLayout(top []Row, o Options) (Layout, error) {
	first := slices.IndexFunc(top, func(r Row) bool { return slices.ContainsFunc(r.Cells, likePhone) })
	if first < 0 {
		return Layout{}, errNoRecipients
	}
	found := columnsWhere(top[first].Cells, likePhone)
	l := Layout{Phone: found[0], width: len(top[first].Cells), guessed: o.PhoneColumn == "", spell: o.Spell}
	first = meantAsData(top, first, l.Phone)
	if first > 0 && len(top[first-1].Cells) > 1 {
		l.Header = top[first-1].Cells
	}
	l.FirstLine = top[first].Line
	var err error
	switch {
	case o.PhoneColumn != "":
		if l.Phone, err = l.Column(o.PhoneColumn); err != nil {
			err = Needs(PhoneColumn, "%w", err).under(l.Header, l.FirstLine)
		}
	case l.Header != nil: // Its numbers could be customers' or accounts'.
		return o.layoutUnder(l.Header, l.FirstLine)
	case len(found) > 1:
		err = Needs(PhoneColumn, "columns %d and %d could both be phone numbers; choose one, as in %s",
			found[0]+1, found[1]+1, o.Spell(PhoneColumn, strconv.Itoa(found[0]+1)))
	}
	return l, err
}
