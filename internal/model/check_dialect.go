package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
)

// dialect returns the dialect with a name, or nil after a fault, which suggests the others too.
func (v *validator) dialect(p *Path, name string, others ...string) protocol.Dialect {
	dialect, ok := dialects.ByName(name)
	if !ok && v.require(p, name != "", "smpp") {
		v.fault(p, fmt.Sprintf("%q is not a protocol", name), "use one of "+strings.Join(slices.Concat(dialects.Names(), others), ", "))
	}
	return dialect
}

// options reads a dialect's settings into new memory.
func (v *validator) options(p *Path, dialect protocol.Dialect) protocol.Options {
	options := dialect.NewOptions()
	v.readOptions(p, options)
	return options
}

// readOptions reads those that are inherited, then those at p, and reports whether they are valid.
func (v *validator) readOptions(p *Path, options protocol.Options) bool {
	if p.inherited != nil {
		v.input.Read(p.inherited, options)
	}
	v.input.Read(p, options)
	err := options.Validate()
	if err != nil {
		message := err.Error()
		if end := strings.IndexAny(message, ":.[ "); end > 0 {
			p, message = p.key(message[:end]), strings.TrimPrefix(message, message[:end]+": ")
		}
		problem, suggestion := Explain(message)
		v.fault(p, problem, suggestion)
	}
	return err == nil
}

// familyOptions reads a tenant's settings for each protocol family.
func (v *validator) familyOptions(p *Path) map[string]protocol.Options {
	if !v.input.Stated(p) {
		return nil
	}
	families := map[string]protocol.Dialect{}
	for _, dialect := range dialects.All() {
		if families[dialect.Family()] == nil || dialect.Name() == dialect.Family() {
			families[dialect.Family()] = dialect
		}
	}
	options := map[string]protocol.Options{}
	for family := range v.input.Keys(p, slices.Sorted(maps.Keys(families)), "smpp") {
		options[family] = v.options(p.key(family), families[family])
	}
	return options
}

// credentials checks that a login and a password fit the dialect's fields.
func (v *validator) credentials(p *Path, login string, password Secret, dialect protocol.Dialect) {
	fits := func(key string, length, most int) {
		if most > 0 && length > most {
			v.fault(p.key(key), fmt.Sprintf("%s carries a %s of at most %d bytes", dialect.Name(), key, most), "check it against what the carrier issued")
		}
	}
	fits("login", len(login), dialect.Traits().MaxName)
	fits("password", len(password), dialect.Traits().MaxPassword)
}

// session completes the timers of a connection in either direction.
func (v *validator) session(p *Path, s *Session, dialect protocol.Dialect) {
	keepalive := p.key("keepalive")
	if !v.given(keepalive.key("busy_interval")) {
		s.Keepalive.BusyInterval = min(s.Keepalive.BusyInterval, s.Keepalive.Interval)
	}
	probes := dialect.Traits().Probes
	if !probes && !v.given(p.key("idle_timeout")) {
		s.IdleTimeout = idleWithoutProbes
	}
	if probes && s.IdleTimeout > 0 && s.Keepalive.Interval >= s.IdleTimeout {
		at := keepalive.key("interval")
		if !v.given(at) {
			at = p.key("idle_timeout")
		}
		v.fault(at, fmt.Sprintf("keepalive.interval (%s) is not under idle_timeout (%s), so the peer would drop a quiet link", s.Keepalive.Interval, s.IdleTimeout),
			fmt.Sprintf("set keepalive: {interval: %s}", s.IdleTimeout/2))
	}
}

// tlvNames checks the names that the operator gives to TLVs.
func (v *validator) tlvNames(p *Path, names protocol.TLVNames) {
	seen := owners{}
	for i, name := range names {
		item := p.item(i)
		if err := name.Validate(); err != nil {
			key, problem, _ := strings.Cut(err.Error(), ": ")
			v.fault(item.key(key), problem, "write it like {name: template_id, tag: 0x1401, type: octets}")
		}
		v.unique(seen, item, item.key("name"), strings.ToLower(name.Name))
	}
}
