package reports

import (
	"math"
	"math/bits"
	"time"
)

// Bucket b holds the delays above shortestDelay × bucketRatio^(b-1), up to shortestDelay × bucketRatio^b.
// The views of PostgreSQL have the same numbers.
const (
	shortestDelay = time.Millisecond
	bucketRatio   = 1.1
	buckets       = 256
)

var bucketsPerLog = 1 / math.Log(bucketRatio)

// DelayBucket is where a time to deliver is counted.
func DelayBucket(delay time.Duration) uint8 {
	ratio := float64(max(delay, shortestDelay)) / float64(shortestDelay)
	return uint8(min(math.Ceil(math.Log(ratio)*bucketsPerLog), buckets-1))
}

// middleOf is within 5% of every delay in a bucket.
func middleOf(bucket uint8) time.Duration {
	return time.Duration(float64(shortestDelay) * math.Pow(bucketRatio, float64(bucket)-0.5))
}

// Histogram counts deliveries by how long they took, in the order of the buckets.
type Histogram []delayCount

type delayCount struct {
	bucket uint8
	count  int64
}

// plus changes neither, and may return either.
func (h Histogram) plus(other Histogram) Histogram {
	if len(h) == 0 {
		return other
	}
	if len(other) == 0 {
		return h
	}
	sum := make(Histogram, 0, max(len(h), len(other)))
	for len(h) > 0 && len(other) > 0 {
		switch a, b := h[0], other[0]; {
		case a.bucket < b.bucket:
			sum, h = append(sum, a), h[1:]
		case a.bucket > b.bucket:
			sum, other = append(sum, b), other[1:]
		default:
			a.count += b.count
			sum, h, other = append(sum, a), h[1:], other[1:]
		}
	}
	return append(append(sum, h...), other...)
}

// Percentile returns the delay that so many in a hundred deliveries did not exceed. It is unknown if there are none.
func (h Histogram) Percentile(percent int64) (delay time.Duration, known bool) {
	var total, passed int64
	for _, each := range h {
		total += each.count
	}
	for _, each := range h {
		if passed += each.count; total > 0 && 100*passed >= percent*total {
			return middleOf(each.bucket), true
		}
	}
	return 0, false
}

const (
	// pageBuckets is how many buckets get their memory together. A row's delays lie in few of its pages.
	pageBuckets = 16
	// pagesAtOnce are allocated together, so that a growing table copies none.
	pagesAtOnce = 256
)

type delayPage [pageBuckets]int64

// delayTable gathers the histograms of a table's rows.
type delayTable struct {
	// rows ends with the last that has room for a delay.
	rows  []delayRow
	pages []*[pagesAtOnce]delayPage
	// lastPage is the number of the last in use. They are numbered from 1.
	lastPage uint32
}

type delayRow struct {
	// pages has each page's number, or 0 if the row has none there.
	pages [buckets / pageBuckets]uint32
	// used has a bit for each bucket that has been added to.
	used [buckets / 64]uint64
}

func (t *delayTable) page(number uint32) *delayPage {
	return &t.pages[number/pagesAtOnce][number%pagesAtOnce]
}

func (t *delayTable) newPage() uint32 {
	if t.lastPage++; int(t.lastPage/pagesAtOnce) == len(t.pages) {
		t.pages = append(t.pages, new([pagesAtOnce]delayPage))
	}
	*t.page(t.lastPage) = delayPage{}
	return t.lastPage
}

func (t *delayTable) reserve(rows int) {
	if more := rows - len(t.rows); more > 0 {
		t.rows = append(t.rows, make([]delayRow, more)...)
	}
}

// add adds each count to its bucket of its row, which has been reserved or is leftOut.
func (t *delayTable) add(rows []int32, inBuckets, counts []int64) {
	for i, count := range counts {
		if rows[i] == leftOut {
			continue
		}
		r, bucket := &t.rows[rows[i]], uint8(inBuckets[i])
		page := &r.pages[bucket/pageBuckets]
		if *page == 0 {
			*page = t.newPage()
		}
		r.used[bucket/64] |= 1 << (bucket % 64)
		t.page(*page)[bucket%pageBuckets] += count
	}
}

// appendRow appends a row's histogram, less the counts that are 0.
func (t *delayTable) appendRow(h Histogram, row int32) Histogram {
	if int(row) >= len(t.rows) {
		return h
	}
	r := &t.rows[row]
	for i, used := range r.used {
		for ; used != 0; used &= used - 1 {
			bucket := uint8(64*i + bits.TrailingZeros64(used))
			if count := t.page(r.pages[bucket/pageBuckets])[bucket%pageBuckets]; count != 0 {
				h = append(h, delayCount{bucket, count})
			}
		}
	}
	return h
}

// resized returns n elements that hold anything, in the same buffer if it is large enough.
func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}
