package config

import (
	"bytes"
	"context"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

const (
	pollInterval = 200 * time.Millisecond
	// settleTime is how long content must stay the same to count as fully written.
	settleTime = 2 * pollInterval
	// absenceTime is the same for an empty or missing file, which is more often
	// a step in saving it.
	absenceTime = 2 * time.Second
)

// Watch loads the file each time that its content changes and settles, and
// passes the outcome to apply, one call at a time, until ctx ends. It returns at
// once. Changes count from that moment, so call it before Load to miss none.
// The returned function asks for a load even without a change, as on SIGHUP.
func Watch(ctx context.Context, path string, apply func(*model.Config, error)) (reload func()) {
	current := readFile(path)
	w := &watcher{path: path, apply: apply, applied: current, seen: current}
	forced := make(chan struct{}, 1)
	go w.run(ctx, forced)
	return func() {
		select {
		case forced <- struct{}{}:
		default:
		}
	}
}

// watcher polls the content, which works the same for writes in place, renames,
// swapped symbolic links and network file systems.
type watcher struct {
	path          string
	apply         func(*model.Config, error)
	applied, seen file
	seenSince     time.Time
}

func (w *watcher) run(ctx context.Context, forced <-chan struct{}) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-forced:
			w.load(readFile(w.path))
		case now := <-ticker.C:
			w.poll(now)
		}
	}
}

func (w *watcher) poll(now time.Time) {
	current, wait := readFile(w.path), settleTime
	if current.err != nil {
		wait = absenceTime
	}
	if !bytes.Equal(current.text, w.seen.text) {
		w.seen, w.seenSince = current, now
	} else if now.Sub(w.seenSince) >= wait && !bytes.Equal(current.text, w.applied.text) {
		w.load(current)
	}
}

func (w *watcher) load(current file) {
	w.applied, w.seen = current, current
	w.apply(current.parse())
}
