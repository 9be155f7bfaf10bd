package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// CallbackSecret signs the calls to the callback URLs of a tenant whose settings have
// no secret to sign with, as its keys are all generated. For any other it is empty.
func CallbackSecret(cfg *model.Config, tenant *model.Tenant) string {
	if tenant.APIKey != "" || tenant.Webhook != nil && tenant.Webhook.Secret != "" {
		return ""
	}
	mac := hmac.New(sha256.New, []byte(cfg.Names.Salt))
	mac.Write([]byte("callback secret\x00" + tenant.ID))
	return "whsec_" + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// withCallbackSecret returns the tenant with something to sign with.
func withCallbackSecret(cfg *model.Config, tenant *model.Tenant) *model.Tenant {
	secret := CallbackSecret(cfg, tenant)
	if secret == "" {
		return tenant
	}
	signing := *tenant
	signing.APIKey = model.Secret(secret)
	return &signing
}
