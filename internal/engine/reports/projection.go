package reports

import "slices"

// projection says what a table keeps of the rows that are added to it.
type projection struct {
	by     DimensionSet
	filter Filter
	// period turns a row's when into the table's, or leaves the row out. Nil keeps it as it is.
	period     func(when string) (_ string, kept bool)
	skipDelays bool
}

var everything = projection{by: 1<<Dimensions - 1}

func (p *projection) apply(d Dimension, word string) (_ string, kept bool) {
	switch {
	case d == when && p.period != nil:
		return p.period(word)
	case d >= Dimensions:
		return word, true
	case p.filter.On.Has(d) && word != p.filter.Values[d]:
		return "", false
	case p.by.Has(d):
		return word, true
	}
	return "", true
}

// leftOut stands for a word or a row that a projection does not keep. It has every bit set, so it survives an OR.
const leftOut = -1

// add adds a segment's rows, as a projection shows them.
func (t *table) add(s *segment, p *projection) {
	if !t.findTargets(s, p) {
		return
	}
	for measure := range measures {
		if s.sums[measure].isZero() {
			continue
		}
		t.values = s.sums[measure].values(t.values)
		column := t.column(measure)
		for i, value := range t.values {
			if row := t.targets[i]; row != leftOut {
				column[row] += value
			}
		}
	}
	if !p.skipDelays {
		t.addDelays(s)
	}
}

// findTargets sets the table's row for each of a segment's, unless it reports that none is kept.
func (t *table) findTargets(s *segment, p *projection) bool {
	var key rowKey
	var varying []Dimension
	var recodings [columns][]int32
	for d := range columns {
		codes := make([]int32, len(s.words[d]))
		for i, word := range s.words[d] {
			codes[i] = leftOut
			if projected, kept := p.apply(d, word); kept {
				codes[i] = t.words[d].code(projected)
			}
		}
		if key[d] = slices.Max(codes); key[d] == leftOut {
			return false
		}
		if slices.Min(codes) != key[d] {
			varying, recodings[d] = append(varying, d), codes
		}
	}
	if t.grid.fit(&t.words, s.rows); len(t.grid.cells) == 0 {
		t.reserve(len(t.keys) + s.rows)
	}
	t.findCells(s, &key, &recodings)
	cells := t.grid.cells
	for i, cell := range t.targets {
		switch {
		case cell == leftOut:
		case len(cells) > 0 && cells[cell] != 0:
			t.targets[i] = cells[cell] - 1
		default:
			for _, d := range varying {
				key[d] = recodings[d][s.codes[d].at(i)]
			}
			if t.targets[i] = t.row(&key); len(cells) > 0 {
				cells[cell] = t.targets[i] + 1
			}
		}
	}
	return true
}

// findCells sets each target to its row's cell in the grid, or to leftOut. A column has either recodings or one code in key.
func (t *table) findCells(s *segment, key *rowKey, recodings *[columns][]int32) {
	var shared int32
	for d := range columns {
		if recodings[d] == nil {
			shared |= t.grid.bitsOf(d, key[d])
		}
	}
	targets := resized(t.targets, s.rows)
	for i := range targets {
		targets[i] = shared
	}
	for d := range columns {
		if recodings[d] == nil || len(t.grid.cells) == 0 && !slices.Contains(recodings[d], leftOut) {
			continue
		}
		t.numbers = t.numbers[:0]
		for _, code := range recodings[d] {
			t.numbers = append(t.numbers, t.grid.bitsOf(d, code))
		}
		t.values = s.codes[d].values(t.values)
		ofWord := t.numbers
		for i, word := range t.values[:len(targets)] {
			targets[i] |= ofWord[word]
		}
	}
	t.targets = targets
}

// addDelays has no loop over one row's delays. The processor cannot foresee where such a loop ends,
// and so would wait for memory at each delay in turn.
func (t *table) addDelays(s *segment) {
	// rows first has the change in the target at each delay, and then the target.
	rows, start, before := resized(t.numbers, s.delayCounts.length+1), int64(0), int32(0)
	clear(rows)
	t.values = s.delayEnds.values(t.values)
	for i, row := range t.targets {
		rows[start] += row - before
		start, before = t.values[i], row
	}
	var row int32
	for i, change := range rows {
		row += change
		rows[i] = row
	}
	t.numbers, t.values, t.other = rows, s.delayBuckets.values(t.values), s.delayCounts.values(t.other)
	t.delays.reserve(len(t.keys))
	t.delays.add(rows, t.values, t.other)
}
