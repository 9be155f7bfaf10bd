// Package refusals records the messages that were refused, so that a search by address can tell
// them from messages that were never submitted. It keeps no text. Refusals gather in memory and are
// stored a moment later, so nobody waits for them; what does not fit a tenant's share is only counted.
package refusals

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

const (
	// Delay is how long refusals gather before they are stored.
	Delay = time.Second
	// MaxAge is how long they are kept, unless history is kept for less.
	MaxAge = 30 * day

	// A share may have assuredPending records in memory whatever the others hold, and more while the node has under maxPending.
	assuredPending = 500
	maxPending     = 50_000
	// A share may write a burst of records, and after that so many a second.
	writeBurst      = 50_000
	writesPerSecond = 500
)

// Refused is one message that was not accepted.
type Refused struct {
	// Tenant is an id, and Address is as searches hold it.
	Tenant, Address string
	// Via is the way in, as in message.Origin.
	Via     string
	Refusal *message.Refusal
	At      time.Time
}

// share is a part of the bounds. A tenant has two, so that its retries cannot push out its final refusals.
type share struct {
	tenant    string
	retryable bool
}

// pending is what has gathered for one ledger.
type pending struct {
	records map[recordKey]*tally
	missed  missed
}

// Log is safe for concurrent use.
type Log struct {
	store     store.Store
	log       zerolog.Logger
	retention atomic.Int64
	dropped   *metrics.Counter

	mu       sync.Mutex
	pending  map[ledgerKey]*pending
	held     int
	limiters map[share]*rate.Limiter

	// flushing is held while pending is being stored, and guards failing.
	flushing sync.Mutex
	failing  bool

	gathered chan struct{}
	stop     context.CancelFunc
	running  sync.WaitGroup
}

// Start returns a Log that must be closed. retention is that of history.
func Start(s store.Store, retention time.Duration, scope *telemetry.Scope, log zerolog.Logger) *Log {
	l := &Log{
		store: s, log: log, dropped: scope.Counter("refusals_dropped_total"),
		pending: map[ledgerKey]*pending{}, limiters: map[share]*rate.Limiter{}, gathered: make(chan struct{}, 1),
	}
	l.SetRetention(retention)
	ctx, stop := context.WithCancel(context.Background())
	l.stop = stop
	l.running.Go(func() { l.run(ctx) })
	return l
}

// SetRetention follows a change in that of history.
func (l *Log) SetRetention(retention time.Duration) { l.retention.Store(int64(min(retention, MaxAge))) }

// keptSince is on the hour, as records are.
func (l *Log) keptSince(now time.Time) time.Time {
	return now.Add(-time.Duration(l.retention.Load())).Truncate(time.Hour)
}

// Add records a refusal. It does no I/O.
func (l *Log) Add(r Refused) {
	at, of := message.At(r.At), share{r.Tenant, r.Refusal.Why.Retryable()}
	key := recordKey{hourOf(at), r.Address, r.Tenant, r.Via, r.Refusal.Code}
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.pendingOf(ledgerKey{key.hour.day(), of})
	switch earlier := p.records[key]; {
	case earlier != nil:
		earlier.add(once(at))
	case (len(p.records) < assuredPending || l.held < maxPending) && l.limiterOf(of).AllowN(r.At, 1):
		key.address = strings.Clone(key.address) // It may be a piece of a large request.
		p.records[key] = new(once(at))
		l.held++
	default:
		p.missed.dropped.add(once(at))
		l.dropped.Inc()
	}
}

// AddUnread counts a request that was refused before its recipients were read.
func (l *Log) AddUnread(tenant string, now time.Time) {
	at := message.At(now)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pendingOf(ledgerKey{hourOf(at).day(), share{tenant: tenant}}).missed.unread.add(once(at))
}

func (l *Log) pendingOf(key ledgerKey) *pending {
	p := l.pending[key]
	if p == nil {
		p = &pending{records: map[recordKey]*tally{}}
		l.pending[key] = p
		select {
		case l.gathered <- struct{}{}:
		default:
		}
	}
	return p
}

func (l *Log) limiterOf(s share) *rate.Limiter {
	if l.limiters[s] == nil {
		l.limiters[s] = rate.NewLimiter(writesPerSecond, writeBurst)
	}
	return l.limiters[s]
}

func (l *Log) run(ctx context.Context) {
	upkeep := time.NewTimer(time.Minute)
	defer upkeep.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.gathered:
			if pause.For(ctx, Delay) == nil {
				l.flush()
			}
		case now := <-upkeep.C:
			l.forgetIdleShares(now)
			if err := l.expire(ctx, now); err != nil && ctx.Err() == nil {
				l.log.Warn().Err(err).Msg("old records of refusals could not be removed; it will be tried again")
			}
			upkeep.Reset(time.Hour)
		}
	}
}

func (l *Log) forgetIdleShares(now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for s, limiter := range l.limiters {
		if limiter.TokensAt(now) >= writeBurst {
			delete(l.limiters, s)
		}
	}
}

// Close stores what has gathered.
func (l *Log) Close() {
	l.stop()
	l.running.Wait()
	l.flush()
}
