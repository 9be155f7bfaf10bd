// Package schema describes the settings as JSON Schema. Their shapes come from the model and
// their meanings from the manual. Editors, the admin API's document and the console's forms all use it.
package schema

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Plain describes the one plain way to write each value, which forms and programs use.
func Plain() *jsonschema.Schema { return describe(false) }

// File also allows the other spellings that a file may have, such as one value
// for a list of one, an unquoted login, or ${NAME} for a number.
func File() *jsonschema.Schema { return describe(true) }

func describe(anySpelling bool) *jsonschema.Schema {
	d := &describer{anySpelling: anySpelling, defs: map[string]*jsonschema.Schema{}}
	config := reflect.TypeFor[model.Config]()
	root := d.object(config, place{})
	root.Schema, root.Title, root.Defs = "https://json-schema.org/draft/2020-12/schema", "Shortwire's configuration", d.defs
	d.addProtocols()
	return root
}

type describer struct {
	anySpelling bool
	defs        map[string]*jsonschema.Schema
}

// place is where a value's keys are explained, and the dotted key that leads to it there.
type place struct {
	glossary glossary
	prefix   string
}

func (p place) under(key string) place { return place{p.glossary, p.prefix + key + "."} }

func ref(name string) *jsonschema.Schema { return &jsonschema.Schema{Ref: "#/$defs/" + name} }

func closed() *jsonschema.Schema { return &jsonschema.Schema{Not: &jsonschema.Schema{}} }

func (d *describer) value(t reflect.Type, tag reflect.StructTag, at place) *jsonschema.Schema {
	if t == reflect.TypeFor[protocol.Options]() {
		return d.orElse(&jsonschema.Schema{Type: "object"}, "null") // addProtocols narrows it.
	}
	if model.IsScalar(reflect.New(t).Elem()) {
		return d.scalar(t, tag)
	}
	switch t.Kind() {
	case reflect.Pointer:
		s := d.value(t.Elem(), tag, at)
		if model.IsScalar(reflect.New(t.Elem()).Elem()) {
			return s
		}
		// An optional section is off when absent, and on even when empty.
		return annotate(d.orElse(s, "boolean", "string"), "x-optional", true)
	case reflect.Slice:
		item := t.Elem()
		if item.Kind() == reflect.Pointer { // An item of a list is never optional.
			item = item.Elem()
		}
		list := &jsonschema.Schema{Type: "array", Items: d.value(item, "", at)}
		if d.anySpelling {
			return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{list, list.Items.CloneSchemas(), {Type: "null"}}}
		}
		return list
	case reflect.Map:
		return d.orElse(&jsonschema.Schema{Type: "object", AdditionalProperties: d.value(t.Elem(), "", at)}, "null")
	}
	if _, named := passages[t]; named {
		if d.defs[t.Name()] == nil {
			d.defs[t.Name()] = d.object(t, at)
		}
		return ref(t.Name())
	}
	if t == reflect.TypeFor[model.Share]() {
		return d.orElse(d.object(t, at), "string", "number")
	}
	return d.object(t, at)
}

// orElse lets a file have values of other JSON types in place of s.
func (d *describer) orElse(s *jsonschema.Schema, types ...string) *jsonschema.Schema {
	switch {
	case !d.anySpelling:
	case s.Ref != "" || s.AnyOf != nil:
		s = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{s, {Types: types}}}
	case s.Type != "":
		s.Type, s.Types = "", append([]string{s.Type}, slices.DeleteFunc(types, func(t string) bool { return t == s.Type })...)
	default:
		s.Types = append(s.Types, types...)
	}
	return s
}

func (d *describer) object(t reflect.Type, at place) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: closed()}
	d.addKeys(s, t, at)
	return d.orElse(s, "null")
}

func (d *describer) addKeys(s *jsonschema.Schema, t reflect.Type, at place) {
	if own, ok := passages[t]; ok {
		at = place{glossary: readGlossary(own...)}
	}
	for field := range t.Fields() {
		key, flags, _ := strings.Cut(cmp.Or(field.Tag.Get("key"), field.Tag.Get("yaml")), ",")
		if flags == "inline" {
			d.addKeys(s, field.Type, at)
			continue
		}
		if key == "" || key == "-" {
			continue
		}
		property, explained := d.value(field.Type, field.Tag, at.under(key)), at.glossary[at.prefix+key]
		property.Description = explained.meaning
		if explained.ifAbsent != "" {
			annotate(property, "x-default", explained.ifAbsent)
		}
		s.Properties[key], s.PropertyOrder = property, append(s.PropertyOrder, key)
	}
}

// annotate adds a keyword that validators ignore and forms read.
func annotate[T bool | string](s *jsonschema.Schema, keyword string, value T) *jsonschema.Schema {
	extra := map[string]any{keyword: value}
	maps.Copy(extra, s.Extra)
	s.Extra = extra
	return s
}
