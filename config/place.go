package config

import (
	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// place is a position in the file, which exists whether or not a value was
// written there. A missing value has the line of whatever encloses it.
type place struct {
	node   *yaml.Node // nil when nothing is written here
	line   int
	parent *place
	name   string // the key, or empty for an item of a list
	index  int
}

// key returns the place of a key of the mapping at p.
func (p *place) key(name string) *place {
	if p.node != nil && p.node.Kind == yaml.MappingNode {
		for i := range len(p.node.Content) / 2 {
			if p.node.Content[2*i].Value == name {
				return p.entry(i)
			}
		}
	}
	return &place{line: p.line, parent: p, name: name}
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
	child := &place{node: p.node, line: p.line, parent: p, index: i}
	if p.node != nil && p.node.Kind == yaml.SequenceNode {
		child.node = p.node.Content[i]
		child.line = child.node.Line
	}
	return child
}

// written reports whether a value stands at p.
func (p *place) written() bool {
	return p.node != nil && (p.node.Tag != "!!null" || p.node.Value != "")
}

func (p *place) path() *model.Path {
	if p.parent == nil {
		return &model.Path{}
	}
	return &model.Path{Parent: p.parent.path(), Name: p.name, Index: p.index}
}

// fault returns a fault under p's path.
func (p *place) fault(line int, problem, suggestion string) model.Fault {
	return model.Fault{Line: line, Path: p.path().String(), Problem: problem, Suggestion: suggestion}
}
