package mailing

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	// A chunk is one commit at the gateway, behind which others' messages wait.
	chunkRows = 500
	// chunkBytes keeps a request within the gateway's limit, however JSON escapes it.
	chunkBytes = 1 << 20
	// inFlight requests keep the gateway busy while the next rows are read.
	inFlight = 8
)

// chunk is some consecutive rows, as one request.
type chunk struct {
	request view.Send
	// lines has the line of each recipient of the request.
	lines []int
	// skipped are the rows that are not in the request.
	skipped []Skipped
	// digests has every row, whether it is in the request or not.
	digests []rowDigest
	bytes   int
	// after and last are the last lines of the chunk before it and of this one.
	after, last int
}

// rowDigest is the phoneDigest of a line.
type rowDigest struct {
	line   int
	digest uint64
}

func (k *chunk) digestOf(line int) uint64 {
	i, _ := slices.BinarySearchFunc(k.digests, line, func(row rowDigest, line int) int { return cmp.Compare(row.line, line) })
	return k.digests[i].digest
}

func (k *chunk) rows() int { return len(k.lines) + len(k.skipped) }

// draft returns a recipient's message. There is one for all, or one for each.
func (k *chunk) draft(index int) *view.Draft {
	return &k.request.Messages[min(index, len(k.request.Messages)-1)]
}

func (m *Mailing) addRow(k *chunk, row *sheet.Row) {
	k.digests, k.last = append(k.digests, rowDigest{row.Line, phoneDigest(row.Cell(m.content.phone))}), row.Line
	if r := m.repeatOf(row.Line); r != nil {
		k.skipped = append(k.skipped, Skipped{row.Line, row.Cell(m.content.phone), r.code, r.detail})
	} else if err := k.addMessage(m.content, row); err != nil {
		k.skipped = append(k.skipped, Skipped{row.Line, row.Cell(m.content.phone), "bad_row", err.Error()})
	} else {
		k.lines = append(k.lines, row.Line)
	}
}

func (k *chunk) addMessage(c *content, row *sheet.Row) error {
	number, err := c.number(row)
	if err != nil {
		return err
	}
	// One text to many recipients is encoded and stored once.
	drafts := &k.request.Messages
	if len(*drafts) == 0 || !c.uniform() {
		d, err := c.draft(row)
		if err != nil {
			return err
		}
		*drafts, k.bytes = append(*drafts, d), k.bytes+len(d.Text)
		for _, value := range d.Variables {
			k.bytes += len(value)
		}
	}
	last := &(*drafts)[len(*drafts)-1]
	last.To, k.bytes = append(last.To, number), k.bytes+len(number)+c.weight
	return nil
}

// chunks passes over the rows that from has dealt with.
func (m *Mailing) chunks(rows int, from Progress) iter.Seq2[*chunk, error] {
	return func(next func(*chunk, error) bool) {
		defer m.idle()
		yield := func(k *chunk, err error) bool {
			m.idle()
			return next(k, err)
		}
		fresh := func(after, drafts int) *chunk {
			return &chunk{after: after, request: view.Send{Partial: true, CheckLengths: true, OncePer: m.oncePer, Messages: make([]view.Draft, 0, drafts)}}
		}
		k := fresh(from.Through, 0)
		for row, err := range m.file.Rows() {
			if err != nil {
				yield(nil, err)
				return
			}
			if from.has(row.Line) {
				continue
			}
			if m.addRow(k, &row); k.rows() == rows || k.bytes >= chunkBytes {
				if !yield(k, nil) {
					return
				}
				k = fresh(k.last, len(k.request.Messages))
			}
		}
		if k.rows() > 0 {
			yield(k, nil)
		}
	}
}

// call is a request under way.
type call[T any] struct {
	*chunk
	done   chan struct{}
	answer T
	err    error
}

func (c *call[T]) answered() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// pass asks the gateway about every chunk, several at a time, and has the answers
// heard in the file's order. After an error it still hears the requests under way.
func pass[T any](ctx context.Context, m *Mailing, p pace, from Progress, ask func(context.Context, *chunk) (T, error), hear func(*chunk, *T) error) (failure error) {
	var calls []*call[T]
	hearOldest := func() {
		oldest := calls[0]
		<-oldest.done
		if calls = calls[1:]; oldest.err == nil {
			oldest.err = hear(oldest.chunk, &oldest.answer)
		}
		failure = cmp.Or(failure, oldest.err)
	}
	for k, err := range m.chunks(p.rows, from) {
		for len(calls) == p.requests || len(calls) > 0 && calls[0].answered() {
			hearOldest()
		}
		if failure == nil && err == nil {
			err = p.turns.WaitN(ctx, len(k.lines))
		}
		if failure = cmp.Or(failure, ctx.Err(), err); failure != nil {
			break
		}
		next := &call[T]{chunk: k, done: make(chan struct{})}
		calls = append(calls, next)
		go func() {
			defer close(next.done)
			if len(k.lines) > 0 {
				next.answer, next.err = ask(ctx, k)
			}
		}()
	}
	for len(calls) > 0 {
		hearOldest()
	}
	return failure
}
