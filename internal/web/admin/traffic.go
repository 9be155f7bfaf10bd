package admin

import (
	"context"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
)

// Actual shares are those of the last 20 to 30 seconds.
const (
	readingEvery = 10 * time.Second
	readingsKept = 3
)

// traffic remembers earlier readings of the committer's counts by route and channel.
type traffic struct {
	mu       sync.Mutex
	readings []reading
}

type reading struct {
	at      time.Time
	claimed map[committer.Flow]uint64
}

func (t *traffic) follow(ctx context.Context, from *committer.Committer) {
	for ticks := time.Tick(readingEvery); ; {
		t.mu.Lock()
		t.readings = append(t.readings[max(0, len(t.readings)-readingsKept+1):], reading{time.Now(), from.Flows()})
		t.mu.Unlock()
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

// recent returns the messages claimed since the oldest reading.
func (t *traffic) recent(from *committer.Committer) (claimed map[committer.Flow]uint64, since time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	claimed = from.Flows()
	if len(t.readings) == 0 {
		return claimed, since
	}
	for flow, before := range t.readings[0].claimed {
		claimed[flow] -= before
	}
	return claimed, t.readings[0].at
}
