package actors

import (
	"context"
	"errors"
	"fmt"
	"net"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/protocol"
)

// portConfig is the configuration of one port: a listener, or the place where a
// carrier dials back.
type portConfig struct {
	channel       channelKey
	name, address string
	gate          model.Gate
	wire          wireFormat
	loginTimeout  time.Duration
	// supply is set for the port of a supplier, which serves it itself.
	supply *supply
	// find returns the settings of the account that has a login, or nil.
	find func(login string) *settings
}

// portsOf returns the ports that a configuration wants, by address.
func portsOf(cfg *model.Config) map[string]*portConfig {
	wanted := map[string]*portConfig{}
	add := func(pc *portConfig, owner string) {
		if strings.HasSuffix(pc.address, ":0") {
			wanted[pc.address+" "+owner] = pc // Each gets a free port of its own.
		} else {
			wanted[pc.address] = pc
		}
	}
	for i := range cfg.Listeners {
		add(listenerPort(cfg, &cfg.Listeners[i]), cfg.Listeners[i].Name)
	}
	for i := range cfg.Channels {
		c := &cfg.Channels[i]
		for j := range c.Accounts {
			if a := &c.Accounts[j]; a.DialBack != nil {
				add(dialBackPort(carrierSettings(c, a)), a.ID)
			} else if a.Traits.Listen != "" {
				add(&portConfig{name: c.Name, address: a.Traits.Listen, supply: supplyOf(c, a)}, a.ID)
			}
		}
	}
	return wanted
}

func listenerPort(cfg *model.Config, l *model.Listener) *portConfig {
	return &portConfig{
		channel: channelKey{l.Name, protocol.Server}, name: l.Name, address: l.Listen, gate: l.Gate,
		wire: wireFormat{l.Dialect, l.Options}, loginTimeout: l.LoginTimeout,
		find: func(login string) *settings {
			if tenant := cfg.TenantByLogin(login); tenant != nil {
				return tenantSettings(l, tenant)
			}
			return nil
		},
	}
}

func dialBackPort(s *settings) *portConfig {
	return &portConfig{
		channel: s.key.channel, name: s.labels.channel, address: s.carrier.DialBack.Listen, gate: s.carrier.DialBack.Gate,
		wire: s.wire, loginTimeout: s.session.LoginTimeout,
		find: func(login string) *settings {
			if login == s.accept.login {
				return s
			}
			return nil
		},
	}
}

// port accepts connections and sees them through their logins.
type port struct {
	gateway   *Gateway
	listener  net.Listener
	config    atomic.Pointer[portConfig]
	badLogins badLogins
	noisy     zerolog.Logger
	// ctx ends when the port is closed.
	ctx    context.Context
	cancel context.CancelFunc
}

// movePorts makes the open ports those that are wanted, or else leaves them as they were.
func (g *Gateway) movePorts(wanted map[string]*portConfig) error {
	// A new port may need an address that an old one has, so those close first.
	closed := map[string]*portConfig{}
	for key, p := range g.ports {
		if old, next := p.config.Load(), wanted[key]; next == nil || !reflect.DeepEqual(old.gate, next.gate) || !reflect.DeepEqual(old.supply, next.supply) {
			p.close()
			delete(g.ports, key)
			closed[key] = old
		}
	}
	opened, err := g.openPorts(wanted)
	if err != nil {
		for _, p := range opened {
			p.close()
		}
		var undone error
		opened, undone = g.openPorts(closed)
		err = errors.Join(err, undone)
	} else {
		for key, p := range g.ports {
			p.config.Store(wanted[key])
		}
	}
	for key, p := range opened {
		g.ports[key] = p
		go p.serve()
	}
	return err
}

// openPorts opens each wanted port that is not open yet.
func (g *Gateway) openPorts(wanted map[string]*portConfig) (opened map[string]*port, failed error) {
	opened = map[string]*port{}
	for key, pc := range wanted {
		if g.ports[key] != nil {
			continue
		}
		listener, err := g.env.Bounds.Connections.Listen(g.env.Network, pc.address, pc.gate)
		if err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s cannot listen on %s: %w", pc.name, pc.address, err))
			continue
		}
		p := &port{gateway: g, listener: listener}
		p.noisy = g.env.Log.With().Stringer("listen", listener.Addr()).Logger().
			Sample(&zerolog.BurstSampler{Burst: noisyLines, Period: time.Second})
		p.ctx, p.cancel = context.WithCancel(context.Background())
		p.config.Store(pc)
		opened[key] = p
	}
	return opened, failed
}

// serve ends when the port is closed, as Accept fails for nothing else.
func (p *port) serve() {
	if from := p.config.Load().supply; from != nil {
		p.gateway.serveSupplier(p.listener, from)
		return
	}
	for {
		conn, err := p.listener.Accept()
		if err != nil {
			return
		}
		go p.logIn(conn)
	}
}

// close stops accepting, and drops the connections that have yet to log in.
func (p *port) close() {
	p.cancel()
	p.listener.Close()
}
