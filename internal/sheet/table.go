package sheet

import (
	"math"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"
)

// Table describes a file that is not a list of recipients, such as a price list. It must have a header.
type Table struct {
	IsHeader func(cells []string) bool
	// Wanted says, for an error, what the header must have.
	Wanted string
}

// everyColumn is a Table's Layout.Phone: a workbook's rows come with all their stored values.
const everyColumn = -2

type noHeaderError struct{ wanted string }

func (e noHeaderError) Error() string { return "no header was found with " + e.wanted }

func (noHeaderError) Is(target error) bool { return target == errNoRecipients }

// errNoList is the error for a file, or a sheet, that has nothing of what is looked for.
func (o *Options) errNoList() error {
	if o.Table != nil {
		return noHeaderError{o.Table.Wanted}
	}
	return errNoRecipients
}

func tableLayout(top []Row, o Options) (Layout, error) {
	for i, row := range top {
		if o.Table.IsHeader(row.Cells) {
			return Layout{Header: row.Cells, Titles: top[:i], Phone: everyColumn, FirstLine: row.Line + 1, width: len(row.Cells), spell: o.Spell}, nil
		}
	}
	return Layout{}, o.errNoList()
}

// Number returns the value that a Table's workbook stores in a cell, whatever its format shows.
func (r *Row) Number(column int) (value float64, ok bool) {
	if column < 0 || column >= len(r.stored) {
		return 0, false
	}
	value, err := strconv.ParseFloat(r.stored[column], 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// Formatted reports whether a workbook shows a cell's Number in another way than it stores it.
func (r *Row) Formatted(column int) bool {
	_, isNumber := r.Number(column)
	return isNumber && r.stored[column] != r.Cell(column)
}

// Date reads the number under which the file's spreadsheet keeps a date, as a time in UTC.
func (f *File) Date(serial float64) (time.Time, error) {
	from1904 := false
	if book, ok := f.source.(worksheet); ok {
		properties, _ := book.GetWorkbookProps() // The workbook has been read.
		from1904 = properties.Date1904 != nil && *properties.Date1904
	}
	return excelize.ExcelDateToTime(serial, from1904)
}
