package compat

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"
)

// read takes the fields from a request, and checks their syntax. As in Jasmin, the
// query wins over a form, and JSON wins over the query.
func (f *jasminForm) read(ctx *fasthttp.RequestCtx) *reply {
	for _, args := range [...]*fasthttp.Args{ctx.QueryArgs(), ctx.PostArgs()} {
		for name, value := range args.All() {
			f.add(name, value)
		}
	}
	if err := f.readBody(&ctx.Request); err != nil {
		return &reply{fasthttp.StatusInternalServerError, "Unknown error: " + err.Error()}
	}
	return f.check()
}

func (f *jasminForm) readBody(request *fasthttp.Request) error {
	body := request.Body()
	if len(body) == 0 {
		return nil
	}
	switch mediaType, parameters, _ := mime.ParseMediaType(string(request.Header.ContentType())); mediaType {
	case "application/json":
		return f.readJSON(body)
	case "multipart/form-data":
		return f.readMultipart(multipart.NewReader(bytes.NewReader(body), parameters["boundary"]))
	}
	return nil
}

func (f *jasminForm) readMultipart(parts *multipart.Reader) error {
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A body that is cut short gives a wrapped EOF.
			return nil
		}
		var value []byte
		if err == nil {
			value, err = io.ReadAll(part)
		}
		if err != nil {
			return fmt.Errorf("the body is not a multipart form: %w", err)
		}
		f.add([]byte(part.FormName()), value)
	}
}

func (f *jasminForm) readJSON(body []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true))
	if start, err := decoder.ReadToken(); err != nil || start.Kind() != '{' {
		return errors.New("the body is not a JSON object")
	}
	for decoder.PeekKind() != '}' {
		name, _, err := readValue(decoder)
		if err != nil {
			return err
		}
		value, kind, err := readValue(decoder)
		if err != nil {
			return err
		}
		f.replace(name, value, kind)
	}
	return nil
}

// readValue returns a string's characters, and any other value as it was written.
func readValue(decoder *jsontext.Decoder) ([]byte, jsontext.Kind, error) {
	value, err := decoder.ReadValue()
	if err != nil || value.Kind() != '"' {
		return bytes.Clone(value), value.Kind(), err
	}
	characters, err := jsontext.AppendUnquote(nil, value)
	return characters, '"', err
}

// add keeps the first value that a field is given.
func (f *jasminForm) add(name, value []byte) {
	if field, known := f.find(name); known && !f.given.has(field) {
		f.values[field] = value
		f.given |= 1 << field
	}
}

// replace gives a field a value from JSON, where null stands for none.
func (f *jasminForm) replace(name, value []byte, kind jsontext.Kind) {
	field, known := f.find(name)
	if !known {
		return
	}
	f.values[field], f.given, f.notText = nil, f.given&^(1<<field), f.notText&^(1<<field)
	if kind == 'n' {
		return
	}
	f.add(name, value)
	if kind != '"' && kind != '0' && field != jCustomTLVs {
		f.notText |= 1 << field
	}
}

// find returns the field with a name, and notes the first name that has none.
func (f *jasminForm) find(name []byte) (jasminField, bool) {
	for field := range jasminFieldCount {
		if jasminFields[field].name == string(name) && f.known.has(field) {
			return field, true
		}
	}
	if f.unknown == nil {
		f.unknown, f.unknownLeads = badRequest("Argument ["+string(name)+"] is unknown."), f.given == 0
	}
	return 0, false
}
