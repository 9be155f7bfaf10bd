package api

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
)

// route is one method and path. A path may have one variable, written in braces.
type route struct {
	method, path string
	handle       func(*Server, *call) *problem
	// open routes need no API key.
	open bool
	// query routes read parameters. The others refuse any.
	query bool
	work  work
}

// work says which of the node's bounds a route counts against.
type work uint8

const (
	// lookup reads or changes a few records, and searching reads many.
	lookup work = iota
	searching
	sending
	// inMemory uses no store and changes nothing.
	inMemory
)

func (w work) turns(bounds *edge.Bounds) *edge.Turns {
	return [...]*edge.Turns{lookup: bounds.Lookups, searching: bounds.Searches, sending: nil, inMemory: nil}[w]
}

// The busiest comes first.
var routes = slices.Concat(messageRoutes, accountRoutes, balanceRoutes, uploadRoutes, reportRoutes, erasureRoutes)

var messageRoutes = []route{
	{method: "POST", path: "/v1/messages", handle: (*Server).send, work: sending},
	{method: "GET", path: "/v1/messages/{id}", handle: (*Server).getMessage},
	{method: "GET", path: "/v1/messages", handle: (*Server).listMessages, query: true, work: searching},
	{method: "POST", path: "/v1/messages/dry-run", handle: (*Server).dryRun, query: true, work: inMemory},
	{method: "POST", path: "/v1/messages/{id}/cancel", handle: (*Server).cancelMessage},
	{method: "POST", path: "/v1/messages/{id}/stop", handle: (*Server).stopMessage},
	{method: "GET", path: "/v1/inbox/{user}", handle: listInbox, query: true},
	{method: "GET", path: "/v1/inbox/{user}/unread", handle: countUnread},
	{method: "POST", path: "/v1/inbox/{user}/read", handle: markRead},
	{method: "GET", path: "/v1/dead-addresses", handle: listDead, query: true},
	{method: "DELETE", path: "/v1/dead-addresses/{address}", handle: reviveAddress},
	{method: "GET", path: "/v1/replies", handle: (*Server).listReplies, query: true},
	{method: "POST", path: "/v1/replies/ack", handle: (*Server).acknowledge},
	{method: "POST", path: "/v1/templates", handle: (*Server).applyForTemplate},
	{method: "GET", path: "/v1/templates", handle: (*Server).listTemplates, query: true},
	{method: "GET", path: "/v1/templates/{name}", handle: (*Server).getTemplate},
	{method: "DELETE", path: "/v1/templates/{name}", handle: (*Server).deleteTemplate},
	{method: "POST", path: "/v1/signatures", handle: (*Server).applyForSignature},
	{method: "GET", path: "/v1/signatures", handle: (*Server).listSignatures, query: true},
	{method: "GET", path: "/v1/signatures/{name}", handle: (*Server).getSignature},
	{method: "DELETE", path: "/v1/signatures/{name}", handle: (*Server).deleteSignature},
	{method: "POST", path: "/v1/opt-outs", handle: (*Server).addOptOuts},
	{method: "GET", path: "/v1/opt-outs", handle: (*Server).listOptOuts, query: true},
	{method: "DELETE", path: "/v1/opt-outs/{number}", handle: (*Server).removeOptOut},
	{method: "POST", path: "/v1/campaigns", handle: (*Server).startCampaign},
	{method: "GET", path: "/v1/campaigns", handle: (*Server).listCampaigns, query: true},
	{method: "GET", path: "/v1/campaigns/{id}", handle: (*Server).getCampaign},
	{method: "POST", path: "/v1/campaigns/{id}/pause", handle: setCampaign(catalog.Paused)},
	{method: "POST", path: "/v1/campaigns/{id}/resume", handle: setCampaign(catalog.Running)},
	{method: "POST", path: "/v1/campaigns/{id}/cancel", handle: setCampaign(catalog.Cancelled)},
	{method: "GET", path: "/v1/usage", handle: (*Server).getUsage, query: true, work: searching},
	{method: "GET", path: "/v1/openapi.yaml", handle: (*Server).getOpenAPI, open: true, work: inMemory},
}
