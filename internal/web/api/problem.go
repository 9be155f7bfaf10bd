package api

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

type problem view.Problem

func newProblem(status int, code, field, format string, args ...any) *problem {
	return (*problem)(view.NewProblem(status, code, field, fmt.Sprintf(format, args...)))
}

func badField(field, format string, args ...any) *problem {
	return newProblem(http.StatusBadRequest, "bad_request", field, format, args...)
}

func (p *problem) write(ctx *fasthttp.RequestCtx) {
	body, _ := view.JSON(p) // Strings and a number always encode.
	ctx.SetStatusCode(p.Status)
	ctx.SetContentType(view.ProblemType)
	switch header := &ctx.Response.Header; {
	case p.Status == http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case p.retryable() && header.Peek("Retry-After") == nil:
		header.Set("Retry-After", "1")
	}
	ctx.Response.SetBodyRaw(body)
}

// retryable reports whether the same request may succeed in a moment.
func (p *problem) retryable() bool {
	switch p.Code {
	case rateExceeded, "too_many_bytes", "too_many_connections", "too_many_requests":
		return true
	}
	return p.Status == http.StatusServiceUnavailable
}

// refused is the problem for a refusal. field is its place in the request.
func refused(refusal *message.Refusal, field string) *problem {
	status := statusOf(refusal.Why)
	if refusal.Code == billing.InsufficientBalance {
		status = http.StatusPaymentRequired
	}
	return newProblem(status, refusal.Code, field, "%s", refusal.Detail)
}

func statusOf(why protocol.Refusal) int {
	switch why {
	case protocol.RateExceeded, protocol.QuotaExceeded:
		return http.StatusTooManyRequests
	case protocol.QueueFull, protocol.Unavailable:
		return http.StatusServiceUnavailable
	case protocol.Forbidden:
		return http.StatusForbidden
	case protocol.NoRoute:
		return http.StatusUnprocessableEntity
	default:
		return http.StatusBadRequest
	}
}

// failed is the problem for an error from the committer or the catalog. The store's
// own errors are for the operator, and say nothing useful to a tenant.
func failed(err error, thing string) *problem {
	if refusal, ok := errors.AsType[*view.Problem](err); ok {
		return new(problem(*refusal))
	}
	if limit, ok := errors.AsType[*catalog.LimitError](err); ok {
		return overLimit(limit)
	}
	if wrong, ok := errors.AsType[*catalog.FieldError](err); ok {
		return badField(wrong.Field, "%v", wrong)
	}
	switch {
	case errors.Is(err, catalog.ErrUnknownKey):
		return badCredentials()
	case errors.Is(err, catalog.ErrExpiredKey):
		return newProblem(http.StatusUnauthorized, "key_expired", "", "%v", err)
	case errors.Is(err, history.ErrNotFound), errors.Is(err, catalog.ErrNotFound):
		return newProblem(http.StatusNotFound, "not_found", "", "there is no such %s", thing)
	case errors.Is(err, lifecycle.ErrTooLate):
		return newProblem(http.StatusConflict, "too_late", "", "%v", err)
	case errors.Is(err, catalog.ErrNotTenants):
		return newProblem(http.StatusForbidden, "opt_out_not_yours", "", "%v; the phone undoes it by replying START, or an operator can", err)
	case errors.Is(err, catalog.ErrConflict):
		return newProblem(http.StatusConflict, "conflict", "", "%v", err)
	case errors.Is(err, catalog.ErrInvalid):
		return badField("", "%v", err)
	}
	return newProblem(http.StatusServiceUnavailable, "store_unavailable", "", "the gateway cannot use its store just now; try again")
}

// overLimit is the problem for a change that the catalog has no room for.
func overLimit(limit *catalog.LimitError) *problem {
	status := http.StatusConflict
	if limit.Passing {
		status = http.StatusServiceUnavailable
	}
	return newProblem(status, limit.Code, "", "%v", limit)
}

func refuseSuspended(tenant *model.Tenant) *problem {
	if tenant.Suspended {
		return newProblem(http.StatusForbidden, "suspended", "", "tenant %q is suspended", tenant.Name)
	}
	return nil
}
