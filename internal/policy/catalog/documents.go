package catalog

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// A document is an entry whose value is JSON, such as a template or a campaign.

// document decodes an entry that is present.
func document[T any](entry store.Entry) (item T, err error) {
	err = json.Unmarshal(entry.Value, &item)
	return item, err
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
		c.reportUndecodable(name, err)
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
