package generic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/beevik/etree"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/tidwall/gjson"
	"golang.org/x/net/html/charset"
)

// document is an answer, a callback, or one record of either.
type document struct {
	body string
	// element is set for a record of XML.
	element *etree.Element
	// fields are the query's and the form's.
	fields url.Values
	header func(name string) string
}

// place finds values in a document. nil finds none.
type place func(*document) []string

func (p place) all(d *document) []string {
	if p == nil {
		return nil
	}
	return p(d)
}

// exact returns the first value, or "".
func (p place) exact(d *document) string {
	if values := p.all(d); len(values) > 0 {
		return values[0]
	}
	return ""
}

func (p place) word(d *document) string { return strings.TrimSpace(p.exact(d)) }

// newPlace reads KIND:WHERE. " regex:…" may follow, to take a piece of what was found.
func newPlace(written string) (place, error) {
	if outer, inner, narrowed := strings.Cut(written, " regex:"); narrowed {
		whole, err := newPlace(outer)
		piece, badPiece := newPlace("regex:" + inner)
		return func(d *document) []string { return piece(&document{body: whole.exact(d)}) }, cmp.Or(err, badPiece)
	}
	switch kind, where, _ := strings.Cut(written, ":"); kind {
	case "":
		return nil, nil
	case "body":
		return func(d *document) []string { return []string{d.body} }, nil
	case "header":
		return func(d *document) []string { return []string{d.header(where)} }, nil
	case "json":
		return inJSONAt(where), nil
	case "field":
		asKey := inJSONAt(gjson.Escape(where))
		return func(d *document) []string {
			if values := d.fields[where]; values != nil {
				return values
			}
			return asKey(d)
		}, nil
	case "xml":
		path, err := etree.CompilePath(where)
		return func(d *document) (values []string) {
			for _, element := range d.tree().FindElementsPath(path) {
				values = append(values, element.Text())
			}
			return values
		}, err
	case "regex":
		expression, err := regexp.Compile(where)
		return func(d *document) []string {
			found := expression.FindStringSubmatch(d.body)
			return found[min(1, max(len(found)-1, 0)):min(2, len(found))]
		}, err
	}
	return nil, fmt.Errorf("%q is not a place; begin it with json:, xml:, field:, header: or regex:, or write body", written)
}

// inJSONAt keeps the digits of a number as they are written, however many.
func inJSONAt(path string) place {
	return func(d *document) (values []string) {
		for _, found := range gjson.Get(d.body, path).Array() {
			if found.Type == gjson.Number {
				values = append(values, found.Raw)
			} else {
				values = append(values, found.String())
			}
		}
		return values
	}
}

// tree is empty for a body that is not XML.
func (d *document) tree() *etree.Element {
	if d.element == nil {
		whole := etree.NewDocument()
		whole.ReadSettings.CharsetReader = charset.NewReaderLabel
		if whole.ReadFromString(d.body) != nil {
			whole = etree.NewDocument()
		}
		d.element = &whole.Element
	}
	return d.element
}

// list is ListOptions, compiled.
type list struct {
	within, each place
	// elements is each, when that is a path in XML.
	elements *etree.Path
	answer   supplier.Response
}

func (o *ListOptions) compile(placeOf func(string) place) list {
	l := list{within: placeOf(o.Within), each: placeOf(o.Each), answer: supplier.Response{ContentType: "text/plain", Body: o.Answer}}
	if where, isXML := strings.CutPrefix(o.Each, "xml:"); isXML {
		path, _ := etree.CompilePath(where) // placeOf has reported any fault.
		l.elements = &path
	}
	if json.Valid([]byte(o.Answer)) && strings.HasPrefix(o.Answer, "{") {
		l.answer.ContentType = "application/json"
	}
	return l
}

// records takes a document that is a JSON list for several, unless each says where they are.
func (l *list) records(d *document) (all []*document) {
	if l.within != nil {
		d = &document{body: l.within.exact(d), header: d.header}
		// Some suppliers escape the document once more than the form needs.
		if unescaped, err := url.QueryUnescape(d.body); strings.HasPrefix(d.body, "%") && err == nil {
			d.body = unescaped
		}
	}
	each := l.each
	switch {
	case l.elements != nil:
		for _, element := range d.tree().FindElementsPath(*l.elements) {
			all = append(all, &document{element: element, header: d.header})
		}
		return all
	case each == nil && !strings.HasPrefix(strings.TrimSpace(d.body), "["):
		return []*document{d}
	case each == nil:
		each = inJSONAt("@this")
	}
	for _, record := range each(d) {
		all = append(all, &document{body: record, header: d.header})
	}
	return all
}
