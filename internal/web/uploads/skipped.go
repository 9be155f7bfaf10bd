package uploads

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	// maxListed skipped rows are kept. The rest are only counted.
	maxListed = 100_000
	// An entry holds up to pageRows, and is named for the last one's line.
	pageRows = 500
)

// skippedList gathers the rows that a worker skips, in the order of their lines, until they are stored.
type skippedList struct {
	section string
	unsaved []mailing.Skipped
	// listed and bytes are the record's when it was last stored.
	listed int
	bytes  int64
}

// add reports whether enough has gathered to be stored at once.
func (l *skippedList) add(rows []mailing.Skipped) (full bool) {
	for _, s := range rows[:min(len(rows), maxListed-l.listed-len(l.unsaved))] {
		s.To, s.Detail = clip(s.To, 100), clip(s.Detail, 300)
		l.unsaved = append(l.unsaved, s)
	}
	return len(l.unsaved) >= 2*pageRows
}

// write returns the entries for what has gathered, and counts them in the record.
func (l *skippedList) write(r *record) (pages []store.EntryWrite) {
	r.Listed, r.ListBytes = l.listed+len(l.unsaved), l.bytes
	for rows := range slices.Chunk(l.unsaved, pageRows) {
		page := set(r.ref().dataKey(l.section, rows[len(rows)-1].Line), rows)
		pages, r.ListBytes = append(pages, page), r.ListBytes+int64(len(page.Value))
	}
	return pages
}

func (l *skippedList) stored(r *record) {
	l.unsaved, l.listed, l.bytes = l.unsaved[:0], r.Listed, r.ListBytes
}

// skipped yields the rows below a line: those that the run has skipped, and past those what the preview found.
func (rs records) skipped(ctx context.Context, r *record, after int) iter.Seq2[mailing.Skipped, error] {
	return func(yield func(mailing.Skipped, error) bool) {
		for _, section := range []string{sendSkippedSection, previewSkippedSection} {
			pages := r.ref().data(section)
			pages.From, pages.Limit = r.ref().dataKey(section, after+1).Name, 4
			for e, err := range store.Entries(ctx, rs.store, pages) {
				var rows []mailing.Skipped
				if err == nil {
					err = decode(&e, &rows)
				}
				if err != nil {
					yield(mailing.Skipped{}, err)
					return
				}
				for _, s := range rows {
					if s.Line <= after {
						continue
					}
					if after = s.Line; !yield(s, nil) {
						return
					}
				}
			}
			after = max(after, r.Run.Through)
		}
	}
}

// Skipped returns a page of the rows that get no message, in the order of their lines.
func (s *Service) Skipped(ctx context.Context, tenant, id string, q catalog.Query) (page catalog.Page[mailing.Skipped], _ error) {
	after, badCursor := readCursor(q.Cursor)
	r, err := s.complete(ctx, ref{tenant, id})
	if err = errors.Join(err, badCursor); err != nil {
		return page, err
	}
	for row, err := range s.records.skipped(ctx, r, after) {
		if err != nil {
			return page, err
		}
		if len(page.Items) == q.Limit {
			page.Next = strconv.Itoa(page.Items[q.Limit-1].Line)
			break
		}
		page.Items = append(page.Items, row)
	}
	return page, nil
}

// WriteSkipped writes all the rows of Skipped as CSV.
func (s *Service) WriteSkipped(ctx context.Context, tenant, id string, to io.Writer) error {
	r, err := s.complete(ctx, ref{tenant, id})
	if err != nil {
		return err
	}
	table := view.NewCSV(to, "line", "to", "code", "detail")
	for row, err := range s.records.skipped(ctx, r, 0) {
		if err != nil {
			return err
		}
		table.Row(strconv.Itoa(row.Line), row.To, row.Code, row.Detail)
	}
	return table.Flush()
}
