package config

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// Kind is a list of the configuration whose items can also be stored. It is the list's key.
type Kind string

// The kinds.
const (
	Tenants  Kind = "tenants"
	Channels Kind = "channels"
	Routes   Kind = "routes"
	Plans    Kind = "plans"
)

// Kinds lists them all.
var Kinds = []Kind{Tenants, Channels, Routes, Plans}

// Singular is the word for one item.
func (k Kind) Singular() string { return strings.TrimSuffix(string(k), "s") }

func (k Kind) itemType() reflect.Type {
	return schemaOf(reflect.TypeFor[model.Config]()).fields[string(k)].Type.Elem()
}

// Item is one tenant, channel, route or plan as it was written: its keys, without defaults.
type Item struct {
	kind Kind
	root *place
}

// maxDepth is well beyond the nesting of any setting.
const maxDepth = 32

// ParseItem reads a JSON object. It judges only the syntax.
func ParseItem(kind Kind, body []byte) (*Item, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(bytes.TrimPrefix(body, []byte("\ufeff"))))
	root, err := readJSON(decoder)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) || root.Kind != yaml.MappingNode {
		return nil, errors.New("it is not one object")
	}
	return newItem(kind, root), nil
}

func newItem(kind Kind, root *yaml.Node) *Item {
	it := &Item{kind, &place{node: root}}
	it.walk(tidy)
	return it
}

func (it *Item) walk(visit func(*place, reflect.Type)) { walk(it.root, it.kind.itemType(), visit) }

// Clone returns a copy that shares nothing.
func (it *Item) Clone() *Item { return &Item{it.kind, &place{node: copyTree(it.root.node)}} }

func readJSON(decoder *jsontext.Decoder) (*yaml.Node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	var node *yaml.Node
	switch token.Kind() {
	case '{':
		node = mappingNode()
	case '[':
		node = listNode()
	case '"':
		return textNode(token.String()), nil
	case 'n':
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}, nil
	case '0':
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: token.String()}, nil
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: token.String()}, nil
	}
	if decoder.StackDepth() > maxDepth {
		return nil, errors.New("it is nested too deeply")
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		child, err := readJSON(decoder)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = decoder.ReadToken()
	return node, err
}

var jsonNumber = regexp.MustCompile(`^(0|[1-9]\d*)(\.\d+)?$`)

// tidy gives a value the JSON type of its setting, and drops the spaces that were pasted with it.
func tidy(p *place, t reflect.Type) {
	node := p.node
	if t.Kind() == reflect.Slice && !isScalar(t) && node.Kind != yaml.SequenceNode && node.Tag != "!!null" {
		*node = *listNode(new(*node))
	}
	if node.Kind != yaml.ScalarNode {
		return
	}
	if node.Tag == "!!null" && t.Kind() != reflect.String {
		node.Value = ""
		return
	}
	// In these, a space may be meant.
	if t.Kind() != reflect.String || t != secretType && !p.within("text", "forbidden_words", "options") {
		node.Value = strings.TrimSpace(node.Value)
	}
	on, notBool := model.ParseBool(node.Value)
	switch {
	case notBool == nil && (t.Kind() == reflect.Bool || !isScalar(t) && t != reflect.TypeFor[model.Share]()):
		node.Tag, node.Value, node.Style = "!!bool", strconv.FormatBool(on), 0
	case isNumber(t) && jsonNumber.MatchString(node.Value):
		node.Tag, node.Style = "!!int", 0
	default:
		*node = *textNode(node.Value)
	}
}

// isNumber leaves out money, times and choices, which are numbers only in memory.
func isNumber(t reflect.Type) bool {
	return t == reflect.TypeFor[model.Rate]() || t.PkgPath() == "" && t.Kind() >= reflect.Int && t.Kind() <= reflect.Float64
}

// JSON writes the item, secrets and all. A key that is null is left out.
func (it *Item) JSON() jsontext.Value { return appendJSON(nil, it.root.node) }

func appendJSON(text []byte, node *yaml.Node) []byte {
	switch {
	case node.Kind == yaml.MappingNode:
		text = append(text, '{')
		for _, entry := range (&place{node: node}).entries() {
			if entry.written() {
				text = append(appendJSON(append(appendText(text, entry.name), ':'), entry.node), ',')
			}
		}
		return append(bytes.TrimSuffix(text, []byte{','}), '}')
	case node.Kind == yaml.SequenceNode:
		text = append(text, '[')
		for _, item := range node.Content {
			text = append(appendJSON(text, item), ',')
		}
		return append(bytes.TrimSuffix(text, []byte{','}), ']')
	case node.Tag == "!!null":
		return append(text, "null"...)
	case node.Tag != "!!str" && jsontext.Value(node.Value).IsValid():
		return append(text, node.Value...)
	}
	return appendText(text, node.Value)
}

func appendText(text []byte, value string) []byte {
	text, _ = jsontext.AppendQuote(text, value) // Both JSON and YAML were refused unless they were UTF-8.
	return text
}

// Text returns the single value under a key, or "".
func (it *Item) Text(key string) string { return it.root.key(key).text() }

// Take removes a key that is about the item and not a part of it, and returns its single value.
func (it *Item) Take(key string) (value string, stated bool) {
	at := it.root.key(key)
	it.root.remove(key)
	return strings.TrimSpace(at.text()), at.written()
}

// SetName makes the name the item's first key.
func (it *Item) SetName(name string) {
	it.root.remove("name")
	it.root.node.Content = append([]*yaml.Node{textNode("name"), textNode(name)}, it.root.node.Content...)
}

// Only returns an item with none but some of the keys. The two share their values.
func (it *Item) Only(keys ...string) *Item {
	part := &Item{it.kind, &place{node: mappingNode()}}
	for _, key := range keys {
		if at := it.root.key(key); at.written() {
			part.root.set(key, at.node)
		}
	}
	return part
}

// Complete decodes and validates an item that is to extend c, as a file's would be,
// but with no reference expanded. The error is Faults, with paths within the item.
func Complete[T model.Item](c *model.Config, it *Item) (*T, error) {
	l := &loader{root: it.root, literal: true, zone: c.Billing.TimeZone.Location}
	item := new(T)
	if fresh, ok := any(item).(interface{ SetDefaults() }); ok {
		fresh.SetDefaults()
	}
	l.decodeInto(l.root, item)
	model.CompleteItem(c, item, l, &l.report)
	return item, l.report.Err()
}
