package actors

import (
	"reflect"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"github.com/shortwire-sms/shortwire/actors/breaker"
	"github.com/shortwire-sms/shortwire/actors/pacer"
	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/actors/trace"
)

const (
	// riseDelay lets the node that gave up a share of the rate finish its second.
	riseDelay = time.Second
	// noisyLines is the most lines a second that a peer can make an account log.
	noisyLines = 20
)

// The messages of an account, besides retire and *arrival.
type (
	// configure brings an account its first settings, or new ones.
	configure struct {
		confirmation
		next *settings
	}
	slotsChanged struct{ fenced bool }
	// breakerOpened has every session hand back its deliveries.
	breakerOpened struct{}
)

// account is one login at a carrier, or one tenant on a listener. It supervises
// the sessions, and holds what they share.
type account struct {
	node
	gateway  *Gateway
	key      accountKey
	settings atomic.Pointer[settings]
	meters   atomic.Pointer[meters]
	// noisy is log with a limit on its rate.
	log, noisy zerolog.Logger
	trace      atomic.Pointer[trace.Ring]
	logins     *rate.Limiter
	// carrier is nil for a tenant.
	carrier *carrierLimits

	// held counts slots, up those that are bound or idle, and called the sessions that the peer opened.
	held, up, called atomic.Int32
	// inquiries counts a tenant's unanswered questions.
	inquiries atomic.Int32
	retiring  atomic.Bool
	// flowControlled is set once a tenant has asked us to slow down.
	flowControlled atomic.Bool
	// loginForm is the form of login that the peer last accepted.
	loginForm atomic.Uint32

	// These belong to the account's actor.
	children map[string]*child
	arrivals int
	rollout  rollout
}

// carrierLimits are the limits that a carrier account's sessions share.
type carrierLimits struct {
	pacer   pacer.Pacer
	breaker breaker.Breaker
	queries *rate.Limiter
	// noQueries is set once the carrier has said that it does not offer them.
	noQueries atomic.Bool
}

func newAccount(c *channel, initial *settings) *account {
	g := c.gateway
	a := &account{gateway: g, key: initial.key, children: map[string]*child{}}
	a.logins = rate.NewLimiter(loginLimit(initial.loginRate))
	a.log = g.env.Log.Hook(zerolog.HookFunc(func(line *zerolog.Event, _ zerolog.Level, _ string) {
		labels := a.settings.Load().labels
		line.Str("channel", labels.channel).Str("account", labels.account)
	}))
	a.noisy = a.log.Sample(&zerolog.BurstSampler{Burst: noisyLines, Period: time.Second})
	a.settings.Store(initial)
	if a.key.isCarrier() {
		a.carrier = &carrierLimits{queries: rate.NewLimiter(0, 1)}
		a.meters.Store(newCarrierMeters(a, initial.labels, new(levels)))
	} else {
		a.meters.Store(c.meters)
	}
	a.record = c.record.Add(initial.labels.account, "account", a)
	g.slots.own(a)
	return a
}

// loginLimit allows a few logins at once, and still only perSecond in any second.
func loginLimit(perSecond int) (rate.Limit, int) {
	burst := max(perSecond/4, 1)
	return rate.Limit(perSecond - burst + 1), burst
}

func (a *account) configure(ctx actor.Context, next *settings) {
	limit, burst := loginLimit(next.loginRate)
	a.logins.SetLimit(limit)
	a.logins.SetBurst(burst)
	if a.carrier != nil {
		a.carrier.queries.SetLimit(rate.Limit(next.carrier.Query.Rate))
	}
	before := a.settings.Swap(next)
	if before.labels != next.labels {
		a.relabel(next.labels)
	}
	a.reconfigure(ctx, before, next)
	if !a.clustered() {
		all := make([]int, next.connections())
		for i := range all {
			all[i] = i
		}
		a.gateway.slots.hold(a.key.slots(), all)
	}
	a.fillSlots(ctx, false)
}

// relabel follows a rename. A carrier's counters start again under the new names.
func (a *account) relabel(next labels) {
	a.record.Rename(next.account)
	if a.carrier != nil {
		old := a.meters.Load()
		old.scope.Close()
		a.meters.Store(newCarrierMeters(a, next, old.levels))
	}
}

func (a *account) clustered() bool { return a.gateway.env.Clustered && a.key.isCarrier() }

// Receive implements actor.Actor.
func (a *account) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *arrival:
		a.admit(ctx, m)
	case slotsChanged:
		a.fillSlots(ctx, m.fenced)
	case configure:
		defer m.confirm()
		a.configure(ctx, m.next)
	case breakerOpened:
		a.wakeSessions()
	case turnOver:
		a.endTurnOf(ctx, m.session)
	case restartDue:
		a.restartIfDue(ctx, m)
	case restartAsked:
		a.restartOnRequest(ctx, m.session)
	case retire:
		a.retiring.Store(true)
		for _, c := range a.children {
			a.remove(ctx, c, m.why)
		}
	case *actor.Terminated:
		a.forget(m.Who)
	case *actor.Stopped:
		a.stopped()
		return
	}
	if a.retiring.Load() && len(a.children) == 0 {
		ctx.Stop(ctx.Self())
	}
}

func (a *account) admit(ctx actor.Context, m *arrival) {
	if a.retiring.Load() || !a.settings.Load().accept.admits(m.peer) {
		m.Discard()
		return
	}
	a.arrivals++
	a.called.Add(1)
	s := newSession(a, "in-"+strconv.Itoa(a.arrivals), nil)
	s.arrival = m
	a.spawn(ctx, &child{session: s, peer: m.peer})
}

// fillSlots starts a session in each slot that is held, and removes the others.
func (a *account) fillSlots(ctx actor.Context, afterFence bool) {
	if a.retiring.Load() {
		return
	}
	current := a.settings.Load()
	held, opened := a.gateway.slots.openHeld(a.key.slots(), current.connections())
	a.held.Store(int32(len(held)))
	a.shareRate(current, held)
	for _, c := range a.children {
		switch s := c.session.slot; {
		case s == nil && afterFence, s != nil && s.revoked():
			a.remove(ctx, c, fenced)
		case s != nil && !held[s.number]:
			a.remove(ctx, c, released)
		}
	}
	for _, s := range opened {
		a.spawn(ctx, &child{session: newSession(a, strconv.Itoa(s.number+1), s), retry: new(retry)})
	}
}

// shareRate gives this node the part of the rate that its sending slots stand for.
func (a *account) shareRate(current *settings, held map[int]bool) {
	if a.carrier == nil {
		return
	}
	share, delay := pacer.Unlimited, time.Duration(0)
	if limits := current.carrier; limits.Rate > 0 {
		sending := 0
		for number := range held {
			if current.dial.mode(number).Sends() {
				sending++
			}
		}
		share = float64(limits.Rate*sending) / float64(limits.Connections-limits.Receivers)
		if a.clustered() {
			delay = riseDelay
		}
	}
	a.carrier.pacer.SetRate(a.box.Now(), share, delay)
}

func (a *account) reconfigure(ctx actor.Context, before, after *settings) {
	recode := !reflect.DeepEqual(before.wire, after.wire)
	redial := recode || !reflect.DeepEqual(before.dial, after.dial)
	if redial && a.carrier != nil {
		a.carrier.noQueries.Store(false)
		a.loginForm.Store(unknownForm)
	}
	for _, c := range a.children {
		switch s := c.session.slot; {
		case s == nil && (recode || !after.accept.admits(c.peer)):
			a.remove(ctx, c, reconfigured)
		case s != nil && s.number >= after.connections():
			a.remove(ctx, c, removed)
		case s != nil && redial:
			a.outdate(ctx, c, before, after)
		}
	}
	a.replaceNext(ctx)
	if a.carrier != nil || before.session != after.session {
		a.wakeSessions()
	}
}

func (a *account) wakeSessions() {
	for _, c := range a.children {
		if !c.suspended() {
			c.session.post(tick{})
		}
	}
}

func (a *account) stopped() {
	a.record.Remove()
	a.gateway.slots.disown(a)
	if a.carrier != nil {
		a.meters.Load().scope.Close()
	}
}

// State implements status.Subject.
func (a *account) State() string {
	up := a.up.Load()
	switch {
	case a.retiring.Load():
		return stateDraining
	case a.carrier == nil:
		return health(up+a.called.Load() > 0, up < a.held.Load())
	case a.carrier.breaker.State(time.Now()) == breaker.Open:
		return statePaused
	default:
		return health(up > 0, up < a.held.Load())
	}
}

// Inspect implements status.Subject.
func (a *account) Inspect(shown *status.Node) {
	a.node.Inspect(shown)
	if a.carrier == nil {
		return
	}
	state := a.carrier.breaker.State(time.Now())
	shown.Breaker, shown.Rate = state.String(), a.allowedRate()
	if state == breaker.Closed && shown.LastCause == breakerOpen {
		shown.LastError, shown.LastCause = "", ""
	}
}

// allowedRate returns the parts a second that may now be sent, or 0 for no limit.
func (a *account) allowedRate() float64 {
	if allowed := a.carrier.pacer.Rate(time.Now()); allowed != pacer.Unlimited {
		return allowed
	}
	return 0
}
