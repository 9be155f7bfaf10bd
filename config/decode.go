package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/internal/model"
)

func (l *loader) decodeInto(p *place, pointer any) {
	l.decode(p, reflect.ValueOf(pointer).Elem(), "")
}

// decode puts what is written at p on top of v. It replaces lists, maps and
// pointers rather than changing them, so v may be a shallow copy.
func (l *loader) decode(p *place, v reflect.Value, tag reflect.StructTag) {
	if !p.written() || !l.spend(p, 1) {
		return
	}
	if model.IsScalar(v) {
		l.decodeScalar(p, v, tag)
		return
	}
	if p.node.Tag == "!!null" {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		l.decodePointer(p, v, tag)
	case reflect.Slice:
		l.decodeList(p, v)
	case reflect.Map:
		l.decodeMap(p, v)
	case reflect.Struct:
		l.decodeStruct(p, v)
	}
}

func (l *loader) decodeScalar(p *place, v reflect.Value, tag reflect.StructTag) {
	if p.node.Kind != yaml.ScalarNode {
		l.reject(p, "a single value is expected here", "write one value, in quotes if it has brackets, braces or a colon")
		return
	}
	if p.node.Tag == "!!null" && v.Kind() != reflect.String {
		return
	}
	if s, ok := valueSlip(p.node.Value, p.name == ""); ok && p.node.Style == 0 {
		l.reject(p, s.problem, s.suggestion)
		return
	}
	text, err := l.expand(p.node.Value)
	if err == nil {
		err = model.SetScalar(v, text, tag, l.zone)
	}
	if err != nil {
		// What came from outside the file may be a secret.
		problem, suggestion := model.Explain(strings.ReplaceAll(err.Error(), strconv.Quote(text), strconv.Quote(p.node.Value)))
		l.reject(p, problem, suggestion)
	}
}

// decodePointer reads an optional value. A section may also be just true or false.
func (l *loader) decodePointer(p *place, v reflect.Value, tag reflect.StructTag) {
	fresh := reflect.New(v.Type().Elem())
	if !v.IsNil() {
		fresh.Elem().Set(v.Elem())
	}
	if model.IsScalar(fresh.Elem()) || p.node.Kind != yaml.ScalarNode {
		l.decode(p, fresh.Elem(), tag)
	} else if on, err := model.ParseBool(p.node.Value); err != nil {
		l.isMapping(p, schemaOf(fresh.Elem().Type()).keys[0])
	} else if !on {
		fresh = reflect.Zero(v.Type())
	}
	v.Set(fresh)
}

func (l *loader) decodeList(p *place, v reflect.Value) {
	count := itemCount(p.node)
	list := reflect.MakeSlice(v.Type(), count, count)
	for i := range count {
		item, element := p.item(i), list.Index(i)
		if element.Kind() == reflect.Pointer { // An item of a list is never optional.
			element.Set(reflect.New(element.Type().Elem()))
			element = element.Elem()
		}
		if fresh, ok := element.Addr().Interface().(interface{ SetDefaults() }); ok {
			fresh.SetDefaults()
		}
		if !item.written() {
			l.reject(item, "the item is empty", "fill it in or remove it")
		}
		l.decode(item, element, "")
	}
	v.Set(list)
}

func (l *loader) decodeMap(p *place, v reflect.Value) {
	if !l.isMapping(p, "key") {
		return
	}
	merged := reflect.MakeMap(v.Type())
	for key, value := range v.Seq2() {
		merged.SetMapIndex(key, value)
	}
	own := reflect.MakeMap(v.Type())
	for _, entry := range p.entries() {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := model.SetScalar(key, entry.name, "", l.zone); err != nil {
			problem, suggestion := model.Explain(err.Error())
			l.reject(entry, problem, suggestion)
			continue
		}
		if own.MapIndex(key).IsValid() {
			l.reject(entry, "the same key is above, written another way", "keep one of the two")
		} else if !entry.written() {
			l.reject(entry, "the key has no value", "fill it in or remove it")
		}
		l.decode(entry, value, "")
		own.SetMapIndex(key, value)
		merged.SetMapIndex(key, value)
	}
	v.Set(merged)
}

func (l *loader) decodeStruct(p *place, v reflect.Value) {
	if share, ok := v.Addr().Interface().(*model.Share); ok && p.node.Kind == yaml.ScalarNode {
		l.decodeInto(p, &share.Name)
		return
	}
	schema := schemaOf(v.Type())
	if !l.isMapping(p, append(schema.keys, "key")[0]) {
		return
	}
	afterSecret := false
	for _, entry := range p.entries() {
		field, known := schema.fields[entry.name]
		if !known {
			l.unknownKey(entry, schema.keys, afterSecret)
			continue
		}
		afterSecret = field.Type == reflect.TypeFor[model.Secret]()
		if field.Tag.Get("load") != "later" {
			l.decode(entry, v.FieldByIndex(field.Index), field.Tag)
		}
	}
}

func (l *loader) isMapping(p *place, exampleKey string) bool {
	if p.node.Kind == yaml.MappingNode {
		return true
	}
	if s, ok := firstSlip(p.node.Value, oddSpace, wideColon, tightColon); ok {
		l.reject(p, s.problem, s.suggestion)
	} else {
		l.reject(p, "keys with values are expected here", fmt.Sprintf("write them like {%s: …}", exampleKey))
	}
	return false
}

// unknownKey is careful not to show a "key" that is really a part of a value.
func (l *loader) unknownKey(entry *place, keys []string, afterSecret bool) {
	add := func(problem, suggestion string) {
		l.report.Add(entry.parent.fault(entry.line, problem, suggestion))
	}
	if s, ok := firstSlip(entry.name, oddSpace, wideColon, tightColon, smartQuotes); ok {
		add(s.problem, s.suggestion)
		return
	}
	if !entry.written() && (afterSecret || strings.ContainsAny(entry.name, " =")) {
		add("there is text that is not a key with a value", "write key: value, and put a value that has a comma in quotes")
		return
	}
	l.reject(entry, fmt.Sprintf("unknown key %q", entry.name), model.Suggest(entry.name, keys))
	if meant, ok := model.Nearest(entry.name, keys); ok && !entry.parent.key(meant).written() {
		l.report.Mute(entry.parent.key(meant).path())
	}
}

// schema is the keys of a struct, with those of its inline structs.
type schema struct {
	keys   []string
	fields map[string]reflect.StructField
}

var schemas sync.Map // reflect.Type to *schema

func schemaOf(t reflect.Type) *schema {
	if known, ok := schemas.Load(t); ok {
		return known.(*schema)
	}
	s := &schema{fields: map[string]reflect.StructField{}}
	s.add(t, nil)
	s.keys = slices.Clip(s.keys)
	schemas.Store(t, s)
	return s
}

func (s *schema) add(t reflect.Type, outer []int) {
	for field := range t.Fields() {
		field.Index = slices.Concat(outer, field.Index)
		// The model's fields have the tag key, and those of a dialect's options the tag yaml.
		key, flags, _ := strings.Cut(cmp.Or(field.Tag.Get("key"), field.Tag.Get("yaml")), ",")
		if flags == "inline" {
			s.add(field.Type, field.Index)
		} else if key != "" && key != "-" {
			s.keys = append(s.keys, key)
			s.fields[key] = field
		}
	}
}
