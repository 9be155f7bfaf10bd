package pgstore

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// undecoded tells a record that scanRecord could not decode.
func undecoded(r store.Record) bool {
	return r.Stage != message.Absent && r.Message == nil && r.Event == nil && r.Receipt == nil
}

var selectAsJSON = `SELECT convert_to(row_to_json(found)::text, 'UTF8') FROM (` + selectByID + `) found`

// takeSound reads the records that the transaction has locked. If any cannot be decoded, it commits
// their removal instead, so that no node meets them again, and the caller has a conflict.
func (t *tx) takeSound(ids []protocol.ID) ([]store.Record, error) {
	records, err := t.store.records(t.ctx, ids)
	if err != nil || !slices.ContainsFunc(records, undecoded) {
		return records, err
	}
	var batch store.Batch
	records = slices.DeleteFunc(records, func(r store.Record) bool { return !undecoded(r) })
	for _, r := range records {
		if err := t.setAside(r, &batch); err != nil {
			return nil, err
		}
	}
	if err := t.Commit(&batch); err != nil {
		return nil, err
	}
	for _, r := range records {
		t.store.ReportDamage(givenUp(r.ID))
	}
	return nil, store.ErrConflict
}

func givenUp(id protocol.ID) store.Damage {
	return store.Damage{Where: "record " + id.String(), Detail: "cannot be decoded, and has been set aside", Records: 1}
}

// setAside drafts a record's removal, and an entry with its columns as they were.
func (t *tx) setAside(r store.Record, batch *store.Batch) error {
	id := column(r.ID)
	rows, err := query(t.ctx, t.store.data, pgx.RowTo[[]byte], selectAsJSON, id, id, []int64{id})
	kept := store.Entry{
		Key:   store.Key{Space: store.Unreadable, Name: r.ID.String()},
		Value: slices.Concat(rows...), Expires: time.Now().Add(store.DamageShownFor).Unix(),
	}
	batch.Entries = append(batch.Entries, givenUp(r.ID).Write(), store.EntryWrite{Entry: kept})
	// As a message, it takes its body and its text with it.
	removal := store.Record{ID: r.ID, Version: r.Version, Message: &message.Message{ID: r.ID}}
	batch.Changes = append(batch.Changes, &store.Change{Record: removal, Was: r.Place})
	return err
}
