package generic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// request is requestOptions, compiled.
type request struct {
	method, contentType  string
	path, body, wrap     pattern
	query, form, headers []field
	// charset is nil for UTF-8.
	charset encoding.Encoding
}

type field struct {
	name string
	pattern
	// last is set for one that is made from the other fields, or from the body.
	last bool
}

func (o *requestOptions) compile() (*request, error) {
	r := &request{method: strings.ToUpper(o.Method)}
	var faults []error
	compile := func(name, source string, e escaping) pattern {
		p, err := newPattern(name, source, e)
		faults = append(faults, err)
		return p
	}
	fields := func(sources map[string]string) (all []field) {
		for _, source := range medium.Sorted(sources) {
			last := strings.Contains(source.Text, ".Fields") || strings.Contains(source.Text, ".Body")
			all = append(all, field{source.Name, compile(source.Name, source.Text, verbatim), last})
		}
		return all
	}
	r.path, r.wrap = compile("path", o.Path, inPath), compile("wrap", o.Wrap, verbatim)
	r.query, r.form, r.headers = fields(o.Query), fields(o.Form), fields(o.Headers)
	bodies := 0
	if len(o.Form) > 0 {
		bodies, r.contentType = 1, "application/x-www-form-urlencoded"
	}
	for _, kind := range []struct {
		name, source, contentType string
		escaping
	}{{"json", o.JSON, "application/json", inJSON}, {"xml", o.XML, "application/xml", inXML}, {"body", o.Body, "text/plain", verbatim}} {
		if kind.source != "" {
			bodies, r.contentType, r.body = bodies+1, kind.contentType, compile(kind.name, kind.source, kind.escaping)
		}
	}
	if r.method == "" {
		r.method = [...]string{http.MethodGet, http.MethodPost}[min(bodies, 1)]
	}
	if o.Charset != "" && !strings.EqualFold(o.Charset, "utf-8") {
		var err error
		if r.charset, err = htmlindex.Get(o.Charset); err != nil {
			faults = append(faults, fmt.Errorf("there is no charset %q; use utf-8 or gbk", o.Charset))
		}
		r.contentType += "; charset=" + o.Charset
	}
	switch {
	case bodies > 1:
		return nil, errors.New("it has several bodies; keep one of form, json, xml and body")
	case bodies+len(o.Query) == 0 && o.Path == "":
		return nil, errors.New("it says nothing; give a path, a query or a body, or name a preset")
	case o.Path != "" && o.Path[0] != '/' || strings.ContainsAny(o.Path, "?#"):
		return nil, errors.New("the path must begin with / and have no query; put the fields under query")
	}
	return r, cmp.Or(faults...)
}

// making is one request on its way, which keeps its first error.
type making struct {
	*request
	values *values
	err    error
}

func (m *making) render(p pattern) string {
	text, err := p.render(m.values)
	m.err = cmp.Or(m.err, err)
	return text
}

func (m *making) encoded(text string) string {
	if m.charset == nil {
		return text
	}
	text, err := m.charset.NewEncoder().String(text)
	m.err = cmp.Or(m.err, err)
	return text
}

// fill leaves out a field whose value is empty.
func (m *making) fill(into url.Values, fields []field, last bool) {
	for _, f := range fields {
		if f.last != last {
			continue
		}
		if value := m.render(f.pattern); value != "" {
			if into.Set(f.name, m.encoded(value)); !last {
				m.values.Fields[f.name] = value
			}
		}
	}
}

func (r *request) make(ctx context.Context, address string, v *values) (*http.Request, error) {
	m, query, form := making{request: r, values: v}, url.Values{}, url.Values{}
	v.Fields = make(map[string]string, len(r.query)+len(r.form))
	m.fill(query, r.query, false)
	m.fill(form, r.form, false)
	m.fill(form, r.form, true)
	v.Body = m.render(r.body)
	if strings.HasPrefix(r.contentType, "application/json") && m.err == nil && !json.Valid([]byte(v.Body)) {
		return nil, errors.New("the json template does not make JSON")
	}
	v.Body = m.encoded(v.Body) + form.Encode()
	m.fill(query, r.query, true)
	body, target := v.Body, address+m.render(r.path)
	if r.wrap.source != "" {
		body = m.render(r.wrap)
	}
	if len(query) > 0 {
		target += "?" + query.Encode()
	}
	var content io.Reader
	if body != "" {
		content = strings.NewReader(body)
	}
	made, err := http.NewRequestWithContext(ctx, r.method, target, content)
	if err != nil {
		return nil, errors.New("the method or the URL is not valid") // The cause would quote the password.
	}
	if body != "" {
		made.Header.Set("Content-Type", r.contentType)
	}
	for _, header := range r.headers {
		value := m.render(header.pattern)
		if !httpguts.ValidHeaderFieldName(header.name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("the header %s would have a line break, or another character that a header may not", header.name)
		}
		if value != "" {
			made.Header.Set(header.name, value)
		}
	}
	return made, m.err
}
