package uploads

import (
	"bytes"
	"errors"
	"reflect"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// extract describes the stored rows of a workbook, which spare the run and later previews from parsing it again.
type extract struct {
	Reading Reading `json:"reading"`
	Bytes   int64   `json:"bytes"`
}

// fits reports whether the extract was made with these choices. e may be nil.
func (e *extract) fits(reading Reading) bool {
	return e != nil && reflect.DeepEqual(e.Reading, reading)
}

// maxExtract bounds what a preview holds in memory. The rows of a larger one are read from the workbook each time.
const maxExtract = 32 << 20

// cappedBuffer fails instead of growing past its limit.
type cappedBuffer struct {
	bytes []byte
	limit int
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if len(b.bytes)+len(p) > b.limit {
		return 0, bytes.ErrTooLarge
	}
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}

// extractFrom has the preview's reading of a workbook make an extract, which keep stores once it has ended.
func (w *worker) extractFrom(file *openFile) (keep func()) {
	reading := w.claimed.Choices.Reading
	if file.Sheet == "" || w.claimed.Extract.fits(reading) {
		return func() {}
	}
	made := &cappedBuffer{limit: int(min(2*w.claimed.Bytes, maxExtract))}
	finish := file.Extract(made)
	return func() {
		if finish() != nil {
			return
		}
		if err := w.storeExtract(reading, made.bytes); err != nil && !errors.Is(err, errLeaseLost) {
			w.warn(err, "a workbook's rows could not be stored; it will be parsed again")
		}
	}
}

func (w *worker) storeExtract(reading Reading, made []byte) error {
	pieces := slices.Collect(slices.Chunk(made, PieceSize))
	for number, piece := range pieces {
		err := w.save(func(r *record, batch *store.Batch) {
			if r.Extract = nil; number == 0 {
				batch.Cleared = append(batch.Cleared, r.ref().data(extractSection))
			}
			batch.Entries = append(batch.Entries, store.EntryWrite{Entry: store.Entry{Key: r.ref().dataKey(extractSection, number), Value: piece}})
			if number == len(pieces)-1 {
				r.Extract = &extract{reading, int64(len(made))}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
