package view

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode"
)

// CSVType is the media type of what CSV writes.
const CSVType = "text/csv; charset=utf-8"

// CSV writes a table whose cells no spreadsheet will run as a formula.
type CSV struct {
	out   *csv.Writer
	cells []string
}

// NewCSV writes the header, after the byte order mark without which Excel
// misreads UTF-8.
func NewCSV(w io.Writer, header ...string) *CSV {
	c := &CSV{out: csv.NewWriter(w)}
	c.Row(append([]string{"\uFEFF" + header[0]}, header[1:]...)...)
	return c
}

// Row writes one line. A cell that begins like a formula, as a phone's number
// does, gets an apostrophe before it.
func (c *CSV) Row(cells ...string) {
	c.cells = c.cells[:0]
	for _, cell := range cells {
		if strings.IndexAny(strings.TrimLeftFunc(cell, unicode.IsSpace), "=+-@＝＋－＠") == 0 {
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
