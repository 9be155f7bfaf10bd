package uploads

import (
	"context"
	"errors"
	"io/fs"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
)

const (
	// maxTurn ends a preview for good, and a run until its next turn.
	maxTurn = 30 * time.Minute
	// retryPause follows a failure of the store or the disk.
	retryPause = 5 * time.Second
)

// worker has one turn at previewing or sending an upload.
type worker struct {
	*shared
	// claimed is the record as the turn found it.
	claimed    *record
	kind       State
	tenantName string
	began      time.Time
	rate       model.Rate

	ctx       context.Context
	interrupt context.CancelFunc
	ended     atomic.Bool
	// waiting is the code of the refusal that the gateway is waiting out.
	waiting atomic.Pointer[string]

	// mu is held while progress is stored, and guards what follows.
	mu      sync.Mutex
	checked int
	run     mailing.Progress
	skipped skippedList
	until   time.Time
}

func newWorker(ctx context.Context, common *shared, r *record, tenantName string) *worker {
	w := &worker{shared: common, claimed: r, kind: r.State, tenantName: tenantName, began: time.Now(), run: r.Run, until: r.Lease.Until}
	w.rate, w.skipped = w.tenantRate(), skippedList{section: previewSkippedSection, listed: r.Listed, bytes: r.ListBytes}
	if w.kind == Sending {
		w.skipped.section = sendSkippedSection
	}
	w.ctx, w.interrupt = context.WithTimeout(ctx, maxTurn)
	return w
}

func (w *worker) tenantRate() model.Rate {
	if tenant := w.config().Tenant(w.claimed.Tenant); tenant != nil {
		return tenant.Rate
	}
	return 0
}

// rateChanged reports whether a run's pace is out of date. Its next turn finds a new one.
func (w *worker) rateChanged() bool { return w.kind == Sending && w.tenantRate() != w.rate }

// giveWay ends a run that has had its turn. A preview would have to start again, so it keeps its place. w may be nil.
func (w *worker) giveWay() {
	if w != nil && w.kind == Sending && time.Since(w.began) >= runTurn {
		w.interrupt()
	}
}

// change is an edit of the record, which is stored with what it adds to the batch.
type change func(*record, *store.Batch)

func (w *worker) work() {
	defer w.interrupt()
	beating, stopBeating := context.WithCancel(context.Background())
	var heart sync.WaitGroup
	heart.Go(func() {
		for pause.For(beating, beat) == nil {
			w.renew()
		}
	})
	outcome, err := w.attempt()
	if err != nil {
		outcome = w.outcomeOf(err)
	}
	stopBeating()
	heart.Wait()
	if err := w.save(outcome); err != nil && !errors.Is(err, errLeaseLost) {
		w.warn(err, "an upload's progress could not be stored; it goes on from its last")
	}
}

func (w *worker) warn(err error, message string) {
	w.log.Warn().Err(err).Str("tenant", w.tenantName).Str("upload", w.claimed.ID).Msg(message)
}

var (
	errTooSlow    = &Problem{Code: "file_too_large", Detail: "the file could not be checked in half an hour; split it, or save it as CSV"}
	errUnreadable = &Problem{Code: "bad_file", Detail: "the file is damaged; open it and save it again"}
)

// outcomeOf ends the work for a fault of the file or the tenant, and otherwise leaves it for another turn.
func (w *worker) outcomeOf(err error) change {
	_, refused := errors.AsType[*mailing.Refusal](err)
	switch {
	case w.kind == Checking && errors.Is(w.ctx.Err(), context.DeadlineExceeded):
		err = errTooSlow
	case w.ctx.Err() != nil && !refused:
		return func(r *record, _ *store.Batch) { r.await(w.kind) }
	case passes(err):
		w.warn(err, "an upload cannot be read just now")
		_ = pause.For(w.ctx, retryPause) // Either way its turn is over.
		return func(r *record, _ *store.Batch) { r.await(w.kind) }
	}
	return func(r *record, batch *store.Batch) { r.fail(problemOf(err), batch) }
}

// passes reports whether an error is the gateway's own, such as a full disk.
func passes(err error) bool {
	_, delayed := errors.AsType[*Delay](err)
	_, ofDisk := errors.AsType[*fs.PathError](err)
	return delayed || ofDisk || errors.Is(err, errStore)
}

func (r *record) fail(p *Problem, batch *store.Batch) {
	state := Stopped
	if r.State == Checking {
		state = Refused
		r.forgetPreview(batch)
	}
	r.State, r.Problem, r.Waiting, r.Lease = state, p, "", lease{}
}

func (w *worker) attempt() (_ change, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			w.log.Error().Interface("cause", cause).Bytes("stack", debug.Stack()).Msg("reading an upload panicked")
			err = errUnreadable
		}
	}()
	r := w.claimed
	o := r.Choices.options()
	file, err := w.open(w.ctx, r, r.Choices.Reading)
	if err != nil {
		return nil, err
	}
	defer file.discard()
	o.Name, o.Draft.Campaign, o.Idle, o.OneAtATime = r.Name, r.campaign(), file.turn.leave, true
	var unsaved []mailing.Skipped
	m, err := mailing.New(w.ctx, patient{w.gateway(r.Tenant), &w.waiting}, file.File, o, func(s mailing.Skipped) { unsaved = append(unsaved, s) })
	if err != nil {
		return nil, err
	}
	// A request's skipped rows are stored together with the progress that counts them.
	advance := func(note func()) {
		w.mu.Lock()
		note()
		full := w.skipped.add(unsaved)
		w.mu.Unlock()
		if unsaved = unsaved[:0]; full {
			w.renew()
		}
	}
	if w.kind == Checking {
		defer w.extractFrom(file)()
		return w.preview(m, func(rows int) { advance(func() { w.checked += rows }) })
	}
	return w.send(m, func(p mailing.Progress) { advance(func() { w.run = p }) })
}

func (w *worker) preview(m *mailing.Mailing, advanced func(rows int)) (change, error) {
	p, err := m.Preview(w.ctx, advanced)
	switch {
	case err != nil:
		return nil, err
	case p.Rows == 0:
		return nil, &Problem{Code: "no_recipients", Detail: "the file has no recipients below its header"}
	case p.Rows == p.Hidden:
		return nil, &Problem{Code: "no_recipients", Detail: "every recipient in the file is hidden or filtered out"}
	}
	return func(r *record, batch *store.Batch) {
		r.State, r.Preview, r.Checked, r.Waiting, r.Lease = Previewed, &Preview{r.Previews, *p}, 0, "", lease{}
		batch.Entries = append(batch.Entries, set(r.ref().dataKey(findingsSection, 0), &m.Findings))
	}, nil
}

func (w *worker) send(m *mailing.Mailing, advanced func(mailing.Progress)) (change, error) {
	entries, err := w.store.Entries(w.ctx, []store.Key{w.claimed.ref().dataKey(findingsSection, 0)})
	if err != nil {
		return nil, errors.Join(errStore, err)
	}
	if decode(&entries[0], &m.Findings) != nil {
		return nil, errLost
	}
	result, err := m.Send(w.ctx, w.claimed.Run, advanced)
	return func(r *record, batch *store.Batch) {
		r.Run.Tally = result.Tally
		r.end(Sent, batch)
	}, err
}

// renew stores the progress and extends the lease. A worker that has lost its lease stops.
func (w *worker) renew() {
	err := w.save(func(r *record, _ *store.Batch) { r.Lease.Until = time.Now().Add(leaseTime) })
	if errors.Is(err, errLeaseLost) {
		w.interrupt()
	}
}

var errLeaseLost = errors.New("the upload is no longer this worker's")

// save stores the progress, and then some more of a change.
func (w *worker) save(more change) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), leaseTime/2)
	defer cancel()
	var pages []store.EntryWrite
	r, err := w.records.change(ctx, w.claimed.ref(), func(r *record, batch *store.Batch) error {
		if r.Lease.Holder != w.claimed.Lease.Holder {
			return errLeaseLost
		}
		if w.run.Rows > r.Run.Rows {
			r.Lease.Crashes = 0
		}
		r.Checked, r.Run, r.Waiting = w.checked, w.run, ""
		if code := w.waiting.Load(); code != nil {
			r.Waiting = *code
		}
		pages = w.skipped.write(r)
		if more(r, batch); r.State != Refused {
			batch.Entries = append(batch.Entries, pages...)
		}
		return nil
	})
	switch {
	case err == nil:
		w.skipped.stored(r)
		w.until = r.Lease.Until
	case errors.Is(err, errNotFound), w.store.Shared() && time.Now().After(w.until):
		return errLeaseLost
	}
	return err
}
