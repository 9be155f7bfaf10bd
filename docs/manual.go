// Package docs lets the program quote the manual's tables, so that a setting or a route is explained in one place.
package docs

import (
	"embed"
	"io/fs"
	"regexp"
	"strings"
)

//go:embed *.md
var pages embed.FS

// Row is one row of a table, in Markdown.
type Row struct {
	// Heading is the last one above the table, as plain text.
	Heading string
	Columns []string
	Cells   []string
}

// Rows returns those of the pages whose names match a pattern, such as "*.md".
func Rows(pattern string) (rows []Row) {
	names, _ := fs.Glob(pages, pattern) // A bad pattern matches nothing.
	for _, name := range names {
		page, _ := pages.ReadFile(name) // It was just listed.
		var table Row
		for line := range strings.Lines(string(page)) {
			switch {
			case strings.HasPrefix(line, "#"):
				table.Heading = Plain(strings.TrimLeft(line, "#"))
			case !strings.HasPrefix(line, "|"):
				table.Columns = nil
			case table.Columns == nil:
				table.Columns = cells(line)
			case !strings.HasPrefix(line, "|-"):
				rows = append(rows, Row{table.Heading, table.Columns, cells(line)})
			}
		}
	}
	return rows
}

func cells(row string) []string {
	cells := strings.Split(strings.Trim(strings.TrimSpace(row), "|"), "|")
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

var (
	link   = regexp.MustCompile(`\[([^\[\]]+)\]\([^)]*\)`)
	markup = strings.NewReplacer("`", "", "**", "")
)

// Unlinked keeps only the words of each link, as its target is a page of the manual.
func Unlinked(markdown string) string { return link.ReplaceAllString(markdown, "$1") }

// Plain removes links and emphasis.
func Plain(markdown string) string { return strings.TrimSpace(markup.Replace(Unlinked(markdown))) }
