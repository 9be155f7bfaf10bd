package webhook

import (
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// standard is a JSON POST, signed as Standard Webhooks specifies.
var standard = format{
	fill:  fillStandard,
	taken: func(status int, _ []byte) bool { return status >= 200 && status < 300 },
}

func fillStandard(request *fasthttp.Request, target string, event *message.Event, tenant *model.Tenant, _ *model.Config) error {
	body, err := view.WebhookBody(event)
	if err != nil {
		return err
	}
	signer, err := signerOf(tenant)
	if err != nil {
		return err
	}
	id, now := "evt_"+event.ID.String(), time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	header := &request.Header
	header.SetMethod(fasthttp.MethodPost)
	header.SetContentType("application/json")
	header.SetUserAgent("Shortwire")
	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
	header.Set("Webhook-Signature", signature)
	request.SetBodyRaw(body)
	return setURL(request, target)
}

// signerOf uses the webhook's secret or, for a tenant that has only callback URLs,
// its API key. A secret in the standard's own form is Base64; any other is its bytes.
func signerOf(tenant *model.Tenant) (*standardwebhooks.Webhook, error) {
	secret := string(tenant.APIKey)
	if tenant.Webhook != nil && tenant.Webhook.Secret != "" {
		secret = string(tenant.Webhook.Secret)
	}
	if strings.HasPrefix(secret, "whsec_") {
		return standardwebhooks.NewWebhook(secret)
	}
	return standardwebhooks.NewWebhookRaw([]byte(secret))
}
