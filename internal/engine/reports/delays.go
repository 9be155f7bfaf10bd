package reports

const (
	// pageBuckets is how many buckets get their memory together. A row's delays lie in few of its pages.
	pageBuckets = 16
	// countsAtOnce are allocated together, so that a growing table copies none.
	countsAtOnce = 256 * pageBuckets
)

// delayTable gathers the histograms of a table's rows.
type delayTable struct {
	// rows ends with the last that has room for a delay.
	rows   []delayRow
	counts []*[countsAtOnce]int64
	// lastPage is the position of the last in use. The page at 0 is no row's.
	lastPage uint32
}

// delayRow has the position of each page's first count, or 0 if the row has none there.
type delayRow [buckets / pageBuckets]uint32

func (t *delayTable) page(position uint32) []int64 {
	return t.counts[position/countsAtOnce][position%countsAtOnce:][:pageBuckets]
}

func (t *delayTable) newPage() uint32 {
	if t.lastPage += pageBuckets; int(t.lastPage/countsAtOnce) == len(t.counts) {
		t.counts = append(t.counts, new([countsAtOnce]int64))
	}
	clear(t.page(t.lastPage))
	return t.lastPage
}

func (t *delayTable) reserve(rows int) {
	if more := rows - len(t.rows); more > 0 {
		t.rows = append(t.rows, make([]delayRow, more)...)
	}
}

// add adds each count to its bucket of its row, which has been reserved or is leftOut. It overwrites rows.
// It finds all the positions first: in two simple loops, the processor's waits for memory overlap.
func (t *delayTable) add(rows []int32, inBuckets, counts []int64) {
	positions, all := rows[:len(counts)], t.rows
	for i, row := range positions {
		if row == leftOut {
			continue
		}
		bucket := uint8(inBuckets[i])
		page := &all[row][bucket/pageBuckets]
		if *page == 0 {
			*page = t.newPage()
		}
		positions[i] = int32(*page) + int32(bucket%pageBuckets)
	}
	sums := t.counts
	for i, position := range positions {
		if position != leftOut {
			sums[uint32(position)/countsAtOnce][uint32(position)%countsAtOnce] += counts[i]
		}
	}
}

// appendRow appends a row's histogram, less the counts that are 0.
func (t *delayTable) appendRow(h Histogram, row int32) Histogram {
	if int(row) >= len(t.rows) {
		return h
	}
	for i, position := range &t.rows[row] {
		if position == 0 {
			continue
		}
		for j, count := range t.page(position) {
			if count != 0 {
				h = append(h, delayCount{uint8(i*pageBuckets + j), count})
			}
		}
	}
	return h
}
