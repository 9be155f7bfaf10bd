package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

const (
	// secretsVariable names a file of variables that is read at each load, since a
	// running process's environment cannot be changed.
	secretsVariable = "SHORTWIRE_SECRETS_FILE"
	packagedSecrets = "/etc/default/shortwire"
)

func secretsPath() string { return cmp.Or(os.Getenv(secretsVariable), packagedSecrets) }

// readSecrets takes a missing file for an empty one. So it does the package's, for
// a user who may not read it and has not asked for it.
func readSecrets() (map[string]string, error) {
	text, err := os.ReadFile(secretsPath())
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) && os.Getenv(secretsVariable) == "" {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w; let this user read the secrets file, as with the group shortwire and mode 640", err)
	}
	return parseSecrets(strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n"))
}

// The syntax is that of systemd's EnvironmentFile, since systemd reads the same file.
// Libraries for .env files differ: they cut a value at # or expand its $.
const quotedSyntax = `'[^']*'|"(?:\\(?s:.)|[^"\\])*"`

var (
	assignment     = regexp.MustCompile(`(?m)^[ \t]*([A-Za-z_]\w*)[ \t]*=((?:[ \t]*(?:` + quotedSyntax + `))*)[ \t]*((?:\\(?s:.)|[^\n\\])*?)[ \t]*$`)
	quotedText     = regexp.MustCompile(quotedSyntax)
	escapeInQuotes = regexp.MustCompile("\\\\(?:\n|([\"\\\\`$]))")
	bareEscape     = regexp.MustCompile(`\\(?:\n|(.))`)
)

func parseSecrets(text string) (map[string]string, error) {
	secrets := map[string]string{}
	for _, at := range assignment.FindAllStringSubmatchIndex(text, -1) {
		name, quoted, bare := text[at[2]:at[3]], text[at[4]:at[5]], text[at[6]:at[7]]
		if strings.IndexAny(bare, `'"`) == 0 {
			return nil, fmt.Errorf("a quote on line %d of %s is never closed; close it, or put a backslash before it",
				1+strings.Count(text[:at[6]], "\n"), secretsPath())
		}
		var value strings.Builder
		for _, piece := range quotedText.FindAllString(quoted, -1) {
			inner := piece[1 : len(piece)-1]
			if piece[0] == '"' {
				inner = escapeInQuotes.ReplaceAllString(inner, "$1")
			}
			value.WriteString(inner)
		}
		secrets[name] = value.String() + bareEscape.ReplaceAllString(bare, "$1")
	}
	return secrets, nil
}

// variable looks in the secrets file first, as the environment may hold an older copy of it.
func (l *loader) variable(name string) (string, error) {
	secrets, err := l.secrets()
	if err != nil {
		return "", err
	}
	if text, set := secrets[name]; set {
		return text, nil
	}
	if text, set := os.LookupEnv(name); set {
		return text, nil
	}
	return "", fmt.Errorf("the environment variable %s is not set; set it, add it to %s, or write $${ for the characters themselves", name, secretsPath())
}
