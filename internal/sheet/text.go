package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	delimiters = ",;\t|"
	startBytes = 16 << 10
)

// textFile is CSV with any one delimiter.
type textFile struct {
	*os.File
	charset   encoding.Encoding
	delimiter rune
	// mac is true when lines end in a carriage return alone, as in "CSV (Macintosh)".
	mac bool
	// width is the header's number of cells, or 0 when rows may have any.
	width int
	spell func(Option, string) string
	guard *Guard
}

// openText takes the delimiter under which the top of the file makes most sense.
func openText(file *os.File, o Options) (*File, error) {
	t := textFile{File: file, charset: encoding.Nop, spell: o.Spell, guard: o.Guard}
	if o.Encoding != "" {
		var err error
		if t.charset, err = htmlindex.Get(o.Encoding); err != nil {
			return nil, Needs(Encoding, "%s %q is not a character set; try gb18030, big5, windows-1252 or utf-16le", o.Spell(Encoding, ""), o.Encoding)
		}
	}
	start, _ := io.ReadAll(io.LimitReader(t.decoded(), startBytes)) // Reading the rows reports any error.
	t.mac = bytes.Contains(start, []byte("\r")) && !bytes.Contains(start, []byte("\n"))
	var best *File
	var firstErr error
	for _, t.delimiter = range candidates(string(start)) {
		layout, err := findLayout(t, o)
		switch {
		case err == nil && (best == nil || layout.better(&best.Layout)):
			fitted := t
			fitted.width = len(layout.Header)
			best = &File{Layout: layout, source: fitted}
		case err != nil && (firstErr == nil || clearer(err, firstErr)):
			firstErr = err
		}
	}
	if best == nil {
		return nil, firstErr
	}
	return best, nil
}

// candidates obeys the line "sep=;" with which a file may begin.
func candidates(start string) string {
	if after, ok := strings.CutPrefix(strings.TrimPrefix(start, `"`), "sep="); ok && after != "" {
		return after[:1]
	}
	return delimiters
}

func (t textFile) decoded() io.Reader {
	text := transform.NewReader(io.NewSectionReader(t.File, 0, math.MaxInt64), unicode.BOMOverride(t.charset.NewDecoder()))
	if t.mac {
		return macLines{text}
	}
	return text
}

// macLines turns carriage returns into line feeds.
type macLines struct{ io.Reader }

func (m macLines) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

func (t textFile) rows(int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		text := t.decoded()
		bounded := &rowReader{Reader: text}
		if t.guard != nil {
			text = bounded
		}
		records := csv.NewReader(text)
		records.Comma, records.FieldsPerRecord, records.TrimLeadingSpace = t.delimiter, -1, t.delimiter != '\t'
		for lastLine := 0; ; {
			bounded.rowStart = records.InputOffset()
			row, filled, err := t.read(records)
			if errors.Is(err, errLongRow) {
				err = fmt.Errorf("below line %d %w", lastLine, err)
			}
			lastLine = row.Line
			if errors.Is(err, io.EOF) || (filled || err != nil) && !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func (t textFile) read(records *csv.Reader) (row Row, filled bool, _ error) {
	cells, err := records.Read()
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return Row{Line: syntax.StartLine, Fault: quotingFault(syntax)}, true, t.guard.checkLine(syntax.StartLine, nil)
	}
	if err != nil {
		return row, false, err
	}
	line, _ := records.FieldPos(0)
	if err := t.guard.checkLine(line, cells); err != nil {
		return row, false, err
	}
	for _, cell := range cells {
		if err := t.checkCharacters(cell); err != nil {
			return row, false, fmt.Errorf("line %d %w", line, err)
		}
	}
	if row, filled = newRow(line, cells); t.width > 0 && len(row.Cells) > t.width {
		row.Fault = fmt.Errorf("it has %d cells and the header has %d; put quotes around a cell that contains %q", len(row.Cells), t.width, t.delimiter)
	}
	return row, filled, nil
}

func quotingFault(e *csv.ParseError) error {
	if e.Line > e.StartLine {
		return fmt.Errorf("a quote opens here and is not closed properly, so everything down to line %d is left out", e.Line)
	}
	return errors.New(`a quote is out of place; a cell that contains " must be in quotes, with the " doubled`)
}

// checkCharacters stops the whole file, since its other rows would be garbled too.
func (t textFile) checkCharacters(cell string) error {
	switch {
	case t.charset != encoding.Nop && strings.ContainsRune(cell, utf8.RuneError):
		return Needs(Encoding, "is not in the character set that %s names", t.spell(Encoding, ""))
	case strings.Contains(cell, "\x00"):
		return Needs(Encoding, "has zero bytes; if the file is UTF-16, add %s", t.spell(Encoding, "utf-16le"))
	case !utf8.ValidString(cell):
		return Needs(Encoding, "is not UTF-8; name the file's character set, as in %s or %s", t.spell(Encoding, "gb18030"), t.spell(Encoding, "windows-1252"))
	}
	return nil
}
