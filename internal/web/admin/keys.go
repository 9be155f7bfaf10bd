package admin

import (
	"errors"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
)

var keyRoutes = []route{
	{"POST /admin/tenants/{name}/keys", operator, withTenant(createKey)},
	{"GET /admin/tenants/{name}/keys", viewer, withTenant(listKeys)},
	{"DELETE /admin/tenants/{name}/keys/{id}", operator, withTenant(revokeKey)},
}

func createKey(c *call, tenant *model.Tenant) error {
	var request catalog.KeyRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	key, secret, err := c.Core.Catalog.Keys.Create(c.ctx, catalog.KeyManager{Operator: c.caller.Name}, tenant.ID, request)
	return c.answerUnless(view.NewKey{Key: key, APIKey: secret, CallbackSecret: webhook.CallbackSecret(c.config, tenant)}, explained(err))
}

func listKeys(c *call, tenant *model.Tenant) error {
	return c.answerUnless(c.Core.Catalog.Keys.List(c.ctx, tenant.ID))
}

func revokeKey(c *call, tenant *model.Tenant) error {
	id := c.pathValue("id")
	err := c.Core.Catalog.Keys.Revoke(c.unstoppable(), catalog.KeyManager{Operator: c.caller.Name}, tenant.ID, id)
	return c.done(missing(err, "the tenant %.100q has no key %.100q", tenant.Name, id))
}

// explained keeps the field or the code that an error of the catalog names.
func explained(err error) error {
	if wrong, ok := errors.AsType[*catalog.FieldError](err); ok {
		return badField(wrong.Field, "%v", wrong)
	}
	if limit, ok := errors.AsType[*catalog.LimitError](err); ok {
		return problem(problemOf(err).Status, limit.Code, "", "%v", limit)
	}
	return err
}
