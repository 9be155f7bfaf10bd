package api

import (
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

// routes are tried in order, so the busiest comes first.
var routes = []route{
	{method: "POST", path: "/v1/messages", handle: sendMessages, work: sending},
	{method: "GET", path: "/v1/messages/{id}", handle: getMessage},
	{method: "GET", path: "/v1/messages", handle: listMessages, query: true, work: searching},
	{method: "POST", path: "/v1/messages/dry-run", handle: dryRun, query: true, work: inMemory},
	{method: "POST", path: "/v1/messages/{id}/cancel", handle: cancelMessage},
	{method: "POST", path: "/v1/messages/{id}/stop", handle: stopMessage},
	{method: "GET", path: "/v1/messages/{id}/timeline", handle: getTimeline},

	{method: "GET", path: "/v1/replies", handle: listReplies, query: true},
	{method: "POST", path: "/v1/replies/ack", handle: acknowledgeReplies},
	{method: "GET", path: "/v1/inbox/{user}", handle: listInbox, query: true},
	{method: "GET", path: "/v1/inbox/{user}/unread", handle: countUnread},
	{method: "POST", path: "/v1/inbox/{user}/read", handle: markRead},

	{method: "POST", path: "/v1/templates", handle: applyForTemplate},
	{method: "GET", path: "/v1/templates", handle: listTemplates, query: true},
	{method: "GET", path: "/v1/templates/{name}", handle: getTemplate},
	{method: "DELETE", path: "/v1/templates/{name}", handle: deleteTemplate},
	{method: "POST", path: "/v1/signatures", handle: applyForSignature},
	{method: "GET", path: "/v1/signatures", handle: listSignatures, query: true},
	{method: "GET", path: "/v1/signatures/{name}", handle: getSignature},
	{method: "DELETE", path: "/v1/signatures/{name}", handle: deleteSignature},

	{method: "POST", path: "/v1/opt-outs", handle: addOptOuts},
	{method: "GET", path: "/v1/opt-outs", handle: listOptOuts, query: true},
	{method: "DELETE", path: "/v1/opt-outs/{number}", handle: removeOptOut},
	{method: "GET", path: "/v1/dead-addresses", handle: listDeadAddresses, query: true},
	{method: "DELETE", path: "/v1/dead-addresses/{address}", handle: removeDeadAddress},

	{method: "POST", path: "/v1/campaigns", handle: startCampaign},
	{method: "GET", path: "/v1/campaigns", handle: listCampaigns, query: true},
	{method: "GET", path: "/v1/campaigns/{id}", handle: getCampaign},
	{method: "POST", path: "/v1/campaigns/{id}/pause", handle: setCampaign(catalog.Paused)},
	{method: "POST", path: "/v1/campaigns/{id}/resume", handle: setCampaign(catalog.Running)},
	{method: "POST", path: "/v1/campaigns/{id}/cancel", handle: setCampaign(catalog.Cancelled)},

	{method: "POST", path: uploadsPath, handle: receiveUpload, query: true, work: sending},
	{method: "GET", path: uploadsPath, handle: listUploads, query: true},
	{method: "GET", path: "/v1/uploads/{id}", handle: getUpload},
	{method: "DELETE", path: "/v1/uploads/{id}", handle: deleteUpload},
	{method: "GET", path: "/v1/uploads/{id}/table", handle: getUploadTable, query: true, work: searching},
	{method: "POST", path: "/v1/uploads/{id}/preview", handle: previewUpload},
	{method: "POST", path: "/v1/uploads/{id}/send", handle: sendUpload},
	{method: "GET", path: "/v1/uploads/{id}/skipped", handle: listSkipped, query: true, work: searching},

	{method: "GET", path: "/v1/account", handle: getAccount, work: inMemory},
	{method: "POST", path: "/v1/keys", handle: createKey},
	{method: "GET", path: "/v1/keys", handle: listKeys},
	{method: "DELETE", path: "/v1/keys/{id}", handle: revokeKey},
	{method: "GET", path: "/v1/webhook", handle: getWebhook, work: inMemory},
	// A test holds no turn at the store while it waits for the endpoint. Its own rate bounds it.
	{method: "POST", path: "/v1/webhook/test", handle: testWebhook, work: sending},
	{method: "GET", path: "/v1/webhook/failures", handle: listFailedEvents, query: true},
	{method: "POST", path: "/v1/webhook/replay", handle: replayFailedEvents},

	{method: "GET", path: "/v1/balance", handle: getBalance},
	{method: "GET", path: "/v1/statement", handle: getStatement, query: true, work: searching},
	{method: "GET", path: "/v1/usage", handle: getUsage, query: true, work: searching},
	{method: "GET", path: "/v1/reports/delivery", handle: getDeliveryReport, query: true, work: searching},

	// An erasure takes turns at the store by itself, so its request holds none while it waits.
	{method: "POST", path: "/v1/erase", handle: eraseAddress, work: sending},
	{method: "GET", path: "/v1/erasures/{id}", handle: getErasure},
	{method: "POST", path: "/v1/export", handle: exportAddress, work: searching},

	{method: "GET", path: "/v1/openapi.yaml", handle: getOpenAPI, open: true, work: inMemory},
}
