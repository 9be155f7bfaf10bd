package catalog

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// Scope is what an API key may do. Each includes the ones before it.
type Scope string

// The scopes.
const (
	ScopeRead   Scope = "read"
	ScopeSend   Scope = "send"
	ScopeManage Scope = "manage"
)

var scopes = []Scope{ScopeRead, ScopeSend, ScopeManage}

// Includes reports whether a key of this scope may do what needs another.
func (s Scope) Includes(needed Scope) bool {
	return s == ScopeManage || s == needed || s == ScopeSend && needed == ScopeRead
}

// MaxKeys is the most generated keys that a tenant may have, expired ones included.
const MaxKeys = 100

var errTooManyKeys = tooMany("keys", MaxKeys, "keys; revoke one first")

// A generated key is secretPrefix, its id, an underscore, and 130 random bits.
const (
	secretPrefix = "sw_"
	keyIDLength  = 10
)

// Key describes a generated API key, without its secret.
type Key struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Scope     Scope     `json:"scope"`
	CreatedAt time.Time `json:"created_at"`
	// CreatedBy is "operator", "api_key", or the id of the key that made this one.
	CreatedBy  string    `json:"created_by"`
	ExpiresAt  time.Time `json:"expires_at,omitzero"`
	Expired    bool      `json:"expired,omitzero"`
	LastUsedAt time.Time `json:"last_used_at,omitzero"`
}

func (k *Key) expiredAt(at time.Time) bool { return !k.ExpiresAt.IsZero() && !at.Before(k.ExpiresAt) }

// storedKey needs no slow hash, since a secret is too random to be guessed from its digest.
type storedKey struct {
	Key
	Digest []byte `json:"digest"`
}

// KeyRequest asks for a key. Any field may be left out.
type KeyRequest struct {
	Name      string    `json:"name,omitzero"`
	Scope     Scope     `json:"scope,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// KeyManager is who creates or revokes a key.
type KeyManager struct {
	// Operator is an admin token's name. It is empty for the tenant itself.
	Operator string
	// Key is the generated key that the tenant called with, or nil.
	Key *HeldKey
}

func (m KeyManager) label() string {
	switch {
	case m.Operator != "":
		return "operator"
	case m.Key != nil:
		return m.Key.key.ID
	}
	return "api_key"
}

// FieldError is an ErrInvalid that names the field of the request at fault.
type FieldError struct{ Field, Detail string }

func (e *FieldError) Error() string { return e.Detail }

// Unwrap returns ErrInvalid.
func (e *FieldError) Unwrap() error { return ErrInvalid }

// newKey checks a request. A key that expires passes its expiry on, or it could prolong itself.
func (r KeyRequest) newKey(by KeyManager) (Key, error) {
	k := Key{
		ID: strings.ToLower(rand.Text()[:keyIDLength]), Name: cmp.Or(strings.TrimSpace(r.Name), "unnamed"),
		CreatedAt: now(), CreatedBy: by.label(), ExpiresAt: r.ExpiresAt.UTC(),
	}
	limit := Key{Scope: ScopeManage}
	if by.Key != nil {
		limit = by.Key.key
	}
	k.Scope, k.ExpiresAt = cmp.Or(r.Scope, limit.Scope), cmp.Or(k.ExpiresAt, limit.ExpiresAt)
	switch {
	case checkName("", k.Name) != nil:
		return k, &FieldError{"name", fmt.Sprintf("it must be at most %d characters of text, on one line", MaxName)}
	case !slices.Contains(scopes, k.Scope):
		return k, &FieldError{"scope", "it must be read, send or manage"}
	case !limit.Scope.Includes(k.Scope):
		return k, &FieldError{"scope", fmt.Sprintf("it may be no more than that of your own key, which is %s", limit.Scope)}
	case k.expiredAt(k.CreatedAt), k.ExpiresAt.Year() > 9999:
		return k, &FieldError{"expires_at", "it must be in the future, and before the year 10000"}
	case !limit.ExpiresAt.IsZero() && k.ExpiresAt.After(limit.ExpiresAt):
		return k, &FieldError{"expires_at", "it may be no later than that of your own key, which is " + limit.ExpiresAt.Format(time.RFC3339)}
	}
	return k, nil
}

// Create generates a key for the tenant with an id. Only a digest of the secret is kept.
func (r *Keyring) Create(ctx context.Context, by KeyManager, tenant string, request KeyRequest) (_ Key, secret string, _ error) {
	k, err := request.newKey(by)
	if err != nil {
		return Key{}, "", err
	}
	secret = secretPrefix + k.ID + "_" + rand.Text()
	digest := sha256.Sum256([]byte(secret))
	value, err := json.Marshal(storedKey{k, digest[:]})
	if err != nil {
		return Key{}, "", err
	}
	err = r.changeAs(ctx, by, tenant, func() (Act, store.EntryWrite, error) {
		if len(r.byTenant[tenant]) >= MaxKeys {
			return Act{}, store.EntryWrite{}, r.catalog.refuse(tenant, errTooManyKeys)
		}
		return r.act(by, "key.create", tenant, &k), set(keyKind.name(tenant, k.ID), value), nil
	})
	return k, secret, err
}

// Revoke deletes one of a tenant's keys. The keys that were made with it stay, so that a key can be rotated.
func (r *Keyring) Revoke(ctx context.Context, by KeyManager, tenant, id string) error {
	name := keyKind.name(tenant, id)
	return r.changeAs(ctx, by, tenant, func() (Act, store.EntryWrite, error) {
		held := r.byTenant[tenant][id]
		if held == nil {
			return Act{}, store.EntryWrite{}, notFound(name)
		}
		return r.act(by, "key.revoke", tenant, &held.key), set(name, nil), nil
	})
}

func (r *Keyring) act(by KeyManager, what, tenant string, k *Key) Act {
	detail := fmt.Sprintf("%q, scope %s", k.Name, k.Scope)
	if !k.ExpiresAt.IsZero() {
		detail += ", until " + k.ExpiresAt.Format(time.RFC3339)
	}
	if by.Operator == "" {
		detail += ", with the key " + by.label()
	}
	return Act{Who: cmp.Or(by.Operator, r.catalog.tenantName(tenant)), What: what, Subject: r.catalog.subject(tenant, k.ID), Detail: detail}
}

// changeAs holds a tenant to its rate of changes, and lets no key act after its own revocation.
func (r *Keyring) changeAs(ctx context.Context, by KeyManager, tenant string, prepare keyChange) error {
	if by.Operator != "" {
		return r.commit(ctx, prepare)
	}
	return r.catalog.Tenant(tenant).change(ctx, changesPerKey, func() error {
		return r.commit(ctx, func() (Act, store.EntryWrite, error) {
			if by.Key != nil && by.Key.revoked.Load() {
				return Act{}, store.EntryWrite{}, ErrUnknownKey
			}
			return prepare()
		})
	})
}

// List returns a tenant's keys, newest first. A use on another node shows once that node has saved it.
func (r *Keyring) List(ctx context.Context, tenant string) (Page[Key], error) {
	page, err := list(ctx, r.catalog, under(keyKind.name(tenant, "")), Query{Limit: MaxPage}, func(entry store.Entry) (Key, error) {
		stored, err := document[storedKey](entry)
		return stored.shown(r.held(stored.Digest)), err
	})
	slices.SortStableFunc(page.Items, func(a, b Key) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return page, err
}

// shown adds what the clock and this node know. held may be nil.
func (k Key) shown(held *HeldKey) Key {
	k.Expired = k.expiredAt(time.Now())
	if held != nil && held.lastUse().After(k.LastUsedAt) {
		k.LastUsedAt = held.lastUse()
	}
	return k
}
