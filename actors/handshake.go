package actors

import (
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/actors/mailbox"
	"github.com/shortwire-sms/shortwire/actors/socket"
	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/protocol"
)

// arrival is a connection whose login is good and has yet to be answered.
type arrival struct {
	conn    net.Conn
	reader  *socket.Reader
	codec   protocol.Codec
	login   protocol.Request
	mode    protocol.Mode
	peer    peerLogin
	release func()
}

// Discard implements mailbox.Discarder.
func (a *arrival) Discard() {
	transport.Abort(a.conn)
	a.release()
}

// refusedLogin is why a peer's login was refused.
type refusedLogin struct {
	refusal protocol.Refusal
	why     reason
	detail  string
}

func (r *refusedLogin) Error() string { return r.detail }

var (
	errBadCredentials = &refusedLogin{protocol.BadCredentials, credentialsRefused, "wrong login or password"}
	errNotAllowed     = &refusedLogin{protocol.AddressNotAllowed, credentialsRefused, "the address is not on the allow list"}
	errTooMany        = &refusedLogin{protocol.TooManyConnections, alreadyBound, "the tenant has all the connections that it may"}
	errNoRoom         = &refusedLogin{protocol.TooManyConnections, alreadyBound, "the tenant has its share of the node's connections"}
	errMalformedLogin = &refusedLogin{protocol.Malformed, protocolError, "the login is malformed"}
	errGone           = &refusedLogin{protocol.Unavailable, loginRefused, "the account is closing"}
)

// handshake takes one connection as far as its login.
type handshake struct {
	arrival
	port   *port
	config *portConfig
	pdu    protocol.PDU
	// account is named once the login is known to be one of ours.
	account string
}

// logIn hands a new connection to its account, or closes it.
func (p *port) logIn(conn net.Conn) {
	pc := p.config.Load()
	ctx, cancel := context.WithTimeout(p.ctx, pc.loginTimeout)
	defer cancel()
	cancelAbort := context.AfterFunc(ctx, func() { transport.Abort(conn) })
	defer cancelAbort()

	h := &handshake{port: p, config: pc, arrival: arrival{
		conn: conn, reader: socket.NewReader(conn, pc.wire.dialect),
		codec: pc.wire.dialect.NewCodec(pc.channel.role, pc.wire.options, p.gateway.env.IDs),
	}}
	a, err := h.run(ctx)
	switch {
	case err != nil:
		h.report(ctx, err)
		conn.Close()
	case cancelAbort():
		arrived := h.arrival
		a.post(&arrived)
	default:
		h.Discard()
	}
}

func (h *handshake) run(ctx context.Context) (a *account, err error) {
	// No supervisor stands over this goroutine yet.
	defer func() {
		if value := recover(); value != nil {
			err = mailbox.Recovered(value)
		}
	}()
	h.peer.from = transport.RemoteAddr(h.conn)
	if err = h.awaitLogin(); err == nil {
		a, err = h.authenticate(ctx)
	}
	if refused, ok := errors.AsType[*refusedLogin](err); ok {
		if refused.why == credentialsRefused {
			_ = pause.For(ctx, h.port.badLogins.penalise(h.peer.from, time.Now())) // It is refused either way.
		}
		_ = h.answer(h.login, h.config.wire.dialect.Status(protocol.Login, refused.refusal)) // It is closed either way.
	}
	return a, err
}

// awaitLogin reads up to the login, and leaves what follows it to the session.
func (h *handshake) awaitLogin() error {
	for {
		frames, err := h.reader.Peek()
		if err != nil {
			return err
		}
		length, _ := h.config.wire.dialect.FrameLength(frames) // Peek has measured it.
		// The codec may refer to the login until Verify.
		malformed := h.codec.Decode(slices.Clone(frames[:length]), &h.pdu, time.Now())
		h.reader.Discard(length)
		switch request := h.pdu.Request(); {
		case h.pdu.Response:
		case request.Kind == protocol.Login:
			if h.login, h.mode = request, h.pdu.Login.Mode; malformed != nil {
				return errMalformedLogin
			}
			return nil
		case request.Kind == protocol.Probe:
			err = h.answer(request, 0)
		default:
			err = h.answer(request, h.config.wire.dialect.Status(request.Kind, protocol.WrongState))
		}
		if err != nil {
			return err
		}
	}
}

func (h *handshake) authenticate(ctx context.Context) (*account, error) {
	h.peer.login = string(h.pdu.Login.Name)
	found := h.config.find(h.peer.login)
	if found == nil {
		return nil, errBadCredentials
	}
	h.account = found.labels.account
	if !transport.Allowed(found.accept.allow, h.peer.from) {
		return nil, errNotAllowed
	}
	match := slices.IndexFunc(found.accept.passwords, func(p model.Secret) bool { return h.codec.Verify(string(p)) })
	if match < 0 {
		return nil, errBadCredentials
	}
	h.peer.password = found.accept.passwords[match]
	h.codec.SetOptions(found.wire.options)
	a := h.port.gateway.accountFor(ctx, found.key)
	if a == nil {
		return nil, errGone
	}
	return a, h.count(found.tenant)
}

// count takes a place among the connections of a tenant, or of the carriers when tenant is nil.
func (h *handshake) count(tenant *model.Tenant) error {
	var reserved bool
	if h.release, reserved = h.port.gateway.reserve(tenant); !reserved {
		return errTooMany
	}
	if conn := edge.ConnOf(h.conn); tenant == nil {
		conn.Exempt()
	} else if !conn.KnownAsSession(tenant.Name) {
		h.release()
		return errNoRoom
	}
	return nil
}

func (h *handshake) answer(request protocol.Request, code uint32) error {
	var response protocol.PDU
	response.Answer(request, code)
	frame, err := h.codec.Append(nil, &response, time.Now())
	if err == nil && len(frame) > 0 {
		_, err = h.conn.Write(frame)
	}
	return err
}

// report logs and counts a connection that did not become a session. It never
// logs the name that was tried, which may be a password typed in the wrong place.
func (h *handshake) report(ctx context.Context, err error) {
	end, event := ending{why: reasonFor(err, 0), err: err}, h.port.noisy.Warn
	if refused, ok := errors.AsType[*refusedLogin](err); ok {
		end.why = refused.why
	} else if _, ok := errors.AsType[*mailbox.Panic](err); ok {
		end.why, event = crashed, h.port.noisy.Error
	} else if ctx.Err() != nil {
		end.why, end.err = loginTimeout, errors.New("no login came in time")
	} else if end.why != protocolError {
		event = h.port.noisy.Debug // A balancer's health check connects and leaves.
	}
	end.log(event()).Str("channel", h.config.name).Str("account", h.account).
		Stringer("peer", h.peer.from).Msg("a connection did not log in")
	h.port.gateway.tellChannel(h.config.channel, loginFailed{end.why})
}

// accountFor asks a channel for the account that a login belongs to. It returns nil
// if the account is gone, or if ctx ends first.
func (g *Gateway) accountFor(ctx context.Context, key accountKey) *account {
	reply := make(chan *account, 1)
	if !g.tellChannel(key.channel, accountWanted{key.id, reply}) {
		return nil
	}
	select {
	case a := <-reply:
		return a
	case <-ctx.Done():
		return nil
	}
}

// tellChannel reports whether the channel is configured and the gateway is not draining.
func (g *Gateway) tellChannel(key channelKey, m any) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	c := g.channels[key]
	if c == nil || g.draining.Load() {
		return false
	}
	c.post(m)
	return true
}
