package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/config"
)

// MaxVariable is the most characters in a variable's value. It keeps a variable
// from carrying a whole message that nobody approved.
const MaxVariable = 100

// Braces around anything else are plain text.
var variable = regexp.MustCompile(`\{[\pL\pN_]+\}`)

// Pattern is an approved template, ready to use.
type Pattern struct {
	Name  string
	Class config.Class
	// literals has the text before each variable, and after the last.
	literals, variables []string
	// fixed counts the characters of literals.
	fixed int
}

// SplitVariables returns the text before each variable and after the last, and the variables' names.
func SplitVariables(text string) (literals, names []string) {
	for _, braced := range variable.FindAllString(text, -1) {
		names = append(names, braced[1:len(braced)-1])
	}
	return variable.Split(text, -1), names
}

func compile(t *Template) *Pattern {
	p := &Pattern{Name: t.Name, Class: t.Class}
	p.literals, p.variables = SplitVariables(t.Text)
	p.fixed = utf8.RuneCountInString(strings.Join(p.literals, ""))
	return p
}

// names returns each variable once.
func (p *Pattern) names() []string { return slices.Compact(slices.Sorted(slices.Values(p.variables))) }

// Render fills in the variables. Values that the template does not use are ignored.
func (p *Pattern) Render(values map[string]string) (string, error) {
	size := len(p.literals[0])
	for i, name := range p.variables {
		value, ok := values[name]
		if !ok {
			return "", fmt.Errorf("template %q needs the variable %q", p.Name, name)
		}
		if length := utf8.RuneCountInString(value); length > MaxVariable {
			return "", fmt.Errorf("the variable %q has %d characters and the limit is %d", name, length, MaxVariable)
		}
		size += len(value) + len(p.literals[i+1])
	}
	var text strings.Builder
	text.Grow(size)
	text.WriteString(p.literals[0])
	for i, name := range p.variables {
		text.WriteString(values[name])
		text.WriteString(p.literals[i+1])
	}
	return text.String(), nil
}

// matches bounds the variables' total length rather than each one's, which lets
// it take the first place of every literal and never go back.
func (p *Pattern) matches(text string) bool {
	rest, ok := strings.CutPrefix(text, p.literals[0])
	if !ok || len(p.variables) == 0 {
		return ok && rest == ""
	}
	if rest, ok = strings.CutSuffix(rest, p.literals[len(p.variables)]); !ok {
		return false
	}
	for _, literal := range p.literals[1:len(p.variables)] {
		if _, rest, ok = strings.Cut(rest, literal); !ok {
			return false
		}
	}
	return utf8.RuneCountInString(text)-p.fixed <= MaxVariable*len(p.variables)
}
