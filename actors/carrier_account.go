package actors

import (
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"

	"golang.org/x/time/rate"

	"github.com/shortwire-sms/shortwire/actors/breaker"
	"github.com/shortwire-sms/shortwire/actors/pacer"
	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// riseDelay lets the node that gave up a share of the rate finish its second.
	riseDelay = time.Second
	// A sender whose account is paced asks for lookahead of its rate beyond what it
	// has in flight, and for at least minLookahead parts.
	lookahead    = 100 * time.Millisecond
	minLookahead = 2
	// doubtfulRefusals is how many refused logins in a row count as a ban, when
	// their code may also mean that the carrier still counts an old connection.
	doubtfulRefusals = 3
	// breakerOpen is the failure that an account's own record shows.
	breakerOpen = "breaker_open"
)

// carrierAccount is an account's behaviour towards a carrier. It holds the rate and
// the breaker that the account's senders share.
type carrierAccount struct {
	account *account
	pacer   pacer.Pacer
	breaker breaker.Breaker
	queries *rate.Limiter
	// noQueries is set once the carrier has said that it does not offer them.
	noQueries atomic.Bool
	supplier  sharedSupplier
}

func newCarrierAccount(a *account, names labels) *carrierAccount {
	side := &carrierAccount{account: a, queries: rate.NewLimiter(0, 1)}
	a.meters.Store(newCarrierMeters(side, names, new(levels)))
	return side
}

func (a *carrierAccount) newSession(s *session) sessionSide {
	return &carrierSession{session: s, carrier: a}
}

func (a *carrierAccount) configure(before, after *settings) bool {
	a.queries.SetLimit(rate.Limit(after.carrier.Query.Rate))
	if before.labels != after.labels { // The counters start again under the new names.
		old := a.account.meters.Load()
		old.scope.Close()
		a.account.meters.Store(newCarrierMeters(a, after.labels, old.levels))
	}
	if !before.sameDial(after) {
		a.noQueries.Store(false)
		a.account.loginForm.Store(unknownForm)
	}
	return true
}

// slotsHeld gives this node the part of the rate that its sending slots stand for.
func (a *carrierAccount) slotsHeld(current *settings, held map[int]bool) {
	share, delay := pacer.Whole(pacer.Unlimited), time.Duration(0)
	if limits := current.carrier; limits.Rate > 0 {
		var sending []bool
		for number := range limits.Connections {
			if current.dial.mode(number).Sends() {
				sending = append(sending, held[number])
			}
		}
		share = pacer.Divide(float64(limits.Rate), sending)
		if a.account.clustered() {
			delay = riseDelay
		}
	}
	a.pacer.SetShare(a.account.box.Now(), share, delay)
}

// sessionFailed tells the committer when the carrier has shut the account out. No
// session dials while the breaker is open.
func (a *carrierAccount) sessionFailed(end *ending, r *retry) time.Time {
	if end.fault == protocol.LoginWrongOrTooMany && a.account.up.Load() == 0 {
		r.refusals++
	} else {
		r.refusals = 0
	}
	if end.why == credentialsRefused || r.refusals >= doubtfulRefusals {
		a.account.gateway.env.Committer.Banned(a.account.key.id)
	}
	_, pausedUntil := a.breaker.Allow(a.account.box.Now(), 1)
	return pausedUntil
}

func (a *carrierAccount) stopped() {
	a.account.meters.Load().scope.Close()
	a.supplier.close()
}

func (*carrierAccount) windowSize(current *settings, _ int) int { return current.session.Window }

func (a *carrierAccount) allow(now time.Time, size int) (int, time.Time) {
	return a.breaker.Allow(now, size)
}

func (a *carrierAccount) take(now time.Time, want int, waiter *pacer.Waiter) (int, time.Time) {
	return a.pacer.Take(now, want, waiter)
}

func (a *carrierAccount) leave(waiter *pacer.Waiter) { a.pacer.Leave(waiter) }

// credit is less than most when the rate would leave parts waiting in the sender,
// out of reach of other accounts.
func (a *carrierAccount) credit(now time.Time, unstored, most int) int {
	share := a.pacer.Rate(now) / float64(max(a.account.up.Load(), 1))
	ahead := int(min(max(share*lookahead.Seconds(), minLookahead), float64(most)))
	// Rounding keeps the credit from changing with every part.
	unit := max(ahead/4, 1)
	return min((unstored+ahead)/unit*unit, most)
}

// countResults tells the breaker how many submits ended, and how many in system errors.
func (a *carrierAccount) countResults(now time.Time, current *settings, results, errors int) {
	if a.breaker.Record(now, current.carrier.Breaker, results, errors) {
		a.announcePause(now, current, "too many submits ended in system errors")
	}
}

// followResult does what the answer to a submit asks of the account. It returns 1 for a system error, to be counted.
func (a *carrierAccount) followResult(now time.Time, current *settings, answer *lifecycle.Answer, sent time.Time) (errors int) {
	switch answer.Result {
	case protocol.Retry:
		return 1
	case protocol.Throttle:
		a.pacer.Throttled(now, sent)
	case protocol.AccountFatal:
		if a.breaker.Trip(now, current.carrier.Breaker) {
			a.announcePause(now, current, "the carrier refused the account with "+answer.Code)
		}
	default: // The account is sound.
	}
	return 0
}

func (a *carrierAccount) announcePause(now time.Time, current *settings, cause string) {
	a.account.meters.Load().breakerOpenings.Inc()
	a.account.log.Error().Str("cause", cause).Stringer("pause", current.carrier.Breaker.Pause).Msg("the breaker is open")
	a.account.record.Failed(status.Failure{At: now, Reason: breakerOpen, Cause: breakerOpen, Error: cause}, time.Time{})
	a.account.post(breakerOpened{})
}

func (a *carrierAccount) state() string {
	if a.breaker.State(time.Now()) == breaker.Open {
		return statePaused
	}
	up := a.account.up.Load()
	return health(up > 0, up < a.account.held.Load())
}

func (a *carrierAccount) inspect(shown *status.Node) {
	state := a.breaker.State(time.Now())
	shown.Breaker, shown.Rate = state.String(), a.allowedRate()
	if state == breaker.Closed && shown.LastCause == breakerOpen {
		shown.LastError, shown.LastCause = "", ""
	}
}

// allowedRate returns the parts a second that may now be sent, or 0 for no limit.
func (a *carrierAccount) allowedRate() float64 {
	if allowed := a.pacer.Rate(time.Now()); allowed != pacer.Unlimited {
		return allowed
	}
	return 0
}
