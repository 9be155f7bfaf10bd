package config

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Load reads a configuration file. Relative paths in it are relative to the
// working directory. The error is Faults, unless the file cannot be read.
func Load(path string) (*Config, error) {
	return readFile(path).parse()
}

// Parse returns the complete configuration that text describes, or Faults.
// Relative paths in it are relative to dir, or to the working directory when
// dir is empty. Each id is the name, until WithIdentities.
func Parse(text []byte, dir string) (*Config, error) {
	l, c := newLoader(dir), defaultConfig()
	if root := l.document(text); root != nil {
		l.decodeRoot(root, c)
		if l.values <= maxValues {
			l.node(root, c)
		}
		l.completeShared(root, c)
	}
	return l.result(c)
}

func newLoader(dir string) *loader {
	return &loader{
		dir: dir, faulty: map[string]bool{}, unreadable: map[string]bool{}, ports: map[string][]boundHost{},
		secrets: sync.OnceValues(readSecrets),
	}
}

func (l *loader) decodeRoot(root *place, c *Config) {
	// The zone is needed to read dates, wherever in the file it stands.
	l.decodeInto(root.key("billing"), &c.Billing)
	l.zone = c.Billing.TimeZone.Location
	l.decodeInto(root, c)
}

func (l *loader) result(c *Config) (*Config, error) {
	if len(l.faults) > 0 {
		slices.SortStableFunc(l.faults, func(a, b Fault) int { return cmp.Compare(a.Line, b.Line) })
		return nil, l.faults
	}
	c.setIDs()
	return c, nil
}

// file is the outcome of reading a configuration file.
type file struct {
	text []byte
	err  error
}

// readFile takes a blank file for an accident, since applying it would remove
// every tenant and channel.
func readFile(path string) file {
	text, err := os.ReadFile(path)
	if err != nil {
		return file{err: fmt.Errorf("reading the configuration: %w", err)}
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return file{err: Faults{{Line: 1, Problem: "the file is empty", Suggestion: "start from the one that `shortwire init` writes"}}}
	}
	return file{text: text}
}

func (f file) parse() (*Config, error) {
	if f.err != nil {
		return nil, f.err
	}
	return Parse(f.text, "")
}

// loader holds the state of one Parse.
type loader struct {
	dir    string
	zone   *time.Location
	faults Faults
	// faulty holds the paths that have a fault, and unreadable those whose value
	// could not be read, so that one mistake is reported once.
	faulty, unreadable map[string]bool
	// values counts what has been read, to bound the expansion of aliases.
	values int
	ports  map[string][]boundHost
	// secrets reads the secrets file, once, if a value refers to a variable.
	secrets func() (map[string]string, error)
}

// completeShared fills in the defaults that depend on other settings, and
// validates, in the sections that a cluster's nodes have in common.
func (l *loader) completeShared(root *place, c *Config) {
	if l.values > maxValues {
		return
	}
	l.policies(root, c)
	l.listeners(root.key("listeners"), c)
	l.tenants(root.key("tenants"), c)
	l.channels(root.key("channels"), c)
	l.routes(root.key("routes"), c)
	l.listenerNames(root, c)
	l.access(root, c)
}

func (l *loader) fault(at *place, problem, suggestion string) {
	at = at.source()
	for p := at; p != nil; p = p.parent {
		if l.unreadable[p.path()] {
			return
		}
	}
	if path := at.path(); !l.faulty[path] {
		l.faulty[path] = true
		l.faults = append(l.faults, Fault{Line: at.line, Path: path, Problem: problem, Suggestion: suggestion})
	}
}

// reject reports a value that cannot be read, and mutes later faults within it.
func (l *loader) reject(at *place, problem, suggestion string) {
	l.fault(at, problem, suggestion)
	l.unreadable[at.path()] = true
}

// explain splits an error of the form "problem; suggestion".
func explain(message string) (problem, suggestion string) {
	if i := strings.LastIndex(message, "; "); i >= 0 {
		return message[:i], message[i+2:]
	}
	return message, "correct the value, or remove the key to use its default"
}

func (l *loader) resolve(path string) string {
	if l.dir == "" || path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.dir, path)
}
