package pebblefiles

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/record"
	"github.com/cockroachdb/pebble/v2/vfs"
	"google.golang.org/protobuf/encoding/protowire"
)

// RemoveOldManifests leaves only the MANIFEST that is in use.
func (f Folder) RemoveOldManifests() error {
	names, err := f.Names()
	for _, name := range names {
		if strings.HasPrefix(name, manifestPrefix) && byNumber(name, currentManifest(names)) < 0 {
			if err := f.FS.Remove(f.Path(name)); err != nil && !isAbsent(err) {
				return err
			}
		}
	}
	return err
}

// manifest is what Pebble does not tell of its MANIFEST.
type manifest struct {
	name string
	// oldestLog is the first log whose changes are not all in tables.
	oldestLog uint64
	// torn is set if it ends in a record that cannot be read, where Pebble stops without a word.
	torn bool
}

func (f Folder) readManifest(names []string) (manifest, error) {
	m := manifest{name: currentManifest(names)}
	data, err := f.Read(m.name)
	if isAbsent(err) {
		return m, Fault{m.name, missing}
	}
	if err != nil {
		return m, err
	}
	for edits, count := record.NewReader(bytes.NewReader(data), 0), 0; ; count++ {
		var edit []byte
		next, err := edits.Next()
		if err == nil {
			edit, err = io.ReadAll(next)
		}
		if m.torn = err != nil && !errors.Is(err, io.EOF); err != nil && count == 0 {
			return m, Fault{m.name, "is cut short or damaged"}
		} else if err != nil {
			return m, nil //nolint:nilerr // the end of the file, or a torn tail
		}
		m.oldestLog = max(m.oldestLog, oldestLogOf(edit))
	}
}

// oldestLogOf reads an edit's first two fields, either of which may be absent.
func oldestLogOf(edit []byte) (number uint64) {
	const comparerTag, logTag = 1, 2
	if rest, ok := bytes.CutPrefix(edit, []byte{comparerTag}); ok {
		_, n := protowire.ConsumeBytes(rest)
		edit = rest[max(n, 0):]
	}
	if rest, ok := bytes.CutPrefix(edit, []byte{logTag}); ok {
		number, _ = protowire.ConsumeVarint(rest)
	}
	return number
}

// Span is the keys from First to Last, both included.
type Span struct{ First, Last []byte }

// DataFile is a table or a blob file, as the MANIFEST has it.
type DataFile struct {
	Name string
	Size int64
	// Spans bound a table's keys, or the keys of each table that has values in a blob file.
	Spans []Span
	// BlobID is how tables refer to a blob file.
	BlobID uint64
}

// Contents is the data files that are in use, by name.
type Contents map[string]*DataFile

func (c Contents) listed() (files []listedFile) {
	for _, file := range c {
		files = append(files, listedFile{Name: file.Name, Size: file.Size})
	}
	slices.SortFunc(files, func(a, b listedFile) int { return byNumber(a.Name, b.Name) })
	return files
}

// Contents has Pebble read the MANIFEST, and nothing else.
func (f Folder) Contents() (Contents, error) {
	names, err := f.Names()
	if err != nil {
		return nil, err
	}
	o := defaults()
	o.FS, o.ReadOnly, o.DisableConsistencyCheck = manifestOnly{Unlocked(f.FS), names}, true, true
	db, err := pebble.Open(f.Dir, o)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err
	}
	if errors.Is(err, pebble.ErrDBNotPristine) {
		return nil, Fault{formatMarker + "*", missing}
	}
	if err != nil {
		return nil, Fault{currentManifest(names), "cannot be used: " + err.Error()}
	}
	live, blobs, version := Contents{}, map[uint64]*DataFile{}, db.DebugCurrentVersion()
	for blob := range version.BlobFiles.All() {
		file := &DataFile{Name: blob.Physical.FileNum.String() + blobSuffix, Size: int64(blob.Physical.Size), BlobID: uint64(blob.FileID)}
		live[file.Name], blobs[file.BlobID] = file, file
	}
	for _, level := range version.Levels {
		for table := range level.All() {
			name, span := table.TableBacking.DiskFileNum.String()+tableSuffix, Span{table.Smallest().UserKey, table.Largest().UserKey}
			live[name] = &DataFile{Name: name, Size: int64(table.TableBacking.Size), Spans: []Span{span}}
			for _, reference := range table.BlobReferences {
				blob := blobs[uint64(reference.FileID)]
				blob.Spans = append(blob.Spans, span)
			}
		}
	}
	return live, db.Close()
}

func defaults() *pebble.Options {
	o := &pebble.Options{Logger: silent{pebble.DefaultLogger}, FS: vfs.Default}
	o.EnsureDefaults()
	return o
}

type silent struct{ pebble.Logger }

func (silent) Infof(string, ...any) {}

// manifestOnly hides the logs and the options.
type manifestOnly struct {
	vfs.FS
	names []string
}

func (m manifestOnly) List(string) ([]string, error) {
	return slices.DeleteFunc(slices.Clone(m.names), func(name string) bool { return IsLog(name) || strings.HasPrefix(name, optionsPrefix) }), nil
}

// Unlocked returns a file system on which Pebble can read a folder without making its lock file.
func Unlocked(fs vfs.FS) vfs.FS { return unlocked{fs} }

type unlocked struct{ vfs.FS }

func (unlocked) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }
