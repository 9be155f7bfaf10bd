package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// Keys are followed apart from the rest of the catalog, so that no large import can hold up a revocation.
const keyKind kind = "K"

const (
	// Each change rewrites the entry keysHeadName.
	keysHeadName = "J"
	// A node that is more than recentKeyChanges behind reads every key afresh.
	recentKeyChanges = 128
	// changesPerKey is what a change of keys counts as against its tenant's rate.
	changesPerKey = 50

	// revocationDelay is the age of the oldest reading of the store on which a key is honoured.
	revocationDelay = time.Second
	// storeSilence is how long after the last reading requests still wait for the next.
	storeSilence = 5 * time.Second
)

// The reasons for which a key is not honoured.
var (
	ErrUnknownKey = errors.New("the key is unknown, or has been revoked")
	ErrExpiredKey = errors.New("the key has expired")
	// ErrKeysUnconfirmed means that the store cannot be asked which keys stand.
	ErrKeysUnconfirmed = errors.New("the keys cannot be confirmed with the store")
)

// Keyring holds every tenant's generated API keys in memory.
type Keyring struct {
	catalog *Catalog
	// byDigest is by digest, so that the time of a lookup says nothing about a key.
	byDigest sync.Map // of [sha256.Size]byte to *HeldKey
	reading  atomic.Pointer[keysReading]

	// turn is held to change the keys or to follow them, and guards what follows.
	turn        *semaphore.Weighted
	byTenant    map[string]map[string]*HeldKey
	head        keysHead
	headVersion uint64
}

// keysHead counts the changes, and has the names of the entries that the latest wrote.
type keysHead struct {
	Changes int      `json:"changes"`
	Recent  []string `json:"recent"`
}

// keysReading says that memory has every change that was stored before a time.
type keysReading struct {
	begun time.Time
	// superseded is closed when there is a later reading.
	superseded chan struct{}
}

// HeldKey is a generated key in memory.
type HeldKey struct {
	// Tenant is an id, which stays when the tenant is renamed.
	Tenant string

	key     Key
	digest  [sha256.Size]byte
	revoked atomic.Bool
	// used is the Unix second of its last use on this node, and saved the last that the store was told.
	used, saved atomic.Int64
}

// Scope is what the key may do.
func (h *HeldKey) Scope() Scope { return h.key.Scope }

// Describe returns what may be shown of the key.
func (h *HeldKey) Describe() Key { return h.key.shown(h) }

func openKeyring(ctx context.Context, c *Catalog) (*Keyring, error) {
	r := &Keyring{catalog: c, turn: semaphore.NewWeighted(1), byTenant: map[string]map[string]*HeldKey{}}
	return r, r.catchUp(ctx)
}

func (r *Keyring) held(digest []byte) *HeldKey {
	if len(digest) == sha256.Size {
		if held, ok := r.byDigest.Load([sha256.Size]byte(digest)); ok {
			return held.(*HeldKey)
		}
	}
	return nil
}

// Find returns the key that has a secret, if it stands. It does no I/O. A secret that
// another node may just have generated waits for this node's next reading.
func (r *Keyring) Find(secret string) (*HeldKey, error) {
	if !strings.HasPrefix(secret, secretPrefix) {
		return nil, ErrUnknownKey
	}
	digest := sha256.Sum256([]byte(secret))
	held := r.held(digest[:])
	if held == nil {
		if err := r.awaitReading(time.Now()); err != nil {
			return nil, err
		}
		if held = r.held(digest[:]); held == nil {
			return nil, ErrUnknownKey
		}
	}
	return held, r.Confirm(held)
}

// Confirm returns nil if a key still stands. It waits only while the store is slow to answer.
func (r *Keyring) Confirm(held *HeldKey) error {
	at := time.Now()
	err := r.awaitReading(at.Add(-revocationDelay))
	switch {
	case held.revoked.Load():
		return ErrUnknownKey
	case held.key.expiredAt(at):
		return ErrExpiredKey
	}
	return err
}

// awaitReading returns once memory has every change that was stored before a time.
func (r *Keyring) awaitReading(since time.Time) error {
	for r.catalog.shared {
		last := r.reading.Load()
		if last.begun.After(since) {
			break
		}
		select {
		case <-last.superseded:
		case <-time.After(time.Until(last.begun.Add(storeSilence))):
			return ErrKeysUnconfirmed
		}
	}
	return nil
}

func (r *Keyring) inTurn(ctx context.Context, run func() error) error {
	if err := r.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.turn.Release(1)
	return run()
}

// keyChange returns one write and its line of the audit log. It runs in the turn, with memory up to date.
type keyChange func() (Act, store.EntryWrite, error)

func (r *Keyring) commit(ctx context.Context, prepare keyChange) error {
	return r.inTurn(ctx, func() error {
		for {
			// Even a store of our own is read first, since a write that failed may have been applied.
			if err := r.catchUp(ctx); err != nil {
				return err
			}
			act, write, err := prepare()
			if err != nil {
				return err
			}
			if err = r.write(ctx, act, write); !errors.Is(err, store.ErrConflict) {
				return err
			}
		}
	})
}

func (r *Keyring) write(ctx context.Context, act Act, write store.EntryWrite) error {
	kept := r.head.Recent[max(0, len(r.head.Recent)-recentKeyChanges+1):]
	head := set(keysHeadName, encode(keysHead{r.head.Changes + 1, append(kept, write.Name)}))
	head.Checked, head.Version = true, r.headVersion
	err := store.Write(ctx, r.catalog.store, &store.Batch{Entries: []store.EntryWrite{head, write, r.catalog.AuditWrite(act)}})
	if err == nil {
		r.remember(write.Name, write.Value)
	}
	return err
}

func (r *Keyring) follow(ctx context.Context) {
	r.catalog.repeat(ctx, pollInterval, "cannot follow the API keys; refusing generated keys until the store answers", func() error {
		return r.inTurn(ctx, func() error { return r.catchUp(ctx) })
	})
}

func (r *Keyring) catchUp(ctx context.Context) error {
	begun := time.Now()
	// A connection that has gone silent must not keep the next reading from trying another.
	bounded, cancel := context.WithTimeout(ctx, storeSilence)
	defer cancel()
	entries, err := r.catalog.store.Entries(bounded, []store.Key{key(keysHeadName)})
	if err != nil {
		return err
	}
	if entry := entries[0]; entry.Version != r.headVersion || r.reading.Load() == nil {
		var latest keysHead
		_ = json.Unmarshal(entry.Value, &latest) // A head that is absent or damaged lists nothing, so all is read.
		if missed := latest.Changes - r.head.Changes; r.headVersion != 0 && missed > 0 && missed <= len(latest.Recent) {
			err = r.reread(bounded, latest.Recent[len(latest.Recent)-missed:])
		} else {
			err = r.reload(ctx)
		}
		if err != nil {
			return err
		}
		r.head, r.headVersion = latest, entry.Version
	}
	if last := r.reading.Swap(&keysReading{begun, make(chan struct{})}); last != nil {
		close(last.superseded)
	}
	return nil
}

func (r *Keyring) reread(ctx context.Context, names []string) error {
	entries, err := r.catalog.entries(ctx, names)
	for i, entry := range entries {
		r.remember(names[i], entry.Value)
	}
	return err
}

func (r *Keyring) reload(ctx context.Context) error {
	stored := map[string]bool{}
	span := store.EntryRange{Space: store.Catalog, From: string(keyKind), To: string(keyKind) + "\xff", Limit: loadPage}
	for entry, err := range store.Entries(ctx, r.catalog.store, span) {
		if err != nil {
			return err
		}
		stored[entry.Name] = true
		r.remember(entry.Name, entry.Value)
	}
	for tenant, keys := range r.byTenant {
		for id := range keys {
			if name := keyKind.name(tenant, id); !stored[name] {
				r.remember(name, nil)
			}
		}
	}
	return nil
}

// remember brings memory into line with one entry. Only a key's last use ever changes.
func (r *Keyring) remember(name string, value []byte) {
	_, tenant, id := splitName(name)
	stored, err := decode[storedKey](value)
	if stored != nil && (err != nil || len(stored.Digest) != sha256.Size) {
		r.catalog.reportUndecodable(name, cmp.Or(err, errors.New("the key has no digest")))
		stored = nil
	}
	switch held := r.byTenant[tenant][id]; {
	case held != nil && stored == nil:
		held.revoked.Store(true)
		r.byDigest.Delete(held.digest)
		delete(r.byTenant[tenant], id)
	case held == nil && stored != nil:
		held = &HeldKey{Tenant: tenant, key: stored.Key, digest: [sha256.Size]byte(stored.Digest)}
		if r.byTenant[tenant] == nil {
			r.byTenant[tenant] = map[string]*HeldKey{}
		}
		r.byTenant[tenant][id] = held
		r.byDigest.Store(held.digest, held)
	}
}
