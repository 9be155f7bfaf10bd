package view

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// MessagesAttachment is the Content-Disposition of an Export.
const MessagesAttachment = `attachment; filename="messages.csv"`

// ExportedMessage is one row: a message as its reader may see it.
type ExportedMessage struct {
	Message
	Route string
	// slice is where reports count the latest attempt.
	slice reports.Slice
}

func (m *ExportedMessage) latest() *Attempt {
	if len(m.Attempts) == 0 {
		return new(Attempt)
	}
	return &m.Attempts[len(m.Attempts)-1]
}

type exportColumn struct {
	name string
	cell func(*ExportedMessage) string
}

var exportColumns = []exportColumn{
	{"id", func(m *ExportedMessage) string { return m.ID.String() }},
	{"created_at", func(m *ExportedMessage) string { return timeCell(m.CreatedAt) }},
	{"done_at", func(m *ExportedMessage) string { return timeCell(m.DoneAt) }},
	{"direction", func(m *ExportedMessage) string { return m.Direction }},
	{"tenant", func(m *ExportedMessage) string { return m.Tenant }},
	{"via", func(m *ExportedMessage) string { return m.Via }},
	{"medium", func(m *ExportedMessage) string { return m.Medium.String() }},
	{"class", func(m *ExportedMessage) string {
		if m.Class == nil {
			return ""
		}
		return m.Class.String()
	}},
	{"from", func(m *ExportedMessage) string { return m.From }},
	{"to", func(m *ExportedMessage) string { return m.To }},
	{"status", func(m *ExportedMessage) string { return m.Status.String() }},
	{"reason_code", func(m *ExportedMessage) string { return string(m.ReasonCode) }},
	{"reason", func(m *ExportedMessage) string { return m.Reason }},
	{"parts", func(m *ExportedMessage) string { return strconv.Itoa(m.Parts) }},
	{"price", func(m *ExportedMessage) string { return m.Price }},
	{"currency", func(m *ExportedMessage) string { return m.Currency }},
	{"attempts", func(m *ExportedMessage) string { return strconv.Itoa(len(m.Attempts)) }},
	{"route", func(m *ExportedMessage) string { return m.Route }},
	{"channel", func(m *ExportedMessage) string { return m.latest().Channel }},
	{"account", func(m *ExportedMessage) string { return m.latest().Account }},
	{"country", func(m *ExportedMessage) string { return m.slice[reports.Country] }},
	{"network", func(m *ExportedMessage) string { return m.slice[reports.Network] }},
	{"province", func(m *ExportedMessage) string { return m.slice[reports.Province] }},
	{"reference", func(m *ExportedMessage) string { return m.Reference }},
	{"label", func(m *ExportedMessage) string { return m.Label }},
	{"campaign", func(m *ExportedMessage) string { return m.Campaign }},
	{"template", func(m *ExportedMessage) string { return m.Template }},
	{"text", func(m *ExportedMessage) string { return *cmp.Or(m.Text, new(string)) }},
}

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

// Export makes a table of all that a search finds, and holds one page of it at a time.
type Export struct {
	// Done is set once Next has given the last piece.
	Done bool

	query   search.Query
	left    int
	show    func(*message.Message) ExportedMessage
	columns []exportColumn
	table   *CSV
	piece   bytes.Buffer
}

// Export reads "format", and returns nil unless it asks for CSV. "limit", if it is given, bounds the
// whole table. without names the columns that show never fills.
func (p *Params) Export(q search.Query, show func(*message.Message) ExportedMessage, without ...string) *Export {
	if !p.WantsCSV() {
		return nil
	}
	e := &Export{query: q, left: math.MaxInt, show: show}
	if p.Has("limit") {
		e.left = q.Limit
	}
	var header []string
	for _, column := range exportColumns {
		if !slices.Contains(without, column.name) {
			e.columns, header = append(e.columns, column), append(header, column.name)
		}
	}
	e.table = NewCSV(&e.piece, header...)
	return e
}

// Next returns the next piece of the table, which may be empty. It is valid until the next call.
func (e *Export) Next(ctx context.Context, s store.Reader, loader search.Loader) ([]byte, error) {
	e.query.Limit = min(e.left, search.MaxLimit)
	page, err := search.Find(ctx, s, loader, e.query)
	if err != nil {
		return nil, err
	}
	cells := make([]string, len(e.columns))
	for _, m := range page.Messages {
		row := e.show(m)
		for fact := range reports.Facts(m) {
			row.slice = fact.Slice
		}
		for i, column := range e.columns {
			cells[i] = column.cell(&row)
		}
		e.table.Row(cells...)
	}
	e.query.Cursor, e.left = page.Next, e.left-len(page.Messages)
	e.Done = page.Next == 0 || e.left == 0
	err = e.table.Flush()
	return e.piece.Next(e.piece.Len()), err
}
