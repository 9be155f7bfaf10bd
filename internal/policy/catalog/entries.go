package catalog

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// kind is the first byte of an entry's name. Then come a scope, which is mostly
// a tenant, a zero byte, and the item.
type kind string

// Lower-case kinds are loaded into memory; the change log's and the keyring's are upper-case.
const (
	blockKind     kind = "b"
	campaignKind  kind = "c"
	deadKind      kind = "d"
	optOutKind    kind = "o"
	portedKind    kind = "p"
	signatureKind kind = "s"
	templateKind  kind = "t"
	overrideKind  kind = "w"

	firstKind, pastKinds = "a", "{"
)

// chunk is the most entries that are read or written at once.
const chunk = 10_000

func (k kind) name(scope, item string) string { return string(k) + scope + "\x00" + item }

// within is the prefix of one scope's names, or of all for an empty scope.
func (k kind) within(scope string) string {
	if scope == "" {
		return string(k)
	}
	return k.name(scope, "")
}

func splitName(name string) (k kind, scope, item string) {
	scope, item, _ = strings.Cut(name[1:], "\x00")
	return kind(name[:1]), scope, item
}

func after(name string) string { return name + "\x00" }

func key(name string) store.Key { return store.Key{Space: store.Catalog, Name: name} }

// entries gives even an absent entry its key, so that it can be written.
func (c *Catalog) entries(ctx context.Context, names []string) ([]store.Entry, error) {
	keys := make([]store.Key, len(names))
	for i, name := range names {
		keys[i] = key(name)
	}
	entries, err := c.store.Entries(ctx, keys)
	for i := range entries {
		entries[i].Key = keys[i]
	}
	return entries, err
}

// set writes an entry, or deletes it if value is nil.
func set(name string, value []byte) store.EntryWrite {
	return store.EntryWrite{Entry: store.Entry{Key: key(name), Value: value}, Delete: value == nil}
}

// decode returns nil for an absent entry.
func decode[T any](value []byte) (*T, error) {
	if len(value) == 0 {
		return nil, nil
	}
	document := new(T)
	return document, json.Unmarshal(value, document)
}

func read[T any](ctx context.Context, c *Catalog, name string) (*T, error) {
	entries, err := c.store.Entries(ctx, []store.Key{key(name)})
	if err != nil {
		return nil, err
	}
	document, err := decode[T](entries[0].Value)
	if err != nil {
		c.passOver(name, err)
		document = nil
	}
	return document, nil
}

// get is read for a document that must exist.
func get[T any](ctx context.Context, c *Catalog, name string) (T, error) {
	document, err := read[T](ctx, c, name)
	if err == nil && document == nil {
		err = notFound(name)
	}
	if err != nil {
		return *new(T), err
	}
	return *document, nil
}

func notFound(name string) error {
	k, scope, item := splitName(name)
	if k == overrideKind {
		return fmt.Errorf("%w: channel %q has no such override", ErrNotFound, scope)
	}
	return fmt.Errorf("%w: %s has nothing named %q", ErrNotFound, scope, item)
}

// edit replaces one document with what change makes of it. nil is absent.
func edit[T any](ctx context.Context, c *Catalog, act Act, name string, change func(*T) (*T, error)) (result T, err error) {
	err = c.commit(ctx, &act, func() ([]store.EntryWrite, error) {
		old, err := read[T](ctx, c, name)
		if err != nil {
			return nil, err
		}
		document, err := change(old)
		if err != nil || document == nil {
			return []store.EntryWrite{set(name, nil)}, err
		}
		result = *document
		value, err := json.Marshal(document)
		return []store.EntryWrite{set(name, value)}, err
	})
	return result, err
}

// amend is edit for a document that must exist.
func amend[T any](ctx context.Context, c *Catalog, act Act, name string, change func(*T) error) (T, error) {
	return edit(ctx, c, act, name, func(document *T) (*T, error) {
		if document == nil {
			return nil, notFound(name)
		}
		return document, change(document)
	})
}

func (c *Catalog) remove(ctx context.Context, act Act, name string) error {
	return c.commit(ctx, &act, func() ([]store.EntryWrite, error) {
		_, err := get[json.RawMessage](ctx, c, name)
		return []store.EntryWrite{set(name, nil)}, err
	})
}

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
			c.passOver(entry.Name, err)
		} else {
			page.Items = append(page.Items, decoded)
		}
	}
	return page, nil
}

func under(prefix string) store.EntryRange {
	return store.EntryRange{Space: store.Catalog, From: prefix}
}

func document[T any](entry store.Entry) (item T, err error) {
	err = json.Unmarshal(entry.Value, &item)
	return item, err
}

// MaxName is the most characters in the name of a template, signature or campaign.
const MaxName = 64

func checkName(what, name string) error {
	if name == "" || utf8.RuneCountInString(name) > MaxName || !utf8.ValidString(name) ||
		strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%w: %s must be 1 to %d characters of text", ErrInvalid, what, MaxName)
	}
	return nil
}
