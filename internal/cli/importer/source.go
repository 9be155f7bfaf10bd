// Package importer holds what the importers of other gateways' configurations share: the
// account of every line that they read, and the document that they write.
package importer

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// maxFile is far above any real configuration, and stops a wrong file early.
const maxFile = 32 << 20

// ReadLines returns a file's lines, whatever its byte order mark and line endings.
func ReadLines(name string) ([]string, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines, err := SplitLines(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return lines, nil
}

// SplitLines is ReadLines for a stream.
func SplitLines(r io.Reader) ([]string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFile+1))
	if len(text) > maxFile {
		return nil, fmt.Errorf("it has more than %d MiB", maxFile>>20)
	}
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n"), err
}

// Source is every line that says something. A line is reported as left out unless it is taken,
// so one that an importer overlooks cannot be dropped in silence.
type Source struct {
	lines   []*Line
	general []Remark
}

// Add records a line. Remarks show its key, and never its value, which may be a secret.
func (s *Source) Add(file string, number int, key, value string) *Line {
	line := &Line{File: file, Row: number, Key: key, Value: value}
	s.lines = append(s.lines, line)
	return line
}

// Options are what the files do not say.
type Options struct {
	// Country is where national numbers belong, if anywhere.
	Country string
	// Offline keeps lists from being fetched.
	Offline bool
}

// CallingCode is that of the country, or empty.
func (o Options) CallingCode() string { return phone.PlanOf(o.Country).Code() }

// Note makes a remark that concerns no one line.
func (s *Source) Note(format string, args ...any) {
	s.general = append(s.general, Remark{Carried: true, Reason: fmt.Sprintf(format, args...)})
}

// Remarks come in the order in which the lines were read, and the general ones last.
func (s *Source) Remarks() (remarks []Remark) {
	for _, l := range s.lines {
		remark := Remark{File: l.File, Line: l.Row, Key: l.Key}
		if !l.taken || l.leftOut != "" {
			remark.Reason = cmp.Or(l.leftOut, "Shortwire has no such setting")
			remarks = append(remarks, remark)
			continue
		}
		for _, note := range l.notes {
			remark.Carried, remark.Reason = true, note
			remarks = append(remarks, remark)
		}
	}
	return append(remarks, s.general...)
}

// Remark says why a line is left out or, if it is carried, what will differ.
type Remark struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Key     string `json:"key,omitempty"`
	Carried bool   `json:"carried"`
	Reason  string `json:"reason"`
}

func (r Remark) String() string {
	switch {
	case r.File == "":
		return "note: " + r.Reason
	case r.Carried:
		return fmt.Sprintf("%s:%d: %s: note: %s", r.File, r.Line, r.Key, r.Reason)
	}
	return fmt.Sprintf("%s:%d: %s: not carried: %s", r.File, r.Line, r.Key, r.Reason)
}

// Line is one setting or command. Its methods take nil for a line that was not written.
type Line struct {
	File       string
	Row        int
	Key, Value string

	taken   bool
	leftOut string
	notes   []string
}

// Place is the line's file and number.
func (l *Line) Place() string { return fmt.Sprintf("%s:%d", l.File, l.Row) }

// Take returns the value, for a caller that carries it over.
func (l *Line) Take() string {
	if l == nil {
		return ""
	}
	l.taken = true
	return l.Value
}

// IsTaken reports whether the line has been taken.
func (l *Line) IsTaken() bool { return l.taken }

// Note takes the line, and says what will differ.
func (l *Line) Note(format string, args ...any) {
	l.Take()
	l.Warn(format, args...)
}

// Warn is Note for a line that may yet not be taken.
func (l *Line) Warn(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); l != nil && !slices.Contains(l.notes, note) {
		l.notes = append(l.notes, note)
	}
}

// LeaveOut reports the line, even if it has been taken. The first reason stands.
func (l *Line) LeaveOut(format string, args ...any) {
	if l != nil && l.leftOut == "" {
		l.leftOut = fmt.Sprintf(format, args...)
	}
}

// Group is the lines that describe one thing.
type Group struct {
	// Head says what kind of thing it is.
	Head  *Line
	lines []*Line
	byKey map[string]*Line
}

// Add appends a line that sets nothing, such as a command to save the group.
func (g *Group) Add(line *Line) { g.lines = append(g.lines, line) }

// Set appends a setting, which replaces an earlier one with its key.
func (g *Group) Set(line *Line) {
	g.Add(line)
	g.byKey[line.Key].LeaveOut("%s replaces it", line.Place())
	delete(g.byKey, line.Key)
	if !utf8.ValidString(line.Value) {
		line.LeaveOut("its value is not UTF-8; convert the file, as with: iconv -f latin1 -t utf-8")
		return
	}
	if g.byKey == nil {
		g.byKey = map[string]*Line{}
	}
	g.byKey[line.Key] = line
}

// Line returns the setting under the first of some keys that has one, or nil.
func (g *Group) Line(keys ...string) *Line {
	for _, key := range keys {
		if line := g.byKey[key]; line != nil {
			return line
		}
	}
	return nil
}

// Take is Line, then Take.
func (g *Group) Take(keys ...string) string { return g.Line(keys...).Take() }

// Unread returns the lines that have been neither taken nor left out.
func (g *Group) Unread() []*Line {
	return slices.DeleteFunc(slices.Clone(g.lines), func(l *Line) bool { return l.taken || l.leftOut != "" })
}

// Lacks leaves the group out if any of some keys is not set, and reports whether it did.
func (g *Group) Lacks(keys ...string) bool {
	missing := slices.IndexFunc(keys, func(key string) bool { return g.Line(key) == nil || g.Line(key).Value == "" })
	if missing >= 0 {
		g.LeaveOut("it has no %s", keys[missing])
	}
	return missing >= 0
}

// LeaveOut reports every line of the group.
func (g *Group) LeaveOut(format string, args ...any) {
	g.Head.LeaveOut(format, args...)
	for _, line := range g.lines {
		line.LeaveOut("it belongs to %s, which is not carried", g.Head.Place())
	}
}

// Reason says why the settings whose keys match any of some patterns are not carried.
type Reason struct {
	// Keys are patterns as in path.Match, separated by commas.
	Keys string
	Why  string
}

// Explain gives each unread line the first of the reasons that fits it.
func (g *Group) Explain(reasons []Reason) {
	for _, line := range g.Unread() {
		for _, reason := range reasons {
			for pattern := range strings.SplitSeq(reason.Keys, ", ") {
				if fits, _ := path.Match(pattern, line.Key); fits { // The patterns are constants.
					line.LeaveOut("%s", reason.Why)
				}
			}
		}
	}
}
