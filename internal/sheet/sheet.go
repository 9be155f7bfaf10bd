// Package sheet reads a list of recipients, or another table, as spreadsheets save it,
// in CSV or xlsx, one row at a time.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
)

// Options say what cannot be told from the file.
type Options struct {
	// Encoding is a CSV file's character set. Empty is UTF-8. A byte order mark overrides it.
	Encoding string
	// Sheet names one of a workbook's sheets.
	Sheet string
	// PhoneColumn names the column of numbers, where its header is not a usual one.
	PhoneColumn string
	// Columns names the columns of a file that has no header.
	Columns []string
	// Recipients says what the column of recipients holds.
	Recipients Recipients
	// Table is nil for a list of recipients.
	Table *Table
	// Spell writes one of these options, for an error's advice, as the user would give it.
	// value may be empty. By default the options are flags.
	Spell func(option Option, value string) string
	// Guard may be nil.
	Guard *Guard
}

// Option names a field of Options.
type Option string

// The options that an error may advise.
const (
	Encoding    Option = "encoding"
	Sheet       Option = "sheet"
	PhoneColumn Option = "phone_column"
	Columns     Option = "columns"
)

// AsFlag is the default of Options.Spell.
func AsFlag(option Option, value string) string {
	return strings.TrimSpace("--" + strings.ReplaceAll(string(option), "_", "-") + " " + value)
}

// Row is a row that is not empty. Its cells have no space around them.
type Row struct {
	// Line counts from 1, as an editor or a spreadsheet does.
	Line  int
	Cells []string
	// Fault says why the row cannot be trusted.
	Fault error

	hidden bool
	stored []string
}

// Cell returns a cell, which is empty past the end of a short row, and for a column below 0.
func (r *Row) Cell(column int) string {
	if column >= 0 && column < len(r.Cells) {
		return r.Cells[column]
	}
	return ""
}

// newRow reports false for an empty row.
func newRow(line int, cells []string) (Row, bool) {
	width := 0
	for i := range cells {
		if cells[i] = tidy(cells[i]); cells[i] != "" {
			width = i + 1
		}
	}
	return Row{Line: line, Cells: cells[:width]}, width > 0
}

// source is a file in one format.
type source interface {
	// rows yields every row from the top, and ends after an error. Numbers in the
	// column exact are as they are stored, not as they are formatted.
	rows(exact int) iter.Seq2[Row, error]
	io.Closer
}

// File is an open list.
type File struct {
	Layout
	// HiddenRows counts the rows that Rows has left out, because their workbook hides them.
	HiddenRows int
	// HiddenSheets have recipients too, but were passed over.
	HiddenSheets []string
	// Sheets are all of a workbook's, and Sheet is the one that is read.
	Sheets []string
	Sheet  string

	source source
}

var (
	zipMagic = []byte("PK\x03\x04")
	oleMagic = []byte("\xd0\xcf\x11\xe0")
)

// Open finds a file's format, its header and its column of phone numbers.
func Open(path string, o Options) (*File, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; a list is read twice, to preview it and to send it", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f, err := Read(file, o)
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Read is Open for a file that is open already. Unless it fails, it takes over closing it.
func Read(file *os.File, o Options) (*File, error) {
	if o.Spell == nil {
		o.Spell = AsFlag
	}
	magic := make([]byte, len(zipMagic))
	if _, err := file.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case bytes.Equal(magic, zipMagic):
		defer file.Close()
		return openWorkbook(file.Name(), o)
	case bytes.Equal(magic, oleMagic):
		return nil, errors.New("this is an old .xls workbook, or one with a password; save it as plain .xlsx or CSV")
	case o.Sheet != "":
		return nil, Needs(Sheet, "%s is for a workbook, and this is a text file", o.Spell(Sheet, ""))
	}
	return openText(file, o)
}

// Rows yields the visible rows below the header, and ends after an error. Each call starts again.
func (f *File) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		f.HiddenRows = 0
		for row, err := range f.source.rows(f.Phone) {
			switch {
			case err != nil:
			case row.Line < f.FirstLine:
				continue
			case row.hidden:
				f.HiddenRows++
				continue
			case row.Fault == nil && f.Phone != everyColumn && !f.addresses:
				row.Fault = f.checkOnePhone(row.Cells)
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// Close releases the file.
func (f *File) Close() error { return f.source.Close() }
