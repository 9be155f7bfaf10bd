package uploads

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// beat is how often progress is stored, and the store is asked for work.
	beat = time.Second
	// leaseTime is how long a node that has gone keeps others from its work.
	leaseTime = 10 * time.Second
	// A run that has had runTurn gives way to one that waits.
	runTurn = 30 * time.Second
	// maxCrashes keeps a file that ends its process from ending every other too.
	maxCrashes = 5
	sweepEvery = 10 * time.Minute
)

// dispatcher starts a worker for each job that this node can take, and interrupts those that are to end.
// In a cluster, a tenant has one preview and one run at a time.
type dispatcher struct {
	*shared
	places map[State]*edge.Places

	woken   chan struct{}
	cancel  context.CancelFunc
	running sync.WaitGroup
	// workers is keyed by each one's lease's holder. Only the dispatcher's goroutine uses it.
	workers map[string]*worker
}

func startDispatcher(common *shared, previews, runs *edge.Places) *dispatcher {
	ctx, cancel := context.WithCancel(context.Background())
	d := &dispatcher{
		shared: common, places: map[State]*edge.Places{Checking: previews, Sending: runs},
		woken: make(chan struct{}, 1), cancel: cancel, workers: map[string]*worker{},
	}
	d.running.Go(func() { d.run(ctx) })
	return d
}

func (d *dispatcher) wake() {
	select {
	case d.woken <- struct{}{}:
	default:
	}
}

func (d *dispatcher) stop(ctx context.Context) {
	d.cancel()
	stopped := make(chan struct{})
	go func() {
		d.running.Wait()
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-ctx.Done():
	}
}

func (d *dispatcher) run(ctx context.Context) {
	sweeps := time.NewTicker(sweepEvery)
	defer sweeps.Stop()
	for failing := false; ; {
		jobs, err := d.dispatch(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			d.log.Warn().Err(err).Msg("uploads wait for the store")
		}
		var next <-chan time.Time
		if failing = err != nil; failing || jobs > 0 || d.store.Shared() {
			next = time.After(beat)
		}
		select {
		case <-ctx.Done():
			return
		case <-d.woken:
		case <-next:
		case <-sweeps.C:
			if err := errors.Join(d.records.sweep(ctx), sweepScratch()); err != nil && ctx.Err() == nil {
				d.log.Warn().Err(err).Msg("expired uploads could not be deleted")
			}
		}
	}
}

// held reports whether anybody works on a job. A store that is not shared has no other process.
func (d *dispatcher) held(l lease) bool {
	return d.workers[l.Holder] != nil || l.Holder != "" && d.store.Shared() && time.Now().Before(l.Until)
}

// rival returns the job of the same tenant and kind that is being worked on, or nil.
func (d *dispatcher) rival(j *job, among []job) *job {
	for i := range among {
		if other := &among[i]; other.Of.Tenant == j.Of.Tenant && other.State == j.State && d.held(other.Lease) {
			return other
		}
	}
	return nil
}

// dispatch looks at every job once, and returns how many there are.
func (d *dispatcher) dispatch(running context.Context) (count int, failure error) {
	ctx, cancel := context.WithTimeout(running, leaseTime)
	defer cancel()
	for holder, w := range d.workers {
		if w.ended.Load() {
			d.places[w.kind].Leave(w.tenantName)
			delete(d.workers, holder)
		}
	}
	jobs, err := d.records.jobs(ctx, "")
	if err != nil {
		return 0, err
	}
	var waiting, held []job
	wanted := map[string]bool{}
	for _, j := range jobs {
		switch campaign := d.campaignState(j.Of.Tenant, j.Campaign); {
		case d.held(j.Lease):
			held, wanted[j.Lease.Holder] = append(held, j), campaign == catalog.Running
		case campaign == catalog.Cancelled:
			failure = errors.Join(failure, d.endCancelled(ctx, j.Of))
		case campaign == catalog.Running && j.State != Stopped:
			waiting = append(waiting, j)
		}
	}
	for holder, w := range d.workers {
		if !wanted[holder] || w.rateChanged() {
			w.interrupt()
		}
	}
	slices.SortStableFunc(waiting, func(a, b job) int { return a.Lease.Since.Compare(b.Lease.Since) })
	for _, j := range waiting {
		if rival := d.rival(&j, held); rival != nil {
			d.workers[rival.Lease.Holder].giveWay()
			continue
		}
		name := d.nameOf(j.Of.Tenant)
		if !d.places[j.State].Take(name) {
			d.longestRun(j.State).giveWay()
			continue
		}
		r, err := d.claim(ctx, &j)
		if failure = errors.Join(failure, err); r == nil {
			d.places[j.State].Leave(name)
			continue
		}
		j.Lease = r.Lease
		held = append(held, j)
		d.start(running, r, name)
	}
	return len(jobs), failure
}

func (d *dispatcher) start(ctx context.Context, r *record, tenantName string) {
	w := newWorker(ctx, d.shared, r, tenantName)
	d.workers[r.Lease.Holder] = w
	d.running.Go(func() {
		w.work()
		w.ended.Store(true)
		d.wake()
	})
}

// longestRun returns the worker of a kind that began first and has not been interrupted, or nil.
func (d *dispatcher) longestRun(kind State) (longest *worker) {
	for _, w := range d.workers {
		if w.kind == kind && w.ctx.Err() == nil && (longest == nil || w.began.Before(longest.began)) {
			longest = w
		}
	}
	return longest
}

var errCrashes = &Problem{Code: "interrupted", Detail: "the gateway went down each time that it worked on this file"}

// claim takes the lease of a job, and returns nil if the job is no longer to be had.
func (d *dispatcher) claim(ctx context.Context, j *job) (*record, error) {
	holder := rand.Text()
	r, err := d.records.change(ctx, j.Of, func(r *record, batch *store.Batch) error {
		if err := d.records.guard(ctx, r.Tenant, batch); err != nil {
			return err
		}
		others, err := d.records.jobs(ctx, r.Tenant+"\x00")
		if err != nil {
			return err
		}
		if r.State != j.State || d.held(r.Lease) || d.rival(j, others) != nil {
			return errUnchanged
		}
		if r.Lease.Holder != "" {
			r.Lease.Crashes++
		}
		if r.Lease.Holder, r.Lease.Until = holder, time.Now().Add(leaseTime); r.State == Checking {
			r.forgetPreview(batch)
		}
		if r.Lease.Crashes >= maxCrashes {
			r.fail(errCrashes, batch)
		}
		return nil
	})
	if err != nil || r.Lease.Holder != holder {
		return nil, unlessGone(err)
	}
	return r, nil
}

func (d *dispatcher) endCancelled(ctx context.Context, of ref) error {
	_, err := d.records.change(ctx, of, func(r *record, batch *store.Batch) error {
		if r.State.ended() || d.held(r.Lease) {
			return errUnchanged
		}
		r.end(Cancelled, batch)
		return nil
	})
	return unlessGone(err)
}

func unlessGone(err error) error {
	if errors.Is(err, errNotFound) {
		return nil
	}
	return err
}
