package config

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// Change is one field that differs between two states of an item. It shows no secret.
type Change struct {
	// Field has the name of an account, and the position of any other item of a list.
	Field string         `json:"field"`
	From  jsontext.Value `json:"from,omitzero"`
	To    jsontext.Value `json:"to,omitzero"`
}

func (c Change) String() string {
	switch {
	case c.From == nil:
		return fmt.Sprintf("%s: %s", c.Field, c.To)
	case c.To == nil:
		return fmt.Sprintf("%s: %s removed", c.Field, c.From)
	}
	return fmt.Sprintf("%s: %s → %s", c.Field, c.From, c.To)
}

// Changes compares two states of an item, either of which may be nil.
func Changes(from, to *Item) []Change {
	changes, before := []Change{}, from.fields()
	left := make(map[string]field, len(before))
	for _, f := range before {
		left[f.name] = f
	}
	for _, f := range to.fields() {
		if was := left[f.name]; !bytes.Equal(was.value, f.value) {
			changes = append(changes, Change{f.name, was.shown, f.shown})
		}
		delete(left, f.name)
	}
	for _, f := range before {
		if _, removed := left[f.name]; removed {
			changes = append(changes, Change{Field: f.name, From: f.shown})
		}
	}
	return changes
}

// field is a single value, or a list of them.
type field struct {
	name         string
	value, shown jsontext.Value
}

func (it *Item) fields() (all []field) {
	if it == nil {
		return nil
	}
	var add func(name string, p, concealed *place)
	add = func(name string, p, concealed *place) {
		switch content := p.node.Content; {
		case !p.written() || name == "name":
		case p.node.Kind == yaml.MappingNode && (len(content) > 0 || p.parent == nil):
			if p.parent != nil {
				name += "."
			}
			for i, entry := range p.entries() {
				add(name+entry.name, entry, concealed.entry(i))
			}
		case len(content) > 0 && content[0].Kind == yaml.MappingNode:
			for i := range content {
				label := strconv.Itoa(i)
				if p.name == "accounts" {
					label = p.item(i).key("name").text()
				}
				add(model.ItemPath(name, label), p.item(i), concealed.item(i))
			}
		default:
			all = append(all, field{name, appendJSON(nil, p.node), appendJSON(nil, concealed.node)})
		}
	}
	concealed, _ := it.Concealed()
	add("", it.root, concealed.root)
	return all
}
