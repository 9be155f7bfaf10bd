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

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/protocol"
)

// acceptPause is the wait after a failed accept, such as one for want of descriptors.
const acceptPause = 100 * time.Millisecond

// door is the configuration of one port: a listener, or the place where a
// carrier dials back.
type door struct {
	channel       channelKey
	name, address string
	gate          config.Gate
	wire          wireFormat
	loginTimeout  time.Duration
	// find returns the settings of the account that has a login, or nil.
	find func(login string) *settings
}

// doorsOf returns the ports that a configuration wants, by address.
func doorsOf(cfg *config.Config) map[string]*door {
	doors := map[string]*door{}
	add := func(d *door, owner string) {
		if strings.HasSuffix(d.address, ":0") {
			doors[d.address+" "+owner] = d // Each gets a free port of its own.
		} else {
			doors[d.address] = d
		}
	}
	for i := range cfg.Listeners {
		add(listenerDoor(cfg, &cfg.Listeners[i]), cfg.Listeners[i].Name)
	}
	for i := range cfg.Channels {
		c := &cfg.Channels[i]
		for j := range c.Accounts {
			if a := &c.Accounts[j]; a.DialBack != nil {
				add(dialBackDoor(carrierSettings(c, a)), a.ID)
			}
		}
	}
	return doors
}

func listenerDoor(cfg *config.Config, l *config.Listener) *door {
	return &door{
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

func dialBackDoor(s *settings) *door {
	return &door{
		channel: s.key.channel, name: s.labels.channel, address: s.carrier.DialBack.Listen, gate: s.carrier.DialBack.Gate,
		wire: s.wire, loginTimeout: s.session.LoginTimeout,
		find: func(login string) *settings {
			if login == s.entry.login {
				return s
			}
			return nil
		},
	}
}

// port accepts connections and sees them through their logins.
type port struct {
	gateway  *Gateway
	listener net.Listener
	door     atomic.Pointer[door]
	lobby    lobby
	noisy    zerolog.Logger
	// ctx ends when the port is closed.
	ctx    context.Context
	cancel context.CancelFunc
}

// movePorts makes the open ports those of doors, or else leaves them as they were.
func (g *Gateway) movePorts(doors map[string]*door) error {
	// A new port may need an address that an old one has, so those close first.
	closed := map[string]*door{}
	for key, p := range g.ports {
		if old, next := p.door.Load(), doors[key]; next == nil || !reflect.DeepEqual(old.gate, next.gate) {
			p.close()
			delete(g.ports, key)
			closed[key] = old
		}
	}
	opened, err := g.openPorts(doors)
	if err != nil {
		for _, p := range opened {
			p.close()
		}
		var undone error
		opened, undone = g.openPorts(closed)
		err = errors.Join(err, undone)
	} else {
		for key, p := range g.ports {
			p.door.Store(doors[key])
		}
	}
	for key, p := range opened {
		g.ports[key] = p
		go p.serve()
	}
	return err
}

// openPorts opens each of the doors that has no port yet.
func (g *Gateway) openPorts(doors map[string]*door) (opened map[string]*port, failed error) {
	opened = map[string]*port{}
	for key, d := range doors {
		if g.ports[key] != nil {
			continue
		}
		listener, err := transport.Listen(g.env.Network, d.address, d.gate)
		if err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s cannot listen on %s: %w", d.name, d.address, err))
			continue
		}
		p := &port{gateway: g, listener: listener}
		p.noisy = g.env.Log.With().Stringer("listen", listener.Addr()).Logger().
			Sample(&zerolog.BurstSampler{Burst: noisyLines, Period: time.Second})
		p.ctx, p.cancel = context.WithCancel(context.Background())
		p.door.Store(d)
		opened[key] = p
	}
	return opened, failed
}

func (p *port) serve() {
	for p.ctx.Err() == nil {
		conn, err := p.listener.Accept()
		if err == nil {
			go p.greet(p.lobby.enter(p.ctx, conn))
		} else if p.ctx.Err() == nil {
			p.noisy.Error().Err(err).Msg("cannot accept a connection")
			_ = pause.For(p.ctx, acceptPause) // The loop sees a closed port.
		}
	}
}

// close stops accepting, and drops the connections that have yet to log in.
func (p *port) close() {
	p.cancel()
	p.listener.Close()
}
