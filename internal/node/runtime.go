package node

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// A process is quiet when it allocates less than quietBytes in a quietPeriod.
	quietPeriod = 10 * time.Second
	quietBytes  = 8 << 20
	// worthTrimming is how much must have been allocated since the last trim.
	worthTrimming = 16 << 20
)

// ballast is never touched, and so takes no memory itself. It lets as much more garbage
// gather between collections, which a small heap would have several times a second.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 64<<20) })

// tuneRuntime leaves alone what the operator has set.
func tuneRuntime() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast()
	}
	// One goroutine is mostly in a sync, and keeps its place meanwhile.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.SetDefaultGOMAXPROCS()
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	}
}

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
