package view

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Found is a page of a search.
type Found[T any] struct {
	catalog.Page[T] `json:",inline"`
	// SearchedTo is how far back the search has got, while there is a next page.
	SearchedTo time.Time `json:"searched_to,omitzero"`
	// Refusals come with the first page of a search by address.
	Refusals *Refusals `json:"refusals,omitzero"`
}

// OfFound returns a page of messages, each as show has it.
func OfFound[T any](found search.Page, show func(*message.Message) T) (page Found[T]) {
	for _, m := range found.Messages {
		page.Items = append(page.Items, show(m))
	}
	if found.Next != 0 {
		page.Next, page.SearchedTo = found.Next.String(), found.Next.Time().UTC()
	}
	return page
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
	return Reply{e.ID, e.Message, e.From, e.To, ofContent(&e.Content, e.Extras), e.Incomplete, e.Created.Time()}
}
