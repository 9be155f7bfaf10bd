package ledger

import (
	"errors"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/packed"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// restoreKey holds the last backup that the store was restored from, and when.
var restoreKey = store.Key{Space: store.Cluster, Name: "restored"}

// noteRestore learns when the store was restored, which is now if this is a backup's first start.
func (l *Ledger) noteRestore(now message.Time) error {
	entries, err := l.store.Entries(l.ctx, []store.Key{restoreKey})
	if err != nil {
		return err
	}
	var known string
	w := packed.Reader(entries[0].Value)
	w.Strings(&known)
	packed.Int(&w, &l.restoredAt)
	backup, err := l.store.RestoredFrom(l.ctx)
	if err != nil || backup == "" || backup == known {
		return err
	}
	l.log.Warn().Msg("the store was restored from a backup: its waiting messages may have left since, and are in doubt")
	l.restoredAt, w = now, packed.Writer(nil)
	w.Strings(&backup)
	packed.Int(&w, &l.restoredAt)
	entries[0].Value = w.Bytes()
	err = store.Write(l.ctx, l.store, &store.Batch{Entries: []store.EntryWrite{{Entry: entries[0], Checked: true}}})
	if errors.Is(err, store.ErrConflict) {
		return l.noteRestore(now)
	}
	return err
}

// restoredInDoubt reports whether a message may have left between a backup and its restore.
func (r *round) restoredInDoubt(m *message.Message) bool {
	return max(m.Created, m.SendAt) < r.restoredAt
}
