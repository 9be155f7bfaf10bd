package pricefile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// OperatorColumns are where a file names a network and a carrier.
type OperatorColumns struct{ mcc, mnc, network, carrier int }

func (h *header) operatorColumns() OperatorColumns {
	c := OperatorColumns{h.column(mccHeadings), h.column(mncHeadings), h.column(networkHeadings), h.column(carrierHeadings)}
	if c.mcc != noColumn && c.mnc == noColumn { // A "network code" beside an MCC is the MNC, or both.
		c.mnc, c.network = c.network, noColumn
	}
	return c
}

// PortedColumns finds the columns of a list of ported numbers. With none named, it takes the one after the number.
func PortedColumns(f *sheet.File) (OperatorColumns, error) {
	h := header{cells: f.Header}
	c := h.operatorColumns()
	if c == (OperatorColumns{noColumn, noColumn, noColumn, noColumn}) {
		c.carrier = f.Phone + 1
	}
	return c, h.err
}

// asFloat is what a data frame or a number format adds to a whole number.
var asFloat = regexp.MustCompile(`^(\d+)[.,]0+$`)

// code returns a cell that holds digits without what a spreadsheet has put around them.
func code(row *sheet.Row, column int) string {
	cell := width.Fold.String(sheet.Phone(row.Cell(column)))
	if value, _ := row.Number(column); row.Formatted(column) && strings.ContainsAny(cell, ",.E ") {
		return fmt.Sprintf("%.15g", value)
	}
	return asFloat.ReplaceAllString(cell, "$1")
}

// restWords stand for a country's other networks, in folded form.
var restWords = strings.Fields("all any other others rest default remaining xx xxx alle andere autres tous otros todos 其他 其它 全部 所有 默认 全网 其他运营商 所有运营商 其他网络")

func isRest(cell string) bool {
	return sheet.Fold(cell) == "" || slices.ContainsFunc(strings.FieldsFunc(cell, isBreak), func(word string) bool { return slices.Contains(restWords, sheet.Fold(word)) })
}

func isBreak(r rune) bool { return strings.ContainsRune(" ,;/|-–()（）、", r) }

// networks returns those that a row names: several MNCs may share a cell. A whole MCC stands for a missing MNC.
func (c OperatorColumns) networks(row *sheet.Row) (networks []phone.Network, _ error) {
	mcc, mncs, joined := code(row, c.mcc), code(row, c.mnc), code(row, c.network)
	if joined == "" && c.network == noColumn && c.mcc == noColumn {
		if network, err := phone.ParseNetwork(code(row, c.carrier)); err == nil && !network.IsWhole() {
			return []phone.Network{network}, nil // A column named "network" may hold either.
		}
	}
	switch {
	case mcc == "" && joined == "" && mncs != "":
		return nil, fmt.Errorf("it has the MNC %.20q and no MCC", mncs)
	case mcc == "" && joined == "":
		return nil, nil
	case mcc == "" || joined != "" && isRest(mncs):
		if len(joined) > 3 && isRest(joined[3:]) {
			joined = joined[:3]
		}
		network, err := phone.ParseNetwork(joined)
		return []phone.Network{network}, err
	}
	whole, err := phone.ParseNetwork(mcc)
	switch {
	case err != nil || !whole.IsWhole() && mncs != "":
		return nil, fmt.Errorf("%.20q is not an MCC, which has three digits", mcc)
	case isRest(mncs):
		return []phone.Network{whole}, nil
	}
	for _, mnc := range strings.FieldsFunc(mncs, func(r rune) bool { return r != '-' && r != '–' && isBreak(r) }) {
		if len(mnc) > 4 { // It repeats the MCC.
			mnc = strings.TrimLeft(strings.TrimPrefix(mnc, mcc), "-")
		}
		network, err := phone.ParseNetwork(mcc + "-" + mnc)
		if err != nil || !phone.IsDigits(mnc) {
			return nil, fmt.Errorf("%.20q is not an MNC, which has up to three digits", mncs)
		}
		networks = append(networks, network)
	}
	return networks, nil
}

// name returns the row's carrier, unless that cell is empty or holds a network.
func (c OperatorColumns) name(row *sheet.Row) (phone.Carrier, error) {
	cell := row.Cell(c.carrier)
	if network, err := phone.ParseNetwork(code(row, c.carrier)); sheet.Fold(cell) == "" || sheet.Missing(cell) || sheet.Failed(cell) || err == nil && !network.IsWhole() {
		return phone.NoCarrier, nil
	}
	return phone.ParseCarrier(cell)
}

// operator reads a row that must name one network, a carrier, or both.
func (c OperatorColumns) operator(row *sheet.Row) (o phone.Operator, _ error) {
	networks, err := c.networks(row)
	if err != nil {
		return o, err
	}
	if o.Carrier, err = c.name(row); err != nil {
		return o, err
	}
	switch {
	case len(networks) > 1:
		return o, errors.New("it has several MNCs, and a number is on one network")
	case len(networks) == 1 && !networks[0].IsWhole():
		o.Network = networks[0]
	case o.Carrier == phone.NoCarrier:
		return o, errors.New("it names no carrier, and no network with its MCC and MNC")
	}
	return o, nil
}

// Ported reads where a number has moved to. A carrier's name alone must be one that is known.
func (c OperatorColumns) Ported(row *sheet.Row, number string, known *tariff.Networks) (phone.Operator, error) {
	switch o, err := c.operator(row); {
	case err != nil:
		return o, err
	case o.Network == 0:
		return known.Find(o.Carrier, number)
	default:
		return phone.NewOperator(o.Network, o.Carrier), nil
	}
}

// prefixColumns are where a file has the beginning of an international number, whole or after its calling code.
type prefixColumns struct {
	calling, prefix int
	national        bool
}

// prefixColumns takes the prefixes for national ones if most lack the calling code beside them. One row
// cannot tell, since a national prefix may begin with the same digits, as 91 9198 does.
func (h *header) prefixColumns(f *sheet.File) prefixColumns {
	c := prefixColumns{calling: h.column(callingHeadings), prefix: h.column(prefixHeadings)}
	if c.prefix == noColumn || c.calling == noColumn {
		return c
	}
	with, without := 0, 0
	for row := range f.Rows() { // Reading the rows for their content reports any error.
		calling, _ := digitsOf(code(&row, c.calling))
		switch digits, _ := digitsOf(code(&row, c.prefix)); {
		case calling == "" || digits == "" || !phone.IsDigits(calling):
		case strings.HasPrefix(digits, calling):
			with++
		default:
			without++
		}
	}
	c.national = without > with
	return c
}

const maxPrefixDigits = 15

var prefixMarks = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "")

func digitsOf(cell string) (digits string, international bool) {
	digits = strings.TrimRight(prefixMarks.Replace(cell), "*xX")
	for _, mark := range []string{"+", "00"} {
		if rest, ok := strings.CutPrefix(digits, mark); ok {
			return rest, true
		}
	}
	return digits, false
}

// read returns "" for a row with no prefix.
func (c prefixColumns) read(row *sheet.Row) (string, error) {
	cell := code(row, c.prefix)
	if cell == "" {
		return "", nil
	}
	digits, international := digitsOf(cell)
	if calling, _ := digitsOf(code(row, c.calling)); c.national && calling != "" && !international {
		digits = calling + strings.TrimPrefix(digits, "0")
	}
	if digits == "" || !phone.IsDigits(digits) || digits[0] == '0' || len(digits) > maxPrefixDigits {
		return "", fmt.Errorf("%.30q is not the beginning of an international number; write it from the calling code on, like 447700", cell)
	}
	return digits, nil
}
