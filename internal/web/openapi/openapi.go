// Package openapi writes an OpenAPI 3.1 document from a port's routes and the Go types of their bodies.
package openapi

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// Route is what the document says of one method and path.
type Route struct {
	// Pattern is as for http.ServeMux, with a method.
	Pattern string
	// Group and Description are for people, and Role is the least that may call it.
	Group, Description, Role string
	Shape
}

// Shape is what a route takes and gives.
type Shape struct {
	// Query and Headers are the names of its parameters, with spaces between.
	Query, Headers string
	Request        Body
	// Answer is absent for 204. Otherwise is a second form of it, such as CSV.
	Answer, Otherwise Body
	// Statuses are those of success. The default is 200 with an Answer, and 204 without.
	Statuses []int
}

// Document is the part of OpenAPI that is used.
type Document struct {
	OpenAPI    string                           `json:"openapi"`
	Info       Info                             `json:"info"`
	Security   []map[string][]string            `json:"security"`
	Paths      map[string]map[string]*operation `json:"paths"`
	Components components                       `json:"components"`
}

// Info names the port.
type Info struct {
	Title       string `json:"title"`
	Version     string `json:"version"`
	Description string `json:"description"`
}

type components struct {
	Schemas         map[string]*jsonschema.Schema `json:"schemas"`
	SecuritySchemes map[string]securityScheme     `json:"securitySchemes"`
}

type securityScheme struct {
	Type   string `json:"type"`
	Scheme string `json:"scheme"`
}

type operation struct {
	ID          string              `json:"operationId"`
	Tags        []string            `json:"tags"`
	Description string              `json:"description"`
	Role        string              `json:"x-role"`
	Parameters  []parameter         `json:"parameters,omitempty"`
	Request     *message            `json:"requestBody,omitempty"`
	Responses   map[string]*message `json:"responses"`
}

type parameter struct {
	Name     string             `json:"name"`
	In       string             `json:"in"`
	Required bool               `json:"required,omitzero"`
	Schema   *jsonschema.Schema `json:"schema"`
}

type message struct {
	Description string             `json:"description,omitempty"`
	Content     map[string]content `json:"content,omitempty"`
}

type content struct {
	Schema *jsonschema.Schema `json:"schema,omitempty"`
}

// Describe takes definitions that bodies may refer to by name, and that refer to each other under $defs.
func Describe(info Info, routes []Route, definitions map[string]*jsonschema.Schema) (*Document, error) {
	known := newSchemas(definitions)
	d := &Document{
		OpenAPI: "3.1.0", Info: info, Security: []map[string][]string{{"token": {}}}, Paths: map[string]map[string]*operation{},
		Components: components{known.named, map[string]securityScheme{"token": {"http", "bearer"}}},
	}
	for _, route := range routes {
		method, path, _ := strings.Cut(route.Pattern, " ")
		described, err := describe(route, known)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", route.Pattern, err)
		}
		if d.Paths[path] == nil {
			d.Paths[path] = map[string]*operation{}
		}
		d.Paths[path][strings.ToLower(method)] = described
	}
	return d, nil
}

var (
	pathVariable = regexp.MustCompile(`\{(\w+)\}`)
	word         = regexp.MustCompile(`[[:alnum:]]+`)
)

func describe(route Route, known *schemas) (*operation, error) {
	o := &operation{
		ID: strings.ToLower(strings.Join(word.FindAllString(route.Pattern, -1), "_")), Tags: []string{route.Group},
		Description: route.Description, Role: route.Role, Responses: map[string]*message{},
	}
	text := &jsonschema.Schema{Type: "string"}
	for _, match := range pathVariable.FindAllStringSubmatch(route.Pattern, -1) {
		o.Parameters = append(o.Parameters, parameter{match[1], "path", true, text})
	}
	for name := range strings.FieldsSeq(route.Query) {
		o.Parameters = append(o.Parameters, parameter{name, "query", false, text})
	}
	for name := range strings.FieldsSeq(route.Headers) {
		o.Parameters = append(o.Parameters, parameter{name, "header", false, text})
	}
	request, requestErr := known.contents(true, route.Request)
	answer, answerErr := known.contents(false, route.Answer, route.Otherwise)
	problem, problemErr := known.contents(false, Body{mediaType: view.ProblemType, goType: JSON[view.Problem]().goType})
	if len(request) > 0 {
		o.Request = &message{Content: request}
	}
	statuses := route.Statuses
	if statuses == nil {
		if statuses = []int{http.StatusOK}; len(answer) == 0 {
			statuses = []int{http.StatusNoContent}
		}
	}
	for _, status := range statuses {
		o.Responses[strconv.Itoa(status)] = &message{http.StatusText(status), answer}
	}
	o.Responses["default"] = &message{"A refusal, with a stable code.", problem}
	return o, cmp.Or(requestErr, answerErr, problemErr)
}
