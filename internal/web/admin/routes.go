package admin

import (
	"net/http"
	"net/http/pprof"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/console"
	"github.com/shortwire-sms/shortwire/internal/web/ui"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// route is one row of the port's table. An error of handle becomes a problem document.
type route struct {
	// pattern is as for http.ServeMux, with a method.
	pattern string
	access  access
	handle  func(*call) error
}

// routes is all that the port serves. The manual lists the same, which a test checks.
var routes = slices.Concat(operationRoutes, managementRoutes, keyRoutes, balanceRoutes, reconcileRoutes, approvalRoutes, listRoutes, reportRoutes, erasureRoutes)

var operationRoutes = []route{
	{"GET /healthz", probe, (*call).alive},
	{"GET /readyz", probe, (*call).ready},
	{"GET /{$}", public, plain(console.Handler())},
	{"GET /console/", public, plain(http.StripPrefix("/console", console.Handler()))},

	{"GET /metrics", viewer, (*call).metrics},
	{"GET /debug/actors", viewer, (*call).actors},
	{"GET /debug/pprof/", operator, plain(http.HandlerFunc(pprof.Index))},
	{"GET /debug/pprof/profile", operator, plain(http.HandlerFunc(pprof.Profile))},
	{"GET /debug/pprof/trace", operator, plain(http.HandlerFunc(pprof.Trace))},

	{"GET /admin/whoami", viewer, bare((*call).whoami)},
	{"GET /admin/schema", viewer, bare(getSchema)},
	{"GET /admin/openapi.json", viewer, bare(getOpenAPI)},
	{"GET /admin/overview", viewer, bare((*call).overview)},
	{"GET /admin/nodes", viewer, bare((*call).nodes)},
	{"GET /admin/tenants", viewer, bare((*call).tenants)},
	{"GET /admin/audit", support, (*call).auditLog},
	{"POST /admin/drain", operator, bare((*call).drain)},
	{"POST /admin/backup", operator, (*call).backup},
	{"POST /admin/sessions/restart", operator, (*call).restartSession},
	{"GET /admin/trace", viewer, (*call).traceLines},
	{"POST /admin/trace", support, (*call).startTrace},

	{"GET /admin/channels", viewer, bare((*call).channels)},
	{"GET /admin/callbacks", operator, bare(callbackURLs)},
	{"POST /admin/channels/{channel}/pause", operator, bare((*call).pause)},
	{"POST /admin/channels/{channel}/resume", operator, bare((*call).resume)},
	{"GET /admin/routes", viewer, bare((*call).routeShares)},
	{"PUT /admin/routes/{route}/weights/{channel}", operator, (*call).setWeight},
	{"DELETE /admin/routes/{route}/weights/{channel}", operator, bare((*call).clearWeight)},
	{"GET /admin/overrides", viewer, (*call).overrides},
	{"GET /admin/route", viewer, (*call).explain},
	{"GET /admin/holds", viewer, bare((*call).holds)},
	{"POST /admin/holds/release", operator, (*call).release},

	{"GET /admin/messages", viewer, (*call).messages},
	{"GET /admin/messages/{id}", viewer, (*call).message},
	{"GET /admin/unclaimed", viewer, (*call).unclaimed},
	{"GET /admin/events", viewer, (*call).events},
	{"POST /admin/events/replay", support, (*call).replay},

	{"GET /admin/campaigns", viewer, (*call).campaigns},
	{"POST /admin/campaigns/pause", operator, setCampaign(catalog.Paused)},
	{"POST /admin/campaigns/resume", operator, setCampaign(catalog.Running)},
	{"POST /admin/campaigns/cancel", operator, setCampaign(catalog.Cancelled)},

	{"GET /admin/networks", viewer, bare((*call).networks)},
	{"POST /admin/networks/preview", operator, (*call).previewNetworks},
	{"POST /admin/networks/import", operator, (*call).importNetworks},
	{"DELETE /admin/networks", operator, bare((*call).removeNetworks)},
	{"GET /admin/prices", viewer, bare((*call).priceLists)},
	{"GET /admin/prices/{kind}/{owner}", viewer, (*call).prices},
	{"POST /admin/prices/{kind}/{owner}/preview", operator, (*call).previewPrices},
	{"POST /admin/prices/{kind}/{owner}/import", operator, (*call).importPrices},
	{"DELETE /admin/prices/{kind}/{owner}/lists/{id}", operator, bare((*call).withdrawPrices)},

	{"GET /admin/usage", viewer, (*call).usage},
	{"GET /admin/statement", viewer, (*call).statement},
}

func plain(h http.Handler) func(*call) error {
	return func(c *call) error {
		h.ServeHTTP(c.w, c.r)
		return nil
	}
}

// bare is for a route that takes no parameters and no body.
func bare(handle func(*call) error) func(*call) error {
	return func(c *call) error {
		if err := c.checked(); err != nil {
			return err
		}
		return handle(c)
	}
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	for _, r := range routes {
		mux.Handle(r.pattern, s.serve(r))
	}
	mux.Handle("/", s.serve(route{access: public, handle: func(c *call) error { return c.noRoute(mux) }}))
	return mux
}

func (s *Server) serve(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query, garbled := url.ParseQuery(r.URL.RawQuery)
		c := &call{Server: s, w: w, r: r, ctx: r.Context(), params: view.NewParams(query), config: s.Node.Config()}
		ui.SetSafeHeaders(w.Header())
		if r.ContentLength != 0 {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout)) // Every net.Conn has deadlines.
		}
		err := c.admit(route.access)
		// Without its tenant or node, a change would apply more widely or elsewhere.
		if err == nil && garbled != nil {
			err = badField("", "the URL's query cannot be read: %v", garbled)
		}
		if err == nil {
			err = c.carryOut(route)
		}
		if err != nil {
			c.refuse(err)
		}
	}
}

// noRoute tells a wrong method from a wrong path.
func (c *call) noRoute(mux *http.ServeMux) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if _, pattern := mux.Handler(&http.Request{Method: method, URL: c.r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		return problem(http.StatusNotFound, "no_such_route", "", "there is no such route")
	}
	c.w.Header().Set("Allow", strings.Join(allowed, ", "))
	return problem(http.StatusMethodNotAllowed, "method_not_allowed", "", "use %s", strings.Join(allowed, " or "))
}
