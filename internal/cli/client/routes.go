package client

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Send submits messages. A repeat with the same key and body sends nothing, and
// gets the first answer. An empty key is replaced by a random one.
func (c *Client) Send(ctx context.Context, idempotencyKey string, send *view.Send) (view.Sent, error) {
	if idempotencyKey == "" {
		// Keys that rise cost the store least.
		idempotencyKey = strconv.FormatInt(time.Now().UnixMilli(), 36) + rand.Text()
	}
	return call[view.Sent](ctx, c, http.MethodPost, "/v1/messages", idempotencyKey, send)
}

// DryRun says what Send would do. It quotes only the first few recipients, unless quotes is 0.
func (c *Client) DryRun(ctx context.Context, send *view.Send, quotes int) (view.DryRun, error) {
	path := "/v1/messages/dry-run"
	if quotes > 0 {
		path += "?limit=" + strconv.Itoa(quotes)
	}
	return call[view.DryRun](ctx, c, http.MethodPost, path, "", send)
}

// Message returns a message with its history.
func (c *Client) Message(ctx context.Context, id protocol.ID) (view.Message, error) {
	return call[view.Message](ctx, c, http.MethodGet, "/v1/messages/"+id.String(), "", nil)
}

// Template returns a template, in any state.
func (c *Client) Template(ctx context.Context, name string) (catalog.Template, error) {
	return call[catalog.Template](ctx, c, http.MethodGet, "/v1/templates/"+url.PathEscape(name), "", nil)
}

// RecordCampaign starts a campaign, or returns the one that has the id. It replaces the campaign's resume state if one is given.
// rate is the tenant's, in parts a second; 0 if it has none.
func (c *Client) RecordCampaign(ctx context.Context, campaign view.NewCampaign) (_ view.Campaign, rate float64, _ error) {
	recorded, header, err := callForHeader[view.Campaign](ctx, c, http.MethodPost, "/v1/campaigns", "", campaign)
	rate, _ = strconv.ParseFloat(header.Get(view.RateHeader), 64)
	return recorded, rate, err
}

// Campaign returns a campaign with its totals.
func (c *Client) Campaign(ctx context.Context, id string) (view.Campaign, error) {
	return c.campaign(ctx, http.MethodGet, id, "")
}

// PauseCampaign holds the campaign's messages that have not left.
func (c *Client) PauseCampaign(ctx context.Context, id string) (view.Campaign, error) {
	return c.campaign(ctx, http.MethodPost, id, "/pause")
}

// ResumeCampaign ends a pause.
func (c *Client) ResumeCampaign(ctx context.Context, id string) (view.Campaign, error) {
	return c.campaign(ctx, http.MethodPost, id, "/resume")
}

// CancelCampaign ends the campaign's messages that have not left, and refuses more.
func (c *Client) CancelCampaign(ctx context.Context, id string) (view.Campaign, error) {
	return c.campaign(ctx, http.MethodPost, id, "/cancel")
}

func (c *Client) campaign(ctx context.Context, method, id, action string) (view.Campaign, error) {
	return call[view.Campaign](ctx, c, method, "/v1/campaigns/"+url.PathEscape(id)+action, "", nil)
}
