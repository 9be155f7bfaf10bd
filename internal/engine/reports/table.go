package reports

import "slices"

// table adds up rows in memory. The zero value is ready.
type table struct {
	words [columns]dictionary
	keyIndex
	// sums has a column for each measure, which is shorter than keys while the last rows have nothing in it.
	sums   [measures][]int64
	delays delayTable

	// These are buffers.
	values, other []int64
	targets, memo []int32
	histogram     Histogram
}

// dictionary numbers the words of one column.
type dictionary struct {
	words []string
	codes map[string]int32
	last  int32
}

func (d *dictionary) code(word string) int32 {
	if int(d.last) < len(d.words) && d.words[d.last] == word {
		return d.last
	}
	code, known := d.codes[word]
	if !known {
		if d.codes == nil {
			d.codes = map[string]int32{}
		}
		code, d.words = int32(len(d.words)), append(d.words, word)
		d.codes[word] = code
	}
	d.last = code
	return code
}

func (t *table) word(row int32, d Dimension) string { return t.words[d].words[t.keys[row][d]] }

// column returns a measure's sum for every row.
func (t *table) column(measure Measure) []int64 {
	if more := len(t.keys) - len(t.sums[measure]); more > 0 {
		t.sums[measure] = append(t.sums[measure], make([]int64, more)...)
	}
	return t.sums[measure]
}

func (t *table) sumsOf(row int32) (all sums) {
	for measure, column := range &t.sums {
		if int(row) < len(column) {
			all[measure] = column[row]
		}
	}
	return all
}

// reset empties the table and keeps its buffers.
func (t *table) reset() {
	for d := range t.words {
		clear(t.words[d].codes)
		t.words[d].words = t.words[d].words[:0]
	}
	for measure := range t.sums {
		t.sums[measure] = t.sums[measure][:0]
	}
	t.keyIndex.reset()
	t.delays = delayTable{rows: t.delays.rows[:0], pages: t.delays.pages}
}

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

// leftOut stands for a word or a row that a projection does not keep.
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
	// A row's cell numbers the combination of its kept words. While cells are few, each is looked up only once.
	cells, mostCells := 1, 8*s.rows+256
	t.targets = resized(t.targets, s.rows)
	clear(t.targets)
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
		if slices.Min(codes) == key[d] {
			continue
		}
		places, count := rank(codes)
		if cells = min(cells*count, mostCells+1); count > 1 {
			varying, recodings[d] = append(varying, d), codes
		}
		if cells > mostCells {
			count = 0 // The cells are not used, and must not overflow.
		}
		t.values = s.codes[d].values(t.values)
		for i, cell := range t.targets {
			if place := places[t.values[i]]; cell == leftOut || place == leftOut {
				t.targets[i] = leftOut
			} else {
				t.targets[i] = cell*int32(count) + place
			}
		}
	}
	memoized := cells <= mostCells
	if !memoized {
		t.reserve(len(t.keys) + s.rows)
	}
	if memoized {
		t.memo = resized(t.memo, cells)
		clear(t.memo)
	}
	for i, cell := range t.targets {
		switch {
		case cell == leftOut:
		case memoized && t.memo[cell] != 0:
			t.targets[i] = t.memo[cell] - 1
		default:
			for _, d := range varying {
				key[d] = recodings[d][s.codes[d].at(i)]
			}
			if t.targets[i] = t.row(&key); memoized {
				t.memo[cell] = t.targets[i] + 1
			}
		}
	}
	return true
}

// rank numbers the different codes from 0, and counts them. leftOut stays as it is.
func rank(codes []int32) (places []int32, count int) {
	different := slices.DeleteFunc(slices.Clone(codes), func(code int32) bool { return code == leftOut })
	slices.Sort(different)
	different, places = slices.Compact(different), slices.Clone(codes)
	for i, code := range codes {
		if place, found := slices.BinarySearch(different, code); found {
			places[i] = int32(place)
		}
	}
	return places, len(different)
}

func (t *table) addDelays(s *segment) {
	t.delays.reserve(len(t.keys))
	t.values, t.other = s.delayBuckets.values(t.values), s.delayCounts.values(t.other)
	start := 0
	for i, row := range t.targets {
		end := int(s.delayEnds.at(i))
		if row != leftOut && end > start {
			t.delays.add(row, t.values[start:end], t.other[start:end])
		}
		start = end
	}
}

// delaysOf returns a row's histogram, which the next call overwrites.
func (t *table) delaysOf(row int32) Histogram {
	t.histogram = t.delays.appendRow(t.histogram[:0], row)
	return t.histogram
}

// liveRows lists the rows whose changes have not cancelled out.
func (t *table) liveRows() []int32 {
	live := make([]int32, 0, len(t.keys))
	for row := range int32(len(t.keys)) {
		if t.sumsOf(row) != (sums{}) || len(t.delaysOf(row)) > 0 {
			live = append(live, row)
		}
	}
	return live
}

// encode returns some of liveRows in the form of a segment.
func (t *table) encode(rows []int32) []byte {
	data, values := make([]byte, 0, 256+32*len(rows)), resized(t.values, len(rows))
	var words []string
	for d := range columns {
		// The words that these rows use are numbered afresh, from 1 here and from 0 in the segment.
		t.memo, words = resized(t.memo, len(t.words[d].words)), words[:0]
		clear(t.memo)
		if len(t.memo) == 1 {
			data = appendHead(appendWords(data, t.words[d].words), len(rows), 0, 0)
			continue
		}
		for i, row := range rows {
			code := t.keys[row][d]
			if t.memo[code] == 0 {
				words = append(words, t.words[d].words[code])
				t.memo[code] = int32(len(words))
			}
			values[i] = int64(t.memo[code] - 1)
		}
		data = appendList(appendWords(data, words), values)
	}
	for measure := range measures {
		if len(t.sums[measure]) == 0 {
			data = appendHead(data, len(rows), 0, 0)
			continue
		}
		column := t.column(measure)
		for i, row := range rows {
			values[i] = column[row]
		}
		data = appendList(data, values)
	}
	t.histogram = t.histogram[:0]
	for i, row := range rows {
		t.histogram = t.delays.appendRow(t.histogram, row)
		values[i] = int64(len(t.histogram))
	}
	data, values = appendList(data, values), values[:0]
	counts := t.other[:0]
	for _, each := range t.histogram {
		values, counts = append(values, int64(each.bucket)), append(counts, each.count)
	}
	t.values, t.other = values, counts
	return appendChecksum(appendList(appendList(data, values), counts))
}

// segment is encode, ready to be read.
func (t *table) segment(rows []int32) *segment {
	s, _ := parseSegment(t.encode(rows)) // What has just been encoded is well formed.
	return s
}
