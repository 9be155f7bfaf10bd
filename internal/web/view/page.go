package view

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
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

// PageOfEvents returns a page of the events that were read with a limit, each as show has it.
func PageOfEvents[T any](events []*message.Event, limit int, show func(*message.Event) T) (page catalog.Page[T]) {
	for _, event := range events {
		page.Items = append(page.Items, show(event))
	}
	if len(events) == limit {
		page.Next = events[limit-1].ID.String()
	}
	return page
}
