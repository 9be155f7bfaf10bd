package sheet

import (
	"errors"
	"fmt"
	"io"

	"github.com/xuri/excelize/v2"
)

// maxRowBytes bounds a row of a Guarded file. Its lines and columns are as many as a spreadsheet has.
const maxRowBytes = 1 << 20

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

// rowReader fails once a file has been read too far past the start of a row.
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
