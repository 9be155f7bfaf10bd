package pebblefiles

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/wal"
)

// MarkBackup gives the folder a new name as a backup, so that what waits in it is in doubt when it starts.
func (f Folder) MarkBackup() error { return f.Write(BackupFile, []byte(rand.Text())) }

// CopyForRepair fills an empty folder with all that can be used of this one, so that Pebble opens it.
// Damaged data files are set aside there. It returns what has been lost of the logs and the MANIFEST.
func (f Folder) CopyForRepair(ctx context.Context, to Folder, faults Faults) (lost Faults, _ error) {
	names, err := f.Names()
	if err != nil {
		return nil, err
	}
	list, _ := f.readInventory(names) // Without it, the folder is copied as if it had none.
	r := repair{from: f, to: to, list: list}
	if list.Files == nil {
		for _, name := range names {
			list.Files = append(list.Files, listedFile{Name: name})
		}
	}
	for _, file := range list.Files {
		if err := errors.Join(ctx.Err(), r.copyFile(file, faults.has(file.Name))); err != nil {
			return nil, err
		}
	}
	for _, step := range []func() error{r.copyPending, r.restoreMarkers, r.checkManifest, r.cutLogs, to.MarkOpening} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if r.lost != nil || faults.has(BackupFile) {
		err = to.MarkBackup()
	}
	if err == nil {
		_, err = to.SetAside(nil)
	}
	return r.lost, err
}

type repair struct {
	from, to Folder
	list     inventory
	manifest manifest
	// incomplete are the listed files that could not be made whole.
	incomplete []string
	lost       Faults
}

func (r *repair) copyFile(file listedFile, faulty bool) error {
	// Pebble writes its options afresh.
	if file.Name == spareManifest || strings.HasPrefix(file.Name, optionsPrefix) {
		return nil
	}
	data, err := r.from.Read(file.Name)
	if err != nil && !isAbsent(err) {
		return err
	}
	whole := func(data []byte) bool {
		return file.Sum != nil && int64(len(data)) == file.Size && checksum(data) == *file.Sum
	}
	if faulty && strings.HasPrefix(file.Name, manifestPrefix) {
		if spare, _ := r.from.Read(spareManifest); whole(spare) {
			data = spare
		}
	}
	// Over a whole file a checksum can point to the wrong bit. The records' own then still show the damage.
	if faulty && !whole(data) && (file.Sum == nil || int64(len(data)) != file.Size || IsData(file.Name) || !correctBit(data, *file.Sum)) {
		r.incomplete = append(r.incomplete, file.Name)
	}
	return r.to.Write(file.Name, data)
}

// copyPending carries over a salvage that was cut short.
func (r *repair) copyPending() error {
	names, err := r.from.pending()
	for i := 0; i < len(names) && err == nil; i++ {
		var data []byte
		if data, err = r.from.Aside().Read(names[i] + pendingSuffix); err == nil {
			err = errors.Join(r.to.Aside().Make(), r.to.Aside().Write(names[i]+pendingSuffix, data))
		}
	}
	return err
}

func (r *repair) restoreMarkers() error {
	names, err := r.to.Names()
	if err == nil && newest(names, formatMarker) == "" {
		err = r.to.Write(formatMarker+"000001."+pebble.FormatValueSeparation.String(), nil)
	}
	if manifest := newest(names, manifestPrefix); err == nil && currentManifest(names) == "" && manifest != "" {
		err = r.to.Write(manifestMarker+"000001."+manifest, nil)
	}
	return err
}

// checkManifest settles for the sound start of a MANIFEST that has lost its end.
func (r *repair) checkManifest() error {
	names, err := r.to.Names()
	if err == nil && currentManifest(names) == "" {
		err = Fault{manifestPrefix + "*", missing}
	}
	if err == nil {
		r.manifest, err = r.to.readManifest(names)
	}
	if _, faulty := errors.AsType[Fault](err); faulty {
		return fmt.Errorf("%w, and no table can be read without it: restore a backup", err)
	}
	if err != nil {
		return err
	}
	if needed := r.manifest.neededLog(r.list); slices.Contains(r.incomplete, r.manifest.name) {
		r.lost = append(r.lost, Fault{r.manifest.name, "has lost its end; given up: the tables that were written after that"})
	} else if needed != "" && !slices.Contains(names, needed) || !slices.ContainsFunc(names, IsLog) {
		r.lost = append(r.lost, Fault{logName(r.manifest.oldestLog), "is missing; given up: the changes that were in no table yet"})
	}
	return nil
}

// cutLogs ends the logs at their first damage. What follows it would make no sense without what was lost.
func (r *repair) cutLogs() error {
	names, err := r.to.Names()
	if err != nil {
		return err
	}
	logs := slices.DeleteFunc(names, func(name string) bool {
		number, _, ok := wal.ParseLogFilename(name)
		return !ok || uint64(number) < r.manifest.oldestLog
	})
	var faults Faults
	offset, err := r.to.readLogs(r.manifest.oldestLog)
	if err = faults.note(err); err != nil {
		return err
	}
	first := slices.IndexFunc(logs, func(name string) bool { return faults.has(name) || slices.Contains(r.incomplete, name) })
	if first < 0 {
		return nil
	}
	r.lost = append(r.lost, Fault{logs[first], "is incomplete; given up: the newest changes, from the damage on"})
	data, err := r.to.Read(logs[first])
	if err == nil && faults.has(logs[first]) {
		err = r.to.Write(logs[first], data[:min(offset, int64(len(data)))])
	}
	for _, name := range logs[first+1:] {
		err = errors.Join(err, r.to.FS.Remove(r.to.Path(name)))
	}
	return err
}
