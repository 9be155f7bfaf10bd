package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	saveUsesEvery = time.Minute
	// lastSaveTimeout bounds how long a failing store can hold up a stop.
	lastSaveTimeout = 2 * time.Second
)

// NoteUse records in memory that the key is used now.
func (h *HeldKey) NoteUse() {
	if second := time.Now().Unix(); h.used.Load() < second {
		h.used.Store(second)
	}
}

func (h *HeldKey) lastUse() time.Time {
	if second := h.used.Load(); second != 0 {
		return time.Unix(second, 0).UTC()
	}
	return time.Time{}
}

// keepUses saves the keys' last uses until ctx ends, and once more then.
func (r *Keyring) keepUses(ctx context.Context) {
	r.catalog.repeat(ctx, saveUsesEvery, "cannot save when the API keys were last used", func() error { return r.saveUses(ctx) })
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastSaveTimeout)
	defer cancel()
	_ = r.saveUses(ctx) // At worst a minute of uses is lost.
}

func (r *Keyring) saveUses(ctx context.Context) error {
	var unsaved []*HeldKey
	for _, each := range r.byDigest.Range {
		if held := each.(*HeldKey); held.used.Load() > held.saved.Load() {
			unsaved = append(unsaved, held)
		}
	}
	for some := range slices.Chunk(unsaved, loadPage) {
		err := store.ErrConflict
		for errors.Is(err, store.ErrConflict) {
			err = r.writeUses(ctx, some)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeUses checks each entry's version, so that it neither brings back a revoked key nor hides a later use.
func (r *Keyring) writeUses(ctx context.Context, keys []*HeldKey) error {
	names, uses := make([]string, len(keys)), make([]time.Time, len(keys))
	for i, held := range keys {
		names[i], uses[i] = keyKind.name(held.Tenant, held.key.ID), held.lastUse()
	}
	entries, err := r.catalog.entries(ctx, names)
	if err != nil {
		return err
	}
	var batch store.Batch
	for i, entry := range entries {
		if stored, err := document[storedKey](entry); err == nil && uses[i].After(stored.LastUsedAt) {
			stored.LastUsedAt = uses[i]
			if entry.Value, err = json.Marshal(stored); err != nil {
				return err
			}
			batch.Entries = append(batch.Entries, store.EntryWrite{Entry: entry, Checked: true})
		}
	}
	if err := store.Write(ctx, r.catalog.store, &batch); err != nil {
		return err
	}
	for i, held := range keys {
		held.saved.Store(uses[i].Unix())
	}
	return nil
}
