package api

import (
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
)

var accountRoutes = []route{
	{method: "GET", path: "/v1/account", handle: getAccount, work: inMemory},
	{method: "POST", path: "/v1/keys", handle: createKey},
	{method: "GET", path: "/v1/keys", handle: listKeys},
	{method: "DELETE", path: "/v1/keys/{id}", handle: revokeKey},
	{method: "GET", path: "/v1/messages/{id}/timeline", handle: getTimeline},
	{method: "GET", path: "/v1/webhook", handle: getWebhook, work: inMemory},
	// A test holds no turn at the store while it waits for the endpoint. Its own rate bounds it.
	{method: "POST", path: "/v1/webhook/test", handle: testWebhook, work: sending},
	{method: "GET", path: "/v1/webhook/failures", handle: listFailedEvents, query: true},
	{method: "POST", path: "/v1/webhook/replay", handle: replayFailedEvents},
}

// account says whose a key is, and what it may do.
type account struct {
	Tenant           string        `json:"tenant"`
	Scope            catalog.Scope `json:"scope"`
	Key              catalog.Key   `json:"key,omitzero"`
	Prepaid          bool          `json:"prepaid"`
	Currency         string        `json:"currency"`
	Suspended        bool          `json:"suspended"`
	Senders          []string      `json:"senders"`
	Signature        string        `json:"signature,omitzero"`
	Class            model.Class   `json:"class"`
	RequireTemplate  bool          `json:"require_template"`
	RequireSignature bool          `json:"require_signature"`
	WebhookURL       string        `json:"webhook_url,omitzero"`
}

func getAccount(_ *Server, c *call) *problem {
	t := c.tenant
	shown := account{
		Tenant: t.Name, Scope: c.scope(), Prepaid: t.Prepaid, Currency: t.Currency, Suspended: t.Suspended, Senders: t.AllSenders(),
		Signature: t.Signature, Class: t.Class, RequireTemplate: t.RequireTemplate, RequireSignature: t.RequireSignature,
		WebhookURL: view.OfWebhook(t.Webhook).URL,
	}
	if c.key != nil {
		shown.Key = c.key.Describe()
	}
	return c.result("account", shown, nil)
}

func createKey(s *Server, c *call) *problem {
	var request catalog.KeyRequest
	if p := c.decode(&request); p != nil {
		return p
	}
	key, secret, err := s.catalog.Keys.Create(c.reading(), catalog.KeyManager{Key: c.key}, c.tenant.ID, request)
	c.Response.Header.Set("Cache-Control", "no-store")
	return c.result("key", view.NewKey{Key: key, APIKey: secret, CallbackSecret: webhook.CallbackSecret(c.config, c.tenant)}, err)
}

func listKeys(s *Server, c *call) *problem {
	page, err := s.catalog.Keys.List(c.reading(), c.tenant.ID)
	return c.result("page", page, err)
}

func revokeKey(s *Server, c *call) *problem {
	return c.done("key", s.catalog.Keys.Revoke(c.reading(), catalog.KeyManager{Key: c.key}, c.tenant.ID, c.variable))
}
