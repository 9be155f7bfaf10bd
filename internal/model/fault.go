package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Fault is one thing wrong with a configuration. It never quotes a secret.
type Fault struct {
	// Line counts from 1. It is 0 for an input that has no lines.
	Line int `json:"line,omitempty"`
	// Path names the key, like channels[0].accounts[1].window. It is empty for a
	// fault of the whole input.
	Path       string `json:"path"`
	Problem    string `json:"problem"`
	Suggestion string `json:"suggestion"`
}

func (f Fault) String() string {
	text := f.Problem + "; " + f.Suggestion
	if f.Path != "" {
		text = f.Path + ": " + text
	}
	if f.Line > 0 {
		text = fmt.Sprintf("line %d: %s", f.Line, text)
	}
	return text
}

// Faults is everything wrong with a configuration, in the order of its lines.
type Faults []Fault

func (faults Faults) Error() string {
	lines := make([]string, len(faults))
	for i, fault := range faults {
		lines[i] = fault.String()
	}
	return strings.Join(lines, "\n")
}

// Report gathers the faults of decoding and of validation, so that one mistake
// is reported once. The zero value is empty.
type Report struct {
	faults Faults
	// faulty holds the paths that have a fault, and unreadable those whose value could not be read.
	faulty, unreadable map[string]bool
}

// Add records faults, whatever else has been reported.
func (r *Report) Add(faults ...Fault) { r.faults = append(r.faults, faults...) }

// Fault records the first fault of a value, unless that value is muted.
func (r *Report) Fault(at *Path, line int, problem, suggestion string) {
	for p := at; p != nil; p = p.Parent {
		if r.unreadable[p.String()] {
			return
		}
	}
	if path := at.String(); !r.faulty[path] {
		include(&r.faulty, path)
		r.Add(Fault{Line: line, Path: path, Problem: problem, Suggestion: suggestion})
	}
}

// Mute drops later faults in and under a value that could not be read.
func (r *Report) Mute(at *Path) { include(&r.unreadable, at.String()) }

func include(set *map[string]bool, path string) {
	if *set == nil {
		*set = map[string]bool{}
	}
	(*set)[path] = true
}

// Err returns the Faults, or nil if there are none.
func (r *Report) Err() error {
	if len(r.faults) == 0 {
		return nil
	}
	slices.SortStableFunc(r.faults, func(a, b Fault) int { return cmp.Compare(a.Line, b.Line) })
	return r.faults
}

// Explain splits an error of the form "problem; suggestion".
func Explain(message string) (problem, suggestion string) {
	if i := strings.LastIndex(message, "; "); i >= 0 {
		return message[:i], message[i+2:]
	}
	return message, "correct the value, or remove the key to use its default"
}

// Nearest returns the choice that word is most likely a misspelling of.
func Nearest(word string, choices []string) (string, bool) {
	if len(word) > 2*maxNameLength {
		return "", false
	}
	word = strings.ToLower(word)
	best, bestDistance := "", max(2, len(word)/3)+1
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(choice)); distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	return best, best != ""
}

// Suggest says what to write instead of a word that is not among the choices.
func Suggest(word string, choices []string) string {
	const mostListed = 30
	if best, ok := Nearest(word, choices); ok {
		return fmt.Sprintf("did you mean %q?", best)
	}
	switch {
	case len(choices) == 0:
		return "define it, or remove it here"
	case len(choices) > mostListed:
		return "use one of " + strings.Join(choices[:mostListed], ", ") + ", …"
	}
	return "use one of " + strings.Join(choices, ", ")
}
