package admin

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func problem(status int, code, field, format string, args ...any) *view.Problem {
	return view.NewProblem(status, code, field, fmt.Sprintf(format, args...))
}

// detailedProblem is a problem with a request's body, and what is needed to mend it.
type detailedProblem struct {
	view.Problem
	BadCount int             `json:"bad_count,omitzero"`
	Bad      []sheet.BadLine `json:"bad,omitzero"`
	Sheets   []string        `json:"sheets,omitzero"`
	// Faults are those of a tenant, channel, route or plan.
	Faults []settings.Fault `json:"faults,omitzero"`
}

func badField(field, format string, args ...any) *view.Problem {
	return problem(http.StatusBadRequest, "bad_request", field, format, args...)
}

func required(field string) *view.Problem { return badField(field, "it is required") }

func notFound(field, format string, args ...any) *view.Problem {
	return problem(http.StatusNotFound, "not_found", field, format, args...)
}

// unreadable is the problem of a body that is too long, or is not what was wanted.
func unreadable(err error, wanted string) *view.Problem {
	if tooLong, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return problem(http.StatusRequestEntityTooLarge, "too_large", "", "the body is over %d bytes", tooLong.Limit)
	}
	return badField("", "the body must be %s: %v", wanted, err)
}

// missing words an error that says only "not found".
func missing(err error, format string, args ...any) error {
	if isNotFound(err) {
		return notFound("", format, args...)
	}
	return err
}

func isNotFound(err error) bool {
	return errors.Is(err, history.ErrNotFound) || errors.Is(err, catalog.ErrNotFound) || errors.Is(err, status.ErrNotFound)
}

func problemOf(err error) *view.Problem {
	p, isProblem := errors.AsType[*view.Problem](err)
	switch {
	case isProblem:
		return p
	case isNotFound(err):
		return notFound("", "%v", err)
	case errors.Is(err, catalog.ErrConflict):
		return problem(http.StatusConflict, "conflict", "", "%v", err)
	case errors.Is(err, settings.ErrNoKey):
		return problem(http.StatusConflict, "no_secret_key", "", "%v", err)
	case errors.Is(err, catalog.ErrInvalid):
		return badField("", "%v", err)
	}
	return problem(http.StatusServiceUnavailable, "store_unavailable", "", "%v", err)
}

func (c *call) refuse(err error) {
	p, ok := errors.AsType[*detailedProblem](err)
	if refusal, refused := errors.AsType[*settings.Refusal](err); refused {
		p = problemOfRefusal(refusal)
	} else if !ok {
		p = &detailedProblem{Problem: *problemOf(err)}
	}
	_ = c.write(p.Status, view.ProblemType, p) // Strings and numbers always encode.
}
