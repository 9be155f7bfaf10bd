package api

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

type tree = map[string]any

// spec is the document, and a compiler of the schemas in it.
var spec = sync.OnceValues(func() (document tree, compiler *jsonschema.Compiler) {
	compiler = jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := yaml.Unmarshal(openAPI, &document); err != nil {
		panic(err)
	}
	if err := compiler.AddResource("urn:api", document); err != nil {
		panic(err)
	}
	return document, compiler
})

var compiling sync.Mutex

// find follows keys and references, and returns nil where the document has nothing.
func find(node any, keys ...string) any {
	object, _ := node.(tree)
	if len(keys) == 0 {
		return node
	}
	if ref, ok := object["$ref"].(string); ok && keys[0] != "$ref" {
		document, _ := spec()
		return find(document, append(strings.Split(ref, "/")[1:], keys...)...)
	}
	return find(object[keys[0]], keys[1:]...)
}

// validate checks a body against the schema of a request or response.
func validate(t *testing.T, part any, mediaType, body string) {
	t.Helper()
	mediaType, _, _ = strings.Cut(mediaType, ";")
	require.NotNil(t, find(part, "content", mediaType), "the document lacks this %s: %.200s", mediaType, body)
	if !strings.HasSuffix(mediaType, "json") {
		return
	}
	_, compiler := spec()
	compiling.Lock()
	defer compiling.Unlock()
	schema, err := compiler.Compile("urn:api" + find(part, "content", mediaType, "schema", "$ref").(string))
	require.NoError(t, err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(body))
	require.NoError(t, err)
	require.NoError(t, schema.Validate(value))
}

// conform checks any response, and a request that succeeded whole.
func conform(t *testing.T, request *http.Request, body string, r reply) {
	t.Helper()
	document, _ := spec()
	mediaType := r.header.Get("Content-Type")
	if r.status >= 300 {
		validate(t, find(document, "components", "responses", "Problem"), mediaType, r.body)
		return
	}
	i := slices.IndexFunc(routes, func(r route) bool {
		_, ok := r.match(request.URL.EscapedPath())
		return ok && r.method == request.Method
	})
	operation := find(document, "paths", routes[i].path, strings.ToLower(request.Method))
	response := find(operation, "responses", strconv.Itoa(r.status))
	require.NotNil(t, response, "%s %s answered %d", request.Method, routes[i].path, r.status)
	if r.body != "" {
		validate(t, response, mediaType, r.body)
	}
	if body != "" && !takesFile(request.Method, routes[i].path) && !strings.Contains(r.body, `"rejected"`) {
		validate(t, find(operation, "requestBody"), "application/json", body)
	}
}

func TestTheDocumentHasExactlyTheRoutesAndTheirParameters(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		document, _ := spec()
		var documented, served []string
		for path, item := range find(document, "paths").(tree) {
			for method := range item.(tree) {
				if method != "parameters" {
					documented = append(documented, strings.ToUpper(method)+" "+path)
				}
			}
		}
		for _, r := range routes {
			served = append(served, r.method+" "+r.path)
			if r.open {
				continue
			}
			path := regexp.MustCompile(`\{.*\}`).ReplaceAllString(r.path, "x")
			u.as("wrong").do(r.method, path, "").refused(401, "bad_credentials", "")
			// The refusal of a parameter lists those that the handler takes.
			refusal := u.do(r.method, path+"?nonsense=1", "").refused(400, "bad_request", "nonsense")
			var taken, listed []string
			if names := regexp.MustCompile(`; this route takes ([^"]*)`).FindStringSubmatch(refusal.body); names != nil {
				taken = strings.Split(names[1], ", ")
			}
			parameters, _ := find(document, "paths", r.path, strings.ToLower(r.method), "parameters").([]any)
			for _, parameter := range parameters {
				if find(parameter, "in") == "query" {
					listed = append(listed, find(parameter, "name").(string))
				}
			}
			require.ElementsMatch(t, taken, listed, r.path)
		}
		require.ElementsMatch(t, served, documented)
		require.Equal(t, string(openAPI), u.as("").get("/v1/openapi.yaml").body)
		u.get("/v1/"+url.PathEscape("no such")).refused(404, "no_such_route", "")
		require.Equal(t, "GET", u.post("/v1/usage", "").refused(405, "wrong_method", "").header.Get("Allow"))
	})
}

func TestTheDocumentDescribesWebhookEvents(t *testing.T) {
	document, _ := spec()
	for _, kind := range []message.EventKind{message.Final, message.Reply} {
		body, err := view.JSON(view.OfEvent(&message.Event{
			Kind: kind, Created: 1, Reference: "r", Reason: "why", MaybeDuplicate: true, Incomplete: true,
			Report: message.Report{Word: "UNDELIV", Error: "001"},
		}))
		require.NoError(t, err)
		validate(t, find(document, "webhooks", "event", "post", "requestBody"), "application/json", string(body))
	}
}
