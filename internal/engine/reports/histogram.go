package reports

import (
	"math"
	"time"
)

// Bucket b holds the delays above shortestDelay × bucketRatio^(b-1), up to shortestDelay × bucketRatio^b.
// The views of PostgreSQL have the same numbers.
const (
	shortestDelay = time.Millisecond
	bucketRatio   = 1.1
	buckets       = 256
)

// DelayBucket is where a time to deliver is counted.
func DelayBucket(delay time.Duration) uint8 {
	ratio := float64(max(delay, shortestDelay)) / float64(shortestDelay)
	return uint8(min(math.Ceil(math.Log(ratio)*(1/math.Log(bucketRatio))), buckets-1))
}

// middleOf is within 5% of every delay in a bucket.
func middleOf(bucket uint8) time.Duration {
	return time.Duration(float64(shortestDelay) * math.Pow(bucketRatio, float64(bucket)-0.5))
}

// Histogram counts deliveries by how long they took, in the order of the buckets.
type Histogram []delayCount

// delayCount is a bucket's count. Within a table it belongs to a row.
type delayCount struct {
	row    int32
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

// delayList gathers the histograms of a table's rows, in no order until it is sorted.
type delayList struct {
	counts, spare []delayCount
	// ends has, after sort, where each row's counts end.
	ends   []int32
	sorted int
}

// sortIfLong keeps memory in proportion to the distinct counts.
func (l *delayList) sortIfLong(rows int) {
	if len(l.counts) > 2*l.sorted+4*rows+1<<16 {
		l.sort(rows)
	}
}

// sort leaves one count for each row and bucket, and none that is 0.
func (l *delayList) sort(rows int) {
	if len(l.ends) == rows && l.sorted == len(l.counts) {
		return
	}
	l.ends, l.spare = resized(l.ends, rows), resized(l.spare, len(l.counts))
	clear(l.ends)
	for _, each := range l.counts {
		l.ends[each.row]++
	}
	var start int32
	for row, length := range l.ends {
		l.ends[row], start = start, start+length
	}
	for _, each := range l.counts {
		l.spare[l.ends[each.row]] = each
		l.ends[each.row]++
	}
	l.counts, start = l.counts[:0], 0
	var sums [buckets]int64
	for row, end := range l.ends {
		lowest, highest := buckets, -1
		for _, each := range l.spare[start:end] {
			sums[each.bucket] += each.count
			lowest, highest = min(lowest, int(each.bucket)), max(highest, int(each.bucket))
		}
		for bucket := lowest; bucket <= highest; bucket++ {
			if sums[bucket] != 0 {
				l.counts, sums[bucket] = append(l.counts, delayCount{int32(row), uint8(bucket), sums[bucket]}), 0
			}
		}
		l.ends[row], start = int32(len(l.counts)), end
	}
	l.sorted = len(l.counts)
}

// of returns a row's histogram, after sort.
func (l *delayList) of(row int32) Histogram {
	if row == 0 {
		return l.counts[:l.ends[0]]
	}
	return l.counts[l.ends[row-1]:l.ends[row]]
}

// resized returns n elements that hold anything, in the same buffer if it is large enough.
func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}
