package admin_test

import (
	"bytes"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/web/admin"
)

type operation struct {
	Role       string `json:"x-role"`
	Parameters []struct {
		Name string `json:"name"`
		In   string `json:"in"`
	} `json:"parameters"`
	Responses map[string]struct {
		Content map[string]struct {
			Schema *struct{} `json:"schema"`
		} `json:"content"`
	} `json:"responses"`
}

// description is the port's OpenAPI document, by route. It is made outside any bubble, as all of them share it.
var description = func() (d struct {
	sync.Mutex
	operations map[string]operation
	compiler   *jsonschema.Compiler
	mux        *http.ServeMux
}) {
	var document struct {
		Paths map[string]map[string]operation `json:"paths"`
	}
	text := must(admin.OpenAPI())
	must(0, json.Unmarshal(text, &document))
	d.operations, d.compiler, d.mux = map[string]operation{}, jsonschema.NewCompiler(), http.NewServeMux()
	must(0, d.compiler.AddResource("urn:admin", must(jsonschema.UnmarshalJSON(bytes.NewReader(text)))))
	for path, methods := range document.Paths {
		for method, o := range methods {
			d.operations[strings.ToUpper(method)+" "+path] = o
			d.mux.Handle(strings.ToUpper(method)+" "+path, http.NotFoundHandler())
		}
	}
	return
}()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// conform checks an answer of success against the document.
func conform(t *testing.T, method, target string, a nodetest.Answer) {
	t.Helper()
	_, pattern := description.mux.Handler(&http.Request{Method: method, URL: must(url.Parse(target))})
	if a.Status >= http.StatusMultipleChoices || !strings.Contains(pattern, "/admin/") && pattern != "GET /debug/actors" {
		return
	}
	response, ok := description.operations[pattern].Responses[strconv.Itoa(a.Status)]
	require.True(t, ok, "%s answered %d", pattern, a.Status)
	if len(a.Body) == 0 {
		return
	}
	mediaType, _, _ := strings.Cut(a.Header.Get("Content-Type"), ";")
	require.Contains(t, response.Content, mediaType, pattern)
	if response.Content[mediaType].Schema == nil {
		return
	}
	description.Lock()
	defer description.Unlock()
	path := url.PathEscape(strings.ReplaceAll(strings.TrimPrefix(pattern, method+" "), "/", "~1"))
	schema, err := description.compiler.Compile("urn:admin#/paths/" + path + "/" + strings.ToLower(method) + "/responses/" + strconv.Itoa(a.Status) + "/content/application~1json/schema")
	require.NoError(t, err)
	require.NoError(t, schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(a.Body)))), "%s: %.500s", pattern, a.Body)
}

func TestTheDocumentHasEveryRouteWithItsRoleAndParameters(t *testing.T) {
	require.ElementsMatch(t, admin.Patterns(), slices.Collect(maps.Keys(description.operations)))
	story(t, func(t *testing.T, w *world) {
		assert.JSONEq(t, string(must(admin.OpenAPI())), string(w.as("viewer", "GET /admin/openapi.json", "").Body))
		id, roles := w.send("shop", draft{To: phone, Text: "hello"}), documentedRoles(t)
		for pattern, o := range description.operations {
			assert.Equal(t, roles[pattern], o.Role, pattern)
			if !strings.Contains(pattern, "/admin/") {
				continue
			}
			// The refusal of a parameter lists those that the handler takes.
			request := pathValues.Replace(strings.Replace(pattern, "messages/{id}", "messages/"+id, 1)) + "?nonsense=1"
			if required, ok := requiredQueries[pattern]; ok {
				request += required
			}
			var taken, listed []string
			if names := regexp.MustCompile(`; this route takes (.*)`).FindStringSubmatch(refused(t, w.as("operator", request, phone), 400, "bad_request")); names != nil {
				taken = slices.Compact(slices.Sorted(strings.SplitSeq(names[1], ", ")))
			}
			for _, p := range o.Parameters {
				if p.In == "query" {
					listed = append(listed, p.Name)
				}
			}
			assert.ElementsMatch(t, taken, listed, pattern)
		}
	})
}

var requiredQueries = map[string]string{
	"GET /admin/trace": "&channel=a&account=main", "GET /admin/events": "&tenant=shop", "GET /admin/route": "&to=13800138000",
}
