package pebblestore

import (
	"context"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/store/pebblefiles"
)

const (
	scrubEvery = 7 * 24 * time.Hour
	// scrubRate is in bytes a second, and leaves the disk to the messages.
	scrubRate = 16 << 20
	// A file that was being written when it was listed is whole after scrubSettle.
	scrubSettle = time.Hour
)

// scrub reads every data file after a start, and again each week, so that damage is found
// before it is needed or backed up. It begins with some files that are known to be whole.
func (s *Store) scrub(ctx context.Context, names []string) {
	folder := s.disk.folder()
	for wait := time.Second; pause.For(ctx, wait) == nil; wait = scrubSettle {
		for _, name := range names {
			if !pebblefiles.IsData(name) {
				continue
			}
			// A file may have been compacted away since, and a failing disk shows elsewhere.
			size, err := folder.CheckData(name)
			s.salvageFound(err)
			if pause.For(ctx, time.Duration(size)*time.Second/scrubRate) != nil {
				return
			}
		}
		if pause.For(ctx, scrubEvery) != nil {
			return
		}
		names, _ = folder.Names()
	}
}

// salvageFound has a file salvaged whose damage was found outside the engine.
func (s *Store) salvageFound(err error) {
	if !pebblefiles.IsDamage(err) {
		return
	}
	s.life.Lock()
	s.nextRetry = time.Time{}
	if s.engine != nil {
		s.engine.fs.fail(err)
	}
	s.life.Unlock()
	s.reopen()
}
