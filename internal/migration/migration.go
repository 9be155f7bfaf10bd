// Package migration brings a store that an earlier release wrote to the present form, in
// place. It works a page at a time, and commits each page together with its position, so a
// process that dies at any point leaves the next one to go on from there.
package migration

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/released"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	progressEvery = 2 * time.Second
	// foldPostings bounds the search journal, and so the memory that folding it takes.
	foldPostings = 200_000
)

var positionKey = store.Key{Space: store.Cluster, Name: "migration"}

// position is how far the migration has come. It is stored.
type position struct {
	Step string          `json:"step"`
	At   released.Cursor `json:"at"`
	// Items counts what the step has converted.
	Items int `json:"items"`
}

// step converts one list. Its name is stored, and is shown in the log.
type step struct {
	name    string
	convert func(m *migration, p *page) error
}

// page is one commit in the making.
type page struct {
	ctx context.Context
	tx  store.Tx
	// position is the page's own, until the step has read it and moved on.
	*position
	store.Batch
	// reached is the time of its last record, if it has records.
	reached time.Time
}

var steps = []step{
	{"old search index", (*migration).clearSearch},
	{"usage", entriesOf(released.Usage, convertUsage)},
	{"holds", entriesOf(released.Holds, convertHold)},
	{"long replies", entriesOf(released.Assemblies, convertAssembly)},
	{"limits for a phone", entriesOf(released.Sendings, convertSendings)},
	{"carriers' ids", entriesOf(released.CarrierIDs, noteKey)},
	{"carriers' recent ids", (*migration).noteLoggedKeys},
	{"history", recordsAt(message.Archived)},
	{"waiting records", recordsAt(message.Waiting)},
	// These are the latest holders of their carriers' ids, and so come after all others.
	{"records in flight", recordsAt(message.InFlight)},
	// This one has no pages.
	{"clean-up", nil},
}

type migration struct {
	from   released.Source
	to     store.Store
	config *model.Config
	ids    *protocol.IDSource
	// unfolded counts the postings in the search journal.
	unfolded int
}

func migrate(ctx context.Context, from released.Source, to store.Store, cfg *model.Config, log zerolog.Logger) error {
	m := &migration{from: from, to: to, config: cfg, ids: protocol.NewIDSource(to.Code())}
	started := time.Now()
	log.Info().Msg("migrating the store from an earlier version; the node starts when that is done, and may be stopped meanwhile")
	if err := m.run(ctx, log); err != nil {
		return fmt.Errorf("the store's migration has stopped, and goes on from there at the next start: %w", err)
	}
	log.Info().Str("took", time.Since(started).Round(time.Millisecond).String()).Msg("the store has been migrated")
	return nil
}

func (m *migration) run(ctx context.Context, log zerolog.Logger) error {
	var logged time.Time
	for {
		stored, at, err := m.readPosition(ctx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(steps, func(s step) bool { return s.name == at.Step })
		if i < 0 {
			return fmt.Errorf("another version of Shortwire has left it at the step %q", at.Step)
		}
		p := &page{ctx: ctx, position: &at}
		if i == len(steps)-1 {
			logProgress(log, i, p)
			return m.cleanUp(ctx)
		}
		if err := m.commitPage(i, p, stored); err != nil {
			return fmt.Errorf("%s: %w", steps[i].name, err)
		}
		if at.At == nil && at.Items > 0 || at.At != nil && time.Since(logged) >= progressEvery {
			logProgress(log, i, p)
			logged = time.Now()
		}
	}
}

func logProgress(log zerolog.Logger, i int, p *page) {
	line := log.Info().Str("step", fmt.Sprintf("%d of %d: %s", i+1, len(steps), steps[i].name))
	if p.Items > 0 {
		line.Int("done", p.Items)
	}
	if !p.reached.IsZero() {
		line.Time("reached", p.reached)
	}
	line.Msg("migrating the store")
}

func (m *migration) readPosition(ctx context.Context) (stored store.Entry, at position, _ error) {
	entries, err := m.to.Entries(ctx, []store.Key{positionKey})
	if err != nil {
		return stored, at, err
	}
	if stored, at.Step = entries[0], steps[0].name; stored.Version != 0 {
		err = json.Unmarshal(stored.Value, &at)
	}
	return stored, at, err
}

// commitPage checks the stored position, so that no page is ever applied twice.
func (m *migration) commitPage(i int, p *page, stored store.Entry) (err error) {
	p.tx = m.to.Begin(p.ctx)
	defer p.tx.Abort()
	if err := steps[i].convert(m, p); err != nil {
		return err
	}
	next := *p.position
	if next.At == nil {
		next = position{Step: steps[i+1].name}
	}
	if stored.Value, err = json.Marshal(next); err != nil {
		return err
	}
	p.Entries = append(p.Entries, store.EntryWrite{Entry: stored, Checked: true})
	if err := p.tx.Commit(&p.Batch); err != nil || m.unfolded < foldPostings {
		return err
	}
	return m.foldSearch(p.ctx)
}

func (m *migration) clearSearch(p *page) error {
	return m.from.Clear(p.ctx, released.Search, released.Postings)
}

func (m *migration) foldSearch(ctx context.Context) error {
	m.unfolded = 0
	return search.Fold(ctx, m.to, m.config.Store.Retention)
}

// cleanUp may be repeated, until the released tables have gone.
func (m *migration) cleanUp(ctx context.Context) error {
	if err := usage.Fold(ctx, m.to); err != nil {
		return err
	}
	if err := m.foldSearch(ctx); err != nil {
		return err
	}
	if err := m.from.Clear(ctx, released.CarrierIDs, released.Contents, partKeys); err != nil {
		return err
	}
	if err := m.from.Drop(ctx); err != nil {
		return err
	}
	return store.Write(ctx, m.to, &store.Batch{Entries: []store.EntryWrite{{Entry: store.Entry{Key: positionKey}, Delete: true}}})
}
