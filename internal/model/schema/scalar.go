package schema

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// formats name the kinds of text that the manual's "Writing values" explains.
var formats = map[reflect.Type]string{
	reflect.TypeFor[time.Duration]():      "time-span",
	reflect.TypeFor[time.Time]():          "moment",
	reflect.TypeFor[model.Money]():        "money",
	reflect.TypeFor[model.ExchangeRate](): "money",
	reflect.TypeFor[model.Size]():         "size",
	reflect.TypeFor[model.Network]():      "network",
	reflect.TypeFor[model.Zone]():         "time-zone",
	reflect.TypeFor[model.Clock]():        "time-of-day",
	reflect.TypeFor[model.Secret]():       "password",
}

func (d *describer) scalar(t reflect.Type, tag reflect.StructTag) *jsonschema.Schema {
	zero := reflect.New(t)
	_, isText := zero.Interface().(encoding.TextUnmarshaler)
	switch {
	case t == reflect.TypeFor[model.Rate]():
		return d.orElse(&jsonschema.Schema{Type: "number", Minimum: new(0.0)}, "string", "null")
	case t.Kind() == reflect.Bool:
		return d.orElse(&jsonschema.Schema{Type: "boolean"}, "string", "null")
	case !isText && formats[t] == "" && t.Kind() != reflect.String:
		return d.orElse(integer(t, tag), "string", "null")
	case t.Kind() == reflect.Uint8:
		if names := namesOf(t); len(names) > 1 {
			// The model's own choices have one spelling each. Others, such as provinces, have more.
			return d.choice(names, t.PkgPath() == reflect.TypeFor[model.Class]().PkgPath())
		}
	}
	text := &jsonschema.Schema{Type: "string", Format: formats[t], WriteOnly: t == reflect.TypeFor[model.Secret]()}
	return d.orElse(text, "number", "boolean", "null")
}

func integer(t reflect.Type, tag reflect.StructTag) *jsonschema.Schema {
	least, _ := strconv.ParseFloat(tag.Get("min"), 64)
	s := &jsonschema.Schema{Type: "integer", Minimum: &least}
	if most, err := strconv.ParseFloat(tag.Get("max"), 64); err == nil {
		s.Maximum = &most
	} else if t.Kind() == reflect.Uint8 || t.Kind() == reflect.Uint16 {
		s.Maximum = new(math.Exp2(float64(t.Bits())) - 1)
	}
	return s
}

// namesOf lists the values of a one-byte type that are read back from their names.
func namesOf(t reflect.Type) (names []string) {
	for n := range uint64(math.MaxUint8 + 1) {
		value, again := reflect.New(t).Elem(), reflect.New(t).Elem()
		value.SetUint(n)
		name := ""
		switch named := value.Interface().(type) {
		case fmt.Stringer:
			name = fmt.Sprint(named) // Unlike String, Sprint survives a value that is past a table of names.
		case encoding.TextMarshaler:
			text, _ := named.MarshalText() // One that fails is not read back.
			name = string(text)
		}
		if name != "" && model.SetScalar(again, name, "", time.UTC) == nil && again.Uint() == n {
			names = append(names, name)
		}
	}
	return names
}

// choice is one of names. In a file it may be a reference, or unless it is exact, any other spelling.
func (d *describer) choice(names []string, exact bool) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string"}
	for _, name := range names {
		s.Enum = append(s.Enum, name)
	}
	switch {
	case !d.anySpelling:
		return s
	case exact:
		// YAML reads the number format 00 as a number.
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{s, {Types: []string{"string", "number", "null"}, Pattern: `\$\{`}}}
	}
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{s, {Types: []string{"string", "number", "null"}}}}
}
