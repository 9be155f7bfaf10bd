package api

import (
	"net/http"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/internal/web/portal"
	"github.com/shortwire-sms/shortwire/internal/web/ui"
)

// servePortal answers for the portal's files, which need no key and so count against the strangers' bounds.
func servePortal(c *call, path string) (served bool, _ *problem) {
	name, inside := strings.CutPrefix(path, "/portal/")
	if !inside && path != "/" && path != "/portal" {
		return false, nil
	}
	c.meter.changesNothing = true
	ui.SetSafeHeaders(&c.Response.Header)
	switch {
	case !c.IsGet() && !c.IsHead():
		c.Response.Header.Set("Allow", "GET, HEAD")
		return true, newProblem(http.StatusMethodNotAllowed, "wrong_method", "", "this route takes GET or HEAD")
	case !inside:
		// A relative address also holds behind a proxy that adds a prefix.
		c.Response.Header.Set("Location", "portal/")
		c.SetStatusCode(http.StatusFound)
		return true, nil
	}
	return true, servePortalFile(c, name)
}

func servePortalFile(c *call, name string) *problem {
	if name == "openapi.json" {
		document, err := openAPIAsJSON()
		if err != nil {
			return newProblem(http.StatusInternalServerError, "internal", "", "the OpenAPI document cannot be read: %v", err)
		}
		return c.answerEncoded(http.StatusOK, document)
	}
	body, contentType, found := portal.File(name)
	if !found {
		return noSuchRoute()
	}
	c.SetContentType(contentType)
	c.Response.SetBodyRaw(body)
	return nil
}

// openAPIAsJSON is for the portal's reference, since browsers read no YAML.
var openAPIAsJSON = sync.OnceValues(func() ([]byte, error) {
	var tree any
	if err := yaml.Unmarshal(openAPI, &tree); err != nil {
		return nil, err
	}
	return json.Marshal(tree, json.Deterministic(true))
})
