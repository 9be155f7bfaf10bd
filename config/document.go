package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// maxValues bounds a configuration with its aliases written out.
const maxValues = 5_000_000

// document parses text into a tree without aliases, merge keys or repeated
// keys. It returns nil when the text is not YAML.
func (l *loader) document(text []byte) *place {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		l.report.Add(encodingFault(text))
		return nil
	}
	root := &place{line: 1}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			l.report.Add(syntaxFaults(string(text), err)...)
			return nil
		}
		next := &place{node: document.Content[0], line: document.Content[0].Line}
		if !root.written() {
			root = next
		} else if next.written() {
			l.report.Add(model.Fault{Line: document.Line, Problem: "a second document begins here", Suggestion: "remove the line with ---"})
		}
	}
	if root.written() {
		l.flatten(root, map[*yaml.Node]bool{})
	}
	return root
}

// flatten rewrites the tree at p in place. done holds the anchors that are
// finished; an alias of any other is inside what it names.
func (l *loader) flatten(p *place, done map[*yaml.Node]bool) {
	node := p.node
	switch node.Kind {
	case yaml.AliasNode:
		if done[node.Alias] {
			line := node.Line
			*node = *node.Alias
			node.Line = line
		} else {
			l.reject(p, "the alias is inside its own anchor", "move it out of the anchored value")
			*node = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: node.Line}
		}
		return
	case yaml.SequenceNode:
		for i := range node.Content {
			l.flatten(p.item(i), done)
		}
	case yaml.MappingNode:
		for _, entry := range p.entries() {
			l.flatten(entry, done)
		}
		l.mergeKeys(p)
	}
	if !strings.HasPrefix(node.Tag, "!!") || node.Anchor != "" && !p.written() {
		l.reject(p, "YAML gives a special meaning to a value that begins with ! or &", "put the value in quotes")
	}
	if node.Anchor != "" {
		done[node] = true
	}
}

// mergeKeys leaves a mapping with each key once: its own, then those from <<.
func (l *loader) mergeKeys(p *place) {
	var content, merged []*yaml.Node
	lines := map[string]int{}
	for i, entry := range p.entries() {
		key := p.node.Content[2*i]
		if first, repeated := lines[key.Value]; repeated {
			l.report.Add(entry.fault(key.Line, fmt.Sprintf("the key is already on line %d", first), "keep one of the two"))
			continue
		}
		lines[key.Value] = key.Line
		if key.Tag == "!!merge" {
			merged = l.mergedEntries(entry)
		} else {
			content = append(content, key, entry.node)
		}
	}
	for i := 0; i < len(merged); i += 2 {
		if _, overridden := lines[merged[i].Value]; !overridden {
			lines[merged[i].Value] = merged[i].Line
			content = append(content, merged[i], merged[i+1])
		}
	}
	p.node.Content = content
}

func (l *loader) mergedEntries(p *place) []*yaml.Node {
	var entries []*yaml.Node
	for i := range itemCount(p.node) {
		source := p.item(i)
		if source.node.Kind != yaml.MappingNode {
			l.reject(source, "only keys with values can be merged", "write <<: *anchor")
		} else if l.spend(source, len(source.node.Content)) {
			entries = append(entries, source.node.Content...)
		}
	}
	return entries
}

func itemCount(node *yaml.Node) int {
	if node.Kind == yaml.SequenceNode {
		return len(node.Content)
	}
	return 1
}

// spend counts values against maxValues, and reports whether they fit.
func (l *loader) spend(p *place, count int) bool {
	if l.values > maxValues {
		return false
	}
	if l.values += count; l.values > maxValues {
		l.reject(p, fmt.Sprintf("with its aliases written out, the file has over %d values", maxValues), "repeat long lists less often")
	}
	return l.values <= maxValues
}
