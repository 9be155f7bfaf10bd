package pebblefiles

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2/record"
	"github.com/cockroachdb/pebble/v2/wal"
)

// Depth is how much of a folder a check reads.
type Depth bool

// Quick reads no data file, unless the folder is a backup. So its time does not grow with history.
const Quick, Thorough Depth = false, true

// Check returns how the folder was left, and what is wrong with it. It changes nothing.
func (f Folder) Check(ctx context.Context, depth Depth) (_ State, faults Faults, _ error) {
	names, err := f.Names()
	if err != nil {
		return "", nil, err
	}
	list, err := f.readInventory(names)
	if err = faults.note(err); err != nil {
		return "", nil, err
	}
	files := list.Files
	if files == nil {
		if err := f.checkStructure(&faults, names, list); err != nil {
			return "", nil, err
		}
		if depth == Thorough {
			// A MANIFEST that cannot be read is among the faults already.
			live, _ := f.Contents()
			files = live.listed()
		}
	}
	listed := map[string]bool{}
	for _, file := range files {
		listed[file.Name] = true
		if err := errors.Join(ctx.Err(), faults.note(f.compare(file, depth == Thorough || file.Sum != nil))); err != nil {
			return "", nil, err
		}
	}
	for _, name := range names {
		if list.Files != nil && !listed[name] {
			faults = append(faults, Fault{name, "is not in the inventory: it belongs to another copy of the store"})
		}
	}
	return list.State, faults, nil
}

// checkStructure checks a folder that has no list of files against its MANIFEST, and allows for all that a crash can leave.
func (f Folder) checkStructure(faults *Faults, names []string, list inventory) error {
	options := newest(names, optionsPrefix)
	// Pebble makes a MANIFEST, its marker, a log, the format's marker and the options, in that order.
	used := options != "" || list.State == Running
	if currentManifest(names) == "" {
		if used || slices.ContainsFunc(names, func(name string) bool { return IsData(name) || IsLog(name) }) || len(names) > 0 && list.State != Opening {
			*faults = append(*faults, Fault{manifestMarker + "*", missing})
		}
		return nil
	}
	m, err := f.readManifest(names)
	if err != nil {
		return faults.note(err)
	}
	if newest(names, formatMarker) == "" && (used || list.State != Opening) {
		*faults = append(*faults, Fault{formatMarker + "*", missing})
	}
	if err := faults.note(f.checkOptions(options)); err != nil {
		return err
	}
	live, err := f.Contents()
	if err != nil {
		return faults.note(err)
	}
	before := len(*faults)
	for _, file := range live.listed() {
		if err := faults.note(f.compare(file, false)); err != nil {
			return err
		}
	}
	if needed := m.neededLog(list); needed != "" && !slices.Contains(names, needed) {
		*faults = append(*faults, Fault{needed, "is missing, or else " + m.name + " has lost its end"})
	} else if !slices.ContainsFunc(names, IsLog) && (used || list.State != Opening) {
		*faults = append(*faults, Fault{"*" + logSuffix, "is missing: the folder has no log at all"})
	}
	// A torn end is normal as long as all that the rest names is still there.
	if m.torn && len(*faults) > before {
		*faults = slices.Insert(*faults, 0, Fault{m.name, "is cut short or damaged"})
	}
	_, err = f.readLogs(m.oldestLog)
	return faults.note(err)
}

// neededLog names a log that must exist, if one is known.
func (m *manifest) neededLog(list inventory) string {
	switch {
	case list.State == Running && m.oldestLog == list.OpenedAt:
		return list.FirstLog
	case list.State == Running, list.State == Unlisted && m.torn:
		return logName(m.oldestLog)
	}
	return ""
}

func logName(number uint64) string { return fmt.Sprintf("%06d%s", number, logSuffix) }

func (f Folder) checkOptions(name string) error {
	if name == "" {
		return nil
	}
	text, err := f.Read(name)
	if err == nil && defaults().CheckCompatibility(f.Dir, string(text)) != nil {
		return Fault{name, "cannot be understood"}
	}
	return err
}

// readLogs reads the logs from a number on. With a Fault, it gives the offset of the first record that is lost.
func (f Folder) readLogs(from uint64) (offset int64, _ error) {
	logs, err := wal.Scan(wal.Dir{FS: f.FS, Dirname: f.Dir})
	if err != nil {
		return 0, err
	}
	for i, log := range logs {
		if uint64(log.Num) < from {
			continue
		}
		offset, err := readToEnd(log.OpenForRead())
		// Pebble reads on past a bad record, and reports a torn end unless a later one shows that it had been synced.
		torn := errors.Is(err, record.ErrUnexpectedEOF)
		switch {
		case errors.Is(err, io.EOF), torn && i == len(logs)-1:
		case record.IsInvalidRecord(err):
			return offset, Fault{logName(uint64(log.Num)), fmt.Sprintf("is damaged at byte %d", offset)}
		default:
			return 0, err
		}
	}
	return 0, nil
}

func readToEnd(log wal.Reader) (offset int64, _ error) {
	defer log.Close()
	for {
		_, at, err := log.NextRecord()
		if err != nil {
			return at.Physical, err
		}
	}
}
