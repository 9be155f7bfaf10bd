package pebblefiles

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"strings"
)

// State is how a folder was left.
type State string

// The states. A folder that is Opening or Running, and that no process holds, is that of a crash.
const (
	// Unlisted is a folder with no inventory, such as one of an earlier release.
	Unlisted State = "unlisted"
	Opening  State = "opening"
	Running  State = "running"
	Stopped  State = "stopped"
	Backup   State = "backup"
)

// inventory is stored as JSON, followed by a line with the checksum of that.
type inventory struct {
	State State `json:"state"`
	// Options names the file that Pebble replaces whenever it opens the folder to write.
	Options string `json:"options,omitzero"`
	// OpenedAt is the MANIFEST's oldest needed log after the opening, a number that Pebble
	// may never give to a file. FirstLog is the log that it began with instead.
	OpenedAt uint64 `json:"opened_at,omitzero"`
	FirstLog string `json:"first_log,omitzero"`
	// Files is only for a folder that does not change.
	Files []listedFile `json:"files,omitzero"`
}

type listedFile struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	// Sum is absent from a stopped store's data files, which would take too long to read.
	Sum *uint32 `json:"crc32c,omitzero"`
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) }

const sumLineLength = len("\n01234567\n")

func sumLine(text []byte) []byte { return fmt.Appendf(nil, "\n%08x\n", checksum(text)) }

func (f Folder) writeInventory(list inventory) error {
	text, err := json.MarshalIndent(list, "", "\t")
	if err != nil {
		return err
	}
	return f.Write(InventoryFile, append(text, sumLine(text)...))
}

func (f Folder) readInventory(names []string) (inventory, error) {
	list := inventory{State: Unlisted}
	data, err := f.Read(InventoryFile)
	switch text := data[:max(len(data)-sumLineLength, 0)]; {
	case isAbsent(err) && slices.Contains(names, BackupFile):
		return list, Fault{InventoryFile, missing}
	case isAbsent(err):
		return list, nil
	case err != nil:
		return list, err
	case !bytes.Equal(data[len(text):], sumLine(text)) || json.Unmarshal(text, &list) != nil:
		return inventory{State: Unlisted}, Fault{InventoryFile, "does not match its checksum"}
	}
	// An earlier release has opened the folder since, if only to refuse it.
	if list.Options != "" && !slices.Contains(names, list.Options) && byNumber(newest(names, optionsPrefix), list.Options) > 0 {
		return inventory{State: Opening}, nil
	}
	return list, nil
}

// MarkOpening must come before Pebble opens the folder to write.
func (f Folder) MarkOpening() error {
	if err := f.writeInventory(inventory{State: Opening}); err != nil {
		return err
	}
	if err := f.FS.Remove(f.Path(spareManifest)); !isAbsent(err) {
		return err
	}
	return nil
}

// MarkRunning must come after Pebble has opened the folder, and before anything is written.
func (f Folder) MarkRunning() error {
	names, err := f.Names()
	if err != nil {
		return err
	}
	m, err := f.readManifest(names)
	if err != nil {
		return err
	}
	list := inventory{State: Running, Options: newest(names, optionsPrefix), OpenedAt: m.oldestLog}
	for _, name := range names {
		if IsLog(name) {
			list.FirstLog = name
		}
	}
	return f.writeInventory(list)
}

// ListFiles writes the inventory of a folder that is Stopped or a Backup. A backup is read whole, and may give Faults.
func (f Folder) ListFiles(state State) error {
	names, err := f.Names()
	if err != nil {
		return err
	}
	var faults Faults
	if state == Backup {
		if err := f.checkStructure(&faults, names, inventory{State: Unlisted}); err != nil {
			return err
		}
	}
	manifest, err := f.Read(currentManifest(names))
	if err == nil {
		err = f.Write(spareManifest, manifest)
	}
	list := inventory{State: state, Options: newest(names, optionsPrefix)}
	for _, name := range append(names, spareManifest) {
		if err != nil {
			return err
		}
		var file listedFile
		file, err = f.describe(name, state == Backup || !IsData(name))
		list.Files, err = append(list.Files, file), faults.note(err)
	}
	if err != nil {
		return err
	}
	if faults != nil {
		return faults
	}
	return f.writeInventory(list)
}

// describe gives a file's size. If it reads the file, it also gives its checksum, and checks a data file's blocks.
func (f Folder) describe(name string, read bool) (listedFile, error) {
	if !read {
		info, err := f.FS.Stat(f.Path(name))
		if err != nil {
			return listedFile{}, err
		}
		return listedFile{Name: name, Size: info.Size()}, nil
	}
	data, err := f.Read(name)
	if err == nil && IsData(name) {
		err = checkBlocks(name, data)
	}
	return listedFile{name, int64(len(data)), new(checksum(data))}, err
}

// compare returns a Fault if a file is not as listed.
func (f Folder) compare(listed listedFile, read bool) error {
	found, err := f.describe(listed.Name, read)
	_, faulty := errors.AsType[Fault](err)
	switch {
	case isAbsent(err):
		return Fault{listed.Name, missing}
	case err != nil && !faulty:
		return err
	case found.Size != listed.Size:
		return Fault{listed.Name, fmt.Sprintf("has %d bytes, and should have %d", found.Size, listed.Size)}
	case read && listed.Sum != nil && *found.Sum != *listed.Sum:
		return Fault{listed.Name, "does not match its checksum"}
	}
	return err
}

// currentManifest returns the name that ends the newest marker's.
func currentManifest(names []string) string {
	marker := newest(names, manifestMarker)
	return marker[strings.LastIndexByte(marker, '.')+1:]
}
