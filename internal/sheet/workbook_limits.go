package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/charset"
)

// The bounds of a Guarded workbook. excelize limits only the unpacked size, and a few
// bytes of XML can stand for a large structure or for a copy of a long text.
const (
	maxUnpacked = 384 << 20
	maxParts    = 10_000
	// maxHeld is for the parts that are read into memory, such as pictures and styles.
	maxHeld = 32 << 20
	// maxElements is for what those parts have outside rows.
	maxElements = 1_000_000
	// maxStrings bounds the index that is kept of a workbook's texts.
	maxStrings = 3_000_000
	// maxExpandedRow bounds the widest row, were each of its values to show the longest text.
	maxExpandedRow = 32 << 20
	// maxRepeats is how often a number format may show its cell's text.
	maxRepeats = 4
	// maxLoaded is the most cells and rows, empty ones too, of a workbook whose sheets may be loaded whole.
	maxLoaded = 500_000
)

const sharedStrings = "xl/sharedstrings.xml"

func tooLarge(format string, limit int) error {
	return fmt.Errorf("%w: %s; save the list as CSV", ErrTooLarge, fmt.Sprintf(format, limit))
}

// workbookSize is what reading a workbook would hold.
type workbookSize struct {
	unpacked, held         uint64
	elements, texts        int
	longestText, widestRow int64
	// loaded is counted only while the workbook is loadable.
	loaded int
}

func (w *workbookSize) loadable() bool { return w.unpacked <= 2*inMemory && w.loaded <= maxLoaded }

func partName(part *zip.File) string { return strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/")) }

func isStreamed(part *zip.File) bool {
	name := partName(part)
	return part.UncompressedSize64 > inMemory && (name == sharedStrings || strings.HasPrefix(name, "xl/worksheets/sheet"))
}

// checkWorkbook reports whether a sheet may be loaded whole. archive/zip holds each part to the size that it states.
func (g *Guard) checkWorkbook(path string) (loadable bool, _ error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false, notWorkbook(err)
	}
	defer archive.Close()
	var w workbookSize
	for _, part := range archive.File {
		size := min(part.UncompressedSize64, maxUnpacked+1)
		if w.unpacked += size; !isStreamed(part) {
			w.held += size
		}
	}
	switch {
	case len(archive.File) > maxParts:
		return false, tooLarge("a workbook may have %d sheets, pictures and other parts", maxParts)
	case w.unpacked > maxUnpacked:
		return false, tooLarge("a workbook may unpack to %d MiB", maxUnpacked>>20)
	case w.held > maxHeld:
		return false, tooLarge("a workbook's pictures, styles and small sheets may unpack to %d MiB", maxHeld>>20)
	}
	// A sheet can have any name, so every part is looked at.
	for _, part := range archive.File {
		scan := partScan{workbookSize: &w, guard: g, isTexts: partName(part) == sharedStrings, streamed: isStreamed(part)}
		if err := scan.run(part); err != nil {
			return false, err
		}
	}
	if w.longestText*w.widestRow > maxExpandedRow {
		return false, tooLarge("its rows have too many cells for a text of %d bytes", int(w.longestText))
	}
	return w.loadable(), nil
}

// partScan adds one part to a workbook's size.
type partScan struct {
	*workbookSize
	guard             *Guard
	isTexts, streamed bool

	// open counts the rows, cells and shared texts that have begun and not ended.
	open int
	// inRows is set from the first row to the end of the last. excelize adds all between two rows to the first.
	inRows bool
	// restarted is set once the rows have ended. A link to another workbook has more, which excelize may take for one.
	restarted   bool
	row, column int
	// values are those of the row's cells, of which openCells have not ended.
	values    int64
	openCells int
	// from is where the row or the text began, or else the token.
	from int64
}

func (s *partScan) run(part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return notWorkbook(err)
	}
	defer content.Close()
	bounded := &rowReader{Reader: content}
	buffered := bufio.NewReader(bounded)
	if head, _ := buffered.Peek(512); isBinary(head) {
		return nil
	}
	decoder := xml.NewDecoder(buffered)
	decoder.CharsetReader = charset.NewReaderLabel
	for {
		token, err := decoder.Token()
		if errors.Is(err, errLongRow) {
			return tooLarge("a row has more than %d MiB", maxRowBytes>>20)
		} else if err != nil {
			return nil // It has ended, or excelize will stop at the same damage.
		}
		read := decoder.InputOffset()
		begins := false
		switch t := token.(type) {
		case xml.StartElement:
			if begins, err = s.start(&t); err != nil {
				return err
			}
		case xml.EndElement:
			s.end(t.Name.Local, read)
		}
		if begins || !s.inRows && s.open == 0 {
			s.from, bounded.rowStart = read, bounded.read
		}
	}
}

// isBinary tells a picture, or the like, by a byte that XML does not allow before its first tag.
func isBinary(head []byte) bool {
	before, _, _ := bytes.Cut(head, []byte("<"))
	return bytes.ContainsFunc(before, func(r rune) bool { return r < '\t' })
}

// counts reports whether an element is one of those that open counts.
func (s *partScan) counts(name string) bool {
	if s.isTexts {
		return name == "si"
	}
	return name == "row" || name == "c"
}

// start reports whether an element begins a row or a shared text.
func (s *partScan) start(element *xml.StartElement) (begins bool, err error) {
	name, outermost := element.Name.Local, s.open == 0
	if s.counts(name) {
		s.open++
	}
	switch {
	case name == "row" && !s.isTexts:
		return true, s.startRow(element, outermost)
	case name == "c":
		if s.openCells++; s.inRows && s.loadable() {
			s.addCell(element)
		}
	case (name == "v" || name == "is") && s.openCells > 0:
		s.values++
		s.widestRow = max(s.widestRow, s.values)
	case name == "si" && s.isTexts && outermost:
		if s.texts++; s.texts > maxStrings {
			return false, tooLarge("a workbook may have %d different texts", maxStrings)
		}
		begins = true
	case name == "numFmt":
		for _, code := range element.Attr {
			if s.longestText = max(s.longestText, int64(len(code.Value))); strings.Count(code.Value, "@") > maxRepeats {
				return false, tooLarge("a number format may show its text %d times", maxRepeats)
			}
		}
	}
	if inRow, inLongList := s.inRows && !outermost, s.isTexts && s.streamed && s.open > 0; !inRow && !inLongList {
		if s.elements++; s.elements > maxElements {
			return false, tooLarge("a workbook may have %d styles, formulas, names and the like", maxElements)
		}
	}
	return begins, nil
}

func (s *partScan) startRow(element *xml.StartElement, outermost bool) error {
	stated, _ := strconv.Atoi(reference(element))
	number := cmp.Or(stated, s.row+1)
	if number <= s.row || !outermost || s.restarted && s.streamed {
		return notWorkbook(fmt.Errorf("row %d is out of place", number))
	}
	s.loaded += min(number-s.row, maxLoaded+1)
	if s.row, s.column, s.inRows = number, 0, true; !s.restarted {
		s.values = 0
	}
	return s.guard.checkLine(number, nil)
}

// addCell counts the empty cells before it too, which loading a sheet fills in.
func (s *partScan) addCell(element *xml.StartElement) {
	stated, _, _ := excelize.CellNameToCoordinates(reference(element))
	column := max(stated, s.column+1)
	s.loaded, s.column = s.loaded+column-s.column, column
}

func (s *partScan) end(name string, read int64) {
	if s.counts(name) {
		s.open--
	}
	switch {
	case name == "c":
		s.openCells--
	case name == "si" && s.isTexts:
		s.longestText = max(s.longestText, read-s.from)
	case name == "sheetData" && s.open == 0:
		s.inRows, s.restarted, s.row = false, true, 0
	}
}

// reference returns a row's number or a cell's name, as it is written.
func reference(element *xml.StartElement) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == "r" {
			return attribute.Value
		}
	}
	return ""
}
