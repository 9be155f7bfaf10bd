package pricefile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// NetworksReport is what the import of a table of networks did, or would do.
type NetworksReport struct {
	catalog.Outcome
	tariff.Moves
	sheet.LeftOut
}

var networksTable = sheet.Table{
	Wanted: "a column such as prefix, and one such as MCC, MCCMNC or operator",
	IsHeader: func(cells []string) bool {
		return hasAny(cells, prefixHeadings) && hasAny(cells, mccHeadings, networkHeadings, carrierHeadings)
	},
}

// ReadNetworks reads a table of prefixes with their networks and carriers. Unless it fails, it closes the file.
func ReadNetworks(file *os.File, o sheet.Options) (ranges tariff.Ranges, left sheet.LeftOut, _ error) {
	o.Table = &networksTable
	f, err := sheet.Read(file, o)
	if err != nil {
		return nil, left, err
	}
	defer f.Close()
	h := header{cells: f.Header}
	prefixes, operators := h.prefixColumns(f), h.operatorColumns()
	if h.err != nil {
		return nil, left, h.err
	}
	ranges = tariff.Ranges{}
	// Working out an operator's key takes longer than all the rest of a row.
	known := map[phone.Operator]phone.Operator{}
	read := func(row *sheet.Row) error {
		prefix, err := prefixes.read(row)
		if err != nil || prefix == "" {
			return cmp.Or(err, errors.New("it has no prefix"))
		}
		written, err := operators.operator(row)
		if err != nil {
			return err
		}
		if _, seen := known[written]; !seen {
			known[written] = phone.NewOperator(written.Network, written.Carrier)
		}
		if err := checkCountry(prefix, known[written].Network); err != nil {
			return err
		}
		switch earlier, repeated := ranges[prefix]; {
		case !repeated:
			ranges[prefix] = known[written]
		case earlier != known[written]:
			return fmt.Errorf("an earlier line gives +%s another network or carrier", prefix)
		default:
			left.Repeated++
		}
		return nil
	}
	err = eachRow(f, &left, catalog.MaxPrefixes, read)
	return ranges, left, err
}

// checkCountry finds a national prefix, which would give another country's numbers to the network.
func checkCountry(prefix string, network phone.Network) error {
	countries := network.Countries()
	inCountry := func(country string) bool { return strings.HasPrefix(prefix, phone.PlanOf(country).Code()) }
	if len(countries) == 0 || slices.ContainsFunc(countries, inCountry) || slices.ContainsFunc(sharedAbroad[network.MCC()], inCountry) {
		return nil
	}
	return fmt.Errorf("the network %s is in %s, whose numbers begin with %s, and the prefix is %s; write it from the calling code on",
		network, countries[0], phone.PlanOf(countries[0]).Code(), prefix)
}

// sharedAbroad has the MCCs whose networks also serve the numbers of another calling code.
var sharedAbroad = map[int][]string{208: {"MC"}, 212: {"XK"}, 222: {"SM"}, 289: {"RU"}, 293: {"XK"}, 340: {"GF"}, 425: {"PS"}, 505: {"NF"}, 658: {"AC"}}

// eachRow reads the rows below the header. It passes over a note in one cell and a repeat of the header.
func eachRow(f *sheet.File, left *sheet.LeftOut, limit int, read func(*sheet.Row) error) error {
	rows := 0
	for row, err := range f.Rows() {
		if err != nil {
			return err
		}
		if rows++; rows > limit {
			return fmt.Errorf("it has over %d rows, which is the limit", limit)
		}
		if slices.Equal(row.Cells, f.Header) || isNote(row.Cells) {
			left.HeadingLines++
			continue
		}
		if err = row.Fault; err == nil {
			err = read(&row)
		}
		if doubt, ok := errors.AsType[*AmbiguityError](err); ok {
			return ambiguous(doubt.Option, "line %d: %s", row.Line, doubt.Detail)
		} else if err != nil {
			left.Reject(row.Line, err)
		}
	}
	left.Finish(f)
	if rows == left.HeadingLines-f.FirstLine+1 {
		return errors.New("there is nothing below its header")
	}
	return nil
}

// isNote takes a sentence in the first cell, with no other cell, for a footnote. A shorter cell may be a row that was cut off.
func isNote(cells []string) bool {
	const shortestNote = 24
	return len(cells) == 1 && len(cells[0]) >= shortestNote && !strings.ContainsAny(cells[0], ";\t|") && strings.Count(cells[0], ",") < 2
}
