package pebblestore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sys/unix"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblefiles"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Report is what Verify finds in a folder, or what Repair has made of it.
type Report struct {
	State pebblefiles.State `json:"state"`
	// Faults are the files that are not as they should be.
	Faults pebblefiles.Faults `json:"faults"`
	// Damage is the records that cannot be decoded, and all that a repair has given up.
	Damage []store.Damage `json:"damage"`
	// SetAside is what a node had already dealt with. The folder is sound without it.
	SetAside []store.Damage `json:"set_aside"`
	// Unmigrated is set if it has an earlier release's records, which are neither decoded nor counted.
	Unmigrated bool `json:"unmigrated"`
	// Messages counts those that can be read, and Unfinished those of them that have not ended.
	Messages   int64 `json:"messages"`
	Unfinished int64 `json:"unfinished"`
}

// Sound reports whether nothing is wrong.
func (r *Report) Sound() bool { return len(r.Faults)+len(r.Damage) == 0 }

// inspect checks the files, and changes nothing.
func (s *Store) inspect(ctx context.Context, depth pebblefiles.Depth) (report Report, err error) {
	folder := s.disk.folder()
	if report.State, report.Faults, err = folder.Check(ctx, depth); err != nil || report.Faults != nil || report.State != pebblefiles.Unlisted {
		return report, err
	}
	if names, err := folder.Names(); len(names) == 0 {
		return report, err
	}
	// Only an earlier release leaves no inventory.
	e, err := s.openPebble(func(o *pebble.Options) { o.ReadOnly = true })
	if err != nil {
		return report, err
	}
	err = e.view(func(v *view) error {
		found, err := v.number(formatKey)
		if found == format {
			report.Faults = pebblefiles.Faults{{File: pebblefiles.InventoryFile, Problem: "is missing"}}
		}
		return err
	})
	return report, errors.Join(err, e.close())
}

// refuseDamaged is the check before a start.
func (s *Store) refuseDamaged() error {
	report, err := s.inspect(context.Background(), pebblefiles.Quick)
	if report.Faults == nil {
		return err
	}
	return fmt.Errorf("it is damaged, and has not been changed: %w; restore a backup, or save what is left with `shortwire store repair %s NEW_DIR`",
		report.Faults, s.disk.dir)
}

// Verify reads all of a folder that no node is using, and changes nothing.
func Verify(ctx context.Context, dir string, options Options) (Report, error) {
	s, report, err := verifyFiles(ctx, dir, options)
	if err != nil || report.Faults != nil {
		return report, err
	}
	if s.engine, err = s.openEngine(true); err != nil {
		return report, err
	}
	return report, errors.Join(s.decodeAll(ctx, &report, nil), s.engine.close())
}

// verifyFiles returns a store that has no engine and no lock, and what its files are like.
func verifyFiles(ctx context.Context, dir string, options Options) (*Store, Report, error) {
	fs := cmp.Or(options.FS, vfs.Default)
	s := newStore(options)
	s.disk = newDisk(pebblefiles.Unlocked(fs), filepath.Clean(dir))
	if fs == vfs.Default && isLocked(s.disk.folder().Path(pebblefiles.LockFile)) {
		return nil, Report{}, fmt.Errorf("the store in %s is in use: stop its node, or work on a backup", dir)
	}
	report, err := s.inspect(ctx, pebblefiles.Thorough)
	if names, _ := s.disk.folder().Names(); (err == nil || errors.Is(err, os.ErrNotExist)) && len(names) == 0 && report.Faults == nil {
		err = fmt.Errorf("there is no store in %s", dir)
	}
	return s, report, err
}

// isLocked asks without taking the lock, which would make or touch its file.
func isLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	return unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK
}

// decodeAll decodes every record. It calls unreadable, unless nil, with those of each page that it could not.
func (s *Store) decodeAll(ctx context.Context, report *Report, unreadable func([]protocol.ID) error) error {
	err := store.EachPage(ctx, s, func(records []store.Record) error {
		var absent []protocol.ID
		for i := range records {
			switch r := &records[i]; {
			case r.Stage == message.Absent:
				absent = append(absent, r.ID)
			case r.Message != nil:
				if report.Messages++; r.Stage != message.Archived {
					report.Unfinished++
				}
			}
		}
		if unreadable == nil || absent == nil {
			return nil
		}
		return unreadable(absent)
	})
	var listed store.DamageLog
	if err = cmp.Or(err, listed.LoadDamage(ctx, s)); err != nil {
		return err
	}
	report.Damage = s.Damage()
	report.SetAside = slices.DeleteFunc(listed.Damage(), func(d store.Damage) bool { return slices.Contains(report.Damage, d) })
	report.Unmigrated, err = query(ctx, s, isUnmigrated)
	return err
}

// Repair makes a sound store in the new folder to, from all that can be read in dir, which it leaves as it is.
func Repair(ctx context.Context, dir, to string, options Options) (Report, error) {
	source, report, err := verifyFiles(ctx, dir, options)
	if err != nil {
		return report, err
	}
	copied := pebblefiles.Folder{FS: cmp.Or(options.FS, vfs.Default), Dir: filepath.Clean(to)}
	if _, err := copied.FS.Stat(copied.Dir); !errors.Is(err, os.ErrNotExist) {
		return report, cmp.Or(err, fmt.Errorf("%s exists already: name a new folder for the repaired copy", to))
	}
	// A copy that is cut short must not be taken for a store.
	draft := pebblefiles.Folder{FS: copied.FS, Dir: copied.Dir + ".unfinished"}
	if _, err := draft.FS.Stat(draft.Dir); err == nil {
		return report, fmt.Errorf("%s is left from a repair that has not finished: remove it first", draft.Dir)
	}
	if err = draft.Make(); err == nil {
		err = repairInto(ctx, source.disk.folder(), draft, options, &report)
	}
	if err != nil {
		return report, errors.Join(err, draft.FS.RemoveAll(draft.Dir))
	}
	return report, draft.MoveTo(copied.Dir)
}

func repairInto(ctx context.Context, from, to pebblefiles.Folder, options Options, report *Report) error {
	lost, err := from.CopyForRepair(ctx, to, report.Faults)
	if err != nil {
		return err
	}
	s := newStore(options)
	if err := s.lockFolder(to.FS, to.Dir); err != nil {
		return err
	}
	if err := s.start(errRepairing); err != nil {
		return errors.Join(err, s.lock.Close())
	}
	err = s.decodeAll(ctx, report, func(ids []protocol.ID) error {
		return s.write(ctx, s.disk.minimum(), func(e *engine, _ *view) error {
			for _, id := range ids {
				e.removeRecord(id)
			}
			return e.finishRecent()
		})
	})
	for _, fault := range lost {
		report.Damage = slices.Insert(report.Damage, 0, damageOf(fault))
	}
	// The report has told of it all, so the copy starts with no trouble.
	if err == nil {
		err = store.Write(ctx, s, &store.Batch{Cleared: []store.EntryRange{{Space: store.Damages}}})
	}
	return errors.Join(err, s.Close())
}

func damageOf(fault pebblefiles.Fault) store.Damage {
	return store.Damage{Where: fault.File, Detail: fault.Problem}
}
