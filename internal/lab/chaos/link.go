package chaos

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

// link is the way to a server, with the faults of a testkit.Proxy.
type link interface {
	Address() string
	Cut()
	BlackHole()
	Refuse()
	Stall()
	Delay(time.Duration)
	Heal()
}

func newLink(t testing.TB, transport testkit.Transport, server string) link {
	if network, inMemory := transport.(*testkit.Network); inMemory {
		return memoryLink{network, server}
	}
	proxy, err := testkit.StartProxy(server)
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	return proxy
}

type memoryLink struct {
	network *testkit.Network
	address string
}

func (l memoryLink) Address() string       { return l.address }
func (l memoryLink) Cut()                  { l.network.Cut(l.address) }
func (l memoryLink) BlackHole()            { l.network.BlackHole(l.address) }
func (l memoryLink) Refuse()               { l.network.Refuse(l.address) }
func (l memoryLink) Stall()                { l.network.Stall(l.address) }
func (l memoryLink) Delay(d time.Duration) { l.network.Delay(l.address, d) }
func (l memoryLink) Heal()                 { l.network.Heal(l.address) }
