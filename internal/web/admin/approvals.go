package admin

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
)

var approvalRoutes = []route{
	{"GET /admin/templates", viewer, listTemplates},
	{"POST /admin/templates/review", operator, reviewTemplate},
	{"PUT /admin/templates/suppliers", operator, registerTemplate},
	{"GET /admin/signatures", viewer, listSignatures},
	{"POST /admin/signatures/review", operator, reviewSignature},
}

// comparingTime bounds the search for the finest differences in one answer.
const comparingTime = time.Second

func listTemplates(c *call) error {
	return answerApplications(c, ofTenant(c, c.Core.Catalog.Templates), (*catalog.Template).InState, (*catalog.Template).Compare)
}

func listSignatures(c *call) error {
	return answerApplications(c, ofTenant(c, c.Core.Catalog.Signatures), (*catalog.Signature).InState, func(*catalog.Signature, time.Time) {})
}

// answerApplications answers with the next page that has an application in the query's state.
func answerApplications[T any](
	c *call, list func(context.Context, catalog.Query) (catalog.Page[T], error), inState func(*T, catalog.ApprovalState) bool, compare func(*T, time.Time),
) error {
	states := []string{string(catalog.Pending), string(catalog.Approved), string(catalog.Rejected)}
	chosen := c.params.Choice("state", states...)
	return answerPage(c, func(ctx context.Context, query catalog.Query) (found catalog.Page[T], err error) {
		for {
			page, err := list(ctx, query)
			deadline := time.Now().Add(comparingTime)
			for _, item := range page.Items {
				if chosen < 0 || inState(&item, catalog.ApprovalState(states[chosen])) {
					compare(&item, deadline)
					found.Items = append(found.Items, item)
				}
			}
			if found.Next, query.Cursor = page.Next, page.Next; err != nil || found.Next == "" || len(found.Items) > 0 {
				return found, err
			}
		}
	})
}

func reviewTemplate(c *call) error { return review(c, "template", c.Core.Catalog.ReviewTemplate) }

func reviewSignature(c *call) error { return review(c, "signature", c.Core.Catalog.ReviewSignature) }

type reviewRequest struct {
	Tenant  string `json:"tenant"`
	Name    string `json:"name"`
	Approve *bool  `json:"approve"`
	Note    string `json:"note,omitzero"`
	// Applied names the version that the operator has read.
	Applied          time.Time `json:"applied,omitzero"`
	WithoutSuppliers bool      `json:"without_suppliers,omitzero"`
}

func review[T any](c *call, thing string, decide func(ctx context.Context, who, tenant, name string, r catalog.Review) (T, error)) error {
	var request reviewRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	if request.Approve == nil {
		return required("approve")
	}
	decision := catalog.Review{Approve: *request.Approve, Note: request.Note, Applied: request.Applied, WithoutSuppliers: request.WithoutSuppliers}
	reviewed, err := decide(c.ctx, c.caller.Name, c.tenantID(request.Tenant), request.Name, decision)
	if errors.Is(err, catalog.ErrSuppliersNeeded) {
		return problem(http.StatusConflict, "suppliers_needed", "", "%v", err)
	}
	c.Core.Committer.SendNotices()
	return c.answerUnless(catalog.Named(reviewed, &c.config.Names), missing(err, "the tenant %.100q has no %s %.100q", request.Tenant, thing, request.Name))
}
