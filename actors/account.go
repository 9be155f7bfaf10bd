package actors

import (
	"strconv"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/actors/trace"
)

// noisyLines is the most lines a second that a peer can make an account log.
const noisyLines = 20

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
	side       accountSide

	// held counts slots, up those that are bound or idle, and called the sessions that the peer opened.
	held, up, called atomic.Int32
	retiring         atomic.Bool
	// loginForm is the form of login that the peer last accepted.
	loginForm atomic.Uint32

	// These belong to the account's actor.
	children map[string]*child
	arrivals int
	rollout  rollout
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
		a.side = newCarrierAccount(a, initial.labels)
	} else {
		a.side = &tenantAccount{account: a}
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
	before := a.settings.Swap(next)
	a.record.Rename(next.labels.account)
	a.reconfigure(ctx, before, next)
	if !a.clustered() {
		all := make([]int, next.connections)
		for i := range all {
			all[i] = i
		}
		a.gateway.slots.hold(a.key.slots(), all)
	}
	a.fillSlots(ctx, false)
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
	case replaced:
		a.endReplacement(ctx, m.session)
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
	h := newHandle(a, "in-"+strconv.Itoa(a.arrivals))
	h.arrival = m
	h.login.Store(new(m.peer))
	a.spawn(ctx, &child{session: h})
}

// fillSlots starts a session in each slot that is held, and removes the others.
func (a *account) fillSlots(ctx actor.Context, afterFence bool) {
	if a.retiring.Load() {
		return
	}
	current := a.settings.Load()
	held, opened := a.gateway.slots.openHeld(a.key.slots(), current.connections)
	a.held.Store(int32(len(held)))
	a.side.slotsHeld(current, held)
	for _, c := range a.children {
		switch s := c.session.slot; {
		case s == nil && afterFence, s != nil && s.revoked():
			a.remove(ctx, c, fenced)
		case s != nil && !held[s.number]:
			a.remove(ctx, c, released)
		}
	}
	for _, s := range opened {
		h := newHandle(a, strconv.Itoa(s.number+1))
		h.slot, h.history = s, new(dialHistory)
		a.spawn(ctx, &child{session: h, retry: new(retry)})
	}
}

// reconfigure ends or replaces the sessions that new settings no longer suit.
func (a *account) reconfigure(ctx actor.Context, before, after *settings) {
	wake := a.side.configure(before, after)
	redial := !before.sameDial(after)
	for _, c := range a.children {
		switch s := c.session.slot; {
		case s == nil && !before.keepsCaller(after, c.session.login.Load()):
			a.remove(ctx, c, reconfigured)
		case s != nil && s.number >= after.connections:
			a.remove(ctx, c, removed)
		case s != nil && redial:
			a.side.outdate(ctx, c, before, after)
		}
	}
	a.replaceNext(ctx)
	if wake {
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

// addTrace adds a line about one of the account's actors, if a trace is running.
func (a *account) addTrace(now time.Time, about *status.Record, describe func() trace.Line) {
	if ring := a.trace.Load(); ring.On(now) {
		line := describe()
		line.At, line.Session = now, about.Name()
		ring.Add(line)
	}
}

func (a *account) stopped() {
	a.record.Remove()
	a.gateway.slots.disown(a)
	a.side.stopped()
}

// State implements status.Subject.
func (a *account) State() string {
	if a.retiring.Load() {
		return stateDraining
	}
	return a.side.state()
}

// Inspect implements status.Subject.
func (a *account) Inspect(shown *status.Node) {
	a.node.Inspect(shown)
	a.side.inspect(shown)
}
