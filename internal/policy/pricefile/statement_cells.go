package pricefile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/shortwire-sms/shortwire/internal/sheet"
)

func isBlank(cell string) bool { return strings.Trim(cell, "-–—") == "" || sheet.Missing(cell) }

var errNoID = errors.New("it has no id")

// keptDigits is all that a spreadsheet keeps of a number.
const keptDigits = 15

const importAsText = "use the supplier's original file, or import its column of ids as text"

// idReader reads ids, and notices those that a spreadsheet has taken for numbers and rounded.
type idReader struct {
	// zeros counts the digits of long ids past keptDigits, while all of them are 0. whole is set by one that is not.
	zeros   int
	whole   bool
	example string
}

func (r *idReader) read(row *sheet.Row, column, ownColumn int) (id string, own bool, _ error) {
	id = strings.TrimSpace(width.Fold.String(sheet.Phone(row.Cell(column))))
	value, _ := row.Number(column)
	switch formatted := row.Formatted(column); {
	case formatted && value < 1e15 && value == math.Trunc(value) && !isDigits(id):
		id = strconv.FormatFloat(value, 'f', 0, 64)
	case sheet.Damaged(id), formatted && value >= 1e15:
		return "", false, fmt.Errorf("a spreadsheet has turned the id into the number %.30s and lost its last digits; %s", id, importAsText)
	case id == "" && row.Cell(ownColumn) != "":
		return strings.Clone(row.Cell(ownColumn)), true, nil
	case isBlank(id) || sheet.Failed(id):
		return "", false, errNoID
	}
	if whole, ok := strings.CutSuffix(id, ".0"); ok && isDigits(whole) {
		id = whole
	}
	if len(id) > keptDigits && id[0] != '0' && isDigits(id) {
		r.zeros, r.example = r.zeros+len(id)-keptDigits, id
		r.whole = r.whole || strings.Trim(id[keptDigits:], "0") != ""
	}
	return strings.Clone(id), false, nil // A CSV cell shares the memory of its whole line.
}

func (r *idReader) settled() error {
	const beyondChance = 4
	if r.whole || r.zeros < beyondChance {
		return nil
	}
	return fmt.Errorf("every long id ends in zeros, like %.30s, so a spreadsheet has rounded them to %d digits; %s", r.example, keptDigits, importAsText)
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// countForm is a whole number, with marks between its thousands or with decimals that are 0.
var countForm = regexp.MustCompile(`^(\d{1,10}|[1-9]\d{0,2}(?:[., '’]\d{3}){1,3})(?:[.,]00?)? *条?$`)

// countIn is negative for parts that are taken back.
func countIn(row *sheet.Row, column int) (int64, error) {
	c, negative := numberIn(row, column).unsigned()
	cell, plain := c.shown, strconv.FormatFloat(c.value, 'f', -1, 64)
	if c.formatted {
		cell = plain
	}
	match := countForm.FindStringSubmatch(cell)
	if match == nil || c.stored && cell == plain && c.value != math.Trunc(c.value) { // A workbook's 1.125 has no thousands.
		return 0, fmt.Errorf("%.30q is not a count of parts; write a whole number", row.Cell(column))
	}
	count, err := strconv.ParseInt(countMarks.Replace(match[1]), 10, 64)
	if negative {
		count = -count
	}
	return count, err
}

var countMarks = strings.NewReplacer(".", "", ",", "", " ", "", "'", "", "’", "")
