package admin

import (
	"context"
	"time"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
)

var approvalRoutes = []route{
	{"GET /admin/templates", viewer, (*call).templates},
	{"POST /admin/templates/review", operator, (*call).reviewTemplate},
	{"PUT /admin/templates/suppliers", operator, registerTemplate},
	{"GET /admin/signatures", viewer, (*call).signatures},
	{"POST /admin/signatures/review", operator, (*call).reviewSignature},
}

func (c *call) templates() error {
	return answerApplications(c, ofTenant(c, c.Core.Catalog.Templates), func(t catalog.Template) catalog.Approval { return t.Approval })
}

func (c *call) signatures() error {
	return answerApplications(c, ofTenant(c, c.Core.Catalog.Signatures), func(s catalog.Signature) catalog.Approval { return s.Approval })
}

// answerApplications answers with the next page that has an application in the query's state.
func answerApplications[T any](c *call, list func(context.Context, catalog.Query) (catalog.Page[T], error), approval func(T) catalog.Approval) error {
	states := []string{string(catalog.Pending), string(catalog.Approved), string(catalog.Rejected)}
	chosen := c.params.Choice("state", states...)
	return answerPage(c, func(ctx context.Context, query catalog.Query) (found catalog.Page[T], err error) {
		for {
			page, err := list(ctx, query)
			for _, item := range page.Items {
				if chosen < 0 || string(approval(item).State) == states[chosen] {
					found.Items = append(found.Items, item)
				}
			}
			if found.Next, query.Cursor = page.Next, page.Next; err != nil || found.Next == "" || len(found.Items) > 0 {
				return found, err
			}
		}
	})
}

func (c *call) reviewTemplate() error { return review(c, "template", c.Core.Catalog.ReviewTemplate) }

func (c *call) reviewSignature() error { return review(c, "signature", c.Core.Catalog.ReviewSignature) }

func review[T any](c *call, thing string, decide func(ctx context.Context, who, tenant, name string, r catalog.Review) (T, error)) error {
	var request struct {
		Tenant  string    `json:"tenant"`
		Name    string    `json:"name"`
		Approve *bool     `json:"approve"`
		Note    string    `json:"note"`
		Applied time.Time `json:"applied"`
	}
	if err := c.decode(&request); err != nil {
		return err
	}
	if request.Approve == nil {
		return required("approve")
	}
	decision := catalog.Review{Approve: *request.Approve, Note: request.Note, Applied: request.Applied}
	reviewed, err := decide(c.ctx, c.caller.Name, c.tenantID(request.Tenant), request.Name, decision)
	return c.answerUnless(catalog.Named(reviewed, &c.config.Names), missing(err, "the tenant %.100q has no %s %.100q", request.Tenant, thing, request.Name))
}
