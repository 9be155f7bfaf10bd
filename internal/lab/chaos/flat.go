package chaos

import "slices"

// gauge is a metric that must not grow under a steady load.
type gauge struct {
	series string
	// slack is the growth that is noise however small the gauge is.
	slack float64
}

const descriptors = "shortwire_process_open_fds"

var gauges = []gauge{
	{"shortwire_process_resident_memory_bytes", 8 << 20},
	{"shortwire_go_goroutines", 10},
	{descriptors, 10},
}

// flat compares the medians of the last two thirds. The first is left for caches to fill.
func (g gauge) flat(samples []float64) (before, after float64, ok bool) {
	const tolerance = 1.1
	third := len(samples) / 3
	before, after = median(samples[third:2*third]), median(samples[2*third:])
	return before, after, before > 0 && after <= before*tolerance+g.slack
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }
