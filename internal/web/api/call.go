package api

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// call is one request.
type call struct {
	*fasthttp.RequestCtx
	config *model.Config
	tenant *model.Tenant
	// key is the generated key that the caller sent. It is nil for one from the configuration.
	key *catalog.HeldKey
	// variable is the value of the path's variable.
	variable string
	// storeContext is made when a handler first uses the store, and cancel ends it.
	storeContext context.Context
	cancel       context.CancelFunc

	meter requestMeter
	// recipientsRead is set once a request to send has come to admission.
	recipientsRead bool
	// refusal is why compatPort.Admit said no.
	refusal *problem
}

// actFor makes the request a tenant's.
func (c *call) actFor(tenant *model.Tenant) { c.tenant, c.meter.party = tenant, tenant.Name }

// reading returns the context for a handler's calls to the store. The request's own would end as soon as a drain begins.
func (c *call) reading() context.Context {
	if c.storeContext == nil {
		c.meter.decoded()
		c.storeContext, c.cancel = context.WithTimeout(context.Background(), readTimeout)
	}
	return c.storeContext
}

// query has read ask for the route's parameters, and refuses any other.
func (c *call) query(read func(*view.Params)) *problem {
	values, err := url.ParseQuery(string(c.URI().QueryString()))
	if err != nil {
		return badField("", "the query cannot be read: %v", err)
	}
	params := view.NewParams(values)
	read(params)
	return (*problem)(params.Problem())
}

// answer writes a JSON response.
func (c *call) answer(status int, body any) *problem {
	encoded, err := view.JSON(body)
	if err != nil {
		return newProblem(http.StatusInternalServerError, "internal", "", "the answer cannot be encoded: %v", err)
	}
	return c.answerEncoded(status, encoded)
}

// result answers with a thing, or with the error that came instead of it.
func (c *call) result(thing string, body any, err error) *problem {
	if err != nil {
		return failed(err, thing)
	}
	return c.answer(http.StatusOK, body)
}

// done answers a change that has nothing to show.
func (c *call) done(thing string, err error) *problem {
	if err != nil {
		return failed(err, thing)
	}
	c.SetStatusCode(http.StatusNoContent)
	return nil
}

func (c *call) answerEncoded(status int, body []byte) *problem {
	c.SetStatusCode(status)
	c.SetContentType("application/json")
	c.Response.SetBodyRaw(body)
	return nil
}

// answerTable answers with a CSV file that write makes in memory.
func (c *call) answerTable(attachment string, write func(io.Writer) error) *problem {
	var table bytes.Buffer
	if err := write(&table); err != nil {
		return failed(err, "table")
	}
	c.SetContentType(view.CSVType)
	c.Response.Header.Set("Content-Disposition", attachment)
	c.Response.SetBodyRaw(table.Bytes())
	return nil
}
