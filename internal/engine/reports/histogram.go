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
