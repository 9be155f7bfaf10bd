package settings

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// KeyHolder keeps a generated key outside the store.
type KeyHolder interface {
	// Load returns "" if it holds none.
	Load(ctx context.Context) (secret.Key, error)
	// Keep takes a key unless it holds one, and returns the one that it holds.
	Keep(ctx context.Context, key secret.Key) (secret.Key, error)
	// String says where it is.
	String() string
}

// Keys says where the key to the stored secrets is.
type Keys struct {
	// Given is the operator's own, and Previous the one that it replaces.
	Given, Previous secret.Key
	// Holders count when none is given. The first decides a new key, and the rest keep copies.
	Holders []KeyHolder
}

// ErrNoKey means that the stored secrets cannot be read.
var ErrNoKey = errors.New("the key to the stored secrets is missing or wrong")

const (
	dataKeyPurpose = "the data key"
	dataKeyIDSize  = 8
)

// vault seals items under a data key. The store holds that only sealed under the
// master key, so changing the master key rewrites one entry.
type vault struct {
	journal journal
	keys    Keys

	mu           sync.Mutex
	master, data secret.Key
}

// conceal returns the content that stores an item.
func (v *vault) conceal(ctx context.Context, r *record, item *config.Item) (content, error) {
	concealed, hasSecrets := item.Concealed()
	c := content{Concealed: concealed.JSON()}
	if !hasSecrets {
		return c, nil
	}
	_, data, err := v.unlock(ctx, true)
	if err == nil {
		c.Sealed = data.Seal(item.JSON(), r.path())
	}
	return c, err
}

// reveal returns the whole item of a record's present or earlier content, or nil if there is none.
func (v *vault) reveal(ctx context.Context, r *record, c *content) (*config.Item, error) {
	if !c.exists() {
		return nil, nil //nolint:nilnil // No item is a state like any other.
	}
	if c.Sealed == nil {
		return config.ParseItem(r.Kind, c.Concealed)
	}
	text, ok := v.lastDataKey().Open(c.Sealed, r.path())
	if !ok {
		_, data, err := v.unlock(ctx, false)
		if err != nil {
			return nil, err
		}
		if text, ok = data.Open(c.Sealed, r.path()); !ok {
			return nil, fmt.Errorf("%w: those of %s were stored under a key that has been given up", ErrNoKey, r.path())
		}
	}
	return config.ParseItem(r.Kind, text)
}

// dataKeyID tells data keys apart without opening them. It begins the entry, before the sealed key.
func dataKeyID(data secret.Key) []byte {
	digest := sha256.Sum256([]byte("id" + data))
	return digest[:dataKeyIDSize]
}

// unlock returns the store's present keys. If it has none yet, it makes them when asked to.
func (v *vault) unlock(ctx context.Context, create bool) (master, data secret.Key, _ error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for {
		entry, err := v.journal.read(ctx, dataKeyName)
		switch {
		case err != nil:
		case entry.Version == 0 && create:
			err = v.create(ctx, entry)
		case len(entry.Value) < dataKeyIDSize:
			err = fmt.Errorf("%w: it has been given up", ErrNoKey)
		case v.data == "" || !bytes.HasPrefix(entry.Value, dataKeyID(v.data)):
			err = v.open(ctx, entry)
		}
		if !errors.Is(err, store.ErrConflict) {
			return v.master, v.data, err
		}
	}
}

func (v *vault) lastDataKey() secret.Key {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.data
}

func (v *vault) create(ctx context.Context, entry store.Entry) (err error) {
	master := v.keys.Given
	if master == "" {
		if master, err = v.keys.Holders[0].Keep(ctx, secret.NewKey()); err != nil {
			return fmt.Errorf("keeping a key for the secrets in %s, which store.secret_key would make needless: %w", v.keys.Holders[0], err)
		}
	}
	return v.wrap(ctx, entry, master, secret.NewKey())
}

func (v *vault) wrap(ctx context.Context, entry store.Entry, master, data secret.Key) error {
	entry.Value = append(dataKeyID(data), master.Seal([]byte(data), dataKeyPurpose)...)
	err := store.Write(ctx, v.journal.store, &store.Batch{Entries: []store.EntryWrite{{Entry: entry, Checked: true}}})
	if err == nil {
		v.use(ctx, master, data)
	}
	return err
}

func (v *vault) use(ctx context.Context, master, data secret.Key) {
	v.master, v.data = master, data
	for i := 0; v.keys.Given == "" && i < len(v.keys.Holders); i++ {
		_, _ = v.keys.Holders[i].Keep(ctx, master) // One holder has it, and a copy is only a spare.
	}
}

// open tries each key that the node can find. A given key takes the place of any other that fits.
func (v *vault) open(ctx context.Context, entry store.Entry) error {
	var tried []string
	try := func(where string, master secret.Key, failure error) (done bool, _ error) {
		data, fits := master.Open(entry.Value[dataKeyIDSize:], dataKeyPurpose)
		switch {
		case failure != nil:
			tried = append(tried, fmt.Sprintf("%s cannot be read (%v)", where, failure))
		case master == "":
			tried = append(tried, where+" has none")
		case !fits:
			tried = append(tried, where+" has another")
		case v.keys.Given != "" && master != v.keys.Given:
			return true, v.wrap(ctx, entry, v.keys.Given, secret.Key(data))
		default:
			v.use(ctx, master, secret.Key(data))
			return true, nil
		}
		return false, nil
	}
	if done, err := try("store.secret_key", v.keys.Given, nil); done {
		return err
	}
	if v.keys.Previous != "" {
		if done, err := try("store.previous_secret_key", v.keys.Previous, nil); done {
			return err
		}
	}
	for _, holder := range v.keys.Holders {
		master, err := holder.Load(ctx)
		if done, err := try(holder.String(), master, err); done {
			return err
		}
	}
	return fmt.Errorf("%w: %s; after a restore, copy %s from the old data folder, or set store.secret_key as it was; "+
		"if the key is lost, use `shortwire config export` and `shortwire config adopt`", ErrNoKey, strings.Join(tried, ", "), secret.KeyFile)
}
