// Package localservice runs throwaway PostgreSQL and Consul servers on
// loopback, for tests, benchmarks and demonstrations.
package localservice

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
)

const callTimeout = time.Minute

// ErrNotInstalled means that a server's program was not found.
var ErrNotInstalled = errors.New("not installed")

// process is a server that can be stopped and started again.
type process struct {
	dir, address string
	// running is nil until the first start.
	running *child.Process
}

// Address is the host and port on which the server takes clients.
func (p *process) Address() string { return p.address }

// start runs cmd and waits until ready stops failing.
func (p *process) start(cmd *exec.Cmd, ready func(context.Context) error) (err error) {
	if p.running, err = child.StartCommand(cmd); err != nil {
		return err
	}
	return p.await(filepath.Base(cmd.Path)+" to start", ready)
}

func (p *process) await(what string, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	var last error
	err := p.running.Await(ctx, what, func() bool {
		last = ready(ctx)
		return last == nil
	})
	return errors.Join(err, last)
}

func (p *process) stop(signal os.Signal) {
	if p.running != nil {
		p.running.Stop(signal)
	}
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address) // Package child made it.
	return port
}
