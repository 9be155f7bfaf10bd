// Package dialects lists the wire protocols that the gateway speaks.
package dialects

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/cmpp"
	"github.com/shortwire-sms/shortwire/protocol/sgip"
	"github.com/shortwire-sms/shortwire/protocol/smgp"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
)

// all has one line a dialect.
var all = []protocol.Dialect{
	smpp.Dialect,
	cmpp.Dialect,
	cmpp.Dialect2,
	cmpp.Dialect3,
	sgip.Dialect,
	smgp.Dialect,
}

// All returns every dialect.
func All() []protocol.Dialect { return slices.Clone(all) }

// Names returns the names that configuration may use.
func Names() []string {
	names := make([]string, len(all))
	for i, dialect := range all {
		names[i] = dialect.Name()
	}
	return names
}

// ByName returns the dialect that configuration calls name.
func ByName(name string) (protocol.Dialect, bool) {
	for _, dialect := range all {
		if dialect.Name() == name {
			return dialect, true
		}
	}
	return nil, false
}

// Named is ByName for a name that a person typed: its error lists the choices.
func Named(name string) (protocol.Dialect, error) {
	if dialect, ok := ByName(name); ok {
		return dialect, nil
	}
	return nil, fmt.Errorf("%q is not a protocol; use one of %s", name, strings.Join(Names(), ", "))
}
