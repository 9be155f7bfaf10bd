package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	// maxUnzipped is several times what a sheet of the most rows possible takes.
	maxUnzipped = 4 << 30
	// inMemory is the largest part of a workbook that is not unzipped to a temporary file.
	inMemory = 4 << 20
	// A spreadsheet writes a number in scientific notation with at most six digits.
	shownDigits = 6
	// storedDigits is all that it keeps of any number.
	storedDigits = 15
)

// worksheet is one sheet of an xlsx workbook.
type worksheet struct {
	*excelize.File
	name  string
	guard *Guard
	// loadable is false when the whole sheet must not be read into memory.
	loadable bool
}

func notWorkbook(err error) error {
	return fmt.Errorf("it cannot be read as an xlsx workbook: %w", err)
}

func openWorkbook(path string, o Options) (*File, error) {
	settings, loadable := excelize.Options{UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: inMemory, ShortDatePattern: "yyyy-mm-dd"}, true
	if o.Guard != nil {
		var err error
		if loadable, err = o.Guard.checkWorkbook(path); err != nil {
			return nil, err
		}
		settings.TmpDir, settings.UnzipSizeLimit = filepath.Dir(path), maxUnpacked
	}
	book, err := excelize.OpenFile(path, settings)
	var f *File
	if err != nil {
		err = notWorkbook(err)
	} else {
		f, err = chooseSheet(worksheet{File: book, guard: o.Guard, loadable: loadable}, o)
	}
	if choice, ok := errors.AsType[*ChoiceError](err); ok {
		choice.Sheets = book.GetSheetList()
	}
	if err != nil && book != nil {
		book.Close()
	}
	return f, err
}

// SeveralSheetsError is a workbook in which more than one visible sheet has recipients.
type SeveralSheetsError struct {
	Names  []string
	option string
}

func (e *SeveralSheetsError) Error() string {
	return fmt.Sprintf("the sheets %q could each be the list; choose one with %s", e.Names, e.option)
}

// chooseSheet takes the sheet that was named, or else the only visible one with recipients.
func chooseSheet(book worksheet, o Options) (*File, error) {
	all := book.GetSheetList()
	names := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return o.Sheet != "" && !strings.EqualFold(name, o.Sheet) })
	switch {
	case len(all) == 0:
		return nil, errors.New("it is not an xlsx workbook; save it as .xlsx or CSV")
	case len(names) == 0:
		return nil, Needs(Sheet, "there is no sheet %q; the workbook has %q", o.Sheet, all)
	}
	chosen := File{Sheets: all}
	var lists []string
	failure := o.errNoList()
	for _, name := range names {
		sheet := book
		sheet.name = name
		visible, _ := book.GetSheetVisible(name) // The name is the workbook's own.
		switch layout, err := findLayout(sheet, o); {
		case errors.Is(err, errNoRecipients):
		case !visible && o.Sheet == "":
			chosen.HiddenSheets = append(chosen.HiddenSheets, name)
		default:
			chosen.Layout, chosen.Sheet, chosen.source, failure, lists = layout, name, sheet, err, append(lists, name)
		}
	}
	switch {
	case len(lists) > 1:
		return nil, &ChoiceError{error: &SeveralSheetsError{lists, o.Spell(Sheet, "")}, Option: Sheet}
	case len(lists) == 0 && chosen.HiddenSheets != nil:
		return nil, Needs(Sheet, "only the hidden sheets %q have a list; choose one with %s", chosen.HiddenSheets, o.Spell(Sheet, ""))
	}
	return &chosen, failure
}

func (w worksheet) rows(exact int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if err := w.scan(exact, yield); err != nil {
			yield(Row{}, fmt.Errorf("sheet %q: %w", w.name, err))
		}
	}
}

// scan reads cells as they are shown, which is right for dates and amounts.
func (w worksheet) scan(exact int, yield func(Row, error) bool) error {
	shown, err := w.Rows(w.name)
	if err != nil {
		return err
	}
	defer shown.Close()
	stored := storedRows{sheet: w}
	defer stored.close()
	// When a sheet begins below line 1, excelize gives the options of its first row for
	// line 1 instead. Asking for one row is exact, but loads the whole sheet.
	firstInDoubt := false
	for line := 1; shown.Next(); line++ {
		hidden := shown.GetRowOpts().Hidden // A filter hides rows in the same way as a person does.
		cells, err := shown.Columns()
		if err == nil && exact == everyColumn {
			err = stored.advance(line)
		} else if err == nil {
			err = stored.restore(line, cells, exact)
		}
		if err = cmp.Or(err, w.guard.checkLine(line, cells)); err != nil {
			return err
		}
		row, filled := newRow(line, cells)
		switch {
		case line == 1 && !filled:
			firstInDoubt = hidden
		case firstInDoubt && filled && !w.loadable:
			return errors.New("it begins with empty rows and a hidden one; show that row or delete the empty ones")
		case firstInDoubt && filled:
			visible, _ := w.GetRowVisible(w.name, line) // The row has just been read.
			hidden, firstInDoubt = !visible, false
		}
		if row.hidden = hidden; exact == everyColumn {
			row.stored = stored.cells
		}
		if filled && !yield(row, nil) {
			return nil
		}
	}
	return shown.Error()
}

// storedRows is a second reading of a sheet, without formats. It runs only as far as it is needed.
type storedRows struct {
	sheet worksheet
	rows  *excelize.Rows
	line  int
	cells []string
}

// restore puts back the digits that a format hides or decorates.
func (s *storedRows) restore(line int, cells []string, exact int) error {
	for i, cell := range cells {
		if !Damaged(cell) && (i != exact || !strings.ContainsAny(cell, ".,")) {
			continue
		}
		if err := s.advance(line); err != nil {
			return err
		}
		if i < len(s.cells) && s.cells[i] != cell {
			cells[i] = inFull(cell, s.cells[i])
		}
	}
	return nil
}

func (s *storedRows) advance(line int) (err error) {
	if s.rows == nil {
		s.rows, err = s.sheet.Rows(s.sheet.name)
	}
	for ; err == nil && s.line < line && s.rows.Next(); s.line++ {
		s.cells, err = s.rows.Columns(excelize.Options{RawCellValue: true})
	}
	return err
}

func (s *storedRows) close() {
	if s.rows != nil {
		s.rows.Close()
	}
}

// inFull leaves a number in scientific notation if digits were lost before it was
// stored: when it came that way from a CSV file, or is longer than a spreadsheet keeps.
func inFull(shown, stored string) string {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return shown
	}
	digits := strconv.FormatFloat(value, 'f', -1, 64)
	if Damaged(shown) && (len(strings.TrimRight(digits, "0")) <= shownDigits || len(digits) > storedDigits) {
		return shown
	}
	return digits
}
