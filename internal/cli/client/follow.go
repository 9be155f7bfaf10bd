package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Await asks for a message until its status is final. When ctx ends first, it
// returns the message as it was last seen, with ctx's error.
func (c *Client) Await(ctx context.Context, id protocol.ID) (last view.Message, _ error) {
	for wait := firstPause / 4; ; wait = min(2*wait, time.Second) {
		m, err := c.Message(ctx, id)
		if err != nil {
			return last, err
		}
		if last = m; m.Final {
			return m, nil
		}
		if err := pause.For(ctx, wait); err != nil {
			return last, err
		}
	}
}

// Campaigns returns all the tenant's campaigns, with their totals.
func (c *Client) Campaigns(ctx context.Context) (all []view.Campaign, _ error) {
	for cursor := ""; ; {
		query := url.Values{"cursor": {cursor}, "limit": {strconv.Itoa(catalog.MaxPage)}}
		page, err := call[catalog.Page[view.Campaign]](ctx, c, http.MethodGet, "/v1/campaigns?"+query.Encode(), "", nil)
		if err != nil {
			return nil, err
		}
		all = append(all, page.Items...)
		if cursor = page.Next; cursor == "" {
			return all, nil
		}
	}
}
