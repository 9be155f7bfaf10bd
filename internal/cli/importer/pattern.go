package importer

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// A shape is one way for a pattern to match: its characters, and these marks.
const (
	atStart  = "\x01"
	atEnd    = "\x02"
	anyDigit = "\x03"
	anyRest  = "\x04"

	maxShapes = 10_000
)

var errNotPrefixes = errors.New("the pattern says more than a list of prefixes can")

// PatternPrefixes returns the prefixes that the regular expression on a line accepts. anchored
// is for one that is only tried at the start. It notes what the pattern says of the length.
func PatternPrefixes(line *Line, anchored bool) ([]string, error) {
	pattern, err := syntax.Parse(line.Value, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("the pattern cannot be read: %w", err)
	}
	shapes, err := shapesOf(pattern.Simplify())
	if err != nil {
		return nil, err
	}
	var prefixes []string
	for _, shape := range shapes {
		head := strings.TrimRight(shape, anyDigit+anyRest+atEnd)
		if tail := shape[len(head):]; strings.HasSuffix(tail, atEnd) && !strings.Contains(tail, anyRest) {
			line.Note("only the beginning of a number is compared, and not its length")
		}
		prefix := strings.TrimLeft(head, atStart)
		if prefix != "" && prefix == head && !anchored || strings.ContainsAny(prefix, atStart+atEnd+anyRest) {
			return nil, errNotPrefixes
		}
		spelled, err := spell(prefix)
		if prefixes = append(prefixes, spelled...); err != nil || len(prefixes) > maxShapes {
			return nil, errNotPrefixes
		}
	}
	line.Take()
	slices.Sort(prefixes)
	return slices.Compact(prefixes), nil
}

// spell puts each digit in the place of anyDigit.
func spell(shape string) (all []string, err error) {
	all = []string{""}
	for _, character := range strings.Split(shape, "") {
		choices := []string{character}
		if character == anyDigit {
			choices = strings.Split("0123456789", "")
		}
		if all, err = product(all, choices); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func product(heads, tails []string) (all []string, err error) {
	if len(heads)*len(tails) > maxShapes {
		return nil, errNotPrefixes
	}
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, head+tail)
		}
	}
	return all, nil
}

func shapesOf(re *syntax.Regexp) (shapes []string, err error) {
	parts := make([][]string, len(re.Sub))
	for i, sub := range re.Sub {
		if parts[i], err = shapesOf(sub); err != nil {
			return nil, err
		}
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
		return []string{""}, nil
	case syntax.OpLiteral:
		return []string{string(re.Rune)}, nil
	case syntax.OpBeginText, syntax.OpBeginLine:
		return []string{atStart}, nil
	case syntax.OpEndText, syntax.OpEndLine:
		return []string{atEnd}, nil
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return []string{anyDigit}, nil
	case syntax.OpCharClass:
		return classShapes(re.Rune), nil
	case syntax.OpCapture, syntax.OpAlternate:
		return slices.Concat(parts...), nil
	case syntax.OpQuest:
		return append(parts[0], ""), nil
	case syntax.OpStar, syntax.OpPlus:
		if slices.Contains(parts[0], anyDigit) {
			return []string{anyRest}, nil
		}
	case syntax.OpConcat:
		shapes = []string{""}
		for i := 0; i < len(parts) && err == nil; i++ {
			shapes, err = product(shapes, parts[i])
		}
		return shapes, err
	}
	return nil, errNotPrefixes
}

// classShapes returns the printable ASCII characters of a class, whose ranges come in pairs.
func classShapes(ranges []rune) (shapes []string) {
	for pair := range slices.Chunk(ranges, 2) {
		if pair[0] <= '0' && pair[1] >= '9' {
			return []string{anyDigit}
		}
		for r := max(pair[0], ' '); r <= min(pair[1], unicode.MaxASCII); r++ {
			shapes = append(shapes, string(r))
		}
	}
	return shapes
}
