package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
)

func listTemplates(s *Server, c *call) *problem {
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

func answerTemplate(c *call, template catalog.Template, err error) *problem {
	hideSuppliers(&template)
	return c.result("template", catalog.Named(template, &c.config.Names), err)
}

func applyForTemplate(s *Server, c *call) *problem {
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
	template, err := s.catalog.ApplyForTemplate(c.reading(), catalog.Template{
		Tenant: c.tenant.ID, Name: body.Name, Text: body.Text, Class: *body.Class, Types: body.Types, Bodies: body.Bodies, Plan: body.Plan,
	})
	return answerTemplate(c, template, err)
}

func getTemplate(s *Server, c *call) *problem {
	template, err := s.catalog.Template(c.reading(), c.tenant.ID, c.variable)
	return answerTemplate(c, template, err)
}

func deleteTemplate(s *Server, c *call) *problem {
	return c.done("template", s.catalog.DeleteTemplate(c.reading(), c.tenant.Name, c.tenant.ID, c.variable))
}
