package pebblefiles

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
)

// pendingSuffix marks a file that has been set aside, until the store has been put in order without it.
const pendingSuffix = ".pending"

// Aside is the folder that keeps damaged files as they were found.
func (f Folder) Aside() Folder { return Folder{f.FS, f.Path("damaged")} }

func (f Folder) pending() (names []string, _ error) {
	if _, err := f.FS.Stat(f.Aside().Dir); isAbsent(err) {
		return nil, nil
	}
	all, err := f.FS.List(f.Aside().Dir)
	for _, name := range all {
		if name, ok := strings.CutSuffix(name, pendingSuffix); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}

// IsSalvaging reports whether a salvage was begun and has not been finished.
func (f Folder) IsSalvaging() (bool, error) {
	names, err := f.pending()
	return len(names) > 0, err
}

// SetAside keeps a copy of each damaged file among those that an error may be about, or
// among all if it is nil. It reports whether any is new. Pebble must be closed.
func (f Folder) SetAside(cause error) (found bool, _ error) {
	live, err := f.Contents()
	pending, listErr := f.pending()
	if err = errors.Join(err, listErr); err != nil {
		return false, err
	}
	suspects := slices.Collect(maps.Keys(live))
	if cause != nil {
		suspects = live.Suspects(cause)
	}
	for _, name := range suspects {
		var faults Faults
		if err := faults.note(f.compare(listedFile{Name: name, Size: live[name].Size}, true)); err != nil {
			return found, err
		}
		if faults == nil || slices.Contains(pending, name) {
			continue
		}
		data, err := f.Read(name)
		if err == nil || isAbsent(err) {
			err = errors.Join(f.Aside().Make(), f.Aside().Write(name+pendingSuffix, data))
		}
		if err != nil {
			return found, err
		}
		found = true
	}
	return found, nil
}

// Loss is what one damaged file has cost.
type Loss struct {
	File string
	// Spans have the keys that may be gone, or have gone back to an older value. There are none if all was saved.
	Spans []Span
}

// Salvage takes the files that were set aside out of use. Every step may be repeated after a crash.
type Salvage struct {
	Losses []*Loss
	folder Folder
	// blobs are those whose sound values must move to other files.
	blobs map[*DataFile]*Loss
	// touched are keys to write again, so that a compaction rewrites the tables' copies.
	touched, placeholders [][]byte
}

// BeginSalvage gives each file that was set aside a replacement. Pebble must be closed.
func (f Folder) BeginSalvage() (*Salvage, error) {
	s := &Salvage{folder: f, blobs: map[*DataFile]*Loss{}}
	live, err := f.Contents()
	names, listErr := f.pending()
	err = errors.Join(err, listErr)
	for i := 0; i < len(names) && err == nil; i++ {
		loss := &Loss{File: names[i]}
		if s.Losses = append(s.Losses, loss); live[loss.File] != nil {
			err = s.replace(live[loss.File], loss)
		} else {
			// A salvage that was cut short has got rid of it, and what it held is no longer known.
			loss.Spans = []Span{{[]byte{0}, []byte{0xff}}}
		}
	}
	return s, err
}

func (s *Salvage) replace(file *DataFile, loss *Loss) error {
	data, err := s.folder.Aside().Read(file.Name + pendingSuffix)
	switch {
	case err != nil:
		return err
	case int64(len(data)) == file.Size && correctBlocks(file.Name, data):
	case IsBlob(file.Name):
		s.blobs[file] = loss
		data = append(data, make([]byte, max(file.Size-int64(len(data)), 0))...)[:file.Size]
	default:
		var copied *tableCopy
		if data, copied, err = salvageTable(file, data); err != nil {
			return err
		}
		loss.Spans, s.placeholders, s.touched = copied.lost, append(s.placeholders, copied.placeholders...), append(s.touched, copied.bounds.First)
	}
	return s.folder.Write(file.Name, data)
}

// Rewrite moves all that is sound to new files. It needs automatic compactions off.
func (s *Salvage) Rewrite(db *pebble.DB, compact func(Span) error) (err error) {
	var spans []Span
	for _, key := range s.placeholders {
		err = errors.Join(err, db.Delete(key, pebble.NoSync))
	}
	for file, loss := range s.blobs {
		spans, err = append(spans, file.Spans...), errors.Join(err, rewriteValues(db, file, loss))
	}
	for _, key := range s.touched {
		_, failure := rewriteKey(db, key, false)
		spans, err = append(spans, Span{key, key}), errors.Join(err, failure)
	}
	for i := 0; i < len(spans) && err == nil; i++ {
		err = compact(spans[i])
	}
	return err
}

// rewriteValues writes again each value that is in a blob file, and deletes the keys of those that cannot be read.
func rewriteValues(db *pebble.DB, file *DataFile, loss *Loss) error {
	for _, span := range file.Spans {
		keys, err := db.NewIter(&pebble.IterOptions{LowerBound: span.First, UpperBound: append(slices.Clone(span.Last), 0)})
		if err != nil {
			return err
		}
		for ok := keys.First(); ok && err == nil; ok = keys.Next() {
			if fetcher := keys.LazyValue().Fetcher; fetcher != nil && uint64(fetcher.BlobFileID) == file.BlobID {
				var lost bool
				key := slices.Clone(keys.Key())
				if lost, err = rewriteKey(db, key, true); lost {
					loss.Spans = append(loss.Spans, Span{key, key})
				}
			}
		}
		if err = errors.Join(err, keys.Close()); err != nil {
			return err
		}
	}
	return nil
}

// rewriteKey deletes a key before it sets it, since a single deletion that follows must find it set only once.
func rewriteKey(db *pebble.DB, key []byte, mayBeLost bool) (lost bool, _ error) {
	found, err := db.NewIter(&pebble.IterOptions{LowerBound: key, UpperBound: append(slices.Clone(key), 0)})
	if err != nil {
		return false, err
	}
	batch := db.NewBatch()
	defer batch.Close()
	if err = batch.Delete(key, nil); found.First() {
		if value, failure := found.ValueAndErr(); failure == nil {
			err = batch.Set(key, value, nil)
		}
	}
	// Closing returns the failure to read the value too.
	failure := found.Close()
	if lost = mayBeLost && IsDamage(failure); !lost {
		err = errors.Join(err, failure)
	}
	if err != nil {
		return false, err
	}
	return lost, batch.Commit(pebble.NoSync)
}

// Finish must come after the store has been put in order, and that has been synced.
func (s *Salvage) Finish() (err error) {
	aside := s.folder.Aside()
	for _, loss := range s.Losses {
		err = errors.Join(err, aside.FS.Rename(aside.Path(loss.File+pendingSuffix), aside.Path(loss.File)), aside.Sync())
	}
	return err
}
