package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"math"
	"os"

	"golang.org/x/text/width"
)

// Search reports whether any of a file's text, hidden or not, is what is sought. It needs no options, so it
// finds only what is ASCII. sought is given pieces that overlap.
func Search(file *os.File, sought func(piece string) (bool, error)) (bool, error) {
	info, err := file.Stat()
	if err != nil {
		return false, err
	}
	book, err := zip.NewReader(file, info.Size())
	if err != nil {
		return searchText(io.NewSectionReader(file, 0, math.MaxInt64), sought)
	}
	unpacked := &io.LimitedReader{N: maxUnpacked}
	for _, part := range book.File {
		if unpacked.R, err = part.Open(); err != nil {
			continue // Nothing else can read it either.
		}
		if found, err := searchText(undamaged{unpacked}, sought); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// undamaged ends where its reader fails.
type undamaged struct{ io.Reader }

func (u undamaged) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if err != nil {
		err = io.EOF
	}
	return n, err
}

// searchText drops zero bytes, which leaves of UTF-16 its ASCII.
func searchText(text io.Reader, sought func(string) (bool, error)) (bool, error) {
	const pieceBytes, overlap = 256 << 10, 2 << 10
	for pieces := bufio.NewReaderSize(text, pieceBytes); ; _, _ = pieces.Discard(pieceBytes - overlap) { // It has been peeked at.
		piece, failure := pieces.Peek(pieceBytes)
		found, err := sought(width.Fold.String(string(bytes.ReplaceAll(piece, []byte{0}, nil))))
		if found || err != nil || errors.Is(failure, io.EOF) {
			return found, err
		} else if failure != nil {
			return false, failure
		}
	}
}

// ExtractWithout writes an extract of a file, less the unwanted rows, and counts those. It is the file's last use.
func (f *File) ExtractWithout(to io.Writer, unwanted func(*Row) bool) (dropped int, _ error) {
	kept := &filtered{source: f.source, unwanted: unwanted}
	f.source = kept
	finish := f.Extract(to)
	for _, err := range f.Rows() {
		if err != nil {
			return 0, err
		}
	}
	return kept.dropped, finish()
}

type filtered struct {
	source
	unwanted func(*Row) bool
	dropped  int
}

func (f *filtered) rows(exact int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for row, err := range f.source.rows(exact) {
			if err == nil && f.unwanted(&row) {
				f.dropped++
			} else if !yield(row, err) {
				return
			}
		}
	}
}
