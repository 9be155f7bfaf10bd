package admin

import (
	"bytes"
	"io"
	"regexp"

	"github.com/VictoriaMetrics/metrics"
)

// The library's names for the process and the Go runtime. Its histograms are left
// out, because their buckets are not Prometheus's.
var (
	processLine = regexp.MustCompile(`^(# (?:HELP|TYPE) )?((?:process_(?:cpu_seconds_total|resident_memory_bytes|` +
		`virtual_memory_bytes|start_time_seconds|open_fds|max_fds)|go_(?:goroutines|threads|` +
		`memstats_(?:heap_inuse_bytes|alloc_bytes_total|next_gc_bytes)))\s)`)
	prefixedLine = []byte("${1}shortwire_${2}")
)

func getMetrics(c *call) error {
	c.w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	c.Metrics.WritePrometheus(c.w)
	writeProcessMetrics(c.w)
	return nil
}

func writeProcessMetrics(w io.Writer) {
	var all bytes.Buffer
	metrics.WriteProcessMetrics(&all)
	metrics.WriteFDMetrics(&all)
	for line := range bytes.Lines(all.Bytes()) {
		if processLine.Match(line) {
			_, _ = w.Write(processLine.ReplaceAll(line, prefixedLine)) // A caller that has gone needs no answer.
		}
	}
}
