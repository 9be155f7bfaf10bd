// Package pebblefiles checks and repairs the files of an embedded store. It knows Pebble's
// files, and nothing of the keys in them.
//
// Pebble takes a short log or MANIFEST for the mark of a crash, and a folder with no marker
// for a new one. It then deletes the tables that it does not know. So a folder is checked
// before Pebble may write to it.
package pebblefiles

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	// BackupFile holds a backup's random name, and stays in the folder after a restore.
	BackupFile = "BACKUP"
	// InventoryFile says how the folder was left, and what it then held.
	InventoryFile = "INVENTORY"
	// LockFile is Pebble's, and is empty.
	LockFile = "LOCK"
	// spareManifest is a copy for repairs, since no table can be read without the MANIFEST.
	spareManifest = "SPARE-MANIFEST"

	manifestPrefix, optionsPrefix = "MANIFEST-", "OPTIONS-"
	manifestMarker, formatMarker  = "marker.manifest.", "marker.format-version."
	logSuffix                     = ".log"
	tableSuffix, blobSuffix       = ".sst", ".blob"

	privateFolder = 0o700
	missing       = "is missing"
)

// Folder is where a store's files are.
type Folder struct {
	FS  vfs.FS
	Dir string
}

// Fault is what is wrong with one file.
type Fault struct {
	File string `json:"file"`
	// Problem follows the file's name in a sentence.
	Problem string `json:"problem"`
}

func (f Fault) Error() string { return f.File + " " + f.Problem }

// Faults is the error of a folder that is damaged.
type Faults []Fault

func (all Faults) Error() string {
	const mostShown = 10
	var shown []string
	for _, fault := range all[:min(len(all), mostShown)] {
		shown = append(shown, fault.Error())
	}
	if len(all) > mostShown {
		shown = append(shown, fmt.Sprintf("and %d more", len(all)-mostShown))
	}
	return strings.Join(shown, "; ")
}

func (all Faults) has(file string) bool {
	return slices.ContainsFunc(all, func(f Fault) bool { return f.File == file })
}

// note keeps an error that is a Fault, unless its file has one already, and returns any other.
func (all *Faults) note(err error) error {
	fault, ok := errors.AsType[Fault](err)
	if !ok {
		return err
	}
	if !all.has(fault.File) {
		*all = append(*all, fault)
	}
	return nil
}

// IsData tells the files that hold keys and values, each block of which has a checksum.
func IsData(name string) bool { return strings.HasSuffix(name, tableSuffix) || IsBlob(name) }

// IsBlob tells the files that hold large values apart from their keys.
func IsBlob(name string) bool { return strings.HasSuffix(name, blobSuffix) }

// IsLog tells Pebble's logs from other files that end in .log, such as an operator's.
func IsLog(name string) bool { return strings.HasSuffix(name, logSuffix) && isStoreFile(name) }

var pebbleName = regexp.MustCompile(`^(\d+\.(sst|blob|log)|(MANIFEST|OPTIONS)-\d+|marker\.(manifest\.\d+\.MANIFEST-|format-version\.\d+\.)\d+)$`)

func isStoreFile(name string) bool {
	return name == BackupFile || name == spareManifest || pebbleName.MatchString(name)
}

// Names lists the store's files, in the order of their numbers within each kind.
func (f Folder) Names() ([]string, error) {
	names, err := f.FS.List(f.Dir)
	names = slices.DeleteFunc(names, func(name string) bool { return !isStoreFile(name) })
	slices.SortFunc(names, byNumber)
	return names, err
}

// byNumber allows for numbers that have outgrown their six digits.
func byNumber(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

// newest returns the last of some sorted names that has a prefix, or nothing.
func newest(names []string, prefix string) string {
	for _, name := range slices.Backward(names) {
		if strings.HasPrefix(name, prefix) {
			return name
		}
	}
	return ""
}

// Path returns the path of a file in the folder.
func (f Folder) Path(name string) string { return f.FS.PathJoin(f.Dir, name) }

// Read returns a whole file.
func (f Folder) Read(name string) ([]byte, error) {
	file, err := f.FS.Open(f.Path(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// Write replaces a file at a stroke, and so that it survives a power cut. A hard link to the old one keeps that.
func (f Folder) Write(name string, data []byte) error {
	draft := f.Path("DRAFT")
	file, err := f.FS.Create(draft, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	// A file system may scramble what it is given to write.
	_, err = file.Write(slices.Clone(data))
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := f.FS.Rename(draft, f.Path(name)); err != nil {
		return err
	}
	return f.Sync()
}

// Sync makes the creation and removal of files last through a power cut.
func (f Folder) Sync() error {
	dir, err := f.FS.OpenDir(f.Dir)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Make makes the folder and its parents so that they survive a power cut.
func (f Folder) Make() error {
	parent := Folder{f.FS, f.FS.PathDir(f.Dir)}
	if _, err := f.FS.Stat(f.Dir); !isAbsent(err) || parent.Dir == f.Dir {
		return err
	}
	if err := errors.Join(parent.Make(), f.FS.MkdirAll(f.Dir, privateFolder)); err != nil {
		return err
	}
	return parent.Sync()
}

// MoveTo gives the folder another name beside its own.
func (f Folder) MoveTo(dir string) error {
	if err := f.FS.Rename(f.Dir, dir); err != nil {
		return err
	}
	return Folder{f.FS, f.FS.PathDir(dir)}.Sync()
}
