package sheet

import "slices"

// MaxBadLines is the most that BadLines lists.
const MaxBadLines = 100

// LeftOut counts the lines of a file that gave nothing of their own.
type LeftOut struct {
	Repeated int `json:"repeated"`
	// HeadingLines were read as a title, a header or a note.
	HeadingLines int      `json:"heading_lines"`
	HiddenRows   int      `json:"hidden_rows"`
	HiddenSheets []string `json:"hidden_sheets,omitzero"`
	BadLines
}

// BadLines lists the first of BadCount lines that could not be used.
type BadLines struct {
	BadCount int       `json:"bad_count"`
	Bad      []BadLine `json:"bad"`
}

// BadLine is a line and what is wrong with it.
type BadLine struct {
	Line  int    `json:"line"`
	Error string `json:"error"`
}

// Reject counts a bad line.
func (b *BadLines) Reject(line int, err error) {
	if b.BadCount++; len(b.Bad) < MaxBadLines {
		b.Bad = append(b.Bad, BadLine{line, err.Error()})
	}
}

// Merge adds lines that were found bad later, each in its place.
func (b *BadLines) Merge(late BadLines) {
	b.BadCount, b.Bad = b.BadCount+late.BadCount, slices.SortedFunc(slices.Values(append(b.Bad, late.Bad...)), func(a, b BadLine) int { return a.Line - b.Line })
	b.Bad = b.Bad[:min(len(b.Bad), MaxBadLines)]
}

// Finish adds what a file's Rows passed over.
func (l *LeftOut) Finish(f *File) {
	l.HeadingLines, l.HiddenRows, l.HiddenSheets = l.HeadingLines+f.FirstLine-1, f.HiddenRows, f.HiddenSheets
}
