package config

import (
	"strconv"

	"go.yaml.in/yaml/v3"
)

// place is a position in the file, which exists whether or not a value was
// written there. A missing value has the line of whatever encloses it.
type place struct {
	node   *yaml.Node // nil when nothing is written here
	line   int
	parent *place
	name   string // the key, or empty for an item of a list
	index  int
	// inherited is where the value comes from when nothing is written here.
	inherited *place
}

// key returns the place of a key of the mapping at p.
func (p *place) key(name string) *place {
	child := &place{line: p.line, parent: p, name: name}
	if p.node != nil && p.node.Kind == yaml.MappingNode {
		for i := range len(p.node.Content) / 2 {
			if p.node.Content[2*i].Value == name {
				child = p.entry(i)
				break
			}
		}
	}
	if p.inherited != nil {
		child.inherited = p.inherited.key(name)
	}
	return child
}

// entries returns the places of all the keys of the mapping at p.
func (p *place) entries() []*place {
	entries := make([]*place, len(p.node.Content)/2)
	for i := range entries {
		entries[i] = p.entry(i)
	}
	return entries
}

func (p *place) entry(i int) *place {
	key, value := p.node.Content[2*i], p.node.Content[2*i+1]
	return &place{node: value, line: key.Line, parent: p, name: key.Value}
}

// item returns the place of an item of the list at p. A value that is not a
// list counts as a list of one.
func (p *place) item(i int) *place {
	p = p.source()
	child := &place{node: p.node, line: p.line, parent: p, index: i}
	if p.node != nil && p.node.Kind == yaml.SequenceNode {
		child.node = p.node.Content[i]
		child.line = child.node.Line
	}
	return child
}

// written reports whether a value stands at p itself.
func (p *place) written() bool {
	return p.node != nil && (p.node.Tag != "!!null" || p.node.Value != "")
}

// given reports whether a value is written at p or inherited.
func (p *place) given() bool { return p.source().written() }

// source returns the place that decides the value at p.
func (p *place) source() *place {
	if !p.written() && p.inherited != nil && p.inherited.written() {
		return p.inherited
	}
	return p
}

func (p *place) path() string {
	switch {
	case p.parent == nil:
		return ""
	case p.name == "":
		return p.parent.path() + "[" + strconv.Itoa(p.index) + "]"
	case p.parent.parent == nil:
		return p.name
	}
	return p.parent.path() + "." + p.name
}
