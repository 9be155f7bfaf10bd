package actors

import (
	"net/netip"
	"reflect"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/protocol"
)

// settings are what an account's sessions need of the configuration, in one
// shape for carriers and tenants. They are never changed.
type settings struct {
	key     accountKey
	labels  labels
	wire    wireFormat
	session model.Session
	// firstWindow is where an adaptive window begins.
	firstWindow int
	backoff     model.Backoff
	loginRate   int
	// connections is the number of sessions that we dial, in the whole cluster.
	connections int
	// dial is nil when we never call the peer, and accept when it never calls us.
	dial   *dialling
	accept *accepting
	// supply is set for a supplier's account, which has workers in place of sessions.
	supply *supply
	// Exactly one of these is set.
	carrier *model.Account
	tenant  *model.Tenant
}

// labels are the present names of an account and of its channel or listener.
type labels struct{ channel, account string }

// wireFormat is all that a codec is made from.
type wireFormat struct {
	dialect protocol.Dialect
	options protocol.Options
}

// dialling is how we call a peer and log in.
type dialling struct {
	target   transport.Target
	login    string
	password model.Secret
	// receivers is the number of slots, from the first, that only receive.
	receivers int
}

func (d *dialling) mode(slot int) protocol.Mode {
	switch {
	case d.receivers == 0:
		return protocol.Transceiver
	case slot < d.receivers:
		return protocol.Receiver
	default:
		return protocol.Transmitter
	}
}

// accepting is who may call us.
type accepting struct {
	login     string
	passwords []model.Secret
	allow     []model.Network
}

// peerLogin is how a peer logged in when it called.
type peerLogin struct {
	login    string
	password model.Secret
	from     netip.Addr
}

func (a *accepting) admits(p peerLogin) bool {
	return a != nil && p.login == a.login && slices.Contains(a.passwords, p.password) && transport.Allowed(a.allow, p.from)
}

func carrierSettings(c *model.Channel, a *model.Account) *settings {
	s := &settings{
		key: accountKey{channelKey{c.ID, protocol.Client}, a.ID}, labels: labels{c.Name, a.Name},
		wire: wireFormat{c.Dialect, a.Options}, carrier: a,
		session: a.Session, backoff: a.Backoff, loginRate: a.LoginRate, connections: a.Connections,
		dial: &dialling{login: a.Login, password: a.Password, receivers: a.Receivers, target: transport.Target{
			Addresses:     append([]string{a.Address}, a.BackupAddresses...),
			SourceAddress: a.SourceAddress, Proxy: string(a.Proxy), TLS: a.TLS,
		}},
	}
	if c.Supplier != nil {
		s.supply = supplyOf(c, a)
	}
	if back := a.DialBack; back != nil {
		s.accept = &accepting{back.Login, []model.Secret{back.Password}, back.Allow}
	}
	return s
}

// Calls to a tenant's own listener are spaced like this.
var tenantBackoff = model.Backoff{
	Initial: time.Second, FirstLogin: time.Second, Max: time.Minute, StableAfter: 10 * time.Second, AlertAfter: 10,
}

const tenantLoginRate = 20

func dialsBack(l *model.Listener, t *model.Tenant) bool {
	return t.DialBack != nil && l.Dialect.Traits().DialBack
}

func tenantSettings(l *model.Listener, t *model.Tenant) *settings {
	s := &settings{
		key: accountKey{channelKey{l.Name, protocol.Server}, t.ID}, labels: labels{l.Name, t.Name},
		wire: wireFormat{l.Dialect, l.Options}, tenant: t,
		session: l.Session, firstWindow: l.Dialect.Traits().Window, backoff: tenantBackoff, loginRate: tenantLoginRate,
		accept: &accepting{t.Login, []model.Secret{t.Password}, t.Allow},
	}
	if t.PreviousPassword != "" {
		s.accept.passwords = append(s.accept.passwords, t.PreviousPassword)
	}
	if own := t.Options[l.Dialect.Family()]; own != nil {
		s.wire.options = own
	}
	if dialsBack(l, t) {
		s.connections = 1
		s.dial = &dialling{
			login: t.DialBack.Login, password: t.DialBack.Password,
			target: transport.Target{Addresses: []string{t.DialBack.Address}, TLS: t.DialBack.TLS},
		}
	}
	return s
}

// sameWire reports whether a codec that was made under s serves next too.
func (s *settings) sameWire(next *settings) bool { return reflect.DeepEqual(s.wire, next.wire) }

// sameDial reports whether a connection that we dialled under s may stay under next.
func (s *settings) sameDial(next *settings) bool {
	return s.sameWire(next) && reflect.DeepEqual(s.dial, next.dial)
}

// keepsCaller reports whether a connection that the peer opened under s may stay under next.
func (s *settings) keepsCaller(next *settings, login *peerLogin) bool {
	return s.sameWire(next) && next.accept.admits(*login)
}
