package view

import "net/http"

// ProblemType is the media type of a Problem.
const ProblemType = "application/problem+json"

// Problem is an RFC 9457 problem document.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Code is a stable name for the cause, and Field the part of the request at fault.
	Code  string `json:"code"`
	Field string `json:"field,omitzero"`
}

// NewProblem returns a problem whose detail begins with the field, if there is one.
func NewProblem(status int, code, field, detail string) *Problem {
	if field != "" {
		detail = field + ": " + detail
	}
	return &Problem{"about:blank", http.StatusText(status), status, detail, code, field}
}

func (p *Problem) Error() string { return p.Detail }

// TooManyRequests is the problem of a request that got no turn.
func TooManyRequests() *Problem {
	return NewProblem(http.StatusTooManyRequests, "too_many_requests", "", "too many of your requests of this kind are waiting; make fewer at once")
}
