package config

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// Declarations is the text of a complete configuration, parsed again to be shown. It is never changed.
type Declarations struct{ root *place }

// DeclarationsOf returns what c was read from, with its references unexpanded.
func DeclarationsOf(c *model.Config) *Declarations {
	whole := &place{node: mappingNode()}
	add := func(text model.Secret, wanted func(section string) bool) {
		if root := newLoader([]byte(text), "").root; root != nil && root.written() {
			for _, section := range root.entries() {
				if wanted(section.name) {
					whole.set(section.name, section.node)
				}
			}
		}
	}
	add(c.Source.Own, func(section string) bool { return c.Source.Shared == "" || slices.Contains(localSections, section) })
	add(c.Source.Shared, func(section string) bool { return !slices.Contains(localSections, section) })
	return &Declarations{whole}
}

// HasSharedSections reports whether anything is declared but the sections that describe one process.
func (d *Declarations) HasSharedSections() bool {
	return slices.ContainsFunc(d.root.entries(), func(section *place) bool { return !slices.Contains(localSections, section.name) })
}

// Item returns the item at a position of its list, and the line on which it begins.
func (d *Declarations) Item(kind Kind, position int) (_ *Item, line int) {
	at := d.root.key(string(kind)).item(position)
	if !at.written() || at.node.Kind != yaml.MappingNode {
		return newItem(kind, mappingNode()), at.line
	}
	return newItem(kind, copyTree(at.node)), at.line
}
