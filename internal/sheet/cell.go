package sheet

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The narrow one separates thousands in French.
var noBreakSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ")

// tidy removes what nobody sees in a cell, but would put its whole message into
// UCS-2 and so cost more parts: no-break spaces, and accents apart from their letters.
func tidy(cell string) string {
	return norm.NFC.String(strings.TrimSpace(noBreakSpaces.Replace(cell)))
}

// Phone returns a number without the marks by which a spreadsheet is told to keep
// it as text: '0138… and ="0138…".
func Phone(cell string) string {
	if formula, ok := strings.CutPrefix(cell, `="`); ok {
		return strings.TrimSuffix(formula, `"`)
	}
	return strings.TrimPrefix(cell, "'")
}

var scientific = regexp.MustCompile(`^[-+]?\d([.,]\d+)?[eE]\+\d+$`)

// Damaged reports whether a cell is a number in scientific notation, whose last digits are lost.
func Damaged(cell string) bool {
	return strings.IndexByte(cell, '+') > 1 && scientific.MatchString(cell)
}

var formulaErrors = strings.Fields("#N/A #REF! #VALUE! #NAME? #DIV/0! #NUM! #NULL! #SPILL!")

// Failed reports whether a cell is what a spreadsheet shows for a formula that went wrong.
func Failed(cell string) bool {
	return strings.HasPrefix(cell, "#") && slices.Contains(formulaErrors, cell)
}

// Missing reports whether a cell is how a database or a data frame exports no value.
// Case counts, since Nan and Null are names.
func Missing(cell string) bool { return cell == "NULL" || cell == "NaN" || cell == `\N` }
