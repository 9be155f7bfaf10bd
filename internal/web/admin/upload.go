package admin

import (
	"errors"
	"io"
	"net/http"
	"os"

	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

const maxListBody = 64 << 20

// takesFile has the routes whose body is a file.
var takesFile = map[string]bool{
	"POST /admin/lists/{list}/add": true, "POST /admin/lists/{list}/remove": true,
	"POST /admin/networks/preview": true, "POST /admin/networks/import": true,
	"POST /admin/prices/{kind}/{owner}/preview": true, "POST /admin/prices/{kind}/{owner}/import": true,
	reconcileRoute: true,
}

// fileOptions reads the parameters that say what cannot be told from any file.
func fileOptions(c *call) sheet.Options {
	o := sheet.Options{Encoding: c.option(sheet.Encoding), Sheet: c.option(sheet.Sheet), Spell: asParameter}
	if c.params.Choice("advice", "parameters", "flags") == 1 {
		o.Spell = sheet.AsFlag
	}
	return o
}

func (c *call) option(name sheet.Option) string { return c.params.String(string(name)) }

func decimalMark(c *call) byte {
	return []byte{0, '.', ','}[1+c.params.Choice(string(pricefile.Decimal), "point", "comma")]
}

func dateOrder(c *call) string {
	return []string{"", pricefile.DayFirst, pricefile.MonthFirst}[1+c.params.Choice(string(pricefile.DateOrder), pricefile.DayFirst, pricefile.MonthFirst)]
}

func asParameter(option sheet.Option, value string) string {
	if value == "" {
		return string(option)
	}
	return string(option) + "=" + value
}

// readFile saves the body, since a sheet is read from a file on disk. An error of read is the file's fault.
func readFile(c *call, read func(*os.File) error) error {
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
	if err = read(saved); err == nil {
		return nil
	}
	if doubt, ok := errors.AsType[*pricefile.AmbiguityError](err); ok {
		return ambiguous(doubt.Option, doubt.Detail)
	}
	refusal := badField("", "the file cannot be read: %v", err)
	if several, ok := errors.AsType[*sheet.SeveralSheetsError](err); ok {
		refusal.Code = "several_sheets"
		return &detailedProblem{Problem: *refusal, Sheets: several.Names}
	}
	return refusal
}

func ambiguous(settledBy sheet.Option, detail string) error {
	return problem(http.StatusUnprocessableEntity, "ambiguous", string(settledBy), "%s", detail)
}

func refuseLines(bad sheet.BadLines) error { return refuseLinesAs("applied", bad) }

func refuseLinesAs(undone string, bad sheet.BadLines) error {
	first := bad.Bad[0]
	p := problem(http.StatusUnprocessableEntity, "bad_lines", "", "nothing was %s; bad lines: %d, of which the first is line %d: %s",
		undone, bad.BadCount, first.Line, first.Error)
	return &detailedProblem{Problem: *p, BadCount: bad.BadCount, Bad: bad.Bad}
}
