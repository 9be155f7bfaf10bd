package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/shortwire-sms/shortwire/internal/catalog"
	"github.com/shortwire-sms/shortwire/internal/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Await asks for a message until its status is final. When ctx ends first, it
// returns the message as it was last seen, with ctx's error.
func (c *Client) Await(ctx context.Context, id protocol.ID) (last view.Message, _ error) {
	for pause := firstPause / 4; ; pause = min(2*pause, time.Second) {
		m, err := c.Message(ctx, id)
		if err != nil {
			return last, err
		}
		if last = m; m.Final {
			return m, nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return last, ctx.Err()
		}
	}
}

// Campaigns returns all the tenant's campaigns. The API lists them without totals,
// so each is then asked for.
func (c *Client) Campaigns(ctx context.Context) (all []view.Campaign, _ error) {
	for cursor := ""; ; {
		page, err := call[catalog.Page[catalog.Campaign]](ctx, c, http.MethodGet, "/v1/campaigns?cursor="+url.QueryEscape(cursor), "", nil)
		if err != nil {
			return nil, err
		}
		for _, listed := range page.Items {
			counted, err := c.Campaign(ctx, listed.ID)
			if err != nil {
				return nil, err
			}
			all = append(all, counted)
		}
		if cursor = page.Next; cursor == "" {
			return all, nil
		}
	}
}
