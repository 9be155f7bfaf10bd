package localcluster

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
)

// A node's ports are free while it is stopped, so they come from below the range
// that the system gives to whoever asks for any port.
const (
	firstPort = 12_000
	portCount = 20_000
	portTries = 100
)

var (
	portOffset = rand.Uint32N(portCount)
	portsGiven atomic.Uint32
)

func freeAddress() (address string, err error) {
	for range portTries {
		address = fmt.Sprint("127.0.0.1:", firstPort+(portOffset+portsGiven.Add(1))%portCount)
		var listener net.Listener
		if listener, err = net.Listen("tcp", address); err == nil {
			return address, listener.Close()
		}
	}
	return "", fmt.Errorf("looking for a free port: %w", err)
}
