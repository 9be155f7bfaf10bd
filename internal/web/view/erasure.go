package view

import (
	"errors"
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/core/erasure"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Person is the body of a request about one address. That is never in a URL, which proxies log.
type Person struct {
	Address string `json:"address"`
}

// Read returns the address as lists hold it.
func (p *Person) Read(normal NumberReader) (string, *Problem) {
	if search.Trim(p.Address) == "" {
		return "", NewProblem(http.StatusBadRequest, "bad_request", "address", "it is required: a phone number, an email address, or an address such as inbox:42")
	}
	address, refusal := normal(search.Trim(p.Address))
	switch {
	case refusal == nil:
		return address, nil
	case refusal.Code == ambiguousNumber:
		return "", NewProblem(http.StatusBadRequest, refusal.Code, "address", refusal.Detail)
	}
	return "", NewProblem(http.StatusBadRequest, "bad_request", "address", refusal.Detail)
}

// ErasureStatus is that of the answer to a request for an erasure.
func ErasureStatus(e *erasure.Erasure) int {
	if e.State == erasure.Erasing {
		return http.StatusAccepted
	}
	return http.StatusOK
}

// ErasureRefused returns the problem for an erasure past a bound, and nil for any other error.
func ErasureRefused(err error) *Problem {
	if errors.Is(err, erasure.ErrTooMany) {
		return NewProblem(http.StatusTooManyRequests, "too_many_erasures", "", err.Error())
	}
	return nil
}

// PersonalData is a page of what is kept about an address. Only the first has Lists and Refusals.
type PersonalData[M any] struct {
	Address  string            `json:"address"`
	Messages []M               `json:"messages"`
	Lists    []erasure.Listing `json:"lists"`
	Refusals []Refusal         `json:"refusals"`
	Next     protocol.ID       `json:"next,omitzero"`
}

// OfPersonalData shows each message as show does.
func OfPersonalData[M any](address string, e *erasure.Export, cfg *model.Config, show func(*message.Message) M) PersonalData[M] {
	shown := PersonalData[M]{Address: address, Lists: e.Lists, Next: e.Next}
	for _, m := range e.Messages {
		shown.Messages = append(shown.Messages, show(m))
	}
	for _, r := range e.Refusals {
		shown.Refusals = append(shown.Refusals, Refusal{
			Tenant: cfg.Names.Tenants.Name(r.Tenant), To: address, Via: r.Via, Code: r.Code, Count: r.Count, FirstAt: r.First, LastAt: r.Last,
		})
	}
	return shown
}
