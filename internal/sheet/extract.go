package sheet

import (
	"bufio"
	"compress/flate"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
)

// An extract is a list as it was read under one set of options. Reading it again
// takes a small part of the time that a workbook's XML does. It is compressed gob: an extractHead, and then each extractRow.
type extractHead struct {
	Header                  []string
	Phone, FirstLine, Width int
	Addresses, Guessed      bool
	Sheet                   string
	Sheets, HiddenSheets    []string
}

type extractRow struct {
	Line   int
	Cells  []string
	Hidden bool
	Fault  string
}

func newExtractRow(row *Row) extractRow {
	e := extractRow{Line: row.Line, Cells: row.Cells, Hidden: row.hidden}
	if row.Fault != nil {
		e.Fault = row.Fault.Error()
	}
	return e
}

func (e *extractRow) row() Row {
	row := Row{Line: e.Line, Cells: e.Cells, hidden: e.Hidden}
	if e.Fault != "" {
		row.Fault = errors.New(e.Fault)
	}
	return row
}

// Extract makes the next reading of a workbook's Rows write an extract too. finish fails unless that is whole.
func (f *File) Extract(to io.Writer) (finish func() error) {
	packed, _ := flate.NewWriter(to, flate.BestSpeed) // The level is valid.
	e := &extracting{source: f.source, encoder: gob.NewEncoder(packed)}
	e.err = e.encoder.Encode(extractHead{f.Header, f.Phone, f.FirstLine, f.width, f.addresses, f.guessed, f.Sheet, f.Sheets, f.HiddenSheets})
	f.source = e
	return func() error {
		if f.source = e.source; !e.whole {
			return errors.New("not every row has been read")
		}
		return errors.Join(e.err, packed.Close())
	}
}

type extracting struct {
	source
	encoder *gob.Encoder
	err     error
	whole   bool
}

func (e *extracting) rows(exact int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for row, err := range e.source.rows(exact) {
			if err == nil && e.err == nil {
				e.err = e.encoder.Encode(newExtractRow(&row))
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
		e.whole = true
	}
}

// ReadExtract is Read for an extract. Of the options, it takes only Spell and Guard.
func ReadExtract(file *os.File, o Options) (*File, error) {
	if o.Spell == nil {
		o.Spell = AsFlag
	}
	source := extract{file, o.Guard}
	_, head, err := source.start()
	if err != nil {
		return nil, err
	}
	return &File{
		Layout: Layout{Header: head.Header, Phone: head.Phone, FirstLine: head.FirstLine, width: head.Width, addresses: head.Addresses, guessed: head.Guessed, spell: o.Spell},
		Sheet:  head.Sheet, Sheets: head.Sheets, HiddenSheets: head.HiddenSheets, source: source,
	}, nil
}

type extract struct {
	*os.File
	guard *Guard
}

func (e extract) start() (decoder *gob.Decoder, head extractHead, err error) {
	decoder = gob.NewDecoder(bufio.NewReader(flate.NewReader(io.NewSectionReader(e.File, 0, math.MaxInt64))))
	if err = decoder.Decode(&head); err != nil {
		err = fmt.Errorf("reading the workbook's extract: %w", err)
	}
	return decoder, head, err
}

func (e extract) rows(int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		decoder, _, err := e.start()
		for err == nil {
			var row extractRow
			if err = decoder.Decode(&row); errors.Is(err, io.EOF) {
				return
			}
			if err == nil {
				err = e.guard.checkLine(row.Line, nil)
			}
			if err == nil && !yield(row.row(), nil) {
				return
			}
		}
		yield(Row{}, err)
	}
}
