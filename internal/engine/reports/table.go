package reports

// table adds up rows in memory. The zero value is ready.
type table struct {
	words [columns]dictionary
	keyIndex
	// sums has a column for each measure, which is shorter than keys while the last rows have nothing in it.
	sums   [measures][]int64
	delays delayTable
	grid   grid

	// These are buffers.
	values, other    []int64
	targets, numbers []int32
	histogram        Histogram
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
	t.grid = grid{cells: t.grid.cells[:0]}
	t.delays = delayTable{rows: t.delays.rows[:0], counts: t.delays.counts}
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
		t.numbers, words = resized(t.numbers, len(t.words[d].words)), words[:0]
		clear(t.numbers)
		if len(t.numbers) == 1 {
			data = appendHead(appendWords(data, t.words[d].words), len(rows), 0, 0)
			continue
		}
		for i, row := range rows {
			code := t.keys[row][d]
			if t.numbers[code] == 0 {
				words = append(words, t.words[d].words[code])
				t.numbers[code] = int32(len(words))
			}
			values[i] = int64(t.numbers[code] - 1)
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

// resized returns n elements that hold anything, in the same buffer if it is large enough.
func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}
