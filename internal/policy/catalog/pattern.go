package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
)

// Braces around anything else are plain text.
var variable = regexp.MustCompile(`\{[\pL\pN_]+\}`)

// Pattern is an approved template, ready to use.
type Pattern struct {
	Name  string
	Class model.Class
	// literals has the text before each variable, and after the last.
	literals, variables []string
	types               []VariableType
	// fixed counts the characters of literals.
	fixed int

	// Plan is the name of its messages' default one, if any.
	Plan      string
	bodies    map[medium.Medium]*bodyPattern
	suppliers []Registration
	allTypes  map[string]VariableType
}

// SplitVariables returns the text before each variable and after the last, and the variables' names.
func SplitVariables(text string) (literals, names []string) {
	for _, braced := range variable.FindAllString(text, -1) {
		names = append(names, braced[1:len(braced)-1])
	}
	return variable.Split(text, -1), names
}

func compile(t *Template) *Pattern {
	p := compileText(t, t.Text)
	p.Plan, p.suppliers, p.bodies = t.Plan, t.Suppliers, make(map[medium.Medium]*bodyPattern, len(t.Bodies))
	p.allTypes = t.Types
	for in, body := range t.Bodies {
		p.bodies[in] = compileBody(t, &body)
	}
	return p
}

func compileText(t *Template, text string) *Pattern {
	p := &Pattern{Name: t.Name, Class: t.Class}
	p.literals, p.variables = SplitVariables(text)
	for _, name := range p.variables {
		p.types = append(p.types, t.Types[name])
	}
	p.fixed = utf8.RuneCountInString(strings.Join(p.literals, ""))
	return p
}

// HasFixed reports whether some words are in the template itself, outside its variables.
func (p *Pattern) HasFixed(words string) bool {
	return slices.ContainsFunc(p.literals, func(literal string) bool { return strings.Contains(literal, words) })
}

// touchesPrevious reports whether a variable directly follows one that may hold no link.
func (p *Pattern) touchesPrevious(i int) bool {
	return i > 0 && p.literals[i] == "" && !p.types[i-1].allowsLink()
}

// Render fills in the variables. Values that the template does not use are ignored.
func (p *Pattern) Render(values map[string]string) (string, error) {
	return p.render(values, func(_, value string) string { return value })
}

// render has escape write each value, given the text that comes before it.
func (p *Pattern) render(values map[string]string, escape func(before, value string) string) (string, error) {
	size, joined := len(p.literals[0]), ""
	for i, name := range p.variables {
		value, ok := values[name]
		if !ok {
			return "", fmt.Errorf("template %q needs the variable %q", p.Name, name)
		}
		if !p.touchesPrevious(i) {
			joined = ""
		}
		joined += value
		if err := p.types[i].check(value, joined); err != nil {
			return "", fmt.Errorf("the variable %q is of type %s: %w", name, p.types[i], err)
		}
		size += len(value) + len(p.literals[i+1])
	}
	var text strings.Builder
	text.Grow(size)
	text.WriteString(p.literals[0])
	for i, name := range p.variables {
		text.WriteString(escape(text.String(), values[name]))
		text.WriteString(p.literals[i+1])
	}
	return text.String(), nil
}

// read reports whether Render could have made a text. It gives the values only where something needs them.
func (p *Pattern) read(text string) (values map[string]string, ok bool) {
	if !strings.HasPrefix(text, p.literals[0]) || !strings.HasSuffix(text, p.literals[len(p.variables)]) {
		return nil, false
	}
	m := matcher{Pattern: p, text: text, tries: maxTries}
	if len(p.suppliers)+len(p.bodies) > 0 {
		m.values = map[string]string{}
	}
	if !m.from(0, len(p.literals[0]), 0) {
		return nil, false
	}
	// A variable that stands twice may have been read as two values, and no supplier could send that.
	if m.values != nil {
		if again, _ := p.Render(m.values); again != text {
			return nil, true
		}
	}
	return m.values, true
}

// maxTries bounds the values that are tried for one text, since one that repeats
// a template's fixed words can be divided in very many ways.
const maxTries = 5000

// matcher looks for values of the right types.
type matcher struct {
	*Pattern
	text   string
	tries  int
	values map[string]string
	// failed holds the variables and offsets from which there is no match.
	failed map[[2]int]bool
}

// from matches variable i and the rest at an offset. joinedStart is where the variables that it touches begin.
func (m *matcher) from(i, start, joinedStart int) bool {
	if i == len(m.variables) {
		return start == len(m.text)
	}
	if m.failed[[2]int{i, start}] {
		return false
	}
	if !m.touchesPrevious(i) {
		joinedStart = start
	}
	next, last := m.literals[i+1], i == len(m.variables)-1
	for end, length := start, 0; length <= m.types[i].maxLength() && m.tries > 0; length++ {
		if rest := m.text[end:]; rest == next || !last && strings.HasPrefix(rest, next) {
			m.tries--
			if m.types[i].check(m.text[start:end], m.text[joinedStart:end]) == nil && m.from(i+1, end+len(next), joinedStart) {
				if m.values != nil {
					m.values[m.variables[i]] = m.text[start:end]
				}
				return true
			}
		}
		_, size := utf8.DecodeRuneInString(m.text[end:])
		if end += size; size == 0 {
			break
		}
	}
	if m.failed == nil {
		m.failed = map[[2]int]bool{}
	}
	m.failed[[2]int{i, start}] = true
	return false
}
