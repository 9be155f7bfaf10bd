package actors

import (
	"context"
	"net"
	"time"

	"github.com/shortwire-sms/shortwire/actors/backoff"
	"github.com/shortwire-sms/shortwire/actors/socket"
	"github.com/shortwire-sms/shortwire/internal/transport"
)

// dialler connects a session and logs it in.
type dialler struct {
	session *session
	// attempt is the dial under way.
	attempt *dialled
	login   loginTry
	// up is whether the session counts in account.up.
	up bool
}

// dialHistory is what a session that we dial knows of those that it replaced.
type dialHistory struct {
	// since is the first login after the last failure; resting does not reset it.
	since time.Time
	// lostAt is when a logged-in session was lost, and tries counts the dials since.
	lostAt time.Time
	tries  int
	// failures counts the tries since the last login. Each begins at the next address,
	// since one that takes connections may still never let us in.
	failures int
}

// dialled is one try to connect, and then its result.
type dialled struct {
	cancel context.CancelFunc
	// settings are those that it began with.
	settings *settings
	conn     net.Conn
	err      error
}

// Discard implements mailbox.Discarder.
func (d *dialled) Discard() {
	if d.conn != nil {
		transport.Abort(d.conn)
	}
}

func (d *dialler) abandon() {
	if d.attempt != nil {
		d.attempt.cancel()
		d.attempt = nil
	}
}

// lost notes a failure, and describes it for the backoff.
func (h *dialHistory) lost(now time.Time, why reason) backoff.Loss {
	if h.since.IsZero() {
		h.failures++
		return backoff.Loss{}
	}
	loss := backoff.Loss{LoggedIn: true, Lived: now.Sub(h.since), Urgent: why == sessionInvalid}
	h.since, h.lostAt, h.tries = time.Time{}, now, 0
	return loss
}

func (d *dialler) setUp(up bool) {
	if up == d.up {
		return
	}
	if d.up = up; up {
		d.session.account.up.Add(1)
	} else {
		d.session.account.up.Add(-1)
	}
}

func (d *dialler) dial() {
	s := d.session
	if s.step.settings.dial == nil {
		s.end(removed, errByUs)
		return
	}
	ctx, cancel := context.WithCancel(s.slot.ctx)
	attempt := &dialled{cancel: cancel, settings: s.step.settings}
	d.attempt = attempt
	s.history.tries++
	s.setPhase(connecting)
	target := attempt.settings.dial.target.From(s.history.failures)
	go func() {
		attempt.conn, attempt.err = d.connect(ctx, attempt.settings, target)
		s.post(attempt)
	}()
}

// connect runs outside the actor.
func (d *dialler) connect(ctx context.Context, with *settings, target transport.Target) (net.Conn, error) {
	s := d.session
	if err := s.account.logins.Wait(ctx); err != nil {
		return nil, err
	}
	s.meters().attempts.Inc()
	ctx, cancel := context.WithTimeout(ctx, with.session.LoginTimeout)
	defer cancel()
	conn, err := transport.Dial(ctx, s.account.gateway.env.Network, target)
	if err != nil {
		return nil, err
	}
	return conn, s.slot.attach(ctx, conn)
}

// connected sends the login.
func (d *dialler) connected(attempt *dialled) {
	s := d.session
	if attempt != d.attempt {
		attempt.Discard()
		return
	}
	d.abandon()
	if attempt.err != nil {
		s.end(unreachable, attempt.err)
		return
	}
	// If the settings have changed since, a dismiss is on its way.
	t, with := s.step, attempt.settings
	t.settings = with
	codec := with.wire.dialect.NewCodec(with.key.channel.role, with.wire.options, s.account.gateway.env.IDs)
	mode := with.dial.mode(s.slot.number)
	s.attach(attempt.conn, socket.NewReader(attempt.conn, with.wire.dialect), codec, mode)
	s.setPhase(loggingIn)
	s.deadline = t.now.Add(with.session.LoginTimeout)
	d.sendLogin(with.dial, mode)
}

// recovered notes a login, and tells the session's side of one that ends an outage.
func (d *dialler) recovered() {
	if s := d.session; s.history.recovered(s.step.now, s.meters()) {
		s.side.reconnected()
	}
}

// recovered notes a login. It counts one that ends an outage, and reports whether it does.
func (h *dialHistory) recovered(now time.Time, m *meters) bool {
	if h.failures = 0; h.since.IsZero() {
		h.since = now
	}
	if h.lostAt.IsZero() {
		return false
	}
	m.rebind.Update(now.Sub(h.lostAt).Seconds())
	if h.lostAt = (time.Time{}); h.tries == 1 {
		m.firstTry.Inc()
	} else {
		m.laterTry.Inc()
	}
	return true
}
