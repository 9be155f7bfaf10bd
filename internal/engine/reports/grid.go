package reports

import "math/bits"

const (
	// mostGridBits bounds a grid at 16 MB.
	mostGridBits = 22
	// A grid must be cleared, so it has at most cellsForRow cells for each row that has been added.
	cellsForRow = 16
)

// grid finds a table's rows without hashing, while the table has few enough words. A key's
// cell is numbered by its codes, each in as many bits as its column needs.
type grid struct {
	// cells has each row's number plus one, or 0 if that is not known. It is empty if there would be too many.
	cells []int32
	// ends has the bit at which each column's code ends.
	ends      [columns]int
	rowsAdded int
}

// fit prepares for so many more rows. It forgets all if a column has outgrown its bits.
func (g *grid) fit(words *[columns]dictionary, rows int) {
	before, end := g.ends, 0
	for d := range columns {
		end += bits.Len(uint(len(words[d].words) - 1))
		g.ends[d] = end
	}
	switch g.rowsAdded += rows; {
	case end > mostGridBits || 1<<end > cellsForRow*g.rowsAdded:
		g.cells = g.cells[:0]
	case g.ends != before || len(g.cells) == 0:
		g.cells = resized(g.cells, 1<<end)
		clear(g.cells)
	}
}

// bitsOf returns what a column's code sets in the number of a cell. leftOut stays as it is.
func (g *grid) bitsOf(d Dimension, code int32) int32 {
	switch {
	case code == leftOut:
		return leftOut
	case len(g.cells) == 0:
		return 0
	case d == 0:
		return code
	}
	return code << g.ends[d-1]
}
