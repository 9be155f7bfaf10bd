package admin

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const maxJSONBody = 1 << 20

// call is one request.
type call struct {
	*Server
	w      http.ResponseWriter
	r      *http.Request
	ctx    context.Context
	params *view.Params
	config *model.Config
	caller caller
}

// decode reads the body, whatever its stated type, into a struct.
func (c *call) decode(into any) error {
	if err := c.checked(); err != nil {
		return err
	}
	err := json.UnmarshalRead(http.MaxBytesReader(c.w, c.r.Body, maxJSONBody), into, json.RejectUnknownMembers(true))
	if err == nil {
		return nil
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, json.ErrUnknownName) {
		return badField(wrong.JSONPointer.LastToken(), "there is no such field")
	} else if ok && wrong.JSONPointer != "" {
		return badField(string(wrong.JSONPointer[1:]), "the value is of the wrong type or form")
	}
	return unreadable(err, "a JSON object")
}

func (c *call) answer(body any) error { return c.write(http.StatusOK, "application/json", body) }

// answerUnless answers with a call's result, or passes on its error.
func (c *call) answerUnless(body any, err error) error {
	if err != nil {
		return err
	}
	return c.answer(body)
}

// done answers a change that has nothing to show, or passes on its error.
func (c *call) done(err error) error {
	if err == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (c *call) write(status int, mediaType string, body any) error {
	encoded, err := view.JSON(body)
	if err != nil {
		return err
	}
	c.w.Header().Set("Content-Type", mediaType)
	c.w.WriteHeader(status)
	_, _ = c.w.Write(append(encoded, '\n')) // A caller that has gone needs no answer.
	return nil
}

// checked refuses a bad value among the parameters that have been read, and any other parameter.
func (c *call) checked() error {
	if p := c.params.Problem(); p != nil {
		return p
	}
	return nil
}

// pathValue returns a part of the path, without the space that pasting adds.
func (c *call) pathValue(name string) string { return search.Trim(c.r.PathValue(name)) }

func (c *call) needed(name string) string {
	value := c.params.String(name)
	if value == "" {
		c.params.Refuse(name, "it is required")
	}
	return value
}

func (c *call) count(name string) int {
	n, err := strconv.Atoi(cmp.Or(c.params.String(name), "0"))
	if err != nil || n < 0 {
		c.params.Refuse(name, "it must be a whole number, 0 or more")
	}
	return n
}

func (c *call) flag(name string) bool { return c.params.Choice(name, "false", "true") == 1 }

// answerPage answers with the page that the query asks of a listing.
func answerPage[T any](c *call, list func(context.Context, catalog.Query) (catalog.Page[T], error)) error {
	page := c.params.Page()
	if err := c.checked(); err != nil {
		return err
	}
	found, err := list(c.ctx, page)
	return c.answerUnless(catalog.Named(found, &c.config.Names), err)
}

// ofTenant narrows a listing to the query's tenant, if it names one.
func ofTenant[T any](c *call, list func(context.Context, string, catalog.Query) (T, error)) func(context.Context, catalog.Query) (T, error) {
	tenant := c.queriedTenant()
	return func(ctx context.Context, page catalog.Query) (T, error) { return list(ctx, tenant, page) }
}
