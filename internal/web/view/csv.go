package view

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"unicode"
)

// CSVType is the media type of what CSV writes.
const CSVType = "text/csv; charset=utf-8"

// CSV writes a table whose cells no spreadsheet will run as a formula.
type CSV struct {
	out           *csv.Writer
	header, cells []string
	// numeric marks the columns in which a minus is a sign.
	numeric map[int]bool
}

// NewCSV writes the header, after the byte order mark without which Excel
// misreads UTF-8.
func NewCSV(w io.Writer, header ...string) *CSV {
	c := &CSV{out: csv.NewWriter(w), header: header, numeric: map[int]bool{}}
	c.Row(append([]string{"\uFEFF" + header[0]}, header[1:]...)...)
	return c
}

// Numeric names the columns that hold only our own numbers, which stay numbers though they are negative.
func (c *CSV) Numeric(columns ...string) {
	for _, name := range columns {
		c.numeric[slices.Index(c.header, name)] = true
	}
}

// Row writes one line. A cell that begins like a formula, as a phone's number
// does, gets an apostrophe before it.
func (c *CSV) Row(cells ...string) {
	c.cells = c.cells[:0]
	for i, cell := range cells {
		if strings.IndexAny(strings.TrimLeftFunc(cell, unicode.IsSpace), "=+-@＝＋－＠") == 0 && !c.numeric[i] {
			cell = "'" + cell
		}
		c.cells = append(c.cells, cell)
	}
	_ = c.out.Write(c.cells) // Flush reports it.
}

// Flush ends the table, and returns the first error in writing it.
func (c *CSV) Flush() error {
	c.out.Flush()
	return c.out.Error()
}
