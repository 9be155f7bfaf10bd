package admin

import (
	"errors"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/phone"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

const (
	maxListBody = 64 << 20
	maxBadLines = 100
)

// numberFile is what a body of phone numbers held.
type numberFile struct {
	// carriers has each number once, with its carrier if those were wanted.
	carriers map[string]phone.Carrier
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
func (c *call) readNumbers(form sheet.Options, withCarrier bool) (*numberFile, error) {
	if c.r.ContentLength > maxListBody {
		return nil, unreadable(&http.MaxBytesError{Limit: maxListBody}, "")
	}
	saved, err := os.CreateTemp("", "shortwire-list-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(saved.Name())
	defer saved.Close()
	if _, err := io.Copy(saved, http.MaxBytesReader(c.w, c.r.Body, maxListBody)); err != nil {
		return nil, unreadable(err, "whole")
	}
	file, err := c.readSheet(saved, form, withCarrier)
	if err != nil {
		return nil, badField("", "the list cannot be read: %v", err)
	}
	return file, nil
}

func (c *call) readSheet(saved *os.File, form sheet.Options, withCarrier bool) (*numberFile, error) {
	table, err := sheet.Read(saved, form)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	carriers := noColumn
	if withCarrier {
		if carriers, err = table.Column("carrier", "运营商"); err != nil {
			carriers = table.Phone + 1
		}
	}
	file := &numberFile{carriers: map[string]phone.Carrier{}}
	for row, err := range table.Rows() {
		if err != nil {
			return nil, err
		}
		if err := c.readRow(file, &row, table.Phone, carriers); err != nil {
			if file.BadCount++; len(file.Bad) < maxBadLines {
				file.Bad = append(file.Bad, badLine{row.Line, err.Error()})
			}
		}
	}
	return file, nil
}

func (c *call) readRow(into *numberFile, row *sheet.Row, numbers, carriers int) (err error) {
	if row.Fault != nil {
		return row.Fault
	}
	number, refusal := c.Core.Admission.Number(sheet.Phone(row.Cell(numbers)))
	if refusal != nil {
		return errors.New(refusal.Detail)
	}
	var carrier phone.Carrier
	if carriers != noColumn {
		if carrier, err = phone.ParseCarrier(row.Cell(carriers)); err != nil {
			return err
		}
		if earlier, repeated := into.carriers[number]; repeated && earlier != carrier {
			return errors.New("an earlier line gives this number another carrier")
		}
	}
	into.carriers[number] = carrier
	return nil
}

func (f *numberFile) byCarrier() map[phone.Carrier][]string {
	groups := map[phone.Carrier][]string{}
	for number, carrier := range f.carriers {
		groups[carrier] = append(groups[carrier], number)
	}
	return groups
}
