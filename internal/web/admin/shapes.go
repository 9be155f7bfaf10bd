package admin

import (
	"maps"
	"net/http"

	"github.com/shortwire-sms/shortwire/actors"
	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/core/erasure"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
	"github.com/shortwire-sms/shortwire/internal/policy/reconcile"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
	"github.com/shortwire-sms/shortwire/internal/web/openapi"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// Parameters that several routes take.
const (
	pageQuery   = " cursor limit"
	daysQuery   = " first_day last_day"
	fileQuery   = " encoding sheet advice skip_bad"
	listQuery   = " tenant phone_column columns" + fileQuery
	importQuery = " version partial" + fileQuery
	reportQuery = " since until limit tenant medium channel account route country network province class template campaign reason" + daysQuery
	pricesQuery = " name price_column currency from decimal date_order" + importQuery
)

var (
	anyBytes = openapi.Bytes("application/octet-stream")
	anyJSON  = openapi.Bytes("application/json")
	csvTable = openapi.Bytes("text/csv")
)

func pageOf[T any]() openapi.Body { return openapi.JSON[catalog.Page[T]]() }

// allShapes has what each route takes and gives. The tests check every answer against it.
func allShapes() map[string]openapi.Shape {
	all := maps.Clone(fixedShapes)
	for kind, definition := range map[config.Kind]string{config.Tenants: "Tenant", config.Channels: "Channel", config.Routes: "Route", config.Plans: "Plan"} {
		path, item := "/admin/"+string(kind)+"/{name}", openapi.JSON[itemHeading]().Beside(definition)
		all["GET "+path] = openapi.Shape{Answer: item}
		all["PUT "+path] = openapi.Shape{Query: "version", Headers: "If-Match", Request: item, Answer: item}
		all["DELETE "+path] = openapi.Shape{Query: "version force", Headers: "If-Match"}
		all["POST "+path+"/preview"] = openapi.Shape{Query: "version delete", Headers: "If-Match", Request: item, Answer: openapi.JSON[itemPreview]()}
		all["GET "+path+"/versions"] = openapi.Shape{Query: pageQuery, Answer: pageOf[settings.Version]()}
		all["POST "+path+"/undo"] = openapi.Shape{Query: "version force", Headers: "If-Match", Request: openapi.JSON[undoRequest](), Answer: openapi.JSON[undone]()}
	}
	return all
}

var fixedShapes = map[string]openapi.Shape{
	"GET /metrics":             {Answer: openapi.Bytes("text/plain")},
	"GET /debug/actors":        {Query: "path name state offset limit depth scope", Answer: openapi.JSON[status.Node]()},
	"GET /debug/pprof/":        {Answer: openapi.Bytes("text/html")},
	"GET /debug/pprof/profile": {Query: "seconds", Answer: anyBytes},
	"GET /debug/pprof/trace":   {Query: "seconds", Answer: anyBytes},

	"GET /admin/whoami":            {Answer: openapi.JSON[caller]()},
	"GET /admin/schema":            {Answer: anyJSON},
	"GET /admin/openapi.json":      {Answer: anyJSON},
	"GET /admin/overview":          {Answer: openapi.JSON[overview]()},
	"GET /admin/nodes":             {Answer: openapi.JSON[members]()},
	"GET /admin/tenants":           {Answer: pageOf[string]()},
	"GET /admin/audit":             {Query: pageQuery, Answer: pageOf[catalog.Act]()},
	"POST /admin/drain":            {Statuses: []int{http.StatusAccepted}},
	"POST /admin/backup":           {Request: openapi.JSON[backupRequest](), Answer: openapi.JSON[backupMade]()},
	"POST /admin/sessions/restart": {Request: openapi.JSON[sessionChoice]()},
	"GET /admin/trace":             {Query: "channel account after reveal", Answer: openapi.JSON[traced]()},
	"POST /admin/trace":            {Request: openapi.JSON[traceRequest](), Answer: openapi.JSON[traceStarted]()},

	"GET /admin/channels":                            {Answer: pageOf[channel]()},
	"GET /admin/callbacks":                           {Answer: pageOf[callbackURL]()},
	"POST /admin/channels/{channel}/pause":           {},
	"POST /admin/channels/{channel}/resume":          {},
	"GET /admin/routes":                              {Answer: pageOf[routeShares]()},
	"PUT /admin/routes/{route}/weights/{channel}":    {Request: openapi.JSON[weightChange]()},
	"DELETE /admin/routes/{route}/weights/{channel}": {},
	"GET /admin/overrides":                           {Query: pageQuery, Answer: pageOf[catalog.Override]()},
	"GET /admin/route":                               {Query: "to tenant class from text campaign channel medium", Answer: openapi.JSON[routing.Explanation]()},
	"GET /admin/holds":                               {Answer: pageOf[hold]()},
	"POST /admin/holds/release":                      {Request: openapi.JSON[stream]()},

	"GET /admin/messages": {
		Query: "phone address medium carrier_id tenant since until status direction campaign reference channel account route " +
			"country network province class template reason outcome attempt_since attempt_until format" + pageQuery,
		Answer: openapi.JSON[view.Found[shownMessage]](), Otherwise: csvTable,
	},
	"GET /admin/messages/{id}":  {Query: "reveal", Answer: openapi.JSON[shownMessage]()},
	"GET /admin/unclaimed":      {Query: pageQuery, Answer: pageOf[shownMessage]()},
	"GET /admin/events":         {Query: "tenant" + pageQuery, Answer: pageOf[event]()},
	"POST /admin/events/replay": {Request: openapi.JSON[replayRequest](), Answer: openapi.JSON[replayResult]()},

	"GET /admin/templates":            {Query: "tenant state" + pageQuery, Answer: pageOf[catalog.Template]()},
	"POST /admin/templates/review":    {Request: openapi.JSON[reviewRequest](), Answer: openapi.JSON[catalog.Template]()},
	"PUT /admin/templates/suppliers":  {Request: openapi.JSON[registrations](), Answer: openapi.JSON[catalog.Template]()},
	"GET /admin/signatures":           {Query: "tenant state" + pageQuery, Answer: pageOf[catalog.Signature]()},
	"POST /admin/signatures/review":   {Request: openapi.JSON[reviewRequest](), Answer: openapi.JSON[catalog.Signature]()},
	"GET /admin/lists/{list}":         {Query: "tenant number" + pageQuery, Answer: pageOf[catalog.Listed](), Otherwise: openapi.JSON[numberListing]()},
	"POST /admin/lists/{list}/add":    {Query: listQuery, Request: anyBytes, Answer: openapi.JSON[listChange]()},
	"POST /admin/lists/{list}/remove": {Query: listQuery, Request: anyBytes, Answer: openapi.JSON[listChange]()},
	"GET /admin/campaigns":            {Query: "tenant state search" + pageQuery, Answer: pageOf[view.Campaign]()},
	"POST /admin/campaigns/pause":     {Request: openapi.JSON[campaignChoice](), Answer: openapi.JSON[view.Campaign]()},
	"POST /admin/campaigns/resume":    {Request: openapi.JSON[campaignChoice](), Answer: openapi.JSON[view.Campaign]()},
	"POST /admin/campaigns/cancel":    {Request: openapi.JSON[campaignChoice](), Answer: openapi.JSON[view.Campaign]()},

	"GET /admin/networks":                            {Answer: openapi.JSON[tariff.NetworksSummary]()},
	"POST /admin/networks/preview":                   {Query: importQuery, Request: anyBytes, Answer: openapi.JSON[pricefile.NetworksReport]()},
	"POST /admin/networks/import":                    {Query: importQuery, Request: anyBytes, Answer: openapi.JSON[pricefile.NetworksReport]()},
	"DELETE /admin/networks":                         {},
	"GET /admin/prices":                              {Answer: pageOf[tariff.Owner]()},
	"GET /admin/prices/{kind}/{owner}":               {Query: "search all" + pageQuery, Answer: pageOf[tariff.Entry]()},
	"POST /admin/prices/{kind}/{owner}/preview":      {Query: pricesQuery, Request: anyBytes, Answer: openapi.JSON[pricefile.PricesReport]()},
	"POST /admin/prices/{kind}/{owner}/import":       {Query: pricesQuery, Request: anyBytes, Answer: openapi.JSON[pricefile.PricesReport]()},
	"DELETE /admin/prices/{kind}/{owner}/lists/{id}": {},

	"GET /admin/settings/{kind}":               {Query: "q deleted" + pageQuery, Answer: openapi.JSON[itemList]()},
	"GET /admin/config":                        {Answer: openapi.JSON[settings.Exported]()},
	"POST /admin/channels/{name}/try-login":    {Query: "version", Request: openapi.JSON[itemHeading]().Beside("Channel"), Answer: pageOf[actors.Trial]()},
	"POST /admin/channels/{name}/test-message": {Request: openapi.JSON[testMessage](), Answer: openapi.JSON[testMessageSent](), Statuses: []int{http.StatusAccepted}},

	"GET /admin/balances":                    {Query: pageQuery, Answer: pageOf[view.Balance]()},
	"GET /admin/tenants/{name}/balance":      {Answer: openapi.JSON[view.Balance]()},
	"GET /admin/tenants/{name}/statement":    {Query: "currency format" + daysQuery, Answer: openapi.JSON[view.Statement](), Otherwise: csvTable},
	"POST /admin/tenants/{name}/top-ups":     {Request: openapi.JSON[entryRequest](), Answer: openapi.JSON[entryResult]()},
	"POST /admin/tenants/{name}/corrections": {Request: openapi.JSON[entryRequest](), Answer: openapi.JSON[entryResult]()},
	"POST /admin/tenants/{name}/keys":        {Request: openapi.JSON[catalog.KeyRequest](), Answer: openapi.JSON[view.NewKey]()},
	"GET /admin/tenants/{name}/keys":         {Answer: pageOf[catalog.Key]()},
	"DELETE /admin/tenants/{name}/keys/{id}": {},

	"GET /admin/reports/delivery": {Query: "by step compare format" + reportQuery, Answer: openapi.JSON[view.DeliveryReport](), Otherwise: csvTable},
	"GET /admin/reports/changes":  {Query: reportQuery, Answer: openapi.JSON[view.DeliveryChanges]()},

	"POST /admin/erase":        {Request: openapi.JSON[personChoice](), Answer: openapi.JSON[erasure.Erasure](), Statuses: []int{http.StatusOK, http.StatusAccepted}},
	"GET /admin/erasures/{id}": {Answer: openapi.JSON[erasure.Erasure]()},
	"POST /admin/purge":        {},
	"POST /admin/export":       {Request: openapi.JSON[exportChoice](), Answer: openapi.JSON[view.PersonalData[shownMessage]]()},

	"GET /admin/usage": {Query: "tenant label channel format" + daysQuery, Answer: openapi.JSON[view.Usage](), Otherwise: csvTable},
	reconcileRoute: {
		Query:   "account time_zone currency decimal date_order ids id_column date_column count_column amount_column price_column status_column delivered negative format" + daysQuery + fileQuery,
		Request: anyBytes, Answer: openapi.JSON[reconcile.Report](), Otherwise: csvTable,
	},
	"GET /admin/statement": {Query: "tenant channel account accepted_since" + daysQuery, Answer: csvTable},
}
