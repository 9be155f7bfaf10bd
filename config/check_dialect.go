package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
)

// dialect returns the dialect with a name, or nil after a fault.
func (l *loader) dialect(p *place, name string) protocol.Dialect {
	dialect, ok := dialects.ByName(name)
	if !ok && l.require(p, name != "", "smpp") {
		l.fault(p, fmt.Sprintf("%q is not a protocol", name), "use one of "+strings.Join(dialects.Names(), ", "))
	}
	return dialect
}

// options reads a dialect's settings into new memory: those inherited, then
// those at p.
func (l *loader) options(p *place, dialect protocol.Dialect) protocol.Options {
	options := dialect.NewOptions()
	if p.inherited != nil {
		l.decodeInto(p.inherited, options)
	}
	l.decodeInto(p, options)
	if err := options.Validate(); err != nil {
		message := err.Error()
		if end := strings.IndexAny(message, ":.[ "); end > 0 {
			p, message = p.key(message[:end]), strings.TrimPrefix(message, message[:end]+": ")
		}
		problem, suggestion := explain(message)
		l.fault(p, problem, suggestion)
	}
	return options
}

// familyOptions reads a tenant's settings for each protocol family.
func (l *loader) familyOptions(p *place) map[string]protocol.Options {
	if !p.written() || !l.isMapping(p, "smpp") {
		return nil
	}
	families := map[string]protocol.Dialect{}
	for _, dialect := range dialects.All() {
		if families[dialect.Family()] == nil || dialect.Name() == dialect.Family() {
			families[dialect.Family()] = dialect
		}
	}
	options := map[string]protocol.Options{}
	for _, entry := range p.entries() {
		if dialect, ok := families[entry.name]; ok {
			options[entry.name] = l.options(entry, dialect)
		} else {
			l.unknownKey(entry, slices.Sorted(maps.Keys(families)), false)
		}
	}
	return options
}

// credentials checks that a login and a password fit the dialect's fields.
func (l *loader) credentials(p *place, login string, password Secret, dialect protocol.Dialect) {
	fits := func(key string, length, most int) {
		if most > 0 && length > most {
			l.fault(p.key(key), fmt.Sprintf("%s carries a %s of at most %d bytes", dialect.Name(), key, most), "check it against what the carrier issued")
		}
	}
	fits("login", len(login), dialect.Traits().MaxName)
	fits("password", len(password), dialect.Traits().MaxPassword)
}

// session completes the timers of a connection in either direction.
func (l *loader) session(p *place, s *Session, dialect protocol.Dialect) {
	keepalive := p.key("keepalive")
	if !keepalive.key("busy_interval").given() {
		s.Keepalive.BusyInterval = min(s.Keepalive.BusyInterval, s.Keepalive.Interval)
	}
	probes := dialect.Traits().Probes
	if !probes && !p.key("idle_timeout").given() {
		s.IdleTimeout = idleWithoutProbes
	}
	if probes && s.IdleTimeout > 0 && s.Keepalive.Interval >= s.IdleTimeout {
		at := keepalive.key("interval")
		if !at.given() {
			at = p.key("idle_timeout")
		}
		l.fault(at, fmt.Sprintf("keepalive.interval (%s) is not under idle_timeout (%s), so the peer would drop a quiet link", s.Keepalive.Interval, s.IdleTimeout),
			fmt.Sprintf("set keepalive: {interval: %s}", s.IdleTimeout/2))
	}
}
