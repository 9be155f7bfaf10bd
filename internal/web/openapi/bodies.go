package openapi

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// Body is the form of a request or an answer. The zero value is none.
type Body struct {
	mediaType  string
	goType     reflect.Type
	definition string
}

// JSON is a T.
func JSON[T any]() Body { return Body{mediaType: "application/json", goType: reflect.TypeFor[T]()} }

// Beside adds the members of one of the document's definitions to those of a JSON body.
func (b Body) Beside(definition string) Body {
	b.definition = definition
	return b
}

// Bytes is anything of a media type.
func Bytes(mediaType string) Body { return Body{mediaType: mediaType} }

const componentPath = "#/components/schemas/"

// schemas has the document's named schemas, and those of the types that reflection alone would get wrong.
type schemas struct {
	named  map[string]*jsonschema.Schema
	byType map[reflect.Type]*jsonschema.Schema
}

func newSchemas(definitions map[string]*jsonschema.Schema) *schemas {
	s := &schemas{named: map[string]*jsonschema.Schema{}, byType: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time](): {Type: "string", Format: "date-time"},
		reflect.TypeFor[[]byte]():    {Type: "string", ContentEncoding: "base64"},
	}}
	for name, definition := range definitions {
		s.named[name] = definition.CloneSchemas()
		walk(s.named[name], func(part *jsonschema.Schema) { part.Ref = strings.Replace(part.Ref, "#/$defs/", componentPath, 1) })
	}
	return s
}

func walk(s *jsonschema.Schema, visit func(*jsonschema.Schema)) {
	if s == nil {
		return
	}
	visit(s)
	for _, property := range s.Properties {
		walk(property, visit)
	}
	for _, part := range slices.Concat([]*jsonschema.Schema{s.Items, s.AdditionalProperties, s.Then}, s.AllOf, s.AnyOf) {
		walk(part, visit)
	}
}

func (s *schemas) contents(isRequest bool, bodies ...Body) (map[string]content, error) {
	all := map[string]content{}
	for _, body := range bodies {
		switch {
		case body.goType != nil:
			described, err := s.of(body.goType, isRequest)
			if err != nil {
				return nil, err
			}
			if body.definition != "" {
				described = s.extend(body.definition, described)
			}
			if first := all[body.mediaType].Schema; first != nil {
				described = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{first, described}}
			}
			all[body.mediaType] = content{described}
		case body.mediaType != "":
			all[body.mediaType] = content{}
		}
	}
	return all, nil
}

// extend names a copy of a definition that has more members. A definition that is closed cannot be extended by reference.
func (s *schemas) extend(definition string, more *jsonschema.Schema) *jsonschema.Schema {
	name, whole := definition+"Item", s.named[definition].CloneSchemas()
	for member, described := range more.Properties {
		if whole.Properties[member] == nil {
			whole.Properties[member] = described
		}
	}
	s.named[name] = whole
	return &jsonschema.Schema{Ref: componentPath + name}
}

func (s *schemas) of(t reflect.Type, isRequest bool) (*jsonschema.Schema, error) {
	if err := s.survey(t, map[reflect.Type]bool{}); err != nil {
		return nil, err
	}
	described, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: s.byType})
	walk(described, func(part *jsonschema.Schema) {
		if isRequest {
			part.Required = nil // A Go type does not say which fields a handler needs.
		} else if part.Properties != nil {
			part.AdditionalProperties = nil // Answers gain fields.
		}
	})
	if t == reflect.TypeFor[view.Problem]() {
		s.named[t.Name()], described = described, &jsonschema.Schema{Ref: componentPath + t.Name()}
	}
	return described, err
}

// survey notes the types under t that write themselves or hold their own kind.
func (s *schemas) survey(t reflect.Type, seen map[reflect.Type]bool) (err error) {
	if seen[t] || s.byType[t] != nil {
		return nil
	}
	seen[t] = true
	switch kind, pointer := t.Kind(), reflect.PointerTo(t); {
	case pointer.Implements(reflect.TypeFor[json.Marshaler]()):
		s.byType[t] = &jsonschema.Schema{}
	case pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		s.byType[t] = &jsonschema.Schema{Type: "string"}
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map:
		return s.survey(t.Elem(), seen)
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-" {
				err = cmp.Or(err, s.survey(field.Type, seen))
			}
		}
		return cmp.Or(err, s.nameIfRecursive(t))
	}
	return nil
}

// nameIfRecursive defines a struct that holds its own kind, which the library refuses, by a copy that holds a stand-in.
func (s *schemas) nameIfRecursive(t reflect.Type) (err error) {
	type standIn struct{}
	replacements := map[reflect.Type]reflect.Type{reflect.PointerTo(t): reflect.TypeFor[*standIn](), reflect.SliceOf(t): reflect.TypeFor[[]standIn]()}
	var fields []reflect.StructField
	recursive := false
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() && !field.Anonymous {
			recursive = recursive || replacements[field.Type] != nil
			fields = append(fields, reflect.StructField{Name: field.Name, Tag: field.Tag, Type: cmp.Or(replacements[field.Type], field.Type)})
		}
	}
	if recursive {
		s.byType[t] = &jsonschema.Schema{Type: "object", Ref: componentPath + t.Name()}
		s.byType[reflect.TypeFor[standIn]()] = s.byType[t]
		s.named[t.Name()], err = jsonschema.ForType(reflect.StructOf(fields), &jsonschema.ForOptions{TypeSchemas: s.byType})
	}
	return err
}
