package webhook

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// standard is a JSON POST, signed as Standard Webhooks specifies.
var standard = format{
	request: standardRequest,
	taken:   func(status int, _ []byte) bool { return status >= 200 && status < 300 },
}

func standardRequest(ctx context.Context, target string, event *message.Event, tenant *model.Tenant) (*http.Request, error) {
	body, err := view.JSON(view.OfEvent(event))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	signer, err := signerOf(tenant)
	if err != nil {
		return nil, err
	}
	id, now := "evt_"+event.ID.String(), time.Now()
	signature, err := signer.Sign(id, now, body)
	request.Header = http.Header{
		"Content-Type":      {"application/json"},
		"User-Agent":        {"Shortwire"},
		"Webhook-Id":        {id},
		"Webhook-Timestamp": {strconv.FormatInt(now.Unix(), 10)},
		"Webhook-Signature": {signature},
	}
	return request, err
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
