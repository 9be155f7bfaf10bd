package node

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// A process is quiet when it allocates less than quietBytes in a quietPeriod.
	quietPeriod = 10 * time.Second
	quietBytes  = 8 << 20
	// worthTrimming is how much must have been allocated since the last trim.
	worthTrimming = 16 << 20
)

// trimWhenQuiet gives garbage back to the system after a burst. The runtime would
// keep as much again as is live, which doubles the cost of idle sessions.
func trimWhenQuiet(ctx context.Context) {
	ticker := time.NewTicker(quietPeriod)
	defer ticker.Stop()
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	for before, trimmed := uint64(0), uint64(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		metrics.Read(allocated)
		now := allocated[0].Value.Uint64()
		if now-before < quietBytes && now-trimmed > worthTrimming {
			debug.FreeOSMemory()
			trimmed = now
		}
		before = now
	}
}
