package api

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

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

func dispatch(s *Server, c *call) *problem {
	path := string(c.URI().PathOriginal())
	if strings.HasPrefix(path, model.CallbackPath) {
		return takeCallback(s, c, path)
	}
	if token, ok := strings.CutPrefix(path, model.UnsubscribePath); ok {
		return unsubscribe(s, c, token)
	}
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
		c.variable = variable
		return r.serve(s, c)
	}
	if len(allowed) == 0 {
		if served, p := servePortal(c, path); served {
			return p
		}
		if s.others != nil {
			if served, p := serveCompat(s, c); served {
				return p
			}
		}
		return noSuchRoute()
	}
	c.Response.Header.Set("Allow", strings.Join(allowed, ", "))
	return newProblem(http.StatusMethodNotAllowed, "wrong_method", "", "this route takes %s", strings.Join(allowed, " or "))
}

func noSuchRoute() *problem {
	return newProblem(http.StatusNotFound, "no_such_route", "", "there is no such route")
}

// serve checks the key, reads the body and waits for a turn, and then calls the handler.
func (r *route) serve(s *Server, c *call) *problem {
	if !r.open {
		if p := s.keys.authenticate(r, c); p != nil {
			return p
		}
		if p := c.meter.countConnection(r.work == sending && c.Request.Header.ContentLength() <= freeSize); p != nil {
			return p
		}
	}
	if !r.query && len(c.URI().QueryString()) > 0 {
		if p := c.query(func(*view.Params) {}); p != nil {
			return p
		}
	}
	c.meter.changesNothing = r.method == http.MethodGet || r.work == inMemory
	if !takesFile(r.method, r.path) {
		if p := c.meter.readBody(MaxBody); p != nil {
			return p
		}
	}
	if p := c.meter.awaitTurns(r.work.turns(s.bounds)); p != nil {
		return p
	}
	// A key may be revoked while its request arrives, waits, or reads.
	if p := s.keys.confirmKey(c); p != nil {
		return p
	}
	p := r.handle(s, c)
	if p == nil && c.meter.changesNothing {
		if p = s.keys.confirmKey(c); p != nil {
			c.Response.Header.Del("Content-Disposition")
		}
	}
	return p
}
