package child

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"syscall"
	"time"
)

// A server's ports are free while it is stopped, so they come from below the range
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

// FreeAddresses gives each target a different FreeAddress.
func FreeAddresses(targets ...*string) (err error) {
	for _, target := range targets {
		if *target, err = FreeAddress(); err != nil {
			return err
		}
	}
	return nil
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress() (address string, err error) {
	for range portTries {
		address = fmt.Sprint("127.0.0.1:", firstPort+(portOffset+portsGiven.Add(1))%portCount)
		var listener net.Listener
		if listener, err = net.Listen("tcp", address); err == nil {
			return address, listener.Close()
		}
	}
	return "", fmt.Errorf("looking for a free port: %w", err)
}

// Listening reports whether an address accepts connections.
func Listening(address string) bool {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// RefusingAddress returns a loopback address that refuses connections. Its port is bound
// and not listened on, so that no other program can have it before release.
func RefusingAddress() (address string, release func(), err error) {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return "", nil, err
	}
	syscall.CloseOnExec(socket)
	release = func() { _ = syscall.Close(socket) } // Nothing was written to it.
	var bound syscall.Sockaddr
	if err = syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err == nil {
		bound, err = syscall.Getsockname(socket)
	}
	if err != nil {
		release()
		return "", nil, err
	}
	return fmt.Sprint("127.0.0.1:", bound.(*syscall.SockaddrInet4).Port), release, nil
}
