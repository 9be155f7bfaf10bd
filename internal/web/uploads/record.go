package uploads

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// The first letter of an entry's name says what it holds. A tenant's id follows it.
const (
	recordKind = "r"
	// jobKind repeats the job of each record that has one, so that finding work reads little.
	jobKind = "j"
	// guardKind is rewritten by each change that depends on the tenant's other uploads, so that no two overlap.
	guardKind = "g"
	dataKind  = "d"
)

// An upload's data is in these sections, each a run of numbered entries.
const (
	fileSection    = "f"
	extractSection = "x"
	// editionsSection begins the name of each extract that an erasure has made.
	editionsSection       = "g"
	findingsSection       = "n"
	previewSkippedSection = "p"
	sendSkippedSection    = "s"
)

// ref names an upload. Tenant is an id, which a rename keeps.
type ref struct{ Tenant, ID string }

func (r ref) key(kind string) store.Key {
	return store.Key{Space: store.Uploads, Name: kind + r.Tenant + "\x00" + r.ID}
}

func (r ref) dataKey(section string, number int) store.Key {
	return store.Key{Space: store.Uploads, Name: fmt.Sprintf("%s%08x", r.data(section).From, number)}
}

// data is one section; for "", all of them.
func (r ref) data(section string) store.EntryRange {
	return under(r.key(dataKind).Name + "\x00" + section)
}

// under is the names with a prefix, which ends in a letter or a zero byte.
func under(prefix string) store.EntryRange {
	last := len(prefix) - 1
	return store.EntryRange{Space: store.Uploads, From: prefix, To: prefix[:last] + string(prefix[last]+1), Limit: 64}
}

// record is an upload as it is stored.
type record struct {
	Upload `json:",inline"`
	Tenant string `json:"tenant"`
	// Number orders a tenant's uploads.
	Number   int      `json:"number"`
	Digest   string   `json:"digest,omitzero"`
	Previews int      `json:"previews,omitzero"`
	Extract  *extract `json:"extract,omitzero"`
	// Edition is the section that has the rows, if an erasure has replaced the file with an extract.
	Edition string `json:"edition,omitzero"`
	// Run is how far the sending has got.
	Run mailing.Progress `json:"run,omitzero"`
	// Listed counts the skipped rows that the preview or the run has stored, and ListBytes the size of both lists.
	Listed    int   `json:"listed,omitzero"`
	ListBytes int64 `json:"list_bytes,omitzero"`
	Lease     lease `json:"lease,omitzero"`

	version uint64
}

// lease says who works on an upload, or since when it has waited for someone.
type lease struct {
	Since time.Time `json:"since,omitzero"`
	// Holder is new for each turn at the work, and empty between them.
	Holder string    `json:"holder,omitzero"`
	Until  time.Time `json:"until,omitzero"`
	// Crashes counts the turns in a row that ended with their process, and with no progress.
	Crashes int `json:"crashes,omitzero"`
}

// job is what the dispatcher needs of an upload that is Checking, Sending or Stopped.
type job struct {
	Of       ref    `json:"of"`
	State    State  `json:"state"`
	Campaign string `json:"campaign,omitzero"`
	Lease    lease  `json:"lease"`
}

func (r *record) ref() ref { return ref{r.Tenant, r.ID} }

func (r *record) expired() bool { return time.Now().After(r.Expires) }

// size is what the upload counts against its tenant's bytes.
func (r *record) size() int64 {
	if r.State.ended() {
		return r.ListBytes
	}
	if r.Extract != nil {
		return r.Bytes + r.Extract.Bytes + r.ListBytes
	}
	return r.Bytes + r.ListBytes
}

// await makes the upload wait for a node to work on it.
func (r *record) await(state State) {
	r.State, r.Problem, r.Waiting, r.Lease = state, nil, "", lease{Since: time.Now()}
}

// end deletes what only sending needed.
func (r *record) end(state State, batch *store.Batch) {
	r.State, r.Problem, r.Waiting, r.Lease = state, nil, "", lease{}
	batch.Cleared = append(batch.Cleared, r.ref().data(fileSection), r.ref().data(editionsSection), r.ref().data(extractSection), r.ref().data(findingsSection))
	if state == Sent {
		batch.Cleared = append(batch.Cleared, r.ref().data(previewSkippedSection))
	}
}

func set(key store.Key, value any) store.EntryWrite {
	encoded, _ := view.JSON(value) // Whatever is stored here has been read from JSON, or is text and numbers.
	return store.EntryWrite{Entry: store.Entry{Key: key, Value: encoded}}
}

func decode(e *store.Entry, into any) error {
	return json.Unmarshal(e.Value, into, jsontext.AllowInvalidUTF8(true))
}

// put adds the record to a batch, which conflicts if it has changed since it was read.
func (r *record) put(batch *store.Batch) {
	r.Expires = time.Now().UTC().Add(r.State.lifetime()).Truncate(time.Second)
	write, index := set(r.ref().key(recordKind), r), set(r.ref().key(jobKind), job{r.ref(), r.State, r.Campaign, r.Lease})
	write.Version, write.Checked = r.version, true
	index.Delete = r.State != Checking && r.State != Sending && r.State != Stopped
	batch.Entries = append(batch.Entries, write, index)
}

// remove is put for deleting the record and all its data.
func (r *record) remove(batch *store.Batch) {
	batch.Cleared = append(batch.Cleared, r.ref().data(""))
	batch.Entries = append(batch.Entries,
		store.EntryWrite{Entry: store.Entry{Key: r.ref().key(recordKind), Version: r.version}, Delete: true, Checked: true},
		store.EntryWrite{Entry: store.Entry{Key: r.ref().key(jobKind)}, Delete: true})
}

// records reads and changes uploads in a store.
type records struct{ store store.Store }

// errUnchanged ends a change with nothing written, and is no failure.
var errUnchanged = errors.New("nothing is to change")

// of returns nil for a record that is damaged, which it reports.
func (rs records) of(e *store.Entry) *record {
	r := &record{version: e.Version}
	if err := decode(e, r); err != nil {
		rs.store.ReportDamage(store.UndecodableEntry("uploads", e.Name, err))
		return nil
	}
	return r
}

func (rs records) get(ctx context.Context, of ref) (*record, error) {
	if len(of.ID) != idLength || strings.ContainsRune(of.ID, 0) {
		return nil, errNotFound
	}
	entries, err := rs.store.Entries(ctx, []store.Key{of.key(recordKind)})
	if err != nil {
		return nil, err
	}
	if entries[0].Version != 0 {
		if r := rs.of(&entries[0]); r != nil && !r.expired() {
			return r, nil
		}
	}
	return nil, errNotFound
}

// ofTenant includes those that have expired.
func (rs records) ofTenant(ctx context.Context, tenant string) (all []*record, _ error) {
	for e, err := range store.Entries(ctx, rs.store, under(recordKind+tenant+"\x00")) {
		if err != nil {
			return nil, err
		}
		if r := rs.of(&e); r != nil {
			all = append(all, r)
		}
	}
	return all, nil
}

// jobs returns those whose names begin with a prefix.
func (rs records) jobs(ctx context.Context, prefix string) (all []job, _ error) {
	for e, err := range store.Entries(ctx, rs.store, under(jobKind+prefix)) {
		if err != nil {
			return nil, err
		}
		var j job
		if err := decode(&e, &j); err != nil {
			rs.store.ReportDamage(store.UndecodableEntry("uploads", e.Name, err))
			continue
		}
		all = append(all, j)
	}
	return all, nil
}

// commit writes the batch that fill makes, and has it made again after a conflict.
func (rs records) commit(ctx context.Context, fill func(*store.Batch) error) error {
	for ctx.Err() == nil {
		batch := new(store.Batch)
		err := fill(batch)
		if errors.Is(err, errUnchanged) {
			return nil
		}
		if err == nil {
			err = store.Write(ctx, rs.store, batch)
		}
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
	return ctx.Err()
}

// change stores a record as edit leaves it, together with what edit adds to the batch.
func (rs records) change(ctx context.Context, of ref, edit func(*record, *store.Batch) error) (r *record, _ error) {
	err := rs.commit(ctx, func(batch *store.Batch) (err error) {
		if r, err = rs.get(ctx, of); err == nil {
			err = edit(r, batch)
		}
		if err == nil {
			r.put(batch)
		}
		return err
	})
	return r, err
}

// guard makes a batch conflict with any other of the tenant's that has the guard. Call it before reading what the batch depends on.
func (rs records) guard(ctx context.Context, tenant string, batch *store.Batch) error {
	entries, err := rs.store.Entries(ctx, []store.Key{ref{Tenant: tenant}.key(guardKind)})
	if err == nil {
		batch.Entries = append(batch.Entries, store.EntryWrite{Entry: entries[0], Checked: true})
	}
	return err
}

// sweep deletes every tenant's expired uploads.
func (rs records) sweep(ctx context.Context) error {
	for e, err := range store.Entries(ctx, rs.store, under(recordKind)) {
		if err != nil {
			return err
		}
		if r := rs.of(&e); r != nil && r.expired() {
			batch := new(store.Batch)
			r.remove(batch)
			if err := store.Write(ctx, rs.store, batch); err != nil && !errors.Is(err, store.ErrConflict) {
				return err
			}
		}
	}
	return nil
}
