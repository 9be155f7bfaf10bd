package bench

import (
	"math"
	"math/bits"
	"sync/atomic"
	"time"
)

// precision is the bits kept of each value, which makes it right within 2%.
const precision = 6

// Latency is the percentiles of a set of times.
type Latency struct {
	P50 time.Duration `json:"p50_ns,format:nano"`
	P90 time.Duration `json:"p90_ns,format:nano"`
	P99 time.Duration `json:"p99_ns,format:nano"`
	Max time.Duration `json:"max_ns,format:nano"`
}

// histogram counts times in constant memory. It is safe for concurrent use.
type histogram struct {
	buckets [64 << precision]atomic.Int64
}

func (h *histogram) add(d time.Duration) {
	value := uint64(max(d, 0))
	shift := max(bits.Len64(value)-precision-1, 0)
	h.buckets[shift<<precision+int(value>>shift)].Add(1)
}

func (h *histogram) count() (total int64) {
	for i := range h.buckets {
		total += h.buckets[i].Load()
	}
	return total
}

// quantile returns the top of the bucket that holds a quantile, or 0 when empty.
func (h *histogram) quantile(q float64) time.Duration {
	left := int64(math.Ceil(q * float64(h.count())))
	for i := range h.buckets {
		if left -= h.buckets[i].Load(); left <= 0 {
			shift := max(i>>precision-1, 0)
			return time.Duration(i-shift<<precision+1)<<shift - 1
		}
	}
	return 0
}

func (h *histogram) latency() Latency {
	return Latency{h.quantile(0.5), h.quantile(0.9), h.quantile(0.99), h.quantile(1)}
}
