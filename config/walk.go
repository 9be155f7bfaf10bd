package config

import (
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/suppliers"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
)

// walker visits each written value of a tree, outermost first, with the type that it would be decoded into.
type walker struct {
	visit func(p *place, t reflect.Type)
	// protocol is that of the channel or listener being walked, which decides the type of its options.
	protocol string
}

var secretType = reflect.TypeFor[model.Secret]()

func walk(p *place, t reflect.Type, visit func(*place, reflect.Type)) {
	walker{visit: visit}.walk(p, t)
}

func (w walker) walk(p *place, t reflect.Type) {
	if !p.written() {
		return
	}
	if t.Kind() == reflect.Interface {
		t = w.optionsType(p)
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == secretType && p.node.Kind != yaml.ScalarNode {
		t = anySecrets(p.node)
	}
	w.visit(p, t)
	switch {
	case isScalar(t):
	case t.Kind() == reflect.Slice:
		for i := range itemCount(p.node) {
			w.walk(p.item(i), t.Elem())
		}
	case p.node.Kind != yaml.MappingNode:
	case t.Kind() == reflect.Map:
		for _, entry := range p.entries() {
			w.walk(entry, t.Elem())
		}
	default:
		if named := p.key("protocol"); named.written() {
			w.protocol = named.node.Value
		}
		for _, entry := range p.entries() {
			if field, known := schemaOf(t).fields[entry.name]; known {
				w.walk(entry, field.Type)
			}
		}
	}
}

// optionsType takes the options of a protocol that cannot be told for secrets, every one.
func (w walker) optionsType(p *place) reflect.Type {
	if kind := suppliers.ByName(w.protocol); kind != nil {
		return reflect.TypeOf(kind.NewOptions())
	}
	// A tenant's options are under the name of a family.
	for _, dialect := range dialects.All() {
		if dialect.Name() == w.protocol || dialect.Family() == p.name {
			return reflect.TypeOf(dialect.NewOptions())
		}
	}
	return secretType
}

func anySecrets(node *yaml.Node) reflect.Type {
	if node.Kind == yaml.SequenceNode {
		return reflect.TypeFor[[]model.Secret]()
	}
	return reflect.TypeFor[map[string]model.Secret]()
}

func isScalar(t reflect.Type) bool { return model.IsScalar(reflect.New(t).Elem()) }

// within reports whether p is, or lies under, one of some keys.
func (p *place) within(keys ...string) bool {
	return p != nil && (slices.Contains(keys, p.name) || p.parent.within(keys...))
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Style: yaml.DoubleQuotedStyle}
}

func mappingNode() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map"} }

func listNode(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Content: items}
}

// set gives a key of the mapping at p a value, and returns its place.
func (p *place) set(name string, value *yaml.Node) *place {
	if old := p.key(name); old.node != nil {
		*old.node = *value
	} else {
		p.node.Content = append(p.node.Content, textNode(name), value)
	}
	return p.key(name)
}

// remove takes a key out of the mapping at p.
func (p *place) remove(name string) {
	for i := 0; i < len(p.node.Content); i += 2 {
		if p.node.Content[i].Value == name {
			p.node.Content = slices.Delete(p.node.Content, i, i+2)
			return
		}
	}
}

// text returns the single value written at p, or "".
func (p *place) text() string {
	if !p.written() {
		return ""
	}
	return p.node.Value
}

// copyTree leaves out lines, anchors and comments, and shares no node, as aliases do.
func copyTree(node *yaml.Node) *yaml.Node {
	copied := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value, Style: node.Style}
	for _, child := range node.Content {
		copied.Content = append(copied.Content, copyTree(child))
	}
	return copied
}
