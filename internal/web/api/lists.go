package api

import (
	"context"
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func listOptOuts(s *Server, c *call) *problem {
	var number string
	readNumber := func(params *view.Params) { number = params.Phone("number", s.admission.Number) }
	return answerFilteredPage(c, readNumber, func(ctx context.Context, tenant string, q catalog.Query) (catalog.Page[catalog.Listed], error) {
		if number != "" {
			return s.catalog.Lookup(ctx, catalog.OptOuts(tenant), number)
		}
		return s.catalog.Numbers(ctx, catalog.OptOuts(tenant), q)
	})
}

func addOptOuts(s *Server, c *call) *problem {
	var body struct {
		Numbers view.Recipients `json:"numbers"`
	}
	if p := c.decode(&body); p != nil {
		return p
	}
	if len(body.Numbers) == 0 {
		return badField("numbers", "name at least one number")
	}
	for i, typed := range body.Numbers {
		number, refusal := s.admission.ListedNumber(typed)
		if refusal != nil {
			return refused(refusal, "numbers["+strconv.Itoa(i)+"]")
		}
		body.Numbers[i] = number
	}
	return c.done("number", s.catalog.AddOwnOptOuts(c.reading(), c.tenant.ID, body.Numbers))
}

func removeOptOut(s *Server, c *call) *problem {
	number, refusal := s.admission.Number(c.variable)
	if refusal != nil {
		return refused(refusal, "number")
	}
	return c.done("number", s.catalog.RemoveOwnOptOut(c.reading(), c.tenant.ID, number))
}

func listDeadAddresses(s *Server, c *call) *problem {
	return answerPage(c, func(ctx context.Context, tenant string, q catalog.Query) (catalog.Page[catalog.Listed], error) {
		return s.catalog.Numbers(ctx, catalog.DeadAddresses(tenant), q)
	})
}

func removeDeadAddress(s *Server, c *call) *problem {
	address, refusal := s.admission.Number(c.variable)
	if refusal != nil {
		return refused(refusal, "address")
	}
	return c.done("address", s.catalog.RemoveDeadAddress(c.reading(), c.tenant.ID, address))
}
