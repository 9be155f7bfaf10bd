package api

import (
	"bytes"
	"encoding"
	"errors"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var (
	strictly      = json.RejectUnknownMembers(true)
	byteOrderMark = []byte("\uFEFF")
)

// decode reads the body, whatever its stated type, into a struct.
func (c *call) decode(into any) *problem {
	err := json.Unmarshal(bytes.TrimPrefix(c.PostBody(), byteOrderMark), into, strictly)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return badField(fieldAt(syntax.JSONPointer), "the body is not JSON in UTF-8: %v, at byte %d", syntax.Err, syntax.ByteOffset)
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return badField("", "the body cannot be read: %v", err)
	case errors.Is(err, json.ErrUnknownName):
		return badField(fieldAt(wrong.JSONPointer), "there is no such field")
	case wrong.Err != nil && wrong.GoType != reflect.TypeFor[time.Time]() && !errors.Is(err, strconv.ErrSyntax) && !errors.Is(err, strconv.ErrRange):
		return badField(fieldAt(wrong.JSONPointer), "%v", wrong.Err)
	}
	return badField(fieldAt(wrong.JSONPointer), "it must be %s", kindOf(wrong.GoType))
}

// decodeIfAny takes no body for an empty object.
func decodeIfAny(c *call, into any) *problem {
	if len(bytes.TrimSpace(c.PostBody())) == 0 {
		return nil
	}
	return c.decode(into)
}

// fieldAt writes a JSON pointer the way a programmer would: messages[2].to.
func fieldAt(pointer jsontext.Pointer) string {
	var field strings.Builder
	for token := range pointer.Tokens() {
		switch {
		case token != "" && strings.Trim(token, "0123456789") == "":
			field.WriteString("[" + token + "]")
		case field.Len() > 0:
			field.WriteString("." + token)
		default:
			field.WriteString(token)
		}
	}
	return field.String()
}

func kindOf(t reflect.Type) string {
	if t == reflect.TypeFor[time.Time]() {
		return "a time with its offset, such as 2027-03-01T09:00:00+08:00"
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return "a string"
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice:
		return "a list"
	case reflect.Bool:
		return "true or false"
	case reflect.Uint8:
		return "a whole number from 0 to 255"
	case reflect.Int:
		return "a whole number"
	default:
		return "a string"
	}
}
