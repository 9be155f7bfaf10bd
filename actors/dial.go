package actors

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/shortwire-sms/shortwire/actors/backoff"
	"github.com/shortwire-sms/shortwire/actors/socket"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/protocol"
)

// dialler is the state of a session that we dial, kept across its restarts.
type dialler struct {
	// attempt is the dial under way.
	attempt *dialled
	// up is whether the session counts in account.up.
	up bool
	// since is the first login after the last failure; resting does not reset it.
	since time.Time
	// lostAt is when a logged-in session was lost, and tries counts the dials since.
	lostAt time.Time
	tries  int
	// failures counts the tries since the last login. Each begins at the next address,
	// since one that takes connections may still never let us in.
	failures int
	login    loginTry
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
func (d *dialler) lost(now time.Time, why reason) backoff.Loss {
	d.login = loginTry{}
	if d.since.IsZero() {
		d.failures++
		return backoff.Loss{}
	}
	loss := backoff.Loss{LoggedIn: true, Lived: now.Sub(d.since), Urgent: why == sessionInvalid}
	d.since, d.lostAt, d.tries = time.Time{}, now, 0
	return loss
}

func (s *session) dial() {
	if s.turn.settings.dial == nil {
		s.end(removed, errByUs)
		return
	}
	ctx, cancel := context.WithCancel(s.slot.ctx)
	attempt := &dialled{cancel: cancel, settings: s.turn.settings}
	s.dialler.attempt = attempt
	s.dialler.tries++
	s.setPhase(connecting)
	target := attempt.settings.dial.target.From(s.dialler.failures)
	go func() {
		attempt.conn, attempt.err = s.connect(ctx, attempt.settings, target)
		s.post(attempt)
	}()
}

// connect runs outside the actor.
func (s *session) connect(ctx context.Context, with *settings, target transport.Target) (net.Conn, error) {
	if err := s.account.logins.Wait(ctx); err != nil {
		return nil, err
	}
	s.account.meters.Load().attempts.Inc()
	ctx, cancel := context.WithTimeout(ctx, with.session.LoginTimeout)
	defer cancel()
	conn, err := transport.Dial(ctx, s.account.gateway.env.Network, target)
	if err != nil {
		return nil, err
	}
	return conn, s.slot.attach(ctx, conn)
}

// connected sends the login.
func (s *session) connected(attempt *dialled) {
	if attempt != s.dialler.attempt {
		attempt.Discard()
		return
	}
	s.dialler.abandon()
	if attempt.err != nil {
		s.end(unreachable, attempt.err)
		return
	}
	// If the settings have changed since, a dismiss is on its way.
	t, with := s.turn, attempt.settings
	t.settings = with
	codec := with.wire.dialect.NewCodec(with.key.channel.role, with.wire.options, s.account.gateway.env.IDs)
	mode := with.dial.mode(s.slot.number)
	s.attach(attempt.conn, socket.NewReader(attempt.conn, with.wire.dialect), codec, mode)
	s.setPhase(loggingIn)
	s.deadline = t.now.Add(with.session.LoginTimeout)
	s.sendLogin(with.dial, mode)
}

// sendControl sends a login, a logout or a probe, which take no place in the window.
func (s *session) sendControl(p *protocol.PDU) {
	if err := s.request(p); err != nil {
		s.end(protocolError, fmt.Errorf("cannot encode a %s: %w", p.Kind, err))
		return
	}
	s.conn.control = p.Seq
}

// recovered counts a login that ends an outage, and asks what was missed in it.
func (s *session) recovered() {
	d, m := s.dialler, s.account.meters.Load()
	if d.failures = 0; d.since.IsZero() {
		d.since = s.turn.now
	}
	if d.lostAt.IsZero() {
		return
	}
	m.rebind.Update(s.turn.now.Sub(d.lostAt).Seconds())
	if d.lostAt = (time.Time{}); d.tries == 1 {
		m.firstTry.Inc()
	} else {
		m.laterTry.Inc()
	}
	s.beginQueries()
}

// mayRest reports whether the end of the connection is no failure: the protocol
// has no keepalive, and nothing is in flight.
func (s *session) mayRest() bool {
	c := s.conn
	return s.slot != nil && !s.slot.revoked() && s.lease != nil && !c.traits.Probes && c.loggedIn() && c.window.Len() == 0
}

// rest closes the connection and keeps the lease.
func (s *session) rest() {
	s.account.meters.Load().ended(s.describeEnd(idleClose, errByUs))
	s.hangUp()
	s.setPhase(idle)
}
