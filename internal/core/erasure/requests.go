package erasure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// A tenant, and the operators together, may have maxUnfinished erasures under way. A tenant may ask for maxDaily in a day.
	maxUnfinished = 100
	maxDaily      = 10_000
	// requestWait is how long a request waits for its erasure.
	requestWait = 20 * time.Second
	// clockSkew is how far another node's clock may be ahead.
	clockSkew = 2 * time.Second
	// recordLife is how long an erasure can be looked up after its last change.
	recordLife = 90 * 24 * time.Hour
)

// The first letter of an entry's name says what it holds.
const (
	// jobKind is followed by the asker and the id. It is the only kind that has an address, and is deleted when the erasure is done.
	jobKind    = "j"
	recordKind = "r"
	// purgeKind is followed by the time by which something was removed that the files still hold.
	purgeKind = "o"
)

func key(name string) store.Key { return store.Key{Space: store.Erasures, Name: name} }

// These keys each have one entry.
var latestKey, textsKey, nextPurgeKey = key("latest"), key("texts"), key("purge")

// ErrTooMany refuses a request past one of the bounds.
var ErrTooMany = errors.New("too many erasures")

// State is how far an erasure has come.
type State string

// An address is Erased once no interface shows it, and Purged once the store's files do not hold it either.
const (
	Erasing State = "erasing"
	Erased  State = "erased"
	Purged  State = "purged"
)

// Erasure is a request and its outcome, without the address.
type Erasure struct {
	ID    protocol.ID `json:"id"`
	State State       `json:"state"`
	// Tenant is absent when it is for every tenant. It is stored as an id.
	Tenant      string    `json:"tenant,omitzero"`
	RequestedAt time.Time `json:"requested_at"`
	ErasedAt    time.Time `json:"erased_at,omitzero"`
	// Cancelled counts those of the Messages that had yet to leave.
	Messages  int `json:"messages"`
	Cancelled int `json:"cancelled"`
	Uploads   int `json:"uploads"`
}

// record is an Erasure as it is stored.
type record struct {
	Erasure
	ByTenant bool `json:"by_tenant,omitzero"`
}

// Request asks for an erasure.
type Request struct {
	// Address is as lists hold it. Tenant is an id, or empty for every tenant.
	Address, Tenant string
	// Operator is the name of an admin token. It is empty when the tenant asks.
	Operator string
}

func put[T Job | record | time.Time | protocol.ID](k store.Key, value T) store.EntryWrite {
	encoded, _ := json.Marshal(value) // Addresses and names are valid UTF-8.
	return store.EntryWrite{Entry: store.Entry{Key: k, Value: encoded}}
}

// get returns a version of 0, and the zero value, for an entry that is absent.
func get[T record | time.Time | protocol.ID](ctx context.Context, from store.Reader, k store.Key) (value T, version uint64, _ error) {
	entries, err := from.Entries(ctx, []store.Key{k})
	if err != nil || entries[0].Version == 0 {
		return value, 0, err
	}
	return value, entries[0].Version, json.Unmarshal(entries[0].Value, &value)
}

func (r *record) write(version uint64) store.EntryWrite {
	w := put(key(recordKind+r.ID.String()), *r)
	w.Version, w.Checked, w.Expires = version, true, time.Now().Add(recordLife).Unix()
	return w
}

func jobsOf(asker string) store.EntryRange {
	return store.EntryRange{Space: store.Erasures, From: jobKind + asker + "\x00", To: jobKind + asker + "\x01", Limit: maxUnfinished}
}

// Erase stores a request, and waits a while for it to be done. It goes on whatever becomes of the caller.
func (e *Eraser) Erase(ctx context.Context, request Request) (Erasure, error) {
	now, name := time.Now().UTC(), e.config.Load().Names.Tenants.Name(request.Tenant)
	job := Job{ID: e.o.IDs.Next(now, 1), Tenant: request.Tenant, Address: request.Address, Through: now.Add(clockSkew), Node: e.o.Store.Code()}
	r := record{Erasure{ID: job.ID, State: Erasing, Tenant: job.Tenant, RequestedAt: now.Truncate(time.Millisecond)}, request.Operator == ""}
	var batch store.Batch
	if r.ByTenant {
		job.Asker = job.Tenant
		batch.Counters = []store.Addition{{Name: "erasures\x1f" + job.Tenant + "\x1f" + now.Format(time.DateOnly), Delta: 1, Ceiling: maxDaily}}
	}
	if unfinished, err := e.o.Store.ScanEntries(ctx, jobsOf(job.Asker)); err != nil {
		return Erasure{}, err
	} else if len(unfinished) == maxUnfinished {
		return Erasure{}, fmt.Errorf("%w: %d are under way; wait until some are done", ErrTooMany, maxUnfinished)
	}
	batch.Entries = []store.EntryWrite{
		put(job.key(), job), r.write(0), put(latestKey, now),
		e.o.Catalog.AuditWrite(catalog.Act{Who: cmp.Or(request.Operator, name), What: "address.erase", Subject: name, Detail: job.ID.String()}),
	}
	err := store.Write(ctx, e.o.Store, &batch)
	if r.ByTenant && errors.Is(err, store.ErrConflict) {
		err = fmt.Errorf("%w: a tenant may ask for %d in a day, which begins at 00:00 UTC", ErrTooMany, maxDaily)
	}
	if err != nil {
		return Erasure{}, err
	}
	e.work(job.Asker)
	return e.await(ctx, &r), nil
}

// await returns the erasure as it last saw it, since the request has been stored whatever fails now.
func (e *Eraser) await(ctx context.Context, r *record) Erasure {
	ctx, cancel := context.WithTimeout(ctx, requestWait)
	defer cancel()
	defer context.AfterFunc(e.ctx, cancel)()
	seen := e.named(r)
	for wait := time.Millisecond; seen.State == Erasing && pause.For(ctx, wait) == nil; wait = min(wait*3/2, 250*time.Millisecond) {
		if latest, err := e.Get(ctx, "", r.ID.String()); err == nil {
			seen = latest
		}
	}
	return seen
}

// Get returns an erasure, or history.ErrNotFound. Unless asker is empty, that tenant must have asked for it.
func (e *Eraser) Get(ctx context.Context, asker, id string) (Erasure, error) {
	parsed, err := protocol.ParseID(strings.TrimSpace(id))
	if err != nil {
		return Erasure{}, history.ErrNotFound
	}
	r, version, err := get[record](ctx, e.o.Store, key(recordKind+parsed.String()))
	if err != nil || version == 0 || asker != "" && (!r.ByTenant || r.Tenant != asker) {
		return Erasure{}, cmp.Or(err, history.ErrNotFound)
	}
	if r.State == Erased {
		if _, version, err = get[time.Time](ctx, e.o.Store, purgeNeeded(r.ErasedAt).Key); version == 0 {
			r.State = Purged
		}
	}
	return e.named(&r), err
}

func (e *Eraser) named(r *record) Erasure {
	shown := r.Erasure
	shown.Tenant = e.config.Load().Names.Tenants.Name(r.Tenant)
	return shown
}

// PrivateSince returns the time before which whatever a node keeps in memory may have an erased address, or a text past its retention.
func (e *Eraser) PrivateSince(ctx context.Context) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	latest, _, err := get[time.Time](ctx, e.o.Store, latestKey)
	if texts := e.config.Load().Store.TextsSince(time.Now()); texts.After(latest) {
		return texts, err
	}
	return latest, err
}
