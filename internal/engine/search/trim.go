package search

import (
	"strings"
	"unicode"
)

// Trim removes what pasting adds around a value: space, and invisible marks.
func Trim(value string) string {
	return strings.TrimFunc(value, func(r rune) bool { return unicode.In(r, unicode.White_Space, unicode.Cf) })
}

// Admits reports whether a trimmed filter is unset or names a value. A tenant's
// own values are stored with whatever space it put around them.
func Admits(filter, value string) bool { return filter == "" || filter == Trim(value) }
