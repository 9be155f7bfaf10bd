package catalog

import (
	"context"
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

// MaxName is the most characters in the name of a template, signature or campaign.
const MaxName = 64

func checkName(what, name string) error {
	if name == "" || utf8.RuneCountInString(name) > MaxName || !utf8.ValidString(name) ||
		strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%w: %s must be 1 to %d characters of text", ErrInvalid, what, MaxName)
	}
	return nil
}
