package erasure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/mention"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Job is an erasure that is under way.
type Job struct {
	ID protocol.ID `json:"id"`
	// Address is as lists hold it. Tenant is an id, or empty for every tenant.
	Address string `json:"address"`
	Tenant  string `json:"tenant"`
	// Through is the end of what is erased: later messages stay.
	Through time.Time `json:"through"`
	// Asker is empty for an operator. Node is the code of the process that took the request.
	Asker string `json:"asker"`
	Node  uint16 `json:"node"`

	// Mentions finds the address in free text.
	Mentions *mention.Finder `json:"-"`
	// Aliases are the recipients of messages that had the address in a step, or before a rule rewrote it.
	Aliases []string `json:"-"`

	eraser *Eraser
	// forms are the names under which the person's facts have been sought.
	forms []string
}

func (j *Job) key() store.Key { return key(jobsOf(j.Asker).From + j.ID.String()) }

func (j *Job) covers(tenant string) bool { return j.Tenant == "" || j.Tenant == tenant }

// resume looks for every asker's jobs.
func (e *Eraser) resume(ctx context.Context) error {
	for jobs := (store.EntryRange{Space: store.Erasures, From: jobKind, To: jobKind + "\xff", Limit: 1}); ; {
		first, err := e.o.Store.ScanEntries(ctx, jobs)
		if len(first) == 0 {
			return err
		}
		asker, _, _ := strings.Cut(first[0].Name[len(jobKind):], "\x00")
		e.work(asker)
		jobs.From = jobsOf(asker).To
	}
}

// work has an asker's jobs done one after another, beside those of other askers.
func (e *Eraser) work(asker string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	_, busy := e.working[asker]
	if e.working[asker] = true; busy || e.ctx.Err() != nil {
		return
	}
	e.running.Go(func() {
		for e.wantsMore(asker) {
			e.warn(e.doJobs(e.ctx, asker), "an erasure is not finished")
		}
	})
}

func (e *Eraser) wantsMore(asker string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	more := e.working[asker]
	if e.working[asker] = false; !more {
		delete(e.working, asker)
	}
	return more
}

// doJobs does a job that another node took only once it is a minute old, in case that node has died. Both may then do it.
func (e *Eraser) doJobs(ctx context.Context, asker string) error {
	entries, failure := e.o.Store.ScanEntries(ctx, jobsOf(asker))
	for _, entry := range entries {
		j := &Job{eraser: e}
		err := json.Unmarshal(entry.Value, j)
		if err == nil && (j.Node == e.o.Store.Code() || !e.o.Store.Shared() || time.Since(j.Through) > lookEvery) {
			err = j.do(ctx)
		}
		if err != nil {
			failure = errors.Join(failure, fmt.Errorf("erasure %s: %w", j.ID, err))
		}
	}
	return failure
}

// do begins with what could still send to the address, and takes events after the messages that make them.
// A holder that fails does not keep the rest from being erased.
func (j *Job) do(ctx context.Context) error {
	j.Mentions = mention.Of(j.Address)
	failure := j.eraser.holders.Before(ctx, j)
	for _, step := range []func(context.Context) error{j.eraseMessages, j.eraseAssemblies, j.eraseEvents, j.emptyInboxes, j.eraseFromAudit, j.eraseRefusals} {
		if err := step(ctx); err != nil {
			return errors.Join(failure, err)
		}
	}
	if failure = errors.Join(failure, j.eraser.holders.After(ctx, j)); failure != nil {
		return failure
	}
	return j.update(ctx, func(r *record, batch *store.Batch) {
		if batch.Entries = append(batch.Entries, store.EntryWrite{Entry: store.Entry{Key: j.key()}, Delete: true}); r.State == Erasing {
			now := time.Now().UTC()
			r.State, r.ErasedAt = Erased, now.Truncate(time.Millisecond)
			batch.Entries = append(batch.Entries, purgeNeeded(r.ErasedAt), put(latestKey, now))
		}
	})
}

func (j *Job) update(ctx context.Context, edit func(*record, *store.Batch)) error {
	for s := j.eraser.o.Store; ; {
		r, version, err := get[record](ctx, s, key(recordKind+j.ID.String()))
		if err != nil {
			return err
		}
		if version == 0 { // It has expired while the gateway was stopped.
			r.ID, r.State, r.Tenant = j.ID, Erasing, j.Tenant
		}
		var batch store.Batch
		edit(&r, &batch)
		batch.Entries = append(batch.Entries, r.write(version))
		if err := store.Write(ctx, s, &batch); !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

// CountUpload notes an upload that had the address.
func (j *Job) CountUpload(ctx context.Context) error {
	return j.update(ctx, func(r *record, _ *store.Batch) { r.Uploads++ })
}

// InTurn does a small piece of work, and then gives way to others.
func (j *Job) InTurn(ctx context.Context, work func() error) error { return j.eraser.inTurn(ctx, work) }

// Edit visits the entries of a range, and stores each that edit reports it has changed, or marked to Delete.
func (j *Job) Edit(ctx context.Context, r store.EntryRange, edit func(*store.EntryWrite) bool) (err error) {
	s, most := j.eraser.o.Store, cmp.Or(r.Limit, pageSize)
	for r.Limit = most; err == nil && r.Limit > 0; {
		err = j.InTurn(ctx, func() error {
			page, err := s.ScanEntries(ctx, r)
			var batch store.Batch
			for _, entry := range page {
				if write := (store.EntryWrite{Entry: entry, Checked: true}); edit(&write) {
					batch.Entries = append(batch.Entries, write)
				}
			}
			if !batch.Empty() {
				err = store.Write(ctx, s, &batch)
			}
			if err == nil && len(page) < most {
				r.Limit = 0
			} else if err == nil {
				r.From = page[len(page)-1].Name + "\x00"
			}
			return err
		})
	}
	return err
}

// forgetFacts deletes the facts about some addresses, skipping those that the job has dealt with.
func (j *Job) forgetFacts(ctx context.Context, addresses []string) (err error) {
	addresses = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(addresses))), func(a string) bool { return a == "" || slices.Contains(j.forms, a) })
	if len(addresses) == 0 {
		return nil
	}
	j.forms = append(j.forms, addresses...)
	for s, facts := j.eraser.o.Store, store.FactsAbout(j.Tenant, addresses); err == nil && !facts.Done(); {
		var batch store.Batch
		err = j.InTurn(ctx, func() error {
			if batch.Empty() {
				found, err := facts.Next(ctx, s)
				for i := range found {
					batch.Entries = append(batch.Entries, store.Forget(&found[i])...)
				}
				if len(found) == 0 {
					return err
				}
			}
			return store.Write(ctx, s, &batch)
		})
	}
	return err
}
