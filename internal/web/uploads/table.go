package uploads

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
)

// A Table shows so many rows and columns, and so many characters of a cell.
const (
	tableRows       = 10
	tableColumns    = 200
	tableCharacters = 500
)

// Table is the top of a file, from which a page offers the choices.
type Table struct {
	Sheets  []string `json:"sheets,omitzero"`
	Sheet   string   `json:"sheet,omitzero"`
	Columns []Column `json:"columns"`
	// PhoneColumn counts from 1.
	PhoneColumn int   `json:"phone_column,omitzero"`
	Rows        []Row `json:"rows"`
	// Problem says why the rest is not whole.
	Problem *Problem `json:"problem,omitzero"`
}

// Column has its header, if any, and the name by which a text takes it.
type Column struct {
	Name     string `json:"name,omitzero"`
	Variable string `json:"variable"`
}

// Row is a line that is not empty.
type Row struct {
	Line  int      `json:"line"`
	Cells []string `json:"cells"`
}

// Table reads the top of an upload.
func (s *Service) Table(ctx context.Context, tenant, id string, reading Reading) (table Table, _ error) {
	r, err := s.complete(ctx, ref{tenant, id})
	if err != nil {
		return table, err
	}
	if r.State.ended() {
		return table, refuse(http.StatusConflict, "already_sending", "this upload's file was deleted when its sending ended")
	}
	err = s.readTop(ctx, r, reading, &table)
	if ctx.Err() != nil || passes(err) {
		return table, errors.Join(ctx.Err(), errStore)
	}
	if err != nil {
		table.Problem = problemOf(err)
	}
	return table, nil
}

func (s *Service) readTop(ctx context.Context, r *record, reading Reading, table *Table) error {
	file, err := s.open(ctx, r, reading)
	if choice, ok := errors.AsType[*sheet.ChoiceError](err); ok {
		table.Sheets = choice.Sheets
		table.fill(choice.Header, 0, choice.Rows)
	}
	if err != nil {
		return err
	}
	defer file.discard()
	var top []sheet.Row
	for row, failed := range file.Rows() {
		if err = failed; err == nil {
			top = append(top, row)
		}
		if len(top) == tableRows {
			break
		}
	}
	table.Sheets, table.Sheet, table.PhoneColumn = file.Sheets, file.Sheet, file.Phone+1
	table.fill(file.Header, file.Width(), top)
	return err
}

// fill takes the width from the rows, when it is not known.
func (t *Table) fill(header []string, width int, rows []sheet.Row) {
	known := width > 0
	for _, row := range rows[:min(len(rows), tableRows)] {
		cells := slices.Clone(row.Cells[:min(len(row.Cells), tableColumns)])
		for i := range cells {
			cells[i] = clip(cells[i], tableCharacters)
		}
		if t.Rows = append(t.Rows, Row{row.Line, cells}); !known {
			width = max(width, len(cells))
		}
	}
	names := sheet.Layout{Header: header}
	for i := range min(max(width, len(header)), tableColumns) {
		column := Column{Variable: strconv.Itoa(i + 1)}
		if i < len(header) {
			column.Name = clip(header[i], tableCharacters)
		}
		// A header that is a symbol, or that another column has too, leaves only the place.
		if variable := mailing.VariableFor(column.Name); variable != "" {
			if found, err := names.Column(variable); err == nil && found == i {
				column.Variable = variable
			}
		}
		t.Columns = append(t.Columns, column)
	}
}
