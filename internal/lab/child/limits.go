package child

import (
	"context"
	"fmt"
	"time"
)

// Limits are for one gateway, and need no privileges.
type Limits struct {
	// Memory, in bytes, is only told to the program. WatchPeak holds it to that.
	Memory      int64
	Descriptors int
}

// Start is the function Start within the limits. A shell lowers the hard limit on
// descriptors too, which a Go program would otherwise rise to, and then becomes the program.
func (l Limits) Start(dir, program string, args ...string) (*Process, error) {
	script := fmt.Sprintf(`ulimit -n %d && exec "$@"`, l.Descriptors)
	return StartWith([]string{fmt.Sprint("GOMEMLIMIT=", l.Memory)}, dir, "sh", append([]string{"-c", script, "sh", program}, args...)...)
}

// WatchPeak returns the most that the program had resident, in bytes, once it or ctx has
// ended. It kills a program that passes limit.
//
// The peak that the system gives with an exit status will not do: it starts at that of the parent.
func (p *Process) WatchPeak(ctx context.Context, limit int64) (peak int64) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		if usage, err := p.Usage(); err == nil { // An error means that it is ending.
			peak = max(peak, usage.Peak)
		}
		if peak > limit {
			p.Kill()
		}
		select {
		case <-ticker.C:
		case <-p.ended:
			return peak
		case <-ctx.Done():
			return peak
		}
	}
}
