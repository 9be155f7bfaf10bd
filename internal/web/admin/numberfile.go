package admin

import (
	"errors"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	maxListBody = 64 << 20
	maxBadLines = 100
)

// numberFile is what a body of phone numbers held.
type numberFile struct {
	read        view.NumberReader
	withCarrier bool
	// carriers has each number once, with its carrier if those were wanted.
	carriers map[string]phone.Carrier
	leftOut
}

// leftOut counts the lines that gave no number of their own.
type leftOut struct {
	Repeated int `json:"repeated"`
	// HeadingLines are above the first number, and were read as a title or a header.
	HeadingLines int      `json:"heading_lines"`
	HiddenRows   int      `json:"hidden_rows"`
	HiddenSheets []string `json:"hidden_sheets,omitzero"`
	badLines
}

// badLines lists the first of BadCount lines that could not be used.
type badLines struct {
	BadCount int       `json:"bad_count"`
	Bad      []badLine `json:"bad"`
}

type badLine struct {
	Line  int    `json:"line"`
	Error string `json:"error"`
}

// noColumn stands for the carriers' column when carriers are not wanted.
const noColumn = -1

// sheetOptions reads the parameters that say what cannot be told from the body.
func (c *call) sheetOptions() sheet.Options {
	read := func(option sheet.Option) string { return c.params.String(string(option)) }
	o := sheet.Options{Encoding: read(sheet.Encoding), Sheet: read(sheet.Sheet), PhoneColumn: read(sheet.PhoneColumn), Spell: asParameter}
	if columns := read(sheet.Columns); columns != "" {
		o.Columns = strings.Split(columns, ",")
	}
	return o
}

func asParameter(option sheet.Option, value string) string {
	if value == "" {
		return string(option)
	}
	return string(option) + "=" + value
}

// readNumbers reads the body as a campaign's file is read, which takes a file on disk.
func (c *call) readNumbers(into *numberFile, form sheet.Options) error {
	if c.r.ContentLength > maxListBody {
		return unreadable(&http.MaxBytesError{Limit: maxListBody}, "")
	}
	saved, err := os.CreateTemp("", "shortwire-list-")
	if err != nil {
		return err
	}
	defer os.Remove(saved.Name())
	defer saved.Close()
	if _, err := io.Copy(saved, http.MaxBytesReader(c.w, c.r.Body, maxListBody)); err != nil {
		return unreadable(err, "whole")
	}
	if err = into.readSheet(saved, form); err == nil {
		return nil
	}
	refusal := badField("", "the list cannot be read: %v", err)
	if several, ok := errors.AsType[*sheet.SeveralSheetsError](err); ok {
		refusal.Code = "several_sheets"
		return &detailedProblem{Problem: *refusal, Sheets: several.Names}
	}
	return refusal
}

func (f *numberFile) readSheet(saved *os.File, form sheet.Options) error {
	table, err := sheet.Read(saved, form)
	if err != nil {
		return err
	}
	defer table.Close()
	carriers := noColumn
	if f.withCarrier {
		if carriers, err = table.Column("carrier", "运营商"); err != nil {
			carriers = table.Phone + 1
		}
	}
	f.carriers = map[string]phone.Carrier{}
	for row, err := range table.Rows() {
		if err != nil {
			return err
		}
		if err := f.readRow(&row, table.Phone, carriers); err != nil {
			if f.BadCount++; len(f.Bad) < maxBadLines {
				f.Bad = append(f.Bad, badLine{row.Line, err.Error()})
			}
		}
	}
	f.HeadingLines, f.HiddenRows, f.HiddenSheets = table.FirstLine-1, table.HiddenRows, table.HiddenSheets
	return nil
}

func (f *numberFile) readRow(row *sheet.Row, numbers, carriers int) (err error) {
	if row.Fault != nil {
		return row.Fault
	}
	number, refusal := f.read(sheet.Phone(row.Cell(numbers)))
	if refusal != nil {
		return errors.New(refusal.Detail)
	}
	var carrier phone.Carrier
	if carriers != noColumn {
		if carrier, err = phone.ParseCarrier(row.Cell(carriers)); err != nil {
			return err
		}
	}
	switch earlier, repeated := f.carriers[number]; {
	case !repeated:
		f.carriers[number] = carrier
	case earlier != carrier:
		return errors.New("an earlier line gives this number another carrier")
	default:
		f.Repeated++
	}
	return nil
}

func (f *numberFile) byCarrier() map[phone.Carrier][]string {
	groups := map[phone.Carrier][]string{}
	for number, carrier := range f.carriers {
		groups[carrier] = append(groups[carrier], number)
	}
	return groups
}
