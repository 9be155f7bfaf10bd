package config

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Fault is one thing wrong with a configuration. It never quotes a secret.
type Fault struct {
	// Line counts from 1.
	Line int `json:"line"`
	// Path names the key, like channels[0].accounts[1].window. It is empty for a
	// fault of the whole file.
	Path       string `json:"path"`
	Problem    string `json:"problem"`
	Suggestion string `json:"suggestion"`
}

func (f Fault) String() string {
	where := fmt.Sprintf("line %d", f.Line)
	if f.Path != "" {
		where += ": " + f.Path
	}
	return fmt.Sprintf("%s: %s; %s", where, f.Problem, f.Suggestion)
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

// nearest returns the choice that word is most likely a misspelling of.
func nearest(word string, choices []string) (string, bool) {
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

// suggest says what to write instead of a word that is not among the choices.
func suggest(word string, choices []string) string {
	const mostListed = 30
	if best, ok := nearest(word, choices); ok {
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
