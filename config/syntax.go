package config

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// slip is a typing mistake that YAML reports in terms that do not name it.
type slip struct {
	pattern             *regexp.Regexp
	problem, suggestion string
}

var (
	oddSpace = slip{
		regexp.MustCompile(`^[ -]*([\w.]+: *)?[\x{a0}\x{2007}\x{202f}\x{3000}\x{200b}\x{feff}]|[\x{a0}\x{2007}\x{202f}\x{3000}\x{200b}\x{feff}]$`),
		"there is a non-breaking, full-width or zero-width space", "replace it with an ordinary space",
	}
	wideColon    = slip{regexp.MustCompile(`(^[ -]*|[{,] *)\w+ *：`), "there is a full-width colon (：)", "write an ordinary colon and a space"}
	tightColon   = slip{regexp.MustCompile(`^[ -]*[a-z_]+:[^\s]`), "there is no space after the colon", "write key: value"}
	smartQuotes  = slip{regexp.MustCompile(`(^|[:\[,] *)[“”‘’„]`), "there are typographic quotes", `write straight quotes (")`}
	wideComma    = slip{regexp.MustCompile(`[\[{][^"']*[，、]`), "there is a full-width comma", "write an ordinary comma, or put the value in quotes"}
	tabIndent    = slip{regexp.MustCompile(`^[ -]*\t`), "the line is indented with a tab", "indent with spaces"}
	bareVariable = slip{regexp.MustCompile(`[\[{]([^"']|"[^"]*"|'[^']*')*?\$\{`), "${…} inside braces or brackets needs quotes", `write "${NAME}"`}

	syntaxError  = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	unknownAlias = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
)

func firstSlip(text string, slips ...slip) (slip, bool) {
	for _, s := range slips {
		if s.pattern.MatchString(text) {
			return s, true
		}
	}
	return slip{}, false
}

// syntaxFaults explains why text is not YAML. The parser stops at the first
// error, often lines away from its cause, so every line is searched for slips.
func syntaxFaults(text string, err error) model.Faults {
	var faults model.Faults
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(" "+strings.TrimSuffix(line, "\r"), " #")
		if strings.Trim(line, " ") == "" {
			continue
		}
		if s, ok := firstSlip(line, tabIndent, oddSpace, wideColon, tightColon, smartQuotes, wideComma, bareVariable); ok {
			faults = append(faults, model.Fault{Line: i + 1, Problem: s.problem, Suggestion: s.suggestion})
		}
	}
	return append(faults, parserFault(text, err))
}

func parserFault(text string, err error) model.Fault {
	fault := model.Fault{Line: 1, Problem: err.Error(), Suggestion: "check the indentation, quotes and brackets on and around this line"}
	if match := syntaxError.FindStringSubmatch(fault.Problem); match != nil {
		line, _ := strconv.Atoi(match[1])
		fault.Line, fault.Problem = max(line, 1), match[2]
	}
	// The name is left out because it may be a password that begins with a star.
	if match := unknownAlias.FindStringSubmatch(fault.Problem); match != nil {
		before, _, _ := strings.Cut(text, "*"+match[1])
		return model.Fault{
			Line: strings.Count(before, "\n") + 1, Problem: "a value that begins with * is an alias, and this one has no anchor",
			Suggestion: "define the anchor above, or put the value in quotes",
		}
	}
	fault.Problem = "this is not valid YAML: " + fault.Problem
	return fault
}

func encodingFault(text []byte) model.Fault {
	fault := model.Fault{Line: 1, Problem: "the file's encoding is not UTF-8", Suggestion: "save it as UTF-8"}
	for i, line := range strings.Split(string(text), "\n") {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			fault.Line = i + 1
			break
		}
	}
	return fault
}

// valueSlip finds a slip that YAML accepts as part of an unquoted value.
func valueSlip(value string, inList bool) (slip, bool) {
	if len(value) == utf8.RuneCountInString(value) {
		return slip{}, false
	}
	if inList && wideComma.pattern.MatchString("["+value) {
		return wideComma, true
	}
	return firstSlip(value, oddSpace, smartQuotes)
}
