package view

import (
	"context"
	"time"

	"github.com/shortwire-sms/shortwire/internal/catalog"
	"github.com/shortwire-sms/shortwire/internal/message"
	"github.com/shortwire-sms/shortwire/internal/search"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/usage"
	"github.com/shortwire-sms/shortwire/protocol"
)

// OfSearch returns the view of a page of messages.
func OfSearch(found search.Page) (page catalog.Page[Message]) {
	for _, m := range found.Messages {
		page.Items = append(page.Items, OfMessage(m))
	}
	if found.Next != 0 {
		page.Next = found.Next.String()
	}
	return page
}

// CountCampaigns reads the totals of each campaign of a page.
func CountCampaigns(ctx context.Context, s store.Store, page catalog.Page[catalog.Campaign]) (catalog.Page[Campaign], error) {
	counted := catalog.Page[Campaign]{Next: page.Next}
	for _, campaign := range page.Items {
		totals, err := usage.OfCampaign(ctx, s, campaign.Tenant, campaign.ID)
		if err != nil {
			return counted, err
		}
		counted.Items = append(counted.Items, OfCampaign(campaign, totals))
	}
	return counted, nil
}

// Reply is a message from a phone that waits to be acknowledged.
type Reply struct {
	// ID is what acknowledges it.
	ID         protocol.ID `json:"id"`
	MessageID  protocol.ID `json:"message_id"`
	From       string      `json:"from"`
	To         string      `json:"to"`
	Content    `json:",inline"`
	Incomplete bool      `json:"incomplete,omitzero"`
	ReceivedAt time.Time `json:"received_at"`
}

// OfReply returns the view of a reply's event.
func OfReply(e *message.Event) Reply {
	return Reply{e.ID, e.Message, e.From, e.To, ofContent(&e.Content), e.Incomplete, e.Created.Time()}
}
