// Package config reads the YAML configuration file into the model, with its
// references to variables and secrets, and watches it for changes.
package config

import (
	"bytes"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
)

// Load reads a configuration file. Relative paths in it are relative to the
// working directory. The error is Faults, unless the file cannot be read.
func Load(path string) (*model.Config, error) {
	return readFile(path).parse()
}

// Parse returns the complete configuration that text describes, or Faults.
// Relative paths in it are relative to dir, or to the working directory when
// dir is empty. Each id is the name, until WithIdentities.
func Parse(text []byte, dir string) (*model.Config, error) { return newLoader(text, dir).parse() }

func (l *loader) parse() (*model.Config, error) {
	c := model.Defaults()
	c.Source.Own = model.Secret(l.text)
	if l.decodeRoot(c) {
		c.Complete(l, &l.report)
	}
	return l.result(c)
}

func newLoader(text []byte, dir string) *loader {
	l := &loader{text: text, dir: dir, secrets: sync.OnceValues(readSecrets)}
	l.root = l.document(text)
	return l
}

// decodeRoot reports whether enough could be read for c to be validated.
func (l *loader) decodeRoot(c *model.Config) bool {
	if l.root == nil {
		return false
	}
	// The key is needed to read sealed values, wherever in the file it stands.
	l.decodeInto(l.root.key("node").key("data_dir"), &c.Node.DataDir)
	l.decodeInto(l.root.key("store").key("secret_key"), &c.Store.SecretKey)
	l.decodeInto(l.root.key("store").key("previous_secret_key"), &c.Store.PreviousSecretKey)
	l.keys = sealingKeys(c.Store, l.Resolve(c.Node.DataDir))
	// The zone is needed to read dates, wherever in the file it stands.
	l.decodeInto(l.root.key("billing"), &c.Billing)
	l.zone = c.Billing.TimeZone.Location
	l.decodeInto(l.root, c)
	return l.values <= maxValues
}

func (l *loader) result(c *model.Config) (*model.Config, error) {
	if err := l.report.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

// LoadWithReferences is Load, and also returns what the file's references stand for, which may be secrets.
func LoadWithReferences(path string) (_ *model.Config, referenced []string, _ error) {
	f := readFile(path)
	if f.err != nil {
		return nil, nil, f.err
	}
	l := newLoader(f.text, "")
	c, err := l.parse()
	return c, l.referenced, err
}

// reject reports a value that cannot be read, and mutes later faults within it.
func (l *loader) reject(at *place, problem, suggestion string) {
	path := at.path()
	l.report.Fault(path, at.line, problem, suggestion)
	l.report.Mute(path)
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
		return file{err: model.Faults{{Line: 1, Problem: "the file is empty", Suggestion: "start from the one that `shortwire init` writes"}}}
	}
	return file{text: text}
}

func (f file) parse() (*model.Config, error) {
	if f.err != nil {
		return nil, f.err
	}
	return Parse(f.text, "")
}

// loader holds the state of one Parse, and is its model.Input.
type loader struct {
	text   []byte
	dir    string
	zone   *time.Location
	root   *place
	report model.Report
	// literal is set for what the admin API was given, in which nothing is a reference.
	literal bool
	// keys gives those that may open a sealed value. It is nil until the settings that name them are read.
	keys func() ([]secret.Key, error)
	// referenced are the values of references.
	referenced []string
	// values counts what has been read, to bound the expansion of aliases.
	values int
	// secrets reads the secrets file, once, if a value refers to a variable.
	secrets func() (map[string]string, error)
}
