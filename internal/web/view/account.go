package view

import (
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
)

// NewKey is the one answer that has a generated key's secret.
type NewKey struct {
	APIKey string `json:"api_key"`
	// CallbackSecret is set for a tenant whose settings have nothing to sign its callbacks with.
	CallbackSecret string `json:"callback_secret,omitzero"`
	catalog.Key    `json:",inline"`
}

// Webhook is what a tenant is shown of its webhook.
type Webhook struct {
	Configured bool `json:"configured"`
	// URL has no login, no query and no token in its path, since each may be a secret.
	URL    string `json:"url,omitzero"`
	Format string `json:"format,omitzero"`
}

// OfWebhook returns the view of a webhook, which may be nil.
func OfWebhook(hook *model.Webhook) Webhook {
	if hook == nil {
		return Webhook{}
	}
	formats := [...]string{model.StandardWebhook: "standard", model.KannelWebhook: "kannel", model.JasminWebhook: "jasmin"}
	return Webhook{Configured: true, URL: withoutSecrets(hook.URL), Format: formats[hook.Format]}
}

// withoutSecrets cuts the text itself, since url.Parse refuses the escapes of Kannel's URLs.
func withoutSecrets(url string) string {
	url, _, _ = strings.Cut(url, "#")
	url, _, _ = strings.Cut(url, "?")
	scheme, rest, _ := strings.Cut(url, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return secret.HideTokens(scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:])
}
