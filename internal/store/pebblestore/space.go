package pebblestore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store/pebblefiles"
)

// compact cannot be cancelled once it has begun: Pebble 2.1 panics when it comes to run
// a compaction that it had already picked and whose context has since ended.
func (e *engine) compact(ctx context.Context, keys span) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return e.db.Compact(context.WithoutCancel(ctx), keys.from, keys.to, false)
}

// compactGarbage gives back the space of what was deleted whole. Pebble would wait for new writes.
func (e *engine) compactGarbage(ctx context.Context) error {
	e.mu.Lock()
	garbage := e.garbage
	e.garbage = nil
	e.mu.Unlock()
	e.fs.freeing.Store(len(garbage) > 0)
	defer e.fs.freeing.Store(false)
	slices.SortFunc(garbage, func(a, b span) int { return bytes.Compare(a.from, b.from) })
	for len(garbage) > 0 && !e.readOnly {
		run := garbage[0]
		// The steps of one sweep are one span.
		for garbage = garbage[1:]; len(garbage) > 0 && run.to[0] != entryTable && garbage[0].from[0] == run.to[0]; garbage = garbage[1:] {
			run.to = slices.MaxFunc([][]byte{run.to, garbage[0].to}, bytes.Compare)
		}
		if err := e.compact(ctx, run); err != nil {
			e.mu.Lock()
			e.garbage = append(append(e.garbage, run), garbage...)
			e.mu.Unlock()
			return err
		}
	}
	return nil
}

// eraseTexts clears the files of the texts that have been dropped: the tables by
// compacting theirs, and the logs, which Pebble would keep for reuse, by removing them.
func (e *engine) eraseTexts(ctx context.Context) error {
	e.mu.Lock()
	dropped := e.draft.droppedText && !e.readOnly
	e.draft.droppedText = false
	e.mu.Unlock()
	if !dropped {
		return nil
	}
	err := cmp.Or(e.renewLogs(), e.compact(ctx, wholeTable(textTable)))
	if err != nil {
		e.mu.Lock()
		e.draft.droppedText = true
		e.mu.Unlock()
	}
	return err
}

// renewLogs removes every log. Even one with no records may be an old one reused, and still have its bytes.
func (e *engine) renewLogs() error {
	// A backup that is under way needs the logs that it has listed.
	e.fs.disk.backingUp.Lock()
	defer e.fs.disk.backingUp.Unlock()
	return e.fs.replaceLogs(e.db.Flush)
}

// replaceLogs runs a flush that begins a new log, and removes all the logs from before it.
func (f *failStop) replaceLogs(flush func() error) error {
	f.freshLogs.Store(true)
	defer f.freshLogs.Store(false)
	names, err := f.List(f.disk.dir)
	if err = cmp.Or(err, flush()); err != nil {
		return err
	}
	for _, name := range names {
		if pebblefiles.IsLog(name) {
			if err := f.Remove(f.PathJoin(f.disk.dir, name)); err != nil && !errors.Is(err, os.ErrNotExist) {
				return err
			}
		}
	}
	// Until the folder is synced, a power cut could bring them back.
	return pebblefiles.Folder{FS: f, Dir: f.disk.dir}.Sync()
}
