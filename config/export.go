package config

import (
	"bytes"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
)

// Export is a file being put together from declarations and stored items.
type Export struct {
	root         *place
	certificates string
	// routes are those of the declarations.
	routes *place
}

// Export begins with all that is declared but the routes, which the caller adds in order.
func (d *Declarations) Export(c *model.Config) *Export {
	root := &place{node: copyTree(d.root.node)}
	e := &Export{root: root, certificates: c.Node.Certificates, routes: root.key(string(Routes))}
	root.remove(string(Routes))
	return e
}

// AddDeclaredRoute adds the route at a position of the declarations.
func (e *Export) AddDeclaredRoute(position int) { e.add(Routes, e.routes.item(position).node) }

// Add adds a stored item, so written that a file gives it the same meaning.
func (e *Export) Add(it *Item) {
	it = it.Clone()
	it.walk(func(p *place, t reflect.Type) {
		if t == reflect.TypeFor[model.ClientTLS]() || t == reflect.TypeFor[model.ServerTLS]() {
			for _, key := range []string{"ca", "cert", "key", "client_ca"} {
				if file := p.key(key); file.text() != "" {
					file.node.Value = filepath.Join(e.certificates, file.node.Value)
				}
			}
		}
		p.node.Value = strings.ReplaceAll(p.node.Value, "${", "$${")
	})
	untagNumbers(it.root.node)
	e.add(it.kind, it.root.node)
}

// untagNumbers leaves it to the encoder to tell a number's tag.
func untagNumbers(node *yaml.Node) {
	if node.Tag == "!!int" {
		node.Tag = ""
	}
	for _, child := range node.Content {
		untagNumbers(child)
	}
}

// plainKeys leaves it to the encoder to quote a key.
func plainKeys(node *yaml.Node) {
	for i, child := range node.Content {
		if plainKeys(child); node.Kind == yaml.MappingNode && i%2 == 0 {
			child.Style = 0
		}
	}
}

func (e *Export) add(kind Kind, item *yaml.Node) {
	list := e.root.key(string(kind))
	if !list.written() || list.node.Tag == "!!null" {
		e.root.remove(string(kind))
		list = &place{node: listNode()}
		e.root.node.Content = append(e.root.node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: string(kind)}, list.node)
	} else if list.node.Kind != yaml.SequenceNode {
		*list.node = *listNode(new(*list.node))
	}
	list.node.Style, list.node.Content = 0, append(list.node.Content, item)
}

var notInVariable = regexp.MustCompile(`\W+`)

// YAML writes the file. Each secret is sealed under the key, which is asked for only if there is one, and is
// empty if it is lost. Those that cannot be sealed become references to the variables returned.
func (e *Export) YAML(key func() (secret.Key, error)) (text []byte, variables []string, failure error) {
	walk(e.root, reflect.TypeFor[model.Config](), func(p *place, t reflect.Type) {
		value := p.node.Value
		if shown(p, t) == value && !strings.Contains(value, secret.Hidden) || isReference(value) || failure != nil {
			return
		}
		var under secret.Key
		// A key cannot be sealed under itself, and a hidden value is one whose key is lost.
		if !strings.HasSuffix(p.name, "secret_key") && !strings.Contains(value, secret.Hidden) {
			under, failure = key()
		}
		if under != "" {
			*p.node = *textNode(sealLiterals(under, value))
			return
		}
		name := strings.Trim(strings.ToUpper(notInVariable.ReplaceAllString(p.path().String(), "_")), "_")
		*p.node, variables = *textNode("${" + name + "}"), append(variables, name)
	})
	if failure != nil {
		return nil, nil, failure
	}
	var file bytes.Buffer
	if len(variables) > 0 {
		fmt.Fprintf(&file, "# Set these variables, whose secrets could not be sealed: %s\n", strings.Join(variables, ", "))
	}
	plainKeys(e.root.node)
	encoder := yaml.NewEncoder(&file)
	encoder.SetIndent(2)
	if err := encoder.Encode(e.root.node); err != nil {
		return nil, nil, err
	}
	err := encoder.Close()
	return file.Bytes(), variables, err
}

func isReference(value string) bool {
	return value != "$${" && value != "" && reference.FindString(value) == value
}

// sealLiterals seals the text of a value, and keeps the references in it.
func sealLiterals(key secret.Key, value string) string {
	var sealed strings.Builder
	from := 0
	seal := func(to int) {
		if from < to {
			sealed.WriteString(sealedReference(key, strings.ReplaceAll(value[from:to], "$${", "${")))
		}
	}
	for _, at := range reference.FindAllStringIndex(value, -1) {
		if match := value[at[0]:at[1]]; match != "$${" {
			seal(at[0])
			sealed.WriteString(match)
			from = at[1]
		}
	}
	seal(len(value))
	return sealed.String()
}
