package api

import (
	"context"
	"errors"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// listing gives a page of a tenant's things.
type listing[T any] = func(ctx context.Context, tenant string, q catalog.Query) (catalog.Page[T], error)

// answerPage answers with the page that the query asks of a listing.
func answerPage[T any](c *call, list listing[T]) *problem {
	return answerFilteredPage(c, func(*view.Params) {}, list)
}

// answerFilteredPage is answerPage for a listing with parameters of its own, which readFilter reads first.
func answerFilteredPage[T any](c *call, readFilter func(*view.Params), list listing[T]) *problem {
	var q catalog.Query
	if p := c.query(func(params *view.Params) {
		q = params.Page()
		readFilter(params)
	}); p != nil {
		return p
	}
	page, err := list(c.reading(), c.tenant.ID, q)
	if errors.Is(err, catalog.ErrInvalid) {
		return badField("cursor", "it must be the next of the page before")
	}
	return c.result("page", catalog.Named(page, &c.config.Names), err)
}
