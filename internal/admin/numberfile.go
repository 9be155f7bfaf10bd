package admin

import (
	"encoding/csv"
	"errors"
	"io"
	"net/http"
	"strings"
	"unicode"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/shortwire-sms/shortwire/internal/phone"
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

// readNumbers reads CSV with a number in the first column and, if wanted, a
// carrier in the second. A first line with no digit is a header.
func (c *call) readNumbers(withCarrier bool) (*numberFile, error) {
	if c.r.ContentLength > maxListBody {
		return nil, unreadable(&http.MaxBytesError{Limit: maxListBody}, "")
	}
	rows := csv.NewReader(transform.NewReader(http.MaxBytesReader(c.w, c.r.Body, maxListBody), xunicode.BOMOverride(transform.Nop)))
	rows.FieldsPerRecord, rows.ReuseRecord = -1, true
	file := &numberFile{carriers: map[string]phone.Carrier{}}
	for {
		row, err := rows.Read()
		switch {
		case errors.Is(err, io.EOF) && len(file.carriers)+file.BadCount == 0:
			return nil, badField("", "the body must have a phone number on each line, and has none")
		case errors.Is(err, io.EOF):
			return file, nil
		case err != nil:
			return nil, unreadable(err, "CSV")
		}
		line, _ := rows.FieldPos(0)
		if all := strings.Join(row, ""); strings.TrimSpace(all) == "" || line == 1 && !strings.ContainsFunc(all, unicode.IsDigit) {
			continue
		}
		if err := c.readRow(file, row, withCarrier); err != nil {
			if file.BadCount++; len(file.Bad) < maxBadLines {
				file.Bad = append(file.Bad, badLine{line, err.Error()})
			}
		}
	}
}

func (c *call) readRow(into *numberFile, row []string, withCarrier bool) (err error) {
	number, refusal := c.Core.Admission.Number(row[0])
	if refusal != nil {
		return errors.New(refusal.Detail)
	}
	var carrier phone.Carrier
	if withCarrier {
		if len(row) < 2 {
			return errors.New("a ported number needs its carrier in the second column")
		}
		if carrier, err = phone.ParseCarrier(strings.TrimSpace(row[1])); err != nil {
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
