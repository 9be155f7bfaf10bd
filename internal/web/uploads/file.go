package uploads

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const scratchPrefix = "shortwire-upload-"

var (
	errStore = errors.New("the store cannot be read")
	errLost  = &Problem{Code: "bad_file", Detail: "the gateway no longer has the whole file; upload it again"}
)

// openFile is an upload that has been copied to a folder of its own, where a workbook is unpacked too.
type openFile struct {
	*sheet.File
	folder string
	turn   turn
}

// open reads the top of an upload. The rows after that are read in turns.
func (s *shared) open(ctx context.Context, r *record, reading Reading) (_ *openFile, err error) {
	section, size, read := fileSection, r.Bytes, sheet.Read
	if r.Edition != "" {
		section, read = r.Edition, sheet.ReadExtract
	} else if r.Extract.fits(reading) {
		section, size, read = extractSection, r.Extract.Bytes, sheet.ReadExtract
	}
	folder, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return nil, err
	}
	f := &openFile{folder: folder, turn: turn{turns: s.turns, tenant: s.nameOf(r.Tenant)}}
	saved, err := os.Create(filepath.Join(folder, "file"))
	defer func() {
		if f.File == nil {
			saved.Close()
			f.discard()
		}
	}()
	if err == nil {
		err = s.records.copyFile(ctx, r.ref().data(section), size, saved)
	}
	if err != nil {
		return nil, err
	}
	options := (&Choices{Reading: reading}).options()
	o := options.Reading()
	// Opening a workbook takes seconds at a stretch, and a turn that long would hold up others' batches.
	o.Guard = &sheet.Guard{AfterLine: ctx.Err}
	opened, err := read(saved, o)
	if err != nil {
		return nil, err
	}
	f.File, o.Guard.AfterLine = opened, func() error { return f.turn.keep(ctx) }
	return f, nil
}

func (f *openFile) discard() {
	if f.turn.leave(); f.File != nil {
		f.Close()
	}
	os.RemoveAll(f.folder)
}

func (rs records) copyFile(ctx context.Context, pieces store.EntryRange, size int64, to *os.File) error {
	pieces.Limit = 4
	for e, err := range store.Entries(ctx, rs.store, pieces) {
		if err != nil {
			return errors.Join(errStore, err)
		}
		if _, err := to.Write(e.Value); err != nil {
			return err
		}
		size -= int64(len(e.Value))
	}
	if size != 0 {
		return errLost
	}
	return nil
}

// sweepScratch removes the folders that killed processes have left. None is in use for longer than a turn.
func sweepScratch() (failure error) {
	folders, _ := filepath.Glob(filepath.Join(os.TempDir(), scratchPrefix+"*")) // The pattern is well formed.
	for _, folder := range folders {
		if info, err := os.Lstat(folder); err == nil && time.Since(info.ModTime()) > 2*maxTurn {
			if err := os.RemoveAll(folder); !errors.Is(err, os.ErrPermission) { // It is another user's gateway's.
				failure = errors.Join(failure, err)
			}
		}
	}
	return failure
}

// readingSlice is how long a file is read before others get a turn.
const readingSlice = 2 * time.Millisecond

// turn makes reading a file count as the decoding of its tenant's batches does.
type turn struct {
	turns  *edge.Turns
	tenant string

	held edge.Turn
	// began is zero while no turn is held.
	began time.Time
}

func (t *turn) keep(ctx context.Context) error {
	if !t.began.IsZero() && time.Since(t.began) < readingSlice {
		return nil
	}
	for t.leave(); ctx.Err() == nil; {
		var err error
		if t.held, err = t.turns.Take(ctx, t.tenant); err == nil {
			t.began = time.Now()
			return nil
		}
		_ = pause.For(ctx, time.Second) // The loop sees its error.
	}
	return ctx.Err()
}

func (t *turn) leave() {
	t.held.End()
	t.began = time.Time{}
}
