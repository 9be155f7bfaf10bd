package uploads

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"slices"

	"golang.org/x/text/width"

	"github.com/shortwire-sms/shortwire/internal/core/erasure"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/mention"
	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// Erase is an erasure.Holder. A file that has the address is deleted if its sending has not
// begun, and otherwise goes on without those rows.
func (s *Service) Erase(ctx context.Context, j *erasure.Job) error {
	defer s.dispatcher.wake()
	all := under(recordKind)
	if j.Tenant != "" {
		all = under(recordKind + j.Tenant + "\x00")
	}
	for e, err := range store.Entries(ctx, s.store, all) {
		if err != nil {
			return err
		}
		if r := s.records.of(&e); r != nil && r.State != receiving && !r.expired() && r.Created.Before(j.Through) {
			if err := unlessGone((&cleaning{s, j, r.ref()}).run(ctx)); err != nil {
				return err
			}
		}
	}
	return nil
}

// cleaning is the erasure of one address from one upload.
type cleaning struct {
	*Service
	job *erasure.Job
	of  ref
}

var errReplaced = errors.New("the upload's file has been replaced or deleted meanwhile")

func (c *cleaning) run(ctx context.Context) error {
	inFile, err := c.cleanFile(ctx)
	for errors.Is(err, errReplaced) {
		inFile, err = c.cleanFile(ctx)
	}
	var inLists bool
	if err == nil {
		inLists, err = c.cleanLists(ctx)
	}
	if inFile || inLists {
		return errors.Join(unlessGone(err), c.job.CountUpload(ctx))
	}
	return err
}

func (c *cleaning) is(cell string) bool {
	return c.job.Mentions.Is(width.Fold.String(sheet.Phone(cell)))
}

func (c *cleaning) mentions(text string) bool {
	return c.job.Mentions.Distinct() && c.job.Mentions.In(width.Fold.String(text))
}

func (c *cleaning) cleanFile(ctx context.Context) (found bool, _ error) {
	r, err := c.records.get(ctx, c.of)
	if err != nil || r.State.ended() {
		return false, err
	}
	if found, err = c.search(ctx, r); err == nil && found && r.Campaign != "" {
		err = c.replaceFile(ctx, r)
	}
	if _, unreadable := errors.AsType[*Problem](err); !unreadable && (err != nil || !found || r.Campaign != "") {
		return found, err
	}
	// A file that cannot be read cannot be sent either.
	return true, c.records.commit(ctx, func(batch *store.Batch) error {
		now, err := c.records.get(ctx, c.of)
		if err == nil && (now.Edition != r.Edition || now.Campaign != r.Campaign || now.State.ended()) {
			return errReplaced
		} else if err == nil {
			now.remove(batch)
		}
		return err
	})
}

// search trusts a distinct address wherever it is. Any other counts only as a row's recipient.
func (c *cleaning) search(ctx context.Context, r *record) (bool, error) {
	address := c.job.Mentions
	if r.Edition == "" && address.Distinct() {
		return c.searchBytes(ctx, r, address.In)
	} else if r.Edition == "" {
		if possible, err := c.searchBytes(ctx, r, address.MayBeIn); !possible {
			return false, err
		}
	}
	dropped, err := c.extract(ctx, r, io.Discard)
	if _, unreadable := errors.AsType[*Problem](err); unreadable && r.Campaign == "" {
		return false, nil // It has no recipients yet, and expires within a day.
	}
	return dropped > 0, err
}

func (c *cleaning) searchBytes(ctx context.Context, r *record, sought func(string) bool) (bool, error) {
	saved, err := os.CreateTemp("", scratchPrefix)
	if err != nil {
		return false, err
	}
	defer saved.Close()
	if err := os.Remove(saved.Name()); err != nil {
		return false, err
	}
	if err := c.records.copyFile(ctx, c.of.data(fileSection), r.Bytes, saved); err != nil {
		return false, err
	}
	return sheet.Search(saved, func(piece string) (found bool, _ error) {
		err := c.job.InTurn(ctx, func() error {
			found = sought(piece)
			return nil
		})
		return found, err
	})
}

// extract gives a *Problem for a file that cannot be read.
func (c *cleaning) extract(ctx context.Context, r *record, to io.Writer) (dropped int, _ error) {
	in, _ := medium.OfListed(c.job.Address)
	reading := Reading{Medium: &in}
	if r.Choices != nil {
		reading = r.Choices.Reading
	}
	file, err := c.open(ctx, r, reading)
	if err == nil {
		defer file.discard()
		dropped, err = file.ExtractWithout(to, func(row *sheet.Row) bool {
			return c.is(row.Cell(file.Phone)) || slices.ContainsFunc(row.Cells, c.mentions)
		})
	}
	if err != nil && ctx.Err() == nil && !passes(err) {
		return 0, problemOf(err)
	}
	return dropped, err
}

// replaceFile writes a new edition beside the old. Taking the lease away then has any worker begin its turn again.
func (c *cleaning) replaceFile(ctx context.Context, old *record) error {
	edition := &editionWriter{ctx: ctx, records: c.records, old: old, section: editionsSection + rand.Text() + "a"}
	pieces := bufio.NewWriterSize(edition, PieceSize)
	_, err := c.extract(ctx, old, pieces)
	if err = cmp.Or(pieces.Flush(), err); err != nil {
		return err
	}
	return edition.change(func(r *record, batch *store.Batch) {
		all, kept := c.of.data(editionsSection), c.of.data(edition.section)
		batch.Cleared = append(batch.Cleared, c.of.data(fileSection), c.of.data(extractSection),
			store.EntryRange{Space: store.Uploads, From: all.From, To: kept.From}, store.EntryRange{Space: store.Uploads, From: kept.To, To: all.To})
		if r.Edition, r.Bytes, r.Extract = edition.section, edition.bytes, nil; r.State == Sending {
			r.await(Sending)
		}
	})
}

// editionWriter stores what it is given as the pieces of a section.
type editionWriter struct {
	ctx     context.Context
	records records
	old     *record
	section string
	pieces  int
	bytes   int64
}

func (w *editionWriter) Write(data []byte) (int, error) {
	for piece := range slices.Chunk(data, PieceSize) {
		err := w.change(func(_ *record, batch *store.Batch) {
			batch.Entries = append(batch.Entries, store.EntryWrite{Entry: store.Entry{Key: w.old.ref().dataKey(w.section, w.pieces), Value: piece}})
		})
		if w.pieces, w.bytes = w.pieces+1, w.bytes+int64(len(piece)); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

func (w *editionWriter) change(edit change) error {
	_, err := w.records.change(w.ctx, w.old.ref(), func(r *record, batch *store.Batch) error {
		if r.Edition != w.old.Edition || r.State.ended() {
			return errReplaced
		}
		edit(r, batch)
		return nil
	})
	return err
}

// cleanLists covers the skipped rows and the preview's samples.
func (c *cleaning) cleanLists(ctx context.Context) (found bool, _ error) {
	for _, section := range []string{previewSkippedSection, sendSkippedSection} {
		pages := c.of.data(section)
		pages.Limit = 4
		err := c.job.Edit(ctx, pages, func(e *store.EntryWrite) (changed bool) {
			var rows []mailing.Skipped
			if !c.job.Mentions.MayBeIn(width.Fold.String(string(e.Value))) || decode(&e.Entry, &rows) != nil {
				return false
			}
			for i := range rows {
				if row := &rows[i]; c.is(row.To) || c.mentions(row.Detail) {
					row.To, row.Detail, changed, found = mention.Mark, mention.Mark, true, true
				}
			}
			e.Value = set(e.Key, rows).Value
			return changed
		})
		if err != nil {
			return found, err
		}
	}
	_, err := c.records.change(ctx, c.of, func(r *record, _ *store.Batch) error {
		unchanged := errUnchanged
		if r.Problem != nil && c.mentions(r.Problem.Detail) {
			r.Problem.Detail, unchanged = c.job.Mentions.Strike(r.Problem.Detail), nil
		}
		if r.Preview != nil && slices.ContainsFunc(r.Preview.Samples, c.isQuoted) {
			r.Preview.Samples, unchanged = slices.DeleteFunc(r.Preview.Samples, c.isQuoted), nil
		}
		found = found || unchanged == nil
		return unchanged
	})
	return found, err
}

func (c *cleaning) isQuoted(q view.Quote) bool {
	return c.is(q.To) || slices.ContainsFunc(q.Steps, func(s view.Step) bool { return c.is(s.To) })
}
