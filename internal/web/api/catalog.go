package api

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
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

// overLimit is the problem for a change that the catalog has no room for.
func overLimit(limit *catalog.LimitError) *problem {
	status := http.StatusConflict
	if limit.Passing {
		status = http.StatusServiceUnavailable
	}
	return newProblem(status, limit.Code, "", "%v", limit)
}

func (s *Server) listTemplates(c *call) *problem {
	return answerPage(c, func(ctx context.Context, tenant string, q catalog.Query) (catalog.Page[catalog.Template], error) {
		page, err := s.catalog.Templates(ctx, tenant, q)
		for i := range page.Items {
			hideSuppliers(&page.Items[i])
		}
		return page, err
	})
}

func hideSuppliers(template *catalog.Template) {
	for version := template; version != nil; version = version.Successor {
		version.Suppliers = nil
	}
}

func (c *call) answerTemplate(template catalog.Template, err error) *problem {
	hideSuppliers(&template)
	return c.result("template", catalog.Named(template, &c.config.Names), err)
}

func (s *Server) applyForTemplate(c *call) *problem {
	var body struct {
		Name   string                          `json:"name"`
		Text   string                          `json:"text"`
		Class  *model.Class                    `json:"class"`
		Types  map[string]catalog.VariableType `json:"types"`
		Bodies map[medium.Medium]catalog.Body  `json:"bodies"`
		Plan   string                          `json:"plan"`
	}
	if p := c.decode(&body); p != nil {
		return p
	}
	if body.Class == nil {
		body.Class = &c.tenant.Class
	}
	if body.Plan = strings.TrimSpace(body.Plan); body.Plan != "" && c.config.PlanNamed(body.Plan) == nil {
		return newProblem(http.StatusBadRequest, "no_such_plan", "plan", "there is no plan named %.70q", body.Plan)
	}
	return c.answerTemplate(s.catalog.ApplyForTemplate(c.reading(), catalog.Template{
		Tenant: c.tenant.ID, Name: body.Name, Text: body.Text, Class: *body.Class, Types: body.Types, Bodies: body.Bodies, Plan: body.Plan,
	}))
}

func (s *Server) getTemplate(c *call) *problem {
	return c.answerTemplate(s.catalog.Template(c.reading(), c.tenant.ID, c.variable))
}

func (s *Server) deleteTemplate(c *call) *problem {
	return c.done("template", s.catalog.DeleteTemplate(c.reading(), c.tenant.Name, c.tenant.ID, c.variable))
}

func (s *Server) listSignatures(c *call) *problem { return answerPage(c, s.catalog.Signatures) }

func (s *Server) applyForSignature(c *call) *problem {
	var body struct {
		Name string `json:"name"`
	}
	if p := c.decode(&body); p != nil {
		return p
	}
	signature, err := s.catalog.ApplyForSignature(c.reading(), c.tenant.ID, body.Name)
	return c.result("signature", catalog.Named(signature, &c.config.Names), err)
}

func (s *Server) getSignature(c *call) *problem {
	signature, err := s.catalog.Signature(c.reading(), c.tenant.ID, c.variable)
	return c.result("signature", catalog.Named(signature, &c.config.Names), err)
}

func (s *Server) deleteSignature(c *call) *problem {
	return c.done("signature", s.catalog.DeleteSignature(c.reading(), c.tenant.Name, c.tenant.ID, c.variable))
}

func (s *Server) listOptOuts(c *call) *problem {
	var number string
	readNumber := func(params *view.Params) { number = params.Phone("number", s.admission.Number) }
	return answerFilteredPage(c, readNumber, func(ctx context.Context, tenant string, q catalog.Query) (catalog.Page[catalog.Listed], error) {
		if number != "" {
			return s.catalog.Lookup(ctx, catalog.OptOuts(tenant), number)
		}
		return s.catalog.Numbers(ctx, catalog.OptOuts(tenant), q)
	})
}

func (s *Server) addOptOuts(c *call) *problem {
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

func (s *Server) removeOptOut(c *call) *problem {
	number, refusal := s.admission.Number(c.variable)
	if refusal != nil {
		return refused(refusal, "number")
	}
	return c.done("number", s.catalog.RemoveOwnOptOut(c.reading(), c.tenant.ID, number))
}

func listDead(s *Server, c *call) *problem {
	return answerPage(c, func(ctx context.Context, tenant string, q catalog.Query) (catalog.Page[catalog.Listed], error) {
		return s.catalog.Numbers(ctx, catalog.DeadAddresses(tenant), q)
	})
}

func reviveAddress(s *Server, c *call) *problem {
	address, refusal := s.admission.Number(c.variable)
	if refusal != nil {
		return refused(refusal, "address")
	}
	return c.done("address", s.catalog.Revive(c.reading(), c.tenant.ID, address))
}
