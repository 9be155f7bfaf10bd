package catalog

import (
	"context"
	"encoding/base64"
	"fmt"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// MaxPage is the most items in a Page.
const MaxPage = 1000

// Query asks for one page of a listing.
type Query struct {
	// Cursor is the Next of the page before, or empty.
	Cursor string
	// Limit defaults to 100, and is lowered to MaxPage.
	Limit int
}

// Size is the most items that the page may have.
func (q Query) Size() int {
	if q.Limit > 0 {
		return min(q.Limit, MaxPage)
	}
	return 100
}

// Page is part of a listing. Next is empty on the last.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
}

// list pages through the names that begin with span.From. A cursor is relative
// to that prefix, so that none can lead to another tenant's entries.
func list[T any](ctx context.Context, c *Catalog, span store.EntryRange, q Query, item func(store.Entry) (T, error)) (Page[T], error) {
	prefix, page := span.From, Page[T]{Items: []T{}}
	cursor, err := base64.RawURLEncoding.DecodeString(q.Cursor)
	if err != nil {
		return page, fmt.Errorf("%w: the cursor is not one that a page gave", ErrInvalid)
	}
	span.To = prefix + "\xff"
	switch {
	case len(cursor) > 0 && span.Reverse:
		span.To = prefix + string(cursor)
	case len(cursor) > 0:
		span.From = after(prefix + string(cursor))
	}
	limit := q.Size()
	span.Limit = limit + 1
	entries, err := c.store.ScanEntries(ctx, span)
	if err != nil {
		return page, err
	}
	if len(entries) > limit {
		entries = entries[:limit]
		page.Next = base64.RawURLEncoding.EncodeToString([]byte(entries[limit-1].Name[len(prefix):]))
	}
	for _, entry := range entries {
		if decoded, err := item(entry); err != nil {
			c.reportUndecodable(entry.Name, err)
		} else {
			page.Items = append(page.Items, decoded)
		}
	}
	return page, nil
}

func under(prefix string) store.EntryRange {
	return store.EntryRange{Space: store.Catalog, From: prefix}
}
