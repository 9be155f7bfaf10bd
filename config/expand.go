package config

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

var (
	reference    = regexp.MustCompile(`\$\$\{|\$\{[^}]*\}?`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// expand replaces ${NAME}, ${file:PATH} and ${sealed:TEXT}. What they hold is not expanded again.
func (l *loader) expand(value string) (string, error) {
	if l.literal || !strings.Contains(value, "${") {
		return value, nil
	}
	var failure error
	expanded := reference.ReplaceAllStringFunc(value, func(match string) string {
		text, err := l.dereference(match)
		if l.referenced = append(l.referenced, text); failure == nil {
			failure = err
		}
		return text
	})
	return expanded, failure
}

func (l *loader) dereference(match string) (string, error) {
	if match == "$${" {
		return "${", nil
	}
	name, closed := strings.CutSuffix(match[len("${"):], "}")
	if path, ok := strings.CutPrefix(name, "file:"); ok && closed {
		text, err := os.ReadFile(l.Resolve(path))
		if err != nil {
			return "", fmt.Errorf("%w; check the file's path and permissions", err)
		}
		return strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), "\r\n"), nil
	}
	if sealed, ok := strings.CutPrefix(name, sealedPrefix); ok && closed {
		return l.unseal(sealed)
	}
	if !closed || !variableName.MatchString(name) {
		return "", errors.New("${ does not begin a reference; write ${NAME} or ${file:PATH}, or $${ for the characters themselves")
	}
	return l.variable(name)
}
