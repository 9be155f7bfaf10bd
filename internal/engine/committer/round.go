package committer

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// batchLimit bounds each kind of bulk work in one round, and so how long a code waits for the next.
const batchLimit = 512

// round is what the steps of a commit share. Its buffers are reused.
type round struct {
	ctx      context.Context
	store    store.Store
	ids      *protocol.IDSource
	rules    Rules
	log      zerolog.Logger
	monitor  *Monitor
	upkeep   *upkeep
	balances *billing.Watch

	config   *model.Config
	schedule schedule
	accounts accounts
	holds    holds
	queues   queues
	records  workset
	overdue  overdue
	// outcomes are the ended requests that have yet to be stored.
	outcomes []Outcome
	// claimsInDoubt is set from a commit whose fate is unknown until the next succeeds.
	claimsInDoubt bool

	// The rest lasts for one try.
	now      message.Time
	tx       store.Tx
	life     lifecycle.Machine
	draft    store.Draft
	limits   billing.Limits
	books    billing.Books
	postings search.Postings
	reports  reports.Tally
	receipts receipts
	claims   claims
	counts   counts
	batch    store.Batch
	// onCommit holds changes to memory that wait for success.
	onCommit []func()
}

func newRound(ctx context.Context, o Options, m *Monitor, u *upkeep, balances *billing.Watch) *round {
	r := &round{
		ctx: ctx, store: o.Store, ids: o.IDs, rules: o.Rules, log: o.Log, monitor: m, upkeep: u, balances: balances,
		accounts: accounts{byID: map[string]*account{}, metrics: o.Metrics},
		holds:    holds{active: map[dispatch.Stream]store.Hold{}, ended: map[dispatch.Stream]endedHold{}},
		queues:   queues{dispatcher: dispatch.New[head, *Link](o.Config, o.Rules.Tiers)},
		records:  workset{ctx: ctx, store: o.Store, byID: map[protocol.ID]*record{}},
	}
	r.limits.Draft, r.claims.round, r.reports.Operator = &r.draft, r, o.Rules.Operator
	r.claims.refs.seed(o.Store.Code())
	r.life.OtherChannel = func(m *message.Message) bool {
		if _, chosen := message.ChosenChannel(m.Route); chosen {
			return false
		}
		key := r.sendKey(m, m.Step)
		key.Except = key.Except.With(m.Current().Channel)
		return r.queues.HasChannel(&key)
	}
	r.life.HasChannel = func(m *message.Message, step int) bool { return r.queues.HasChannel(new(r.sendKey(m, step))) }
	r.configure(o.Config)
	return r
}

func (r *round) configure(cfg *model.Config) {
	r.config, r.life.Config, r.limits.Config = cfg, cfg, cfg
	r.queues.Configure(cfg)
	r.accounts.configure(cfg)
	r.monitor.flows.dropRenamed(cfg)
	r.schedule.refresh = 0
}

// gather does what jobs ask once, however often their round is tried.
func (r *round) gather(jobs []job) {
	r.now = message.At(time.Now())
	for i := range jobs {
		if j := &jobs[i]; j.prepare != nil {
			j.prepare(r)
		} else if j.work != nil {
			settle(r, j.work.Outcomes)
		}
	}
	r.overdue.expire(r)
}

// try works out the jobs' commit and writes it. After an error, memory is as it was.
func (r *round) try(jobs []job) error {
	r.begin()
	defer r.tx.Abort()
	// Answers come before receipts, which may name the ids that they bring.
	applyOutcomes(r)
	recoverClaims(r)
	fireTimers(r)
	takeIn(r, jobs)
	r.receipts.match(r, jobs)
	fillLinks(r)
	if r.monitor.failing() {
		// So that the store is seen to have recovered even if nobody submits.
		store.Probe.Set(&r.draft, []byte{1}, r.now.Add(time.Hour))
	}
	err := r.err()
	if err == nil {
		err = r.write(jobs)
		r.claimsInDoubt = r.claimsInDoubt || err != nil && !store.Unwritten(err)
	}
	if err != nil {
		r.discard()
	}
	return err
}

func (r *round) begin() {
	r.now, r.tx = message.At(time.Now()), r.store.Begin(r.ctx)
	r.life.Now, r.records.err = r.now, nil
	r.draft.Reset(r.ctx, r.store, r.tx, r.now)
	r.limits.Reset(r.now)
	r.claims.token = rand.Uint32()
	if r.now >= r.schedule.refresh {
		r.fail(refreshQueues(r, r.now, false))
	}
	r.schedule.pause, r.schedule.dispatch = 0, message.Never
}

// err is the first failure to read. Steps carry on with what they have, and nothing is committed.
func (r *round) err() error { return cmp.Or(r.records.err, r.draft.Err()) }

func (r *round) fail(err error) { r.records.fail(err) }

func (r *round) write(jobs []job) error {
	r.records.addTo(&r.batch)
	r.draft.AddTo(&r.batch)
	if len(r.books.Tally.Rows()) > 0 {
		r.batch.Entries = append(r.batch.Entries, r.books.Tally.Journal(r.newID()))
	}
	if r.reports.Len() > 0 {
		r.batch.Entries = append(r.batch.Entries, r.reports.Journal(r.newID()))
	}
	if r.postings.Len() > 0 {
		r.batch.Entries = append(r.batch.Entries, r.postings.Journal(r.newID()))
	}
	// An answer that rests on reads alone, such as a replay, also waits until what was read is safe.
	if r.batch.Empty() && r.store.Shared() && !r.draft.HoldsRoom() && !slices.ContainsFunc(jobs, func(j job) bool { return j.done != nil }) {
		return nil
	}
	started := time.Now()
	err := r.tx.Commit(&r.batch)
	if !r.batch.Empty() {
		r.monitor.commitSeconds.UpdateDuration(started)
	}
	return err
}

// confirm moves memory on to what has been committed, and hands out what was claimed.
func (r *round) confirm() {
	for _, change := range r.batch.Changes {
		if change.Wake != 0 {
			r.schedule.wake = min(r.schedule.wake, change.Wake)
		}
	}
	if !r.batch.Empty() {
		r.schedule.refresh = min(r.schedule.refresh, r.now.Add(refreshEvery(r.store)))
	}
	r.records.confirm(r.claims.made)
	r.claims.handOut()
	for _, change := range r.onCommit {
		change()
	}
	r.counts.publish(r)
	r.balances.Note(&r.limits)
	r.upkeep.noteJournals(len(r.books.Tally.Rows()), r.postings.Len(), r.reports.Len())
	r.outcomes, r.claimsInDoubt = emptied(r.outcomes), false
	r.reset()
}

func (r *round) discard() {
	r.claims.withdraw()
	r.records.discard()
	r.schedule = schedule{}
	r.reset()
}

func (r *round) reset() {
	r.queues.reset()
	r.receipts.reset()
	r.counts.reset()
	r.books.Tally.Reset()
	r.postings.Reset()
	r.reports.Reset()
	r.batch.Reset()
	r.claims.made, r.onCommit = emptied(r.claims.made), emptied(r.onCommit)
}

func (r *round) newID() protocol.ID { return r.ids.Next(r.now.Time(), 1) }

// emptied keeps a slice's buffer but none of what it pointed to.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}
