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
	{"GET /healthz", probe, getHealth},
	{"GET /readyz", probe, getReadiness},
	{"GET /{$}", public, fromHandler(console.Handler())},
	{"GET /console/", public, fromHandler(http.StripPrefix("/console", console.Handler()))},

	{"GET /metrics", viewer, getMetrics},
	{"GET /debug/actors", viewer, getActors},
	{"GET /debug/pprof/", operator, fromHandler(http.HandlerFunc(pprof.Index))},
	{"GET /debug/pprof/profile", operator, fromHandler(http.HandlerFunc(pprof.Profile))},
	{"GET /debug/pprof/trace", operator, fromHandler(http.HandlerFunc(pprof.Trace))},

	{"GET /admin/whoami", viewer, noParams(getCaller)},
	{"GET /admin/schema", viewer, noParams(getSchema)},
	{"GET /admin/openapi.json", viewer, noParams(getOpenAPI)},
	{"GET /admin/overview", viewer, noParams(getOverview)},
	{"GET /admin/nodes", viewer, noParams(listNodes)},
	{"GET /admin/tenants", viewer, noParams(listTenants)},
	{"GET /admin/audit", support, listAudit},
	{"POST /admin/drain", operator, noParams(drainNode)},
	{"POST /admin/backup", operator, backUpStore},
	{"POST /admin/sessions/restart", operator, restartSession},
	{"GET /admin/trace", viewer, getTrace},
	{"POST /admin/trace", support, startTrace},

	{"GET /admin/channels", viewer, noParams(listChannels)},
	{"GET /admin/callbacks", operator, noParams(callbackURLs)},
	{"POST /admin/channels/{channel}/pause", operator, noParams(pauseChannel)},
	{"POST /admin/channels/{channel}/resume", operator, noParams(resumeChannel)},
	{"GET /admin/routes", viewer, noParams(listRouteShares)},
	{"PUT /admin/routes/{route}/weights/{channel}", operator, setWeight},
	{"DELETE /admin/routes/{route}/weights/{channel}", operator, noParams(clearWeight)},
	{"GET /admin/overrides", viewer, listOverrides},
	{"GET /admin/route", viewer, explainRoute},
	{"GET /admin/holds", viewer, noParams(listHolds)},
	{"POST /admin/holds/release", operator, releaseHold},

	{"GET /admin/messages", viewer, searchMessages},
	{"GET /admin/messages/{id}", viewer, getMessage},
	{"GET /admin/unclaimed", viewer, listUnclaimed},
	{"GET /admin/events", viewer, listEvents},
	{"POST /admin/events/replay", support, replayEvents},

	{"GET /admin/campaigns", viewer, listCampaigns},
	{"POST /admin/campaigns/pause", operator, setCampaign(catalog.Paused)},
	{"POST /admin/campaigns/resume", operator, setCampaign(catalog.Running)},
	{"POST /admin/campaigns/cancel", operator, setCampaign(catalog.Cancelled)},

	{"GET /admin/networks", viewer, noParams(getNetworks)},
	{"POST /admin/networks/preview", operator, previewNetworks},
	{"POST /admin/networks/import", operator, importNetworks},
	{"DELETE /admin/networks", operator, noParams(removeNetworks)},
	{"GET /admin/prices", viewer, noParams(listPriceLists)},
	{"GET /admin/prices/{kind}/{owner}", viewer, listPrices},
	{"POST /admin/prices/{kind}/{owner}/preview", operator, previewPrices},
	{"POST /admin/prices/{kind}/{owner}/import", operator, importPrices},
	{"DELETE /admin/prices/{kind}/{owner}/lists/{id}", operator, noParams(withdrawPrices)},

	{"GET /admin/usage", viewer, getUsage},
	{"GET /admin/statement", viewer, exportStatement},
}

func fromHandler(h http.Handler) func(*call) error {
	return func(c *call) error {
		h.ServeHTTP(c.w, c.r)
		return nil
	}
}

// noParams is for a route that takes no parameters and no body.
func noParams(handle func(*call) error) func(*call) error {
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
	mux.Handle("/", s.serve(route{access: public, handle: func(c *call) error { return noRoute(c, mux) }}))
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
		err := authorise(c, route.access)
		// Without its tenant or node, a change would apply more widely or elsewhere.
		if err == nil && garbled != nil {
			err = badField("", "the URL's query cannot be read: %v", garbled)
		}
		if err == nil {
			err = carryOut(c, route)
		}
		if err != nil {
			c.refuse(err)
		}
	}
}

// noRoute tells a wrong method from a wrong path.
func noRoute(c *call, mux *http.ServeMux) error {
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
