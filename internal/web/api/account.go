package api

import (
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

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
