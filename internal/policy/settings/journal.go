package settings

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// The names of the entries. Other nodes replay the log, so that they pass only through states that were valid.
const (
	headName       = "H"
	routingName    = "O"
	dataKeyName    = "K"
	recordPrefix   = "I"
	logPrefix      = "L"
	revisionPrefix = "V"

	logRetention = 24 * time.Hour
	// keptVersions is how many changes of one item can be listed and returned to.
	keptVersions = 100
	readPage     = 1000
)

// change is one write, as the log holds it.
type change struct {
	Records []*record `json:"records,omitzero"`
	Routing *routing  `json:"routing,omitzero"`
}

// journal reads and writes the entries.
type journal struct{ store store.Store }

func key(name string) store.Key { return store.Key{Space: store.Settings, Name: name} }

func logName(change uint64) string { return fmt.Sprintf("%s%016x", logPrefix, change) }

func (r *record) path() string { return string(r.Kind) + "/" + r.Name }

func (r *record) revisionName(version int) string {
	return fmt.Sprintf("%s%s/%010d", revisionPrefix, r.path(), version)
}

type storable interface {
	*record | *revision | *routing | *change
}

func put[T storable](name string, value T) store.EntryWrite {
	encoded, _ := json.Marshal(value) // These hold only valid JSON, and text that was checked as UTF-8.
	return store.EntryWrite{Entry: store.Entry{Key: key(name), Value: encoded}}
}

func decode[T storable](entry store.Entry, into T) error {
	if err := json.Unmarshal(entry.Value, into); err != nil {
		return fmt.Errorf("the stored setting %q is damaged, so restore a backup: %w", entry.Name, err)
	}
	return nil
}

func (j journal) read(ctx context.Context, name string) (store.Entry, error) {
	entries, err := j.store.Entries(ctx, []store.Key{key(name)})
	if err != nil {
		return store.Entry{}, fmt.Errorf("reading the stored settings: %w", err)
	}
	return entries[0], nil
}

func (j journal) head(ctx context.Context) (change, version uint64, _ error) {
	entry, err := j.read(ctx, headName)
	if err != nil || entry.Version == 0 {
		return 0, 0, err
	}
	change, err = strconv.ParseUint(string(entry.Value), 10, 64)
	return change, entry.Version, err
}

// load reads everything. Reading the head first means that a change made during the scan is replayed.
func (j journal) load(ctx context.Context) (_ *state, err error) {
	s := &state{records: map[config.Kind][]*record{}}
	if s.change, s.headVersion, err = j.head(ctx); err != nil {
		return nil, err
	}
	for entry, err := range store.Entries(ctx, j.store, store.EntryRange{Space: store.Settings, From: recordPrefix, To: recordPrefix + "\xff", Limit: readPage}) {
		r := new(record)
		if err == nil {
			err = decode(entry, r)
		}
		if err != nil {
			return nil, err
		}
		s.records[r.Kind] = append(s.records[r.Kind], r)
		s.noteFormer(r)
	}
	entry, err := j.read(ctx, routingName)
	if err == nil && entry.Version != 0 {
		err = decode(entry, &s.routing)
	}
	if err != nil {
		return nil, err
	}
	return j.catchUp(ctx, s)
}

// catchUp returns the latest state, which is s itself if nothing has changed.
func (j journal) catchUp(ctx context.Context, s *state) (*state, error) {
	latest, version, err := j.head(ctx)
	switch {
	case err != nil:
		return nil, err
	case latest == s.change && version == s.headVersion:
		return s, nil
	case latest < s.change:
		return j.load(ctx)
	}
	var changes []change
	if latest > s.change {
		span := store.EntryRange{Space: store.Settings, From: logName(s.change + 1), To: logName(latest + 1), Limit: readPage}
		for entry, err := range store.Entries(ctx, j.store, span) {
			var c change
			if err == nil {
				err = decode(entry, &c)
			}
			if err != nil {
				return nil, err
			}
			changes = append(changes, c)
		}
	}
	if uint64(len(changes)) != latest-s.change { // The log has expired.
		return j.load(ctx)
	}
	next := s.with(changes...)
	next.headVersion = version
	return next, nil
}

// writes store a change that follows a state, and conflict if another has come first.
func (c change) writes(after *state) []store.EntryWrite {
	head := store.Entry{Key: key(headName), Version: after.headVersion, Value: strconv.AppendUint(nil, after.change+1, 10)}
	logged := put(logName(after.change+1), &c)
	logged.Expires = time.Now().Add(logRetention).Unix()
	writes := []store.EntryWrite{{Entry: head, Checked: true}, logged}
	for _, r := range c.Records {
		writes = append(writes, put(recordPrefix+r.path(), r))
	}
	if c.Routing != nil {
		writes = append(writes, put(routingName, c.Routing))
	}
	return writes
}

// revisionWrites add a revision to a record's history, and drop its oldest.
func (r *record) revisionWrites(latest *revision) []store.EntryWrite {
	writes := []store.EntryWrite{put(r.revisionName(r.Version), latest)}
	if oldest := r.Version - keptVersions; oldest > 0 {
		writes = append(writes, store.EntryWrite{Entry: store.Entry{Key: key(r.revisionName(oldest))}, Delete: true})
	}
	return writes
}

// revision returns nil for one that is not kept.
func (j journal) revision(ctx context.Context, r *record, version int) (*revision, error) {
	entry, err := j.read(ctx, r.revisionName(version))
	if err != nil || entry.Version == 0 {
		return nil, err
	}
	found := new(revision)
	return found, decode(entry, found)
}

// versions lists those below a number, newest first.
func (j journal) versions(ctx context.Context, r *record, below, limit int) ([]Version, error) {
	entries, err := j.store.ScanEntries(ctx, store.EntryRange{Space: store.Settings, From: r.revisionName(0), To: r.revisionName(below), Reverse: true, Limit: limit})
	versions := make([]Version, len(entries))
	for i, entry := range entries {
		var found revision
		if err := decode(entry, &found); err != nil {
			return nil, err
		}
		versions[i] = found.Version
	}
	return versions, err
}
