package sheet

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// The bounds of a Guarded file. Its lines and columns are as many as a spreadsheet has.
const (
	maxRowBytes = 1 << 20
	maxUnpacked = 384 << 20
	// maxHeld is for the parts of a workbook that are read into memory, such as pictures and styles.
	maxHeld = 32 << 20
	// maxStrings bounds the index that is kept of a workbook's texts.
	maxStrings = 3_000_000
)

// ErrTooLarge is a Guarded file that is past a bound.
var ErrTooLarge = errors.New("the file is too large")

// Guard is for a file from someone who must not exhaust the process. It bounds what reading
// takes, and a workbook is then unpacked into the file's own folder.
type Guard struct {
	// AfterLine is called for every line, even one that gives no row. Its error ends the reading.
	AfterLine func() error
}

// checkLine may be called on a nil Guard.
func (g *Guard) checkLine(line int, cells []string) error {
	if g == nil {
		return nil
	}
	size := 0
	for _, cell := range cells {
		size += len(cell)
	}
	switch {
	case line > excelize.TotalRows:
		return fmt.Errorf("%w: it may have %d lines; split it", ErrTooLarge, excelize.TotalRows)
	case len(cells) > excelize.MaxColumns:
		return fmt.Errorf("%w: line %d has more than %d cells", ErrTooLarge, line, excelize.MaxColumns)
	case size > maxRowBytes:
		return fmt.Errorf("%w: line %d has more than %d MiB", ErrTooLarge, line, maxRowBytes>>20)
	}
	return g.AfterLine()
}

var errLongRow = fmt.Errorf("%w: a row has more than %d MiB, as when a quote is not closed", ErrTooLarge, maxRowBytes>>20)

// rowReader fails once a text file has been read too far past the start of a row.
type rowReader struct {
	io.Reader
	read, rowStart int64
}

func (r *rowReader) Read(p []byte) (int, error) {
	if r.read-r.rowStart > maxRowBytes {
		return 0, errLongRow
	}
	n, err := r.Reader.Read(p)
	r.read += int64(n)
	return n, err
}

// checkWorkbook returns a workbook's unpacked size. archive/zip holds each part to the size that it states.
func checkWorkbook(path string) (unpacked uint64, _ error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return 0, notWorkbook(err)
	}
	defer archive.Close()
	var held uint64
	var streamed []*zip.File
	for _, part := range archive.File {
		size, name := min(part.UncompressedSize64, maxUnpacked+1), strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))
		if unpacked += size; size > inMemory && (name == "xl/sharedstrings.xml" || strings.HasPrefix(name, "xl/worksheets/sheet")) {
			streamed = append(streamed, part)
		} else {
			held += size
		}
	}
	switch {
	case unpacked > maxUnpacked:
		return 0, fmt.Errorf("%w: a workbook may unpack to %d MiB; save the list as CSV", ErrTooLarge, maxUnpacked>>20)
	case held > maxHeld:
		return 0, fmt.Errorf("%w: a workbook's pictures, styles and small sheets may unpack to %d MiB; save the list as CSV", ErrTooLarge, maxHeld>>20)
	}
	for _, part := range streamed {
		if err := checkPart(part); err != nil {
			return 0, err
		}
	}
	return unpacked, nil
}

var (
	rowOrString = regexp.MustCompile(`<(\w+:)?(row|si)[\s/>]`)
	endOfRows   = regexp.MustCompile(`</(\w+:)?sheetData>|sheetData/>`)
)

// checkPart finds a row or a text that is too long to hold, without the cost of parsing XML.
func checkPart(part *zip.File) error {
	xml, err := part.Open()
	if err != nil {
		return notWorkbook(err)
	}
	defer xml.Close()
	block, previous := make([]byte, maxRowBytes), make([]byte, maxRowBytes)
	for texts := 0; ; block, previous = previous, block {
		if _, err := io.ReadFull(xml, block); err != nil {
			return nil // It has ended, or unpacking it will report the damage.
		}
		if texts += bytes.Count(block, []byte("<si")); texts > maxStrings {
			return fmt.Errorf("%w: a workbook may have %d different texts; save the list as CSV", ErrTooLarge, maxStrings)
		}
		switch {
		case rowOrString.Match(block):
		case endOfRows.Match(previous) || endOfRows.Match(block):
			return nil
		default:
			return fmt.Errorf("%w: a row has more than %d MiB", ErrTooLarge, maxRowBytes>>20)
		}
	}
}
