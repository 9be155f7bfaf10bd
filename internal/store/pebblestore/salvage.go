package pebblestore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblefiles"
)

// Damage that is met while running stops the engine. Before the next engine starts, each damaged
// file is set aside, all that is sound in it is kept, and the queues are made to agree with what is left.

var (
	errOutOfPlace = errors.New("a record that waits or is in flight cannot be read")
	// errRepairing has every record read, history too.
	errRepairing = errors.New("the store is being repaired")
)

// checked stops the engine if a read has met damage.
func (e *engine) checked(err error) error {
	if pebblefiles.IsDamage(err) || errors.Is(err, errOutOfPlace) {
		e.fs.fail(err)
	}
	return err
}

// openToWrite first salvages the files whose damage made the last engine fail, and any that it meets itself.
func (s *Store) openToWrite(cause error) (*engine, error) {
	folder := s.disk.folder()
	due, err := folder.IsSalvaging()
	if err = cmp.Or(err, folder.MarkOpening()); err != nil {
		return nil, err
	}
	whole := errors.Is(cause, errRepairing)
	due = due || whole || errors.Is(cause, errOutOfPlace)
	for first := true; ; first = false {
		if pebblefiles.IsDamage(cause) {
			found, err := folder.SetAside(cause)
			if due = due || found; err != nil || !found && !first {
				return nil, errors.Join(cause, err)
			}
		}
		var e *engine
		if cause = nil; due {
			cause = s.salvage(whole)
		}
		if cause == nil {
			e, cause = s.openEngine(false)
		}
		if cause == nil {
			if err := folder.MarkRunning(); err != nil {
				return nil, errors.Join(err, e.close())
			}
		}
		if !pebblefiles.IsDamage(cause) {
			return e, cause
		}
	}
}

func (s *Store) salvage(whole bool) error {
	s.salvages++
	files, err := s.disk.folder().BeginSalvage()
	if err != nil {
		return err
	}
	e, err := s.openPebble(func(o *pebble.Options) { o.DisableAutomaticCompactions = true })
	if err != nil {
		return err
	}
	var all []pebblefiles.Span
	for _, loss := range files.Losses {
		all = append(all, loss.Spans...)
	}
	err = files.Rewrite(e.db, func(keys pebblefiles.Span) error {
		return e.compact(context.Background(), span{from: keys.First, to: append(slices.Clone(keys.Last), 0)})
	})
	if err == nil && touches(all, metaTable) {
		err = e.restoreCommitNumber()
	}
	if err == nil {
		err = e.view(e.load)
	}
	r := reconciliation{engine: e, queuesDamaged: whole || touches(all, queueTable), whole: whole || touches(all, timerTable)}
	if err == nil && (whole || len(files.Losses) == 0 || touches(all, recordTables...)) {
		err = r.run()
	}
	if err == nil {
		err = s.listLosses(e, files.Losses, &r)
	}
	if err = errors.Join(e.fs.failure(), err, e.close(), e.fs.failure()); err != nil {
		return err
	}
	return files.Finish()
}

// restoreCommitNumber goes on from Pebble's sequence number, which each commit has raised by at least one.
func (e *engine) restoreCommitNumber() error {
	batch := e.db.NewBatch()
	defer batch.Close()
	if err := cmp.Or(batch.Delete(commitsKey, nil), batch.Commit(pebble.NoSync)); err != nil {
		return err
	}
	return e.db.Set(commitsKey, be.AppendUint64(nil, uint64(batch.SeqNum())), pebble.NoSync)
}

// listLosses logs what was lost, and stores that for Damage.
func (s *Store) listLosses(e *engine, losses []*pebblefiles.Loss, r *reconciliation) error {
	var all []store.Damage
	for _, loss := range losses {
		all = append(all, store.Damage{Where: loss.File, Detail: describeLoss(loss.Spans)})
	}
	if len(r.givenUp) > 0 {
		var ids strings.Builder
		for _, id := range r.givenUp {
			fmt.Fprintln(&ids, id)
		}
		aside, name := s.disk.folder().Aside(), fmt.Sprintf("given-up-%d.txt", e.commits)
		if err := cmp.Or(aside.Make(), aside.Write(name, []byte(ids.String()))); err != nil {
			return err
		}
		all = append(all, store.Damage{
			Where: name, Records: int64(len(r.givenUp)),
			Detail: fmt.Sprintf("has the ids of %d unfinished messages and events that could not be read, and were given up", len(r.givenUp)),
		})
	}
	var batch store.Batch
	for _, damage := range all {
		s.ReportDamage(damage)
		batch.Entries = append(batch.Entries, damage.Write())
	}
	return e.commit(func(e *engine, _ *view) error {
		e.writeEntries(&batch)
		return nil
	})
}

var recordTables = []byte{bodyTable, inFlightLog, oldInFlight, depthTable, progressLog, progressTable, queueTable, textTable, timerTable, waitingTable}

func touches(spans []pebblefiles.Span, tables ...byte) bool {
	return slices.ContainsFunc(tables, func(table byte) bool { return overlaps(spans, string(table)) })
}

func overlaps(spans []pebblefiles.Span, prefix string) bool {
	return slices.ContainsFunc(spans, func(s pebblefiles.Span) bool {
		return string(s.First[:min(len(prefix), len(s.First))]) <= prefix && prefix <= string(s.Last)
	})
}

func spacePrefix(space store.Space) string { return string(entryKey(nil, store.Key{Space: space})) }

// describeLoss names the kinds of data that some spans have.
func describeLoss(spans []pebblefiles.Span) string {
	if len(spans) == 0 {
		return "was damaged, and has been corrected with no loss"
	}
	var lost []string
	note := func(kind string, hit bool) {
		if hit {
			lost = append(lost, kind)
		}
	}
	note("messages or their history", touches(spans, bodyTable, inFlightLog, oldInFlight, progressLog, progressTable, textTable))
	note("the keys that match receipts to messages", touches(spans, ticketLog, oldTickets))
	note("events for tenants", touches(spans, waitingTable))
	note("the catalog (opt-outs, blocked numbers, templates, campaigns)", overlaps(spans, spacePrefix(store.Catalog)))
	note("the search index", overlaps(spans, spacePrefix(store.Search)) || overlaps(spans, spacePrefix(store.Postings)))
	note("delivery reports", overlaps(spans, spacePrefix(store.Reports)) || overlaps(spans, spacePrefix(store.Deliveries)))
	note("usage, quotas or credit", touches(spans, counterTable) || overlaps(spans, spacePrefix(store.Usage)))
	note("prepaid balances or their entries", touches(spans, counterTable) || overlaps(spans, spacePrefix(store.Payments)))
	note("stored tenants, channels, routes or plans", overlaps(spans, spacePrefix(store.Settings)))
	note("uploaded files", overlaps(spans, spacePrefix(store.Uploads)))
	note("the audit log", overlaps(spans, spacePrefix(store.Audit)))
	note("the identities of renamed tenants, channels and routes", overlaps(spans, spacePrefix(store.Cluster)))
	note("small facts, such as idempotency keys and holds", lost == nil && touches(spans, entryTable))
	note("data of the earlier release", lost == nil && touches(spans, []byte(releasedTables)...))
	if lost == nil {
		return "was damaged, and what it held has been worked out again"
	}
	return "was damaged, and has been set aside; part of the following may be lost or out of date: " + strings.Join(lost, ", ")
}
