package importer

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// Names hands out names that are valid and differ from each other.
type Names map[string]bool

// New returns the free name that is closest to wanted.
func (n Names) New(wanted string) string {
	// The limit is 64 bytes, and a number may follow.
	const longest = 56
	base := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '.' {
			return r
		}
		return '-'
	}, wanted)
	base = cmp.Or(strings.Trim(strings.ToValidUTF8(base[:min(len(base), longest)], ""), "."), "unnamed")
	name := base
	for i := 2; n[name]; i++ {
		name = fmt.Sprintf("%s-%d", base, i)
	}
	n[name] = true
	return name
}
