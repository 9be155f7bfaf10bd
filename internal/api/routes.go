package api

import (
	"net/http"
	"net/url"
	"strings"
)

// route is one method and path. A path may have one variable, written in braces.
type route struct {
	method, path string
	handle       func(*Server, *call) *problem
	// open routes need no API key.
	open bool
}

// The busiest comes first.
var routes = []route{
	{method: "POST", path: "/v1/messages", handle: (*Server).send},
	{method: "GET", path: "/v1/messages/{id}", handle: (*Server).getMessage},
	{method: "POST", path: "/v1/messages/{id}/cancel", handle: (*Server).cancelMessage},
}

// match returns the value of the path's variable.
func (r *route) match(path string) (variable string, ok bool) {
	before, rest, hasVariable := strings.Cut(r.path, "{")
	if !hasVariable {
		return "", path == r.path
	}
	_, after, _ := strings.Cut(rest, "}")
	if variable, ok = strings.CutPrefix(path, before); ok {
		variable, ok = strings.CutSuffix(variable, after)
	}
	if !ok || variable == "" || strings.Contains(variable, "/") {
		return "", false
	}
	variable, err := url.PathUnescape(variable)
	return variable, err == nil
}

func (s *Server) dispatch(c *call) *problem {
	path := string(c.URI().PathOriginal())
	var allowed []string
	for i := range routes {
		r := &routes[i]
		variable, ok := r.match(path)
		if !ok {
			continue
		}
		if string(c.Method()) != r.method {
			allowed = append(allowed, r.method)
			continue
		}
		if !r.open {
			if p := c.authenticate(); p != nil {
				return p
			}
		}
		c.variable = variable
		return r.handle(s, c)
	}
	if len(allowed) == 0 {
		if s.others != nil && s.others(c.RequestCtx, c.config) {
			return nil
		}
		return newProblem(http.StatusNotFound, "no_such_route", "", "there is no such route")
	}
	c.Response.Header.Set("Allow", strings.Join(allowed, ", "))
	return newProblem(http.StatusMethodNotAllowed, "wrong_method", "", "this route takes %s", strings.Join(allowed, " or "))
}
