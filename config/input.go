package config

import (
	"iter"
	"path/filepath"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// find returns the place in the file that a path names.
func (l *loader) find(p *model.Path) *place {
	switch {
	case p.Parent == nil:
		return l.root
	case p.Name == "":
		return l.find(p.Parent).item(p.Index)
	}
	return l.find(p.Parent).key(p.Name)
}

func (l *loader) Stated(p *model.Path) bool { return l.find(p).written() }

func (l *loader) Line(p *model.Path) int { return l.find(p).line }

func (l *loader) Len(p *model.Path) int { return itemCount(l.find(p).node) }

func (l *loader) Read(p *model.Path, pointer any) { l.decodeInto(l.find(p), pointer) }

func (l *loader) Keys(p *model.Path, known []string, example string) iter.Seq[string] {
	return func(yield func(string) bool) {
		at := l.find(p)
		if !l.isMapping(at, example) {
			return
		}
		for _, entry := range at.entries() {
			if !slices.Contains(known, entry.name) {
				l.unknownKey(entry, known, false)
			} else if !yield(entry.name) {
				return
			}
		}
	}
}

func (l *loader) Resolve(file string) string {
	if l.dir == "" || file == "" || filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(l.dir, file)
}
