// Package printout writes the commands' results, for people or as JSON.
package printout

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"unicode"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// Output is where results go. It is safe for concurrent use.
type Output struct {
	To io.Writer
	// JSON writes each result as one line of JSON instead of text.
	JSON bool

	writing sync.Mutex
}

// Print writes one result: the value as JSON, or else the text.
func (o *Output) Print(value any, text string) error {
	if o.JSON {
		encoded, err := view.JSON(value)
		if err != nil {
			return err
		}
		text = string(encoded)
	}
	o.writing.Lock()
	defer o.writing.Unlock()
	_, err := fmt.Fprintln(o.To, strings.TrimRight(text, "\n"))
	return err
}

// Plain escapes the characters by which others' text could break a line or drive a terminal.
func Plain(text string) string {
	var plain strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			plain.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			plain.WriteRune(r)
		}
	}
	return plain.String()
}

// Count writes a number with its noun, such as "1 row" or "2 rows".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Table is text in aligned columns.
type Table struct{ cells strings.Builder }

// Row adds a line.
func (t *Table) Row(cells ...string) {
	for _, cell := range cells {
		t.cells.WriteString(Plain(cell) + "\t")
	}
	t.cells.WriteByte('\n')
}

func (t *Table) String() string {
	var padded, trimmed strings.Builder
	columns := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	fmt.Fprint(columns, t.cells.String())
	columns.Flush()
	for line := range strings.Lines(padded.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}
